//! What blocks send each other.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use mrc_protocol::endpoint::{Message, PortNumbering};
use mrc_protocol::generator::Generator;
use mrc_protocol::packet::{Data, Reply};
use mrc_protocol::path_scorer::{self, ProbeId};
use mrc_protocol::profile::Path;
use mrc_protocol::regions::Domain;
use mrc_protocol::sprayer::Steering;
use mrc_protocol::{Bytes, Ev, Plane, Set, Time, nscc, requester, responder};
use mrc_registers::{Envelope, EventKind};
use mrc_wire::{Aeth, Bth, CcState, EntropyOrder, Mac, Neth, Psn, Qpn, Seth, Tseth};

use crate::ports::Completion;

/// The index of a QP within the NIC.
pub type Slot = u16;

/// A slot as it was between two resets. Work for an earlier generation is dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QpId {
    pub slot: Slot,
    pub generation: u8,
}

/// A command that `qp_control` has checked, as the engines are offered it.
#[derive(Clone, Copy, Debug)]
pub enum Command {
    Reset {
        generation: u8,
    },
    Init(SpraySettings, Domain),
    Rtr(responder::Settings, Route),
    Rts {
        generation: u8,
        sending: requester::Settings,
        tuning: nscc::Parameters,
    },
    Error,
    Update {
        mpr: u8,
        flow_control: responder::FlowControl,
    },
    EvQuery(Ev),
    ProfileSet {
        ev_count: u16,
    },
    EvSet(Ev, Path),
    EvDeny(Ev, bool),
    Generate(Generator),
    PortDeny(Set),
    PortSet(PortMacs),
    EvProbe {
        ev: Ev,
        id: u16,
    },
}

/// The sprayer's operands of `QP_INIT`.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpraySettings {
    pub profile: u8,
    pub seed: u32,
    pub scoring: path_scorer::Settings,
    pub ev_events: bool,
}

/// A plane's Ethernet addresses (MRC 11.5). Each that is `None` has its default.
#[derive(Clone, Copy, Debug, Default)]
pub struct PortMacs {
    pub source: Option<Mac>,
    pub next_hop: Option<Mac>,
}

/// What all frames of a QP have in common.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub peer_qpn: Qpn,
    pub peer_mac: Mac,
    pub peer_ip: Ipv6Addr,
    pub envelope: Envelope,
    pub usid_template: u128,
    pub segment_template: u128,
    pub pkey: u16,
    pub timestamps: bool,
    pub peer_trim_nack: bool,
    pub destination_port: u16,
    pub control_pkey: u16,
    pub entropy_order: EntropyOrder,
    pub port_numbering: PortNumbering,
}

impl Route {
    pub fn peer(&self) -> IpAddr {
        match self.envelope {
            Envelope::Ipv4 => Ipv4Addr::from_bits(self.peer_ip.to_bits() as u32).into(),
            _ => self.peer_ip.into(),
        }
    }
}

impl Default for Route {
    fn default() -> Self {
        Self {
            peer_qpn: Qpn::default(),
            peer_mac: Mac::default(),
            peer_ip: Ipv6Addr::UNSPECIFIED,
            envelope: Envelope::Ipv4,
            usid_template: 0,
            segment_template: 0,
            pkey: 0,
            timestamps: false,
            peer_trim_nack: false,
            destination_port: 0,
            control_pkey: 0,
            entropy_order: EntropyOrder::PortHigh,
            port_numbering: PortNumbering::FromOne,
        }
    }
}

/// The one address from which a QP takes frames, until its next reset.
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    pub address: IpAddr,
    pub entropy_order: EntropyOrder,
    pub generation: u8,
}

/// A block's report to `qp_control` of an event on a QP, such as its failure.
pub type Report = (QpId, EventKind);

/// A SACK, NACK or ACK on its way from the parser to the requester.
#[derive(Clone, Copy, Debug)]
pub enum Feedback {
    Sack {
        seth: Seth,
        cc_state: CcState,
        rtx: bool,
    },
    Nack {
        neth: Neth,
        rtx: bool,
    },
    Ack(Bth, Aeth),
}

impl Feedback {
    /// The PSN that the feedback is about.
    pub fn psn(&self) -> Psn {
        match self {
            Self::Sack { seth, .. } => seth.cack_psn,
            Self::Nack { neth, .. } => neth.nack_psn,
            Self::Ack(bth, _) => bth.psn,
        }
    }
}

/// A packet that has left `payload_fetch`.
#[derive(Clone, Copy, Debug)]
pub struct Staged {
    pub qp: QpId,
    pub packet: Data,
    /// The packet's region did not hold its payload, so nothing was read.
    pub refused: bool,
}

/// The part of the RX buffer that a frame holds until its payload is placed.
#[derive(Clone, Copy, Debug)]
pub struct Buffered {
    pub words: usize,
    pub payload: Bytes,
}

/// The placer's instruction for one payload in the RX buffer.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub buffered: Buffered,
    /// Where to write the payload; with none it is discarded.
    pub address: Option<u64>,
}

/// A reply that waits for its EV.
#[derive(Clone, Copy, Debug)]
pub struct OutgoingReply {
    pub qp: QpId,
    pub reply: Reply,
    /// The plane on which the request arrived.
    pub plane: Plane,
}

/// An endpoint frame that has arrived.
#[derive(Clone, Copy, Debug)]
pub enum RxEndpointFrame {
    Request(EndpointRequest),
    Response(EndpointResponse),
}

#[derive(Clone, Copy, Debug)]
pub struct EndpointRequest {
    pub op: u8,
    pub id: u16,
    pub mask: u32,
    pub timestamp: Option<Tseth>,
    pub arrival: Time,
    pub plane: Plane,
    pub mac: Mac,
    pub source: IpAddr,
    pub udp_port: u16,
    pub destination_port: u16,
    pub flow_label: u16,
    pub pkey: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct EndpointResponse {
    pub op: u8,
    pub id: u16,
    /// The round trip, in ticks.
    pub round_trip: u16,
    pub plane: Plane,
}

/// An endpoint frame that waits for its EV.
#[derive(Clone, Copy, Debug)]
pub struct TxEndpointFrame {
    /// The QP that lends its route.
    pub qp: QpId,
    pub message: Message,
    pub steering: Steering,
}

/// An entry that waits in the retirer behind the memory writes before it.
#[derive(Clone, Copy, Debug)]
pub enum Pending {
    Reset(Slot),
    /// A memory write, with the NACK to send if it fails.
    Write(OutgoingReply),
    Ack(OutgoingReply),
    Completion(Slot, Completion),
}

/// An entry of the frames queue.
#[derive(Clone, Copy, Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "nearly all are frames, and a box would allocate"
)]
pub enum Departure {
    /// Frees the staging of this payload.
    Discard(Bytes),
    Frame(Frame),
}

/// A frame with its path chosen.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub slot: Slot,
    pub source_mac: Mac,
    pub next_hop: Mac,
    pub route: Route,
    pub path: Path,
    pub plane: Plane,
    pub content: Content,
}

/// What a frame carries after its UDP header.
#[derive(Clone, Copy, Debug)]
pub enum Content {
    Data(Data),
    Reply(Reply),
    Probe(ProbeId),
    Endpoint(Message),
}

/// What the sprayer tells the requester of a QP.
#[derive(Clone, Copy, Debug)]
pub enum SprayOutcome {
    /// What became of the tracked packet with this PSN.
    Packet(Psn, requester::Outcome),
    NoPath,
    PathFound,
}
