//! What passes between the control blocks and the engines, as the state trace shows it.

use mrc_protocol::bundle;
use mrc_registers::{CompletionStatus, EventKind, Operation, PostStatus, WorkOpcode};

bundle! {
    /// A setting or an operand, as a write leaves it.
    RegisterWriteTrace {
        /// The word's address.
        address: u16 = 12,
        /// The word's value.
        data: u32 = 32,
    }
}

bundle! {
    /// The cycle after a tick cycle.
    TickTrace {
        /// The new time.
        now: u32 = 32,
        /// `QP_LIMIT`.
        qp_limit: u16 = 13,
    }
}

bundle! {
    /// A command, in the first cycle in which it is offered.
    CommandTrace {
        /// What the engines are to do.
        operation: u8 = 8 of Operation,
        /// The slot, profile or plane.
        index: u16 = 12,
        /// The command makes a new slot.
        is_new: bool = 1,
        /// The generation, for `QP_RESET` and `QP_RTS`.
        generation: u8 = 8,
        /// `congestion` is offered the command.
        to_congestion: bool = 1,
        /// `sprayer` is offered the command.
        to_sprayer: bool = 1,
        /// `responder` is offered the command.
        to_responder: bool = 1,
        /// `requester` is offered the command.
        to_requester: bool = 1,
    }
}

bundle! {
    /// A write that is posted.
    PostEntry {
        /// The slot.
        qp: u16 = 12,
        /// The request's id.
        wr_id: u64 = 64,
        /// The request is a WriteIMM.
        has_immediate: bool = 1,
        /// The request has a completion even if it succeeds.
        signalled: bool = 1,
        /// The request asks for a solicited event.
        solicited: bool = 1,
        /// Where the payload is read.
        local_address: u64 = 64,
        /// The key of the payload's region.
        lkey: u32 = 32,
        /// The bytes in the message.
        length: u32 = 32,
        /// Where the peer places the payload.
        remote_address: u64 = 64,
        /// The peer's key.
        rkey: u32 = 32,
        /// A WriteIMM's immediate.
        immediate: u32 = 32,
    }
}

bundle! {
    /// A receive that is posted.
    ReceivePostEntry {
        /// The slot.
        qp: u16 = 12,
        /// The request's id.
        wr_id: u64 = 64,
    }
}

bundle! {
    /// An engine's answer to a work request.
    ResultEntry {
        /// The slot.
        qp: u16 = 12,
        /// The request's id.
        wr_id: u64 = 64,
        /// Whether the request was taken.
        status: u8 = 3 of PostStatus,
    }
}

bundle! {
    /// The end of a work request.
    CompletionEntry {
        /// The slot.
        qp: u16 = 12,
        /// The request's id.
        wr_id: u64 = 64,
        /// The kind of request.
        opcode: u8 = 2 of WorkOpcode,
        /// How the request ended.
        status: u8 = 5 of CompletionStatus,
        /// The bytes in the message.
        length: u32 = 32,
        /// A receive's immediate.
        immediate: u32 = 32,
        /// The sender asked for an event.
        solicited: bool = 1,
    }
}

bundle! {
    /// An engine's report to `qp_control`.
    ReportEntry {
        /// The slot.
        qp: u16 = 12,
        /// The slot's generation.
        generation: u8 = 8,
        /// The event to raise.
        kind: u8 = 6 of EventKind,
    }
}

bundle! {
    /// An event for the host.
    EventEntry {
        /// What happened.
        kind: u8 = 6 of EventKind,
        /// The slot.
        qp: u16 = 12,
        /// The EV.
        ev: u8 = 8,
        /// Events were dropped before this one.
        lost: bool = 1,
        /// Depends on `kind`.
        data: u32 = 32,
    }
}

bundle! {
    /// The queues of the control blocks that were popped, and the engines that took a command.
    ControlPops {
        /// `requester` took an entry.
        post_popped: bool = 1,
        /// `responder` took an entry.
        receive_post_popped: bool = 1,
        /// `qp_control` took an entry.
        requester_report_popped: bool = 1,
        /// `qp_control` took an entry.
        responder_report_popped: bool = 1,
        /// `qp_control` took an entry.
        retirer_report_popped: bool = 1,
        /// `host_port` took an entry.
        requester_result_popped: bool = 1,
        /// `host_port` took an entry.
        responder_result_popped: bool = 1,
        /// `host_port` took an entry.
        requester_completion_popped: bool = 1,
        /// `host_port` took an entry.
        retirer_completion_popped: bool = 1,
        /// `host_port` took an entry.
        qp_event_popped: bool = 1,
        /// `host_port` took an entry.
        ev_event_popped: bool = 1,
        /// `congestion` took the command.
        congestion_took_command: bool = 1,
        /// `sprayer` took the command.
        sprayer_took_command: bool = 1,
        /// `responder` took the command.
        responder_took_command: bool = 1,
        /// `requester` took the command.
        requester_took_command: bool = 1,
    }
}
