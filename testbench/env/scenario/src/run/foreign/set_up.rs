//! What the design must be set up with, and what it then chose for itself.

use std::net::Ipv6Addr;
use std::time::Duration;

use mrc_fabric::AddressPlan;
use mrc_host::QpAttributes;
use mrc_profile::Capability;
use mrc_verbs::{Envelope, Region};

use super::ForeignRun;
use crate::plan::placement::Side;
use crate::plan::qpns::qpn;
use crate::run::abort::{Check, Stopped};
use crate::run::monitor::{Monitor, RunSetup};

/// A window of fewer full packets could stall a design that waits for its SACK threshold.
const MIN_WINDOW_PACKETS: u32 = 4;
const MAX_HEADER_BYTES: u32 = 256;

/// One of the design's QPs.
#[derive(Clone, Copy, Debug)]
pub struct DesignQp {
    /// The QP's number, unless the design chooses another.
    pub qpn: u32,
    /// The NIC at the other end.
    pub peer: usize,
    /// The envelope of both ends.
    pub envelope: Envelope,
    /// What this project's NIC would be given in the design's place.
    pub attributes: QpAttributes,
    /// How many EVs the design picks.
    pub evs: u16,
    /// The window to hold, if the design can hold one and has no use for NSCC.
    pub cwnd: Option<u32>,
    /// NSCC's path, if the design has NSCC and the scenario uses it.
    pub nscc: Option<Nscc>,
}

/// What NSCC is told of a path.
#[derive(Clone, Copy, Debug)]
pub struct Nscc {
    /// The first window, in bytes.
    pub initial_cwnd: u32,
    /// The unloaded round trip.
    pub base_rtt: Duration,
    /// The bytes of a round trip at line rate.
    pub bdp: u32,
}

/// What the design chose for one QP.
#[derive(Clone, Debug)]
pub struct Granted {
    /// The QP's number.
    pub qpn: u32,
    /// Under SRv6, each EV's plane, outer destination and any segment, as far as they are known.
    pub paths: Vec<(u8, Ipv6Addr, Option<Ipv6Addr>)>,
}

impl<M: Monitor> ForeignRun<M> {
    /// The addresses of the NICs.
    pub fn addresses(&self) -> &AddressPlan {
        &self.plan.addresses
    }

    /// The QPs to set up, in order.
    pub fn qps(&self) -> Vec<DesignQp> {
        self.design.qps.iter().map(|qp| self.qp(qp.side)).collect()
    }

    /// The regions to register, each with the bytes to fill it with.
    pub fn regions(&self) -> [(Region, &[u8]); 2] {
        let memory = &self.design.memory;
        [0, 1].map(|index| (memory.regions[index], &memory.contents[index][..]))
    }

    /// Starts the work, once the design has all its [`qps`](Self::qps) and
    /// [`regions`](Self::regions).
    pub fn start(&mut self, qps: &[Granted], regions: [Region; 2]) -> Result<(), Stopped> {
        self.design.memory.regions = regions;
        let (design, planes) = (&mut self.design, self.plan.addresses.planes());
        for (qp, granted) in design.qps.iter_mut().zip(qps) {
            qp.qpn = granted.qpn;
            let peer = qp.side.peer();
            self.connections[peer.connection].change(peer.side, &mut self.hosts, |attributes| {
                attributes.rtr.peer_qpn = granted.qpn;
                attributes.rtr.peer_trim_nack &= design.profile.trim_nack;
            });
            let peer = self.plan.placement.end(peer).nic;
            for &(plane, outer, segment) in &granted.paths {
                (design.paths).row(peer, usize::from(plane) % planes, (outer, segment));
            }
        }
        for index in self.models() {
            let settled = self.hosts[index].settle();
            settled.map_err(|error| self.abort(Check::Port, index, error.to_string()))?;
        }
        self.set_up_cycles = self.hosts.iter().map(|host| host.cycle()).collect();
        if let Some(monitor) = &mut self.monitor {
            monitor.begin(RunSetup::of(&self.plan, 0));
        }
        Ok(())
    }

    fn qp(&self, side: Side) -> DesignQp {
        let (plan, profile) = (&self.plan, &self.design.profile);
        let (end, attributes) = (
            plan.placement.end(side),
            self.connections[side.connection].attributes(side.side),
        );
        let table = &plan.file.flow[plan.placement.connections[side.connection].flow].qp;
        let least = MIN_WINDOW_PACKETS * (table.pmtu.0 as u32 + MAX_HEADER_BYTES);
        let window = attributes.rts.cwnd.max(least);
        let has_nscc = attributes.congestion.nscc && profile.has(Capability::Nscc);
        let nscc = has_nscc.then(|| Nscc {
            initial_cwnd: window,
            base_rtt: Duration::from_nanos(plan.base_rtt(table).ps() / 1000),
            bdp: (plan.pipe(table) as u32).max(window),
        });
        let evs = plan.placement.profile_of(end).evs as u16;
        DesignQp {
            qpn: qpn(end.nic, end.slot),
            peer: plan.placement.end(side.peer()).nic,
            envelope: (table.envelope.in_profiles()).expect("planning chose one of the profile's"),
            attributes,
            evs: evs.min(profile.max_evs),
            cwnd: (!has_nscc && profile.has(Capability::FixedWindow)).then_some(window),
            nscc,
        }
    }
}
