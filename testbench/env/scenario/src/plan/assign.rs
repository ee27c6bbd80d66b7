//! Builds the [`Placement`]: each QP's slot, EV profile and protection domain.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mrc_text::Error;

use super::bounds::{MAX_BUSY_NICS, check_connections};
use super::keys::KeyChecker;
use super::pattern::NicPair;
use super::placement::{ConnectionPlan, End, HostPlan, Placement, ProfilePlan, Side, Transfer};
use super::{Plan, regions};
use crate::file::flow::{Flow, FlowFault, Pattern};
use crate::file::values::QpCount;

impl Placement {
    /// Places every flow. `pairs` has, for each flow, the NICs that it joins.
    pub fn new(plan: &Plan, pairs: &[Vec<NicPair>], top: &KeyChecker<'_>) -> Result<Self, Error> {
        let busy = pairs.iter().flatten().flat_map(|it| [it.from, it.to]);
        let always = plan.file.network.is_pair().then_some([0, 1]);
        let nics = BTreeSet::from_iter(busy.chain(always.into_iter().flatten()));
        let cause = format_args!(
            "gives work to {} NICs; the limit is {MAX_BUSY_NICS}",
            nics.len()
        );
        top.require(nics.len() <= MAX_BUSY_NICS, "flow", cause)?;
        let host = |nic| HostPlan {
            nic,
            slots: Vec::new(),
            profiles: Vec::new(),
            domains: 1,
            has_foreign_region: false,
        };
        let mut placement = Self {
            hosts: nics.into_iter().map(host).collect(),
            ..Self::default()
        };
        for (index, pairs) in pairs.iter().enumerate() {
            let (flow, keys) = (&plan.file.flow[index], top.under("flow").under(index));
            let qps = placement.count_qps(plan, flow, pairs, &keys)?;
            let first = placement.connections.len();
            for &pair in pairs {
                placement.join(index, flow, pair, qps);
            }
            if flow.pattern == Pattern::RingAllReduce {
                placement.close_rings(first, pairs, qps);
            }
            placement.qps.push(qps);
        }
        for host_index in 0..placement.hosts.len() {
            placement.plan_profiles(plan, host_index, top)?;
            placement.plan_domains(plan, host_index, top)?;
        }
        Ok(placement)
    }

    /// The QPs that a flow has for each pair of NICs. The NIC with the least room decides.
    fn count_qps(
        &self,
        plan: &Plan,
        flow: &Flow,
        pairs: &[NicPair],
        keys: &KeyChecker<'_>,
    ) -> Result<usize, Error> {
        let (all, preset) = (plan.config().qps, plan.preset);
        let mut peers: BTreeMap<usize, usize> = BTreeMap::new();
        for nic in pairs.iter().flat_map(|it| [it.from, it.to]) {
            *peers.entry(nic).or_default() += 1;
        }
        let room = |(nic, peers)| {
            let host = self.host_index_of(nic).map(|index| &self.hosts[index]);
            let left = all - host.map_or(0, |host| host.slots.len());
            (left / peers, nic, left, peers)
        };
        let (max, nic, left, peers) = peers.into_iter().map(room).min().unwrap_or_default();
        let qps = match flow.qps.0 {
            QpCount::Exactly(qps) => qps,
            QpCount::All => max,
        };
        let mut cause =
            format!("asks for more than the {left} that are left of {preset}'s {all} QPs");
        if peers > 1 {
            cause += &format!(", as NIC {nic} needs them {peers} times over");
        }
        keys.require((1..=max).contains(&qps), "qps", cause)?;
        check_connections(self.connections.len() + pairs.len() * qps, "qps", keys)?;
        Ok(qps)
    }

    fn join(&mut self, index: usize, flow: &Flow, NicPair { from, to }: NicPair, qps: usize) {
        let nics = [from.min(to), from.max(to)];
        let ends = [0, 1].map(|side| {
            let (nic, peer) = (nics[side], nics[1 - side]);
            let transfer = (nic == from || flow.is_two_way()).then(|| {
                self.transfers.push(Transfer {
                    flow: index,
                    from: nic,
                    to: peer,
                });
                self.transfers.len() - 1
            });
            let host_index = self
                .host_index_of(nic)
                .expect("each NIC with work has a host");
            End {
                nic,
                host_index,
                transfer,
                ..End::default()
            }
        });
        for _ in 0..qps {
            let connection = self.connections.len();
            let ends = [0, 1].map(|side| {
                let slots = &mut self.hosts[ends[side].host_index].slots;
                slots.push(Side { connection, side });
                End {
                    slot: slots.len() - 1,
                    ..ends[side]
                }
            });
            let initiator = usize::from(from > to);
            self.connections.push(ConnectionPlan {
                flow: index,
                ends,
                initiator,
            });
        }
    }

    /// Sets `ring_next` in the connections from `first` on, of which each pair of NICs has `qps`.
    fn close_rings(&mut self, first: usize, pairs: &[NicPair], qps: usize) {
        let by_sender: HashMap<_, _> = pairs.iter().map(|it| it.from).zip(0..).collect();
        for index in 0..pairs.len() * qps {
            let connection = first + by_sender[&pairs[index / qps].to] * qps + index % qps;
            let side = self.connections[connection].initiator;
            let inward = &mut self.connections[first + index];
            inward.ends[1 - inward.initiator].ring_next = Some(Side { connection, side });
        }
    }

    /// Each `qp.domain` has a domain, and so has each peer NIC of the QPs that name none.
    fn plan_domains(
        &mut self,
        plan: &Plan,
        host_index: usize,
        top: &KeyChecker<'_>,
    ) -> Result<(), Error> {
        let slots = self.hosts[host_index].slots.clone();
        let flow_of = |side: &Side| self.connections[side.connection].flow;
        let mut numbers = HashMap::new();
        let domains = Vec::from_iter(slots.iter().map(|side| {
            let named = plan.file.flow[flow_of(side)].qp.domain;
            let next = numbers.len() as u16;
            *numbers
                .entry(named.ok_or(self.end(side.peer()).nic))
                .or_insert(next)
        }));
        let has_room = regions::has_room(slots.len(), numbers.len(), &plan.config());
        let cause = "needs a region for each QP and each domain, and two more; raise REGIONS";
        let mut has_foreign_region = false;
        for index in slots.iter().map(flow_of) {
            let (flow, keys) = (&plan.file.flow[index], top.under("flow").under(index));
            let is_foreign = flow.fault.is_some_and(FlowFault::is_foreign);
            keys.require(has_room || !is_foreign, "fault", cause)?;
            let is_apart = flow.qp.domain.is_some() && numbers.len() > 1;
            keys.require(has_room || !is_apart, "qp.domain", cause)?;
            has_foreign_region |= is_foreign;
        }
        // Without room, QPs to different peers must share regions, and so their domain.
        if has_room {
            self.hosts[host_index].domains = numbers.len().max(1) as u16;
            self.hosts[host_index].has_foreign_region = has_foreign_region;
            for (Side { connection, side }, domain) in slots.into_iter().zip(domains) {
                self.connections[connection].ends[side].domain = domain;
            }
        }
        Ok(())
    }

    /// QPs whose EVs would be alike share a profile.
    fn plan_profiles(
        &mut self,
        plan: &Plan,
        host_index: usize,
        top: &KeyChecker<'_>,
    ) -> Result<(), Error> {
        let (nic, preset) = (self.hosts[host_index].nic, plan.preset);
        let (mut users, mut known) = (BTreeMap::<ProfilePlan, Vec<Side>>::new(), HashMap::new());
        for &side in &self.hosts[host_index].slots {
            let flow = self.connections[side.connection].flow;
            let peer = self.end(side.peer()).nic;
            let keys = top.under("flow").under(flow);
            let profile_plan = match known.remove(&(flow, peer)) {
                Some(profile_plan) => profile_plan,
                None => ProfilePlan::new(plan, &plan.file.flow[flow].qp, nic, peer, &keys)?,
            };
            known.insert((flow, peer), profile_plan.clone());
            users.entry(profile_plan).or_default().push(side);
            let has_room = users.len() <= plan.config().profiles;
            if plan.file.network.is_pair() {
                let cause = format_args!("takes more values than {preset} has EV profiles");
                keys.require(has_room, "qp.evs", cause)?;
            }
            let cause =
                format_args!("gives NIC {nic} more sets of paths than {preset} has EV profiles");
            keys.require(has_room, "pattern", cause)?;
        }
        for (index, (profile_plan, sides)) in users.into_iter().enumerate() {
            self.hosts[host_index]
                .profiles
                .push((profile_plan, sides[0]));
            for Side { connection, side } in sides {
                self.connections[connection].ends[side].profile = index as u8;
            }
        }
        Ok(())
    }
}
