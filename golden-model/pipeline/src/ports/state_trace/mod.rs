//! The state trace ports: what each step writes, and what passes between blocks. They may change in
//! any release.

mod control;
mod events;
mod receive;
mod send;

use std::marker::PhantomData;

pub use control::*;
pub use events::{StateEvent, StateTrace};
use mrc_protocol::signal::{Bundle, Signal};
pub use mrc_protocol::state_trace::*;
pub use receive::*;
pub use send::*;

/// A port whose events are of type `B`.
#[derive(Clone, Copy, Debug)]
pub struct StatePort<B> {
    /// The port's place in [`PORTS`].
    pub index: usize,
    event: PhantomData<B>,
}

/// The name and shape of a port.
#[derive(Debug)]
pub struct PortInfo {
    /// The RTL calls the port `NAME_trace_o`.
    pub name: &'static str,
    /// The fields after `valid`.
    pub signals: &'static [Signal],
    /// The width of the fields, and so the number of the valid bit.
    pub bits: u32,
    /// The blocks that decide what the port shows.
    pub blame: Blame,
}

impl PortInfo {
    /// The length of a packed event, with its valid bit.
    pub const fn bytes(&self) -> usize {
        self.bits as usize / 8 + 1
    }
}

/// The blocks, named as in the timing contracts, that decide what a port shows.
#[derive(Clone, Copy, Debug)]
pub enum Blame {
    /// One block decides it all.
    Block(&'static str),
    /// Each field is a flag of another block, and the port is valid if any is set.
    ByField(&'static [&'static str]),
}

macro_rules! state_ports {
    ($($(#[$doc:meta])* $port:ident: $event:ty = $name:literal, $blame:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($port),* }

        $(
            $(#[$doc])*
            pub const $port: StatePort<$event> =
                StatePort { index: Index::$port as usize, event: PhantomData };
        )*

        /// Every port. Of two that differ in one cycle, the earlier may explain the later.
        pub static PORTS: &[PortInfo] = &[$(PortInfo {
            name: $name,
            signals: <$event>::SIGNALS,
            bits: <$event>::BITS,
            blame: $blame,
        }),*];
    };
}

state_ports! {
    /// A setting or an operand was written.
    REGISTER_WRITE: RegisterWriteTrace = "register_write", Blame::Block("registers");
    /// Time rose.
    TICK: TickTrace = "tick", Blame::Block("registers");
    /// The engines were offered a command.
    COMMAND: CommandTrace = "command", Blame::Block("qp_control");
    /// The responder took a step.
    RESPONDER_STATE: ResponderStateTrace = "responder_state", Blame::Block("responder");
    /// The reorder buffer took part in a step.
    REORDER_STATE: ReorderStateTrace = "reorder_state", Blame::Block("reorder_buffer");
    /// The requester took a step.
    REQUESTER_STATE: RequesterStateTrace = "requester_state", Blame::Block("requester");
    /// The requester wrote a packet's record.
    PACKET_STATE: PacketStateTrace = "packet_state", Blame::Block("requester");
    /// NSCC wrote a QP's state.
    CONGESTION_STATE: CongestionStateTrace = "congestion_state", Blame::Block("congestion");
    /// The sprayer took a step.
    SPRAYER_STATE: SprayerStateTrace = "sprayer_state", Blame::Block("sprayer");
    /// The sprayer wrote an EV's health.
    EV_STATE: EvStateTrace = "ev_state", Blame::Block("sprayer");
    /// A new head, from `host_port` to `requester`.
    POST_QUEUE: PostEntry = "post_queue", Blame::Block("host_port");
    /// A new head, from `host_port` to `responder`.
    RECEIVE_POST_QUEUE: ReceivePostEntry = "receive_post_queue", Blame::Block("host_port");
    /// A new head, from `requester` to `qp_control`.
    REQUESTER_REPORT_QUEUE: ReportEntry = "requester_report_queue", Blame::Block("requester");
    /// A new head, from `responder` to `qp_control`.
    RESPONDER_REPORT_QUEUE: ReportEntry = "responder_report_queue", Blame::Block("responder");
    /// A new head, from `retirer` to `qp_control`.
    RETIRER_REPORT_QUEUE: ReportEntry = "retirer_report_queue", Blame::Block("retirer");
    /// A new head, from `requester` to `host_port`.
    REQUESTER_RESULT_QUEUE: ResultEntry = "requester_result_queue", Blame::Block("requester");
    /// A new head, from `responder` to `host_port`.
    RESPONDER_RESULT_QUEUE: ResultEntry = "responder_result_queue", Blame::Block("responder");
    /// A new head, from `requester` to `host_port`.
    REQUESTER_COMPLETION_QUEUE: CompletionEntry = "requester_completion_queue",
        Blame::Block("requester");
    /// A new head, from `retirer` to `host_port`.
    RETIRER_COMPLETION_QUEUE: CompletionEntry = "retirer_completion_queue", Blame::Block("retirer");
    /// A new head, from `qp_control` to `host_port`.
    QP_EVENT_QUEUE: EventEntry = "qp_event_queue", Blame::Block("qp_control");
    /// A new head, from `sprayer` to `host_port`.
    EV_EVENT_QUEUE: EventEntry = "ev_event_queue", Blame::Block("sprayer");
    /// A new head, from `rx_parser` to `requester`.
    FEEDBACK_QUEUE: ControlEntry = "feedback_queue", Blame::Block("rx_parser");
    /// A new head, from `rx_parser` to `responder`.
    REQUEST_QUEUE: RequestEntry = "request_queue", Blame::Block("rx_parser");
    /// A new head, from `rx_parser` to `endpoint`.
    ENDPOINT_QUEUE: EndpointEntry = "endpoint_queue", Blame::Block("rx_parser");
    /// A new head, from `responder` to `sprayer`.
    REPLY_QUEUE: ControlEntry = "reply_queue", Blame::Block("responder");
    /// A new head, from `responder` to `placer`.
    PLACEMENT_QUEUE: PlacementEntry = "placement_queue", Blame::Block("responder");
    /// A new head, from `responder` to `retirer`.
    PENDING_QUEUE: PendingEntry = "pending_queue", Blame::Block("responder");
    /// A new head, from `retirer` to `sprayer`.
    ACK_QUEUE: ControlEntry = "ack_queue", Blame::Block("retirer");
    /// A new head, from `requester` to `payload_fetch`.
    FETCH_QUEUE: PacketEntry = "fetch_queue", Blame::Block("requester");
    /// A new head, from `payload_fetch` to `sprayer`.
    STAGED_QUEUE: PacketEntry = "staged_queue", Blame::Block("payload_fetch");
    /// A new head, from `payload_fetch` to `sprayer`.
    ARRIVAL_QUEUE: ArrivalEntry = "arrival_queue", Blame::Block("payload_fetch");
    /// A new head, from `sprayer` to `framer`.
    FRAME_QUEUE: FrameEntry = "frame_queue", Blame::Block("sprayer");
    /// The transport fields of a control frame, beside its [`FRAME_QUEUE`].
    CONTROL_FRAME: ControlEntry = "control_frame", Blame::Block("sprayer");
    /// A new head, from `sprayer` to `requester`.
    OUTCOME_QUEUE: OutcomeEntry = "outcome_queue", Blame::Block("sprayer");
    /// A new head, from `requester` to `sprayer`.
    SCORE_QUEUE: ScoreEntry = "score_queue", Blame::Block("requester");
    /// A new head, from `requester` to `congestion`.
    SAMPLE_QUEUE: SampleEntry = "sample_queue", Blame::Block("requester");
    /// A new head, from `congestion` to `requester`.
    WINDOW_QUEUE: WindowEntry = "window_queue", Blame::Block("congestion");
    /// Pops beside the control blocks.
    CONTROL_POPS: ControlPops = "control_pops", Blame::ByField(&[
        "requester", "responder", "qp_control", "qp_control", "qp_control", "host_port",
        "host_port", "host_port", "host_port", "host_port", "host_port", "congestion", "sprayer",
        "responder", "requester",
    ]);
    /// Pops in the receive path.
    RECEIVE_POPS: ReceivePops = "receive_pops", Blame::ByField(&[
        "requester", "responder", "endpoint", "sprayer", "placer", "retirer", "sprayer",
    ]);
    /// Pops in the send path.
    SEND_POPS: SendPops = "send_pops", Blame::ByField(&[
        "payload_fetch", "sprayer", "sprayer", "framer", "requester", "sprayer", "congestion",
        "requester",
    ]);
}
