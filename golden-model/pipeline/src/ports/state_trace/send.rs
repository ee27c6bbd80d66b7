//! The entries of the queues that lead to TX, as the state trace shows them. A field that an
//! entry's kind does not use is 0.

use mrc_protocol::bundle;
use mrc_registers::Envelope;

const OUTCOMES: &[(u8, &str)] = &[
    (0, "SENT"),
    (1, "PUT_BACK"),
    (2, "READ_ERROR"),
    (3, "NO_PATH"),
    (4, "PATH_FOUND"),
];
const SCORES: &[(u8, &str)] = &[
    (0, "CLEAN"),
    (1, "MARKED"),
    (2, "TRIMMED"),
    (3, "LOST"),
    (4, "PROBE_REPLY"),
];
const SAMPLES: &[(u8, &str)] = &[(0, "SACK"), (1, "TRIM"), (2, "NACK"), (3, "LOSS")];
const FRAMES: &[(u8, &str)] = &[(0, "DATA"), (1, "CONTROL"), (2, "DISCARD")];

bundle! {
    /// A data packet, as it is fetched or staged. A staged one has no `local_address`, `lkey` or
    /// `domain`.
    PacketEntry {
        /// The slot.
        qp: u16 = 12,
        /// The slot's generation.
        generation: u8 = 8,
        /// The requester wants an outcome.
        tracked: bool = 1,
        /// The payload was outside its region.
        refused: bool = 1,
        /// The packet keeps off `avoided_ev`.
        avoids: bool = 1,
        /// The EV of the last transmission.
        avoided_ev: u8 = 8,
        /// `bth.opcode`.
        opcode: u8 = 8,
        /// `bth.psn`.
        psn: u32 = 24,
        /// The AR bit.
        ack_request: bool = 1,
        /// The packet is a retransmission.
        rtx: bool = 1,
        /// The packet asks for a solicited event.
        solicited: bool = 1,
        /// The message's MSN.
        msn: u16 = 16,
        /// The message's RQMSN.
        rqmsn: u16 = 16,
        /// `reth.va`.
        remote_address: u64 = 64,
        /// `reth.rkey`.
        rkey: u32 = 32,
        /// `reth.dmalen`.
        dmalen: u32 = 32,
        /// The immediate.
        immediate: u32 = 32,
        /// The bytes of payload.
        length: u16 = 13,
        /// Where the payload is read.
        local_address: u64 = 64,
        /// The key of the payload's region.
        lkey: u32 = 32,
        /// The QP's protection domain.
        domain: u16 = 16,
    }
}

bundle! {
    /// The end of a read of host memory.
    ArrivalEntry {
        /// The read failed.
        failed: bool = 1,
    }
}

bundle! {
    /// The route and path of a frame. A discard has only `kind` and `length`, and an endpoint
    /// response none of the fields from `qp` on.
    FrameEntry {
        /// What the framer is to do.
        kind: u8 = 2 named FRAMES,
        /// The bytes of payload.
        length: u16 = 13,
        /// The plane.
        plane: u8 = 3,
        /// The Ethernet source.
        source_mac: u64 = 48,
        /// The Ethernet destination.
        destination_mac: u64 = 48,
        /// The headers before UDP.
        envelope: u8 = 3 of Envelope,
        /// The peer's IP address.
        destination: u128 = 128,
        /// With SRv6, the outer destination.
        outer_destination: u128 = 128,
        /// With `SRV6_SRH`, the segment.
        segment: u128 = 128,
        /// The EV's flow label.
        flow_label: u16 = 16,
        /// The UDP source port.
        udp_port: u16 = 16,
        /// The UDP destination port.
        destination_port: u16 = 16,
        /// The P_Key of a control frame.
        control_pkey: u16 = 16,
        /// The slot.
        qp: u16 = 12,
        /// The peer's QP number.
        peer_qpn: u32 = 24,
        /// The P_Key of data and ACKs.
        pkey: u16 = 16,
        /// Data carries a timestamp.
        timestamps: bool = 1,
        /// The peer answers trimmed packets.
        peer_trim_nack: bool = 1,
    }
}

bundle! {
    /// What the sprayer tells the requester.
    OutcomeEntry {
        /// What happened.
        kind: u8 = 3 named OUTCOMES,
        /// The packet has a record.
        tracked: bool = 1,
        /// The slot.
        qp: u16 = 12,
        /// The slot's generation.
        generation: u8 = 8,
        /// The packet's PSN.
        psn: u32 = 24,
        /// The EV on which the packet left.
        ev: u8 = 8,
        /// The UDP port from which the packet left.
        udp_port: u16 = 16,
    }
}

bundle! {
    /// What the requester tells the path scorer.
    ScoreEntry {
        /// What the feedback said.
        kind: u8 = 3 named SCORES,
        /// The slot.
        qp: u16 = 12,
        /// The slot's generation.
        generation: u8 = 8,
        /// The EV.
        ev: u8 = 8,
        /// A probe reply's entropy.
        entropy: u32 = 32,
        /// A probe reply's mark.
        m: u8 = 2,
    }
}

bundle! {
    /// What the requester tells NSCC.
    SampleEntry {
        /// The kind of feedback.
        kind: u8 = 2 named SAMPLES,
        /// The slot.
        qp: u16 = 12,
        /// The slot's generation.
        generation: u8 = 8,
        /// The round trip in ticks, or 0 if it is unknown.
        rtt: u16 = 15,
        /// The bytes in flight.
        inflight: u32 = 24,
        /// A SACK's units, or the size of a packet that was trimmed or lost.
        amount: u16 = 16,
        /// A SACK's trigger was ECN-marked.
        marked: bool = 1,
        /// A SACK's `rcv_cwnd_pen`.
        penalty: u8 = 7,
        /// A SACK's `restore_cwnd`.
        restore: bool = 1,
    }
}

bundle! {
    /// What NSCC tells the requester.
    WindowEntry {
        /// The slot.
        qp: u16 = 12,
        /// The slot's generation.
        generation: u8 = 8,
        /// The new window, in bytes.
        cwnd: u32 = 24,
    }
}

bundle! {
    /// The queues of the send path that were popped.
    SendPops {
        /// `payload_fetch` took an entry.
        fetch_popped: bool = 1,
        /// `sprayer` took an entry.
        staged_popped: bool = 1,
        /// `sprayer` took an entry.
        arrival_popped: bool = 1,
        /// `framer` took an entry.
        frame_popped: bool = 1,
        /// `requester` took an entry.
        outcome_popped: bool = 1,
        /// `sprayer` took an entry.
        score_popped: bool = 1,
        /// `congestion` took an entry.
        sample_popped: bool = 1,
        /// `requester` took an entry.
        window_popped: bool = 1,
    }
}
