//! What a hostile peer and its driver may touch: all but what the flows use.
//!
//! MRC has no authentication, so a valid frame from a flow's peer is that flow's frame, and a
//! command on its slot is its driver's. Neither would be a fault of the NIC. Only the forger aims
//! at the flows.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::Range;

use mrc_host::Region;
use mrc_model::Config;
use mrc_registers::{Code, Operation};

use crate::file::hostile::HostileTable;
use crate::plan::Plan;
use crate::plan::qpns::qpn;
use crate::plan::regions::{SOURCE, region_of, slot_at};

/// With this address, the header checksum of a SACK from NIC 0 carries twice, as few others do.
pub const PEER_IPV4: Ipv4Addr = Ipv4Addr::new(198, 18, 105, 203);
pub const PEER_IPV6: Ipv6Addr = Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 2);
/// The peer's QP for a slot has this number plus the slot.
pub const PEER_QPN_BASE: u32 = 0x5000;
/// The protection domain of the hostile QPs, which no flow has.
pub const DOMAIN: u16 = 0x8000;
/// A domain that no QP has.
pub const EMPTY_DOMAIN: u16 = 0x4000;

#[derive(Clone)]
pub struct AllowedResources {
    pub config: Config,
    pub nic_ipv4: Ipv4Addr,
    pub nic_ipv6: Ipv6Addr,
    flow_addresses: Vec<IpAddr>,
    qpn_base: u32,
    /// The slots of the hostile QPs. The flows have those below.
    pub slots: Range<u16>,
    /// The first and the last EV profile that the flows leave.
    pub profiles: [u8; 2],
    /// The flows' source region and their first destination, which the hostile QPs must not reach.
    pub targets: [Region; 2],
    /// Where the peer writes, and the driver's payload comes from.
    pub region: Region,
}

impl AllowedResources {
    pub fn new(plan: &Plan, table: &HostileTable) -> Self {
        let (config, addresses) = (plan.config(), &plan.addresses);
        let both_of = |nic| [addresses.ipv4(nic).into(), addresses.ipv6(nic).into()];
        let first = plan.flow_qps() as u16;
        Self {
            config,
            nic_ipv4: addresses.ipv4(table.nic),
            nic_ipv6: addresses.ipv6(table.nic),
            flow_addresses: plan.nics().flat_map(both_of).collect(),
            qpn_base: qpn(table.nic, 0),
            slots: first..first + table.qps as u16,
            profiles: [plan.flow_profiles(), config.profiles - 1].map(|profile| profile as u8),
            targets: [SOURCE, region_of(0, 0, &config)],
            region: Region {
                key: 0x0bad_0000 + config.regions as u32 - 1,
                base: 1 << 32,
                length: 1 << 20,
                remote_write: true,
                domain: DOMAIN,
            },
        }
    }

    pub fn qpn(&self, slot: u16) -> u32 {
        self.qpn_base + u32::from(slot)
    }

    /// The slot that would have this QP number.
    pub fn slot(&self, qpn: u32) -> Option<u16> {
        qpn.checked_sub(self.qpn_base)?.try_into().ok()
    }

    pub fn is_flow_qp(&self, qpn: u32) -> bool {
        self.slot(qpn).is_some_and(|slot| slot < self.slots.start)
    }

    pub fn is_flow_address(&self, address: IpAddr) -> bool {
        self.flow_addresses.contains(&address)
    }

    pub fn is_flow_memory(&self, address: u64) -> bool {
        slot_at(address).is_some_and(|slot| slot < self.slots.start.into())
    }

    /// Whether `key` differs from that of `region`, but has its index.
    pub fn collides_with_own(&self, key: u32) -> bool {
        key != self.region.key
            && ((key ^ self.region.key) as usize).is_multiple_of(self.config.regions)
    }

    /// Whether a frame could pass for one of a flow's.
    pub fn impersonates(&self, bytes: &[u8]) -> bool {
        mrc_wire::Frame::parse(bytes).is_ok_and(|frame| {
            self.is_flow_qp(frame.headers.bth.dqp.get())
                || self.is_flow_address(frame.headers.ip.src())
        })
    }

    /// Whether the driver may give a command. Profiles that it has not filled are excluded, as
    /// their RAM is not cleared.
    pub fn allows(&self, operation: u8, index: u16) -> bool {
        use Operation::*;
        match Operation::from_code(operation) {
            None | Some(QpQuery | EvQuery | PortDeny | RegionSet | RegionClear) => true,
            Some(
                ProfileSet | EvSet | EvDeny | EvAllow | ProfileFill | ProfileAuto | ProfileField,
            ) => {
                usize::from(index) >= self.config.profiles || self.profiles.contains(&(index as u8))
            }
            // The flows need their planes' addresses.
            Some(PortSet) => self.slots.start == 0 || usize::from(index) >= self.config.planes,
            Some(_) => index >= self.slots.start,
        }
    }
}
