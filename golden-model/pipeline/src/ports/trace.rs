//! The trace ports: one small event for each block. They may change in any release.

use mrc_protocol::bundle;
use mrc_registers::{
    CongestionAction, EndpointAction, EvState, NackVerdict, ReplyAction, RequestVerdict,
    RequesterAction, RxVerdict, ScoreAction, SprayAction, StubReason,
};

/// The events of one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// A frame was parsed.
    pub rx_parser: Option<RxParserTrace>,
    /// A request was judged.
    pub responder: Option<ResponderTrace>,
    /// The reorder buffer answered a request.
    pub reorder_buffer: Option<ReorderBufferTrace>,
    /// The responder's half of `trim_nack` sent a NACK.
    pub stub: Option<StubTrace>,
    /// The requester's half of `trim_nack` took a NACK.
    pub nack: Option<NackTrace>,
    /// The requester took a step.
    pub requester: Option<RequesterTrace>,
    /// NSCC took a sample.
    pub congestion: Option<CongestionTrace>,
    /// An endpoint operation took a step.
    pub endpoint: Option<EndpointTrace>,
    /// A path's health changed.
    pub path_scorer: Option<PathScorerTrace>,
    /// An EV was chosen.
    pub sprayer: Option<SprayerTrace>,
    /// An outer header was built.
    pub srv6_insert: Option<Srv6InsertTrace>,
}

bundle! {
    /// A frame, before any filtering.
    RxParserTrace {
        /// What became of the frame.
        verdict: u8 = 4 of RxVerdict,
        /// `bth.opcode`.
        opcode: u8 = 8,
        /// `bth.dqp`.
        qpn: u32 = 24,
        /// `bth.psn`.
        psn: u32 = 24,
        /// The frame's iCRC is present and right.
        icrc_ok: bool = 1,
        /// The frame's DSCP says that it was trimmed.
        trimmed: bool = 1,
    }
}

bundle! {
    /// A request, as the responder judged it.
    ResponderTrace {
        /// What became of the request.
        verdict: u8 = 4 of RequestVerdict,
        /// The slot.
        qp: u16 = 12,
        /// The request's PSN.
        psn: u32 = 24,
    }
}

bundle! {
    /// The reorder buffer, once a request has had its effect.
    ReorderBufferTrace {
        /// How the responder answered.
        action: u8 = 2 of ReplyAction,
        /// The slot.
        qp: u16 = 12,
        /// The cumulative PSN.
        cack: u32 = 24,
        /// How many PSNs have been received above `cack`.
        out_of_order: u16 = 15,
        /// The bitmap of the SACK.
        bitmap: u64 = 64,
    }
}

bundle! {
    /// A NACK that the responder sends.
    StubTrace {
        /// Why the packet was refused.
        reason: u8 = 3 of StubReason,
        /// The slot.
        qp: u16 = 12,
        /// The PSN refused.
        psn: u32 = 24,
    }
}

bundle! {
    /// A NACK that the requester took.
    NackTrace {
        /// What the requester made of the NACK.
        verdict: u8 = 3 of NackVerdict,
        /// The slot.
        qp: u16 = 12,
        /// The PSN refused.
        psn: u32 = 24,
    }
}

bundle! {
    /// A step of the requester.
    RequesterTrace {
        /// What the requester did.
        action: u8 = 4 of RequesterAction,
        /// The slot.
        qp: u16 = 12,
        /// The PSN concerned.
        psn: u32 = 24,
        /// The cumulative PSN afterwards.
        cack: u32 = 24,
        /// Bytes in flight afterwards, in two's complement.
        inflight: u32 = 32,
    }
}

bundle! {
    /// A step of the sprayer.
    SprayerTrace {
        /// What the sprayer did.
        action: u8 = 3 of SprayAction,
        /// The slot.
        qp: u16 = 12,
        /// The EV.
        ev: u8 = 8,
        /// The EV's entropy word.
        entropy: u32 = 32,
    }
}

bundle! {
    /// A step of the path scorer.
    PathScorerTrace {
        /// What the path scorer did.
        action: u8 = 3 of ScoreAction,
        /// The slot.
        qp: u16 = 12,
        /// The EV.
        ev: u8 = 8,
        /// The EV's score afterwards.
        score: u8 = 6,
        /// The EV's state afterwards.
        state: u8 = 2 of EvState,
    }
}

bundle! {
    /// The path that a frame was given.
    Srv6InsertTrace {
        /// The slot.
        qp: u16 = 12,
        /// The outer destination.
        destination: u128 = 128,
        /// The SRH's segment, or 0.
        segment: u128 = 128,
    }
}

bundle! {
    /// NSCC, once a sample has had its effect.
    CongestionTrace {
        /// What NSCC did.
        action: u8 = 4 of CongestionAction,
        /// The slot.
        qp: u16 = 12,
        /// The window, in bytes.
        cwnd: u32 = 24,
        /// The average delay, in 1/256 ticks.
        average: u32 = 23,
    }
}

bundle! {
    /// A step of an endpoint operation.
    EndpointTrace {
        /// What the endpoint block did.
        action: u8 = 3 of EndpointAction,
        /// The slot that lent its route.
        qp: u16 = 12,
        /// The operation's id.
        id: u16 = 16,
    }
}
