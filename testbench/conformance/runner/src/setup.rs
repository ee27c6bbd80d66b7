//! The plain description of a QP that a device is set up from.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use mrc_verbs::Envelope;

/// One QP, both directions.
///
/// Unless `cwnd` or `nscc` is given, congestion control must not hold packets back: turn it off
/// (CC-22), or open its window to 1 MiB. The receiver penalty starts off (SACK-13). Whatever is not
/// here is the device's own choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QpSetup {
    /// The device's addresses. It may pick another QP number: see [`Connection::qpn`].
    pub local: Endpoint,
    /// The peer, which the runner plays.
    pub peer: Endpoint,
    /// The envelope that the device sends.
    pub envelope: Envelope,
    /// The partition key of writes and ACKs.
    pub pkey: u16,
    /// Payload bytes in a full packet.
    pub pmtu: u16,
    /// The first PSN that the device sends.
    pub sq_psn: u32,
    /// The first PSN that the peer sends.
    pub rq_psn: u32,
    /// The first MSN, in both directions. It is the profile's, if that fixes one.
    pub first_msn: u16,
    /// The first RQMSN, in both directions. It is the profile's, if that fixes one.
    pub first_rqmsn: u16,
    /// The ACK timeout is 1.024 µs times 2 to this power (RTO-2).
    pub timeout: u8,
    /// The number of retries that each wait one ACK timeout.
    pub linear_retries: u8,
    /// Retries after the linear ones, each waiting twice as long; 25 means for ever.
    pub exponential_retries: u8,
    /// The PSN window in both directions, in units of 128 packets.
    pub mpr: u8,
    /// Dynamic MPR is on.
    pub dynamic_mpr: bool,
    /// The WriteIMMs that the device may have in flight.
    pub max_wimm: u16,
    /// The immediates that the device must be able to stash.
    pub max_wimm_dest: u16,
    /// The device reports its service time.
    pub service_time: bool,
    /// The device's writes must carry a TSETH. If false, the device chooses.
    pub timestamps: bool,
    /// Holds the device's congestion window at this many bytes.
    pub cwnd: Option<u32>,
    /// Turns NSCC on. It is never given together with `cwnd`.
    pub nscc: Option<Nscc>,
    /// The peer answers trimmed packets with NACKs. The device does so if its profile says it can.
    pub peer_trim_nack: bool,
    /// How many EVs the QP has. The device picks them, all distinct and spread over its planes.
    pub ev_count: u16,
    /// No EV is taken for bad if that would leave fewer than this many in use (EV-16).
    pub min_active_evs: u16,
    /// The EVs that the controller denies, as indices into [`Connection::paths`] (EV-10).
    pub denied_evs: Vec<u16>,
    /// The SACK threshold in bytes, for a device that can set it. No `must` depends on it.
    pub sack_gen_threshold: u32,
    /// The age at which a packet that later ones have overtaken is taken for lost (RTO-11), for a
    /// device that can set it. No `must` depends on it.
    pub fast_loss_age: Duration,
    /// The seed for the device's own random choices, such as the order of EVs.
    pub seed: u64,
}

/// What NSCC is told of its path (MRC 8.2). The device derives its other parameters from these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nscc {
    /// The congestion window at the start, in bytes.
    pub initial_cwnd: u32,
    /// The unloaded round trip.
    pub base_rtt: Duration,
    /// The queueing delay to aim for.
    pub target_qdelay: Duration,
    /// The bandwidth-delay product, in bytes.
    pub bdp: u32,
}

/// The addresses of one end of the connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Endpoint {
    /// The Ethernet address, on every plane.
    pub mac: [u8; 6],
    /// The address in the IPv4 envelope.
    pub ipv4: Ipv4Addr,
    /// The address in the IPv6 and SRv6 envelopes. It is also the outer destination of the SRv6
    /// frames that reach it with their outer header still on.
    pub ipv6: Ipv6Addr,
    /// The QP number at this end.
    pub qpn: u32,
}

/// What the device chose in setting up the QP.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Connection {
    /// The device's QP number.
    pub qpn: u32,
    /// The QP's EVs, denied ones included. Empty if it cannot tell; checks on `ev` are then not
    /// exercised.
    pub paths: Vec<Path>,
}

/// One EV, as it is meant to appear on the wire. Work it out from the configuration, never from
/// the device's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path {
    /// The plane that the EV belongs to.
    pub plane: u8,
    /// The UDP source port.
    pub udp_sport: u16,
    /// The low 16 bits of the inner flow label. Ignored over IPv4.
    pub flow_label: u16,
    /// The outer destination, under SRv6.
    pub outer_dst: Option<Ipv6Addr>,
    /// The SRH's segment, where there is one.
    pub segment: Option<Ipv6Addr>,
}
