//! The bins that frames and host events show, and so any design can hit.

use mrc_verbs::Status;
use mrc_wire::Opcode;

use super::axis::Axis::{self, Codes, Names, Ranges};
use super::group::plan;

const DIRECTION: Axis = Names("direction", &["tx", "rx"]);
const ENVELOPE: Axis = Names("envelope", &["ipv4", "ipv6", "srv6", "srv6_srh"]);
const OPCODES: &[(u8, &str)] = &[
    (Opcode::WRITE_FIRST.0, "first"),
    (Opcode::WRITE_MIDDLE.0, "middle"),
    (Opcode::WRITE_LAST.0, "last"),
    (Opcode::WRITE_LAST_IMM.0, "last_imm"),
    (Opcode::WRITE_ONLY.0, "only"),
    (Opcode::WRITE_ONLY_IMM.0, "only_imm"),
    (Opcode::ACK.0, "ack"),
    (Opcode::SACK.0, "sack"),
    (Opcode::NACK.0, "nack"),
    (Opcode::PROBE.0, "probe"),
    (Opcode::ENDPOINT_REQUEST.0, "endpoint_request"),
    (Opcode::ENDPOINT_RESPONSE.0, "endpoint_response"),
];
const OPCODE: Axis = Codes("opcode", OPCODES);
const WRITE_OPCODE: Axis = Codes("opcode", OPCODES.split_at(6).0);
const STATUSES: &[(u8, &str)] = &[
    (Status::SUCCESS.0, "success"),
    (Status::LOC_LEN_ERR.0, "loc_len_err"),
    (Status::LOC_QP_OP_ERR.0, "loc_qp_op_err"),
    (Status::LOC_PROT_ERR.0, "loc_prot_err"),
    (Status::WR_FLUSH_ERR.0, "wr_flush_err"),
    (Status::REM_INV_REQ_ERR.0, "rem_inv_req_err"),
    (Status::REM_ACCESS_ERR.0, "rem_access_err"),
    (Status::REM_OP_ERR.0, "rem_op_err"),
    (Status::RETRY_EXC_ERR.0, "retry_exc_err"),
];
const WORK: Axis = Names("work", &["write", "write_imm", "receive"]);
const REASONS: &[&str] = &[
    "trimmed",
    "trimmed_lasthop",
    "no_bitmap",
    "no_pkt_buffer",
    "no_resource",
    "psn_oor_window",
    "unexp_event",
    "reserved",
];
const SYNDROMES: &[&str] = &[
    "ack",
    "invalid_request",
    "access_error",
    "operational_error",
    "other",
];

/// What a sender knew when it resent a packet: one of three kinds of NACK; that a packet sent
/// after it had arrived; nothing; or that the packet itself had arrived.
const CAUSES: &[&str] = &[
    "trimmed",
    "trimmed_lasthop",
    "refused",
    "hole",
    "timeout",
    "delivered",
];
const LOSSES: &[&str] = CAUSES.split_at(5).0;
const LOSS: Axis = Names("loss", LOSSES);
const WRAP: Axis = Names("wrap", &["no_wrap", "across_wrap"]);
const TRIGGER: Axis = Names("trigger", &["first_try", "resend", "probe"]);
const SENDER: Axis = Names(
    "sender",
    &["idle", "in_flight", "recovering", "window_full", "ack_owed"],
);
const RECEIVER: Axis = Names("receiver", &["in_order", "holes", "immediates_held"]);
const PLACE: Axis = Names(
    "place",
    &[
        "old_duplicate",
        "held_duplicate",
        "in_order",
        "fills_hole",
        "in_hole",
        "ahead",
        "last_in_window",
        "beyond_window",
    ],
);
const FORM: Axis = Names("form", &["whole", "marked", "trimmed"]);
const ATTEMPT: Axis = Names("attempt", &["first_try", "resend"]);
const EV_FEEDBACK: &[&str] = &["marked", "trimmed", "called_bad", "lost"];
const OTHER_QPS: Axis = Ranges("other_qps", &[0, 1, 2, 8]);
const ENDING: Axis = Names("ending", &["host", "fatal", "req_err", "access_err"]);

plan! {
    Frames {
        /// Each kind of frame is sent in each envelope (MRC 7.5.5).
        TxEnvelope "tx_envelope": OPCODE, ENVELOPE;
        /// Each kind of frame is received in each envelope.
        RxEnvelope "rx_envelope": OPCODE, ENVELOPE;
        /// The bytes of padding in a write that is sent.
        Pad "pad": ENVELOPE, Codes("pad", &[(0, "0"), (1, "1"), (2, "2"), (3, "3")]);
        /// A payload is empty, tiny, or at a PMTU (REQ-2).
        Payload "payload":
            Names("bytes", &["0", "1", "256", "512", "1024", "2048", "4095", "4096"]), DIRECTION;
        /// The reason of a NACK (NACK-1, NACK-9).
        NackReason "nack_reason": Names("reason", REASONS), DIRECTION => except ["reserved.tx"];
        /// The syndrome of a transport ACK or NAK (RSP-11, RSP-17).
        Syndrome "syndrome": Names("syndrome", SYNDROMES), DIRECTION => except ["other.tx"];
        /// What a SACK says (SACK-9 to SACK-13).
        Sack "sack": Names("content", &[
            "clean", "marked", "bad_path", "probe_reply", "penalty", "mpr", "for_retransmission",
        ]), DIRECTION;
    }
    Messages {
        /// The length of a write that is posted.
        Message "message": Names("work", &["write", "write_imm"]),
            Ranges("bytes", &[0, 1, 4097, 65536]);
        /// Work is posted in each phase of its QP's sender.
        PostMeets "post_meets": WORK, SENDER;
        /// Each kind of work ends with each status. No peer or timer can fail a receive.
        Completion "completion": Codes("status", STATUSES), WORK
            => except ["rem_inv_req_err|rem_access_err|rem_op_err|retry_exc_err.receive"];
    }
    Feedback {
        /// How far a SACK moves the sender's cumulative PSN, and what drew it (REQ-13, SACK-15).
        SackReceived "sack_received":
            Names("advance", &["stale", "0", "1", "2_to_63", "64_or_more", "unsent"]),
            TRIGGER, WRAP;
        /// What the sender knows of the packet that a NACK names (NACK-5, NACK-6, NACK-8).
        NackReceived "nack_received": Names("reason", REASONS.split_at(7).0),
            Names("packet", &[
                "first_try", "resend", "earlier_try", "nacked", "sacked", "below_cack", "unsent",
            ]), WRAP;
        /// Where the PSN of a transport ACK or NAK falls (REQ-12, RSP-20).
        AckReceived "ack_received": Names("syndrome", SYNDROMES.split_at(4).0),
            Names("psn", &["acked", "sacked", "oldest", "ahead", "unsent"]), WRAP;
        /// Where a SACK's bitmap starts, and how many packets wait above a hole (SACK-5, SACK-11).
        /// With none waiting, it has nothing to show further up.
        SackSent "sack_sent": Ranges("offset", &[0, 1, 64]), Ranges("ooo_count", &[0, 1, 64]),
            TRIGGER => except ["1_to_63|64_or_more.0"];
        /// The bitmap of a SACK that is sent (SACK-7).
        Bitmap "sack_bitmap": Names("bitmap", &["empty", "holes", "full", "last_bit"]);
    }
    Recovery {
        /// Each kind of packet is built again for each cause, in each envelope (REQ-14, RTO-8).
        Resend "resend": Names("cause", CAUSES), WRITE_OPCODE, ENVELOPE;
        /// One packet is lost twice running, such as by a trim and then a timeout (RTO-5).
        ResendTwice "resend_twice": Names("earlier", LOSSES), Names("later", LOSSES);
        /// One packet is lost three times running.
        ResendThrice "resend_thrice":
            Names("loss_1", LOSSES), Names("loss_2", LOSSES), Names("loss_3", LOSSES);
        /// Which resend of its packet this is. The linear retries are 7 at most (RTO-3, RTO-6).
        Retries "retries": LOSS, Ranges("resend", &[1, 2, 3, 8]);
        /// What ends the recovery of a packet, after its last loss. Only a packet that drew no NACK
        /// can turn out to have been late (SACK-15, SACK-16).
        Recovery "recovery": LOSS, Names("end", &[
            "own_sack", "bitmap", "cack", "ack", "was_late", "qp_error", "reset",
        ]), Ranges("resends", &[1, 2, 3]), WRAP
            => except ["trimmed|trimmed_lasthop|refused.was_late"];
    }
    Reordering {
        /// Where a write falls among those that have arrived, and in what form (RSP-3, TRIM-8).
        Arrival "arrival": PLACE, FORM, ATTEMPT;
        /// The same for a packet with an immediate, while so many others wait above a hole (RSP-13).
        ArrivalImm "arrival_imm": PLACE, FORM, Ranges("held", &[0, 1, 2])
            => except ["in_order.*.1|2_or_more"];
        /// How far above the first hole each kind of packet arrives (RSP-4, RSP-21).
        ReorderDepth "reorder_depth": Ranges("depth", &[1, 2, 8, 64, 128]), WRITE_OPCODE, WRAP;
        /// What became of the missing packet, and how many packets and immediates waited for it
        /// (RSP-12, RSP-18).
        HoleFilled "hole_filled": Names("missing", &["late", "lost", "trimmed", "refused"]),
            Ranges("packets", &[1, 2, 64]), Ranges("immediates", &[0, 1, 2]), WRAP
            => except ["*.1.2_or_more"];
    }
    Windows {
        /// Sequence numbers pass their highest value.
        Wrap "wrap": Names("number", &[
            "new_psn", "resend_across", "requester_cack", "hole_across", "responder_cack", "msn",
            "rqmsn",
        ]);
        /// Where a resent packet lies among those outstanding (REQ-8, REQ-19). One packet
        /// neither fills a window nor spans the wrap.
        ResendWindow "resend_window": LOSS,
            Names("place", &["oldest", "middle", "newest", "alone"]),
            Names("window", &["open", "full"]), WRAP
            => except ["*.alone.full", "*.alone.*.across_wrap"];
        /// The PSN wraps between the receiver's cumulative PSN and a write that arrives.
        ArrivalWrap "arrival_wrap": PLACE, FORM, ATTEMPT;
    }
    Paths {
        /// The path of a resend, against that of the try before (NACK-7).
        ResendPath "resend_path": LOSS, Names("path", &["same_ev", "same_plane", "other_plane"]);
        /// Three pieces of bad news about one EV (EV-5, EV-7, EV-8).
        EvSequence "ev_sequence": Names("news_1", EV_FEEDBACK),
            Names("news_2", EV_FEEDBACK), Names("news_3", EV_FEEDBACK);
        /// An EV carries data again after bad news: within two passes over the EVs, later, or after
        /// a probe (EV-6, EV-9).
        EvReuse "ev_reuse": Names("news", EV_FEEDBACK),
            Names("absence", &["next_turn", "avoided", "probed"]),
            Ranges("returns", &[1, 2, 4]);
    }
    Congestion {
        /// The receiver changes its window or its penalty, while packets are outstanding (SACK-13,
        /// SACK-17, SACK-18).
        FlowControl "flow_control": Names("change", &[
            "mpr_grows", "mpr_shrinks", "mpr_below_flight", "penalty_begins", "penalty_rises",
            "penalty_falls", "penalty_ends", "penalty_restores",
        ]), SENDER => except ["*.idle|ack_owed"];
    }
    SeveralQps {
        /// A packet is resent while other QPs are recovering too.
        QpsRecovering "qps_recovering": LOSS, OTHER_QPS;
        /// One resend follows another, of a different QP.
        QpsAlternate "qps_alternate": Names("earlier", LOSSES), Names("later", LOSSES),
            Names("peer", &["same_peer", "other_peer"]);
        /// A write arrives above a hole while other QPs have holes too.
        QpsWithHoles "qps_with_holes": FORM, OTHER_QPS;
        /// A write arrives in each phase of the same QP's sender.
        Duplex "duplex": PLACE, SENDER;
    }
    Errors {
        /// Whether the packet that draws a NAK had waited for a hole, and what had arrived above it
        /// (RSP-20).
        NakSent "nak_sent": Names("syndrome", SYNDROMES.split_at(4).0.split_at(1).1),
            Names("packet", &["in_order", "above_hole"]),
            Names("above", &["nothing", "packets", "immediates"]);
        /// The host or an error ends a QP in each phase of its sender.
        SenderEnds "sender_ends": ENDING, SENDER;
        /// The host or an error ends a QP in each phase of its receiver.
        ReceiverEnds "receiver_ends": ENDING, RECEIVER;
        /// A QP that ended in each phase of its sender is used again, and loses a packet.
        SenderReused "sender_reused": SENDER, LOSS;
        /// A QP that ended in each phase of its receiver is used again, and a write arrives.
        ReceiverReused "receiver_reused": RECEIVER, PLACE;
    }
}
