//! What the driver has said of where frames go: each QP's route, and each port's addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use mrc_registers::{Envelope, QpEntropyOrder, QpPortNumbering, map};
use mrc_wire::{EntropyOrder, Eth, Mac, Qpn};

use crate::registers::Registers;

/// A QP's route, as `QP_RTR` takes it.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub qpn: Qpn,
    pub peer_qpn: Qpn,
    pub peer_ip: IpAddr,
    peer_mac: Mac,
    pub envelope: Option<Envelope>,
    pub usid: u128,
    pub segment: u128,
    pub udp_port: u16,
    pub pkey: u16,
    pub control_pkey: u16,
    pub order: EntropyOrder,
    /// The bit of plane 0 in a port mask.
    pub first_port: u32,
    pub has_timestamps: bool,
    pub is_trimmable: bool,
}

impl Route {
    pub fn new(slot: u16, registers: &Registers) -> Self {
        let get = |register| registers.get(register);
        let or = |register, default| Some(get(register)).filter(|it| *it != 0).unwrap_or(default);
        let (envelope, peer_ip) = (
            registers.code(map::QP_ENVELOPE),
            registers.wide(map::QP_PEER_IP),
        );
        let shared_pkey = u16::try_from(get(map::CONTROL_PKEY));
        let is_port_low = match registers.code(map::QP_ENTROPY_ORDER) {
            Some(QpEntropyOrder::AsNic) => registers.is_set(map::ENTROPY_SWAP),
            order => order == Some(QpEntropyOrder::PortLow),
        };
        let is_from_zero = match registers.code(map::QP_PORT_NUMBERING) {
            Some(QpPortNumbering::AsNic) => registers.is_set(map::PORTS_FROM_ZERO),
            numbering => numbering == Some(QpPortNumbering::FromZero),
        };
        Self {
            qpn: Qpn::new(get(map::QPN_BASE) + u32::from(slot)),
            peer_qpn: Qpn::new(get(map::QP_PEER_QPN)),
            peer_ip: match envelope {
                Some(Envelope::Ipv4) => Ipv4Addr::from_bits(peer_ip as u32).into(),
                _ => Ipv6Addr::from_bits(peer_ip).into(),
            },
            peer_mac: Mac::new(registers.wide(map::QP_PEER_MAC) as u64),
            envelope,
            usid: registers.wide(map::QP_USID_TEMPLATE),
            segment: registers.wide(map::QP_SEGMENT_TEMPLATE),
            udp_port: or(map::QP_UDP_PORT, get(map::UDP_PORT)) as u16,
            pkey: get(map::QP_PKEY) as u16,
            control_pkey: or(
                map::QP_CONTROL_PKEY,
                shared_pkey.map_or(get(map::QP_PKEY), u32::from),
            ) as u16,
            order: match is_port_low {
                true => EntropyOrder::PortLow,
                false => EntropyOrder::PortHigh,
            },
            first_port: (!is_from_zero).into(),
            has_timestamps: registers.is_set(map::QP_TIMESTAMPS),
            is_trimmable: registers.is_set(map::QP_PEER_TRIM_NACK),
        }
    }
}

/// A port's own Ethernet address and its next hop's, each 0 if it has none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Port([u64; 2]);

impl Port {
    pub fn new(registers: &Registers) -> Self {
        Self([map::PORT_MAC, map::PORT_NEXT_HOP].map(|it| registers.wide(it) as u64))
    }

    /// The addresses of a frame that leaves by this port.
    pub fn addresses(self, route: &Route, registers: &Registers) -> Eth {
        let [own, next_hop] = self.0.map(|it| (it != 0).then_some(Mac::new(it)));
        let shared = Mac::new(registers.wide(map::MAC) as u64);
        Eth::new(own.unwrap_or(shared), next_hop.unwrap_or(route.peer_mac))
    }
}

/// The NIC's own address, of the same IP version as `other`.
pub(crate) fn own_address(other: IpAddr, registers: &Registers) -> IpAddr {
    match other {
        IpAddr::V4(_) => Ipv4Addr::from_bits(registers.get(map::IPV4)).into(),
        IpAddr::V6(_) => Ipv6Addr::from_bits(registers.wide(map::IPV6)).into(),
    }
}
