//! What the state trace ports show, under the names of the timing contracts. They may change in any
//! release. An optional value is a flag and a field, which is 0 while the flag is clear.
//!
//! A state machine fills in what it knows. Its caller adds the step, the slot and the time.

use mrc_registers::{CompletionStatus, QpState};

use crate::bundle;

/// The kinds of step of the requester.
const REQUESTER_STEPS: &[(u8, &str)] = &[
    (0, "COMMAND"),
    (1, "SACK"),
    (2, "ACK"),
    (3, "NACK"),
    (4, "OUTCOME"),
    (5, "POST"),
    (6, "SEND"),
    (7, "RETIRE"),
    (8, "LOSS_SCAN"),
    (9, "TIMER_SCAN"),
    (10, "WINDOW"),
];

/// The sources of the sprayer's steps.
const SPRAYER_STEPS: &[(u8, &str)] = &[
    (0, "COMMAND"),
    (1, "SCORE"),
    (2, "PROBER"),
    (3, "FRAME"),
    (4, "ENDPOINT"),
];

/// The kinds of step of the responder.
const RESPONDER_STEPS: &[(u8, &str)] = &[
    (1, "ACCEPT"),
    (2, "ADVANCE"),
    (3, "DELIVER"),
    (4, "REPLY"),
    (5, "COMMAND"),
    (6, "POST"),
    (7, "FLUSH"),
];

bundle! {
    /// A QP's requester, as a step leaves it. Outside RTS the fields from `post_psn` on are 0.
    RequesterStateTrace {
        /// The kind of step.
        step: u8 = 4 named REQUESTER_STEPS,
        /// The slot.
        qp: u16 = 12,
        /// The time when the step began, in ticks.
        now: u32 = 32,
        /// The QP's state.
        state: u8 = 3 of QpState,
        /// The QP waits for a send step.
        on_send_list: bool = 1,
        /// The QP waits for a retire step.
        on_retire_list: bool = 1,
        /// The QP waits for a loss scan step.
        on_loss_scan_list: bool = 1,
        /// The requests in the send queue.
        posted: u16 = 13,
        /// The requests with packets still to issue.
        unsent: u16 = 13,
        /// The pages of records held.
        pages: u8 = 8,
        /// Why the QP failed, until a completion has said so.
        error_status: u8 = 5 of CompletionStatus,
        /// The first PSN of the next request posted.
        post_psn: u32 = 24,
        /// The MSN of the next request posted.
        msn: u16 = 16,
        /// The RQMSN of the next request posted.
        rqmsn: u16 = 16,
        /// The next new PSN.
        next_psn: u32 = 24,
        /// The cumulative PSN from any feedback.
        cack: u32 = 24,
        /// The cumulative PSN from ACKs.
        acked_psn: u32 = 24,
        /// The highest PSN known delivered.
        max_sacked_psn: u32 = 24,
        /// The peer's PSN window, in packets.
        window: u16 = 13,
        /// The congestion window, in bytes.
        cwnd: u32 = 24,
        /// Bytes in flight, in two's complement.
        inflight: u32 = 32,
        /// The peer's last `rcvd_bytes`.
        prev_rcvd_bytes: u32 = 24,
        /// WriteIMMs begun and not retired.
        wimm_inflight: u8 = 8,
        /// The last packet had no AR.
        sent_without_ar: bool = 1,
        /// No EV is usable.
        waiting_for_path: bool = 1,
        /// `PEER_MPR_ZERO` was raised.
        mpr_zero_reported: bool = 1,
        /// There is a resend range.
        resending: bool = 1,
        /// The first PSN of the resend range.
        resend_from: u32 = 24,
        /// The last PSN of the resend range.
        resend_to: u32 = 24,
        /// There is a deadline.
        armed: bool = 1,
        /// The time after which a loss scan starts.
        deadline: u32 = 32,
        /// The shortest round trip, in ticks.
        min_rtt: u16 = 16,
        /// By how much recent round trips have exceeded `min_rtt`, in 1/256 ticks.
        spread: u32 = 24,
        /// When the last round trip was measured.
        heard_at: u32 = 32,
        /// When the last packet left.
        last_sent_at: u32 = 32,
        /// The next PSN of the loss scan.
        loss_scan_psn: u32 = 24,
        /// The PSN before which the loss scan ends.
        loss_scan_end: u32 = 24,
        /// The QP's timer runs.
        qp_timer_running: bool = 1,
        /// When the QP's timer started.
        qp_timer_start: u32 = 32,
        /// How often the QP's timer has expired.
        qp_retries: u8 = 6,
        /// A packet has timed out since `cack` last moved.
        timed_out: bool = 1,
        /// An ACK retry is due.
        ack_retry: bool = 1,
    }
}

bundle! {
    /// The requester's record of a packet, as a step that writes it leaves it.
    PacketStateTrace {
        /// The slot.
        qp: u16 = 12,
        /// The packet's PSN.
        psn: u32 = 24,
        /// The packet's nominal size, in bytes.
        size: u16 = 13,
        /// A SACK has reported the packet.
        sacked: bool = 1,
        /// The packet waits to be resent.
        queued: bool = 1,
        /// The packet is between the requester and the wire.
        staged: bool = 1,
        /// The packet has left.
        sent: bool = 1,
        /// The packet has left at least twice.
        resent: bool = 1,
        /// The packet has left at least three times.
        ambiguous: bool = 1,
        /// The retries that the packet has used.
        retries: u8 = 6,
        /// The timeouts since the packet's last NACK.
        timeouts: u8 = 6,
        /// The EV of the latest transmission.
        ev: u8 = 8,
        /// The UDP source port of the latest transmission.
        udp_port: u16 = 16,
        /// The time of the latest transmission.
        sent_at: u32 = 32,
    }
}

bundle! {
    /// A QP's NSCC, as `QP_RTS` or a sample leaves it. Sizes are in bytes, and times in ticks.
    CongestionStateTrace {
        /// The slot.
        qp: u16 = 12,
        /// The congestion window.
        cwnd: u32 = 24,
        /// The upper limit of `cwnd`.
        max_wnd: u32 = 24,
        /// The adjustment periods of slow growth that are left after a penalty.
        recovery: u8 = 4,
        /// The least round trip seen.
        base_rtt: u16 = 12,
        /// The average delay, in 1/256 ticks.
        avg_delay: u32 = 23,
        /// The increase accrued, times `cwnd`.
        inc_bytes: u64 = 48,
        /// The bytes acknowledged since the last adjustment.
        received_bytes: u32 = 25,
        /// The bytes acknowledged in this period of quick adapt.
        achieved_bytes: u32 = 25,
        /// The bytes accounted for since quick adapt fired.
        bytes_ignored: u32 = 25,
        /// The bytes in flight when quick adapt fired.
        bytes_to_ignore: u32 = 25,
        /// The bytes acknowledged in a row with no delay.
        fi_count: u32 = 25,
        /// When `ETA` was last added.
        last_adjust_time: u32 = 32,
        /// When the window was last decreased.
        last_dec_time: u32 = 32,
        /// A period of quick adapt has begun.
        has_qa_endtime: bool = 1,
        /// When the period of quick adapt ends.
        qa_endtime: u32 = 32,
        /// A penalty has saved the window.
        has_saved_cwnd: bool = 1,
        /// The window from before the penalty.
        saved_cwnd: u32 = 24,
        /// Fast increase is on.
        fast_mode: bool = 1,
        /// A trim calls for quick adapt.
        trigger_qa: bool = 1,
    }
}

bundle! {
    /// A QP's context in the sprayer, as a step leaves it. A step that is for no QP gives only
    /// `step` and `now`.
    SprayerStateTrace {
        /// The source of the step.
        step: u8 = 3 named SPRAYER_STEPS,
        /// The slot.
        qp: u16 = 12,
        /// The time when the step began, in ticks.
        now: u32 = 32,
        /// The QP's state.
        state: u8 = 3 of QpState,
        /// In RTS, the state of the QP's generator.
        random: u32 = 32,
        /// The planes visited in this round.
        planes_visited: u8 = 8,
        /// The requester has been told of no path.
        waiting_for_path: bool = 1,
        /// The EVs that are assumed bad.
        bad_count: u16 = 9,
        /// The time after which a round of probes may start.
        probe_due: u32 = 32,
        /// The number of the last round of probes.
        serial: u8 = 8,
        /// The planes that the peer reports down.
        peer_down: u8 = 8,
        /// While `peer_down` has a plane, when that report expires.
        peer_down_until: u32 = 32,
        /// The planes that have carried data or had a score.
        used: u8 = 8,
        /// The planes that have lost a packet lately.
        suspect: u8 = 8,
        /// The planes that frames keep off for their losses.
        quarantined: u8 = 8,
        /// The quarantined planes that have yet to answer in this round of probes.
        awaited: u8 = 8,
        /// The planes that have a `reverse` row.
        reverse_planes: u8 = 8,
        /// The planes whose reverse-path probe is unanswered.
        reverse_probe_pending: u8 = 8,
        /// A reply has left since the last reverse-path probe.
        replied: bool = 1,
        /// The time after which a reverse-path probe may leave.
        reverse_probe_due: u32 = 32,
        /// The plane of the next reverse-path probe.
        reverse_probe_plane: u8 = 3,
    }
}

bundle! {
    /// What a QP knows of one EV, as a step that uses, skips or scores it leaves it.
    EvStateTrace {
        /// The source of the step.
        step: u8 = 3 named SPRAYER_STEPS,
        /// The slot.
        qp: u16 = 12,
        /// The EV.
        ev: u8 = 8,
        /// The EV is assumed bad.
        bad: bool = 1,
        /// How congested the EV has been.
        score: u8 = 6,
        /// Score that has not yet cost a turn.
        credit: u8 = 4,
        /// The turns still to skip.
        skip: u8 = 2,
        /// How often the EV has lost a packet lately.
        strikes: u8 = 6,
        /// How often its plane has.
        loss_score: u8 = 8,
        /// The plane's quarantines that are not yet forgotten.
        quarantines: u8 = 2,
        /// The answers that its quarantine still needs, or the packets left of its probation.
        countdown: u16 = 10,
        /// The rows of the EV's plane that are visited in this pass.
        rows_visited: u32 = 32,
        /// The `reverse` row of the EV's plane, if it has one.
        reverse: u8 = 5,
    }
}

bundle! {
    /// A QP's responder, as a step leaves it. Outside RTR the fields after `state` are 0.
    ResponderStateTrace {
        /// The kind of step.
        step: u8 = 3 named RESPONDER_STEPS,
        /// The slot.
        qp: u16 = 12,
        /// The QP's state.
        state: u8 = 3 of QpState,
        /// The window that SACKs advertise, in units of 128 packets.
        mpr: u8 = 6,
        /// The tracking window, in packets.
        window: u16 = 13,
        /// The nominal bytes received.
        rx_rcvd_bytes: u32 = 32,
        /// The bytes counted since the last SACK.
        sack_trigger_cnt: u32 = 24,
        /// A packet has failed a check.
        has_failure: bool = 1,
        /// The lowest PSN that failed a check.
        failure_psn: u32 = 24,
        /// The syndrome of that PSN's NAK.
        failure_syndrome: u8 = 8,
    }
}

bundle! {
    /// A QP's reorder buffer, as `QP_RTR` or a step of a request leaves it, if the QP is then in
    /// RTR.
    ReorderStateTrace {
        /// The slot.
        qp: u16 = 12,
        /// The cumulative PSN.
        cack: u32 = 24,
        /// The highest PSN received.
        max_rcv_psn: u32 = 24,
        /// Where the next SACK's bitmap would best begin.
        lowest_unsacked_psn: u32 = 24,
        /// The packets received above `cack`.
        rx_ooo_count: u16 = 15,
        /// The last message that `cack` has passed; 0 in an advance or a deliver.
        msn: u32 = 24,
    }
}
