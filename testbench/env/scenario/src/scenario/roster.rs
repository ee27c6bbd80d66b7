//! The NICs that a scenario uses, and the place of each QP on them.
//!
//! A NIC that has work has a *seat*, by which the bench knows its host. A *connection* is two QPs;
//! its *side* 0 is on the NIC of the lower number. A *transfer* is all that one flow sends from one
//! NIC to another.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mrc_text::Error;

use super::Scenario;
use super::check::Keys;
use super::faults::FlowFault;
use super::file::Flow;
use super::nics::MOST_BUSY_NICS;
use super::pattern::Couple;
use super::words::QpCount;
use crate::profiles::ProfilePlan;
use crate::regions;

const MOST_CONNECTIONS: usize = 1 << 17;

#[derive(Debug, Default)]
pub(crate) struct Roster {
    /// In order of NIC. Both of a pair always have one.
    pub seats: Vec<Seat>,
    /// In order of flow.
    pub connections: Vec<Pairing>,
    pub transfers: Vec<Transfer>,
    /// For each flow, the connections between each two NICs that it joins.
    pub qps: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Seat {
    pub nic: usize,
    /// What each QP slot is an end of.
    pub slots: Vec<Side>,
    /// Each with a QP that has it.
    pub profiles: Vec<(ProfilePlan, Side)>,
    /// How many protection domains its QPs are in; at least 1.
    pub domains: u16,
    /// A flow's fault needs [`regions::FOREIGN`] here.
    pub has_foreign_region: bool,
}

/// One end of a connection, or the direction in which that end sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side {
    pub connection: usize,
    pub side: usize,
}

impl Side {
    pub fn peer(self) -> Self {
        let side = 1 - self.side;
        Self { side, ..self }
    }
}

/// Where a connection's QPs are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairing {
    pub flow: usize,
    pub ends: [End; 2],
    /// The side that the flow is from, and whose messages have its `fault`.
    pub lead: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct End {
    pub nic: usize,
    pub seat: usize,
    pub slot: usize,
    pub profile: u8,
    pub domain: u16,
    /// That of what it sends, if it does.
    pub transfer: Option<usize>,
    /// In a ring, the end that passes on what this one receives.
    pub onward: Option<Side>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub flow: usize,
    pub from: usize,
    pub to: usize,
}

pub(super) fn check_connections(count: usize, key: &str, keys: &Keys<'_>) -> Result<(), Error> {
    let cause = format_args!("makes more than {MOST_CONNECTIONS} connections");
    keys.require(count <= MOST_CONNECTIONS, key, cause)
}

impl Roster {
    /// `couples` has those of each flow.
    pub(super) fn new(
        scenario: &Scenario,
        couples: &[Vec<Couple>],
        top: &Keys<'_>,
    ) -> Result<Self, Error> {
        let busy = couples.iter().flatten().flat_map(|it| [it.from, it.to]);
        let always = scenario.file.network.is_pair().then_some([0, 1]);
        let nics = BTreeSet::from_iter(busy.chain(always.into_iter().flatten()));
        let cause = format_args!(
            "gives work to {} NICs; the limit is {MOST_BUSY_NICS}",
            nics.len()
        );
        top.require(nics.len() <= MOST_BUSY_NICS, "flow", cause)?;
        let seat = |nic| Seat {
            nic,
            slots: Vec::new(),
            profiles: Vec::new(),
            domains: 1,
            has_foreign_region: false,
        };
        let mut roster = Self {
            seats: nics.into_iter().map(seat).collect(),
            ..Self::default()
        };
        for (index, couples) in couples.iter().enumerate() {
            let (flow, keys) = (&scenario.file.flow[index], top.under("flow").under(index));
            let qps = roster.count_qps(scenario, flow, couples, &keys)?;
            let first = roster.connections.len();
            for &couple in couples {
                roster.join(index, flow, couple, qps);
            }
            if flow.ring.is_some() {
                roster.close_rings(first, couples, qps);
            }
            roster.qps.push(qps);
        }
        for seat in 0..roster.seats.len() {
            roster.plan_profiles(scenario, seat, top)?;
            roster.plan_domains(scenario, seat, top)?;
        }
        Ok(roster)
    }

    pub fn end(&self, Side { connection, side }: Side) -> &End {
        &self.connections[connection].ends[side]
    }

    pub fn seat_of(&self, nic: usize) -> Option<usize> {
        self.seats.binary_search_by_key(&nic, |seat| seat.nic).ok()
    }

    /// That of one NIC, or else all.
    pub fn seats_for(&self, only: Option<usize>) -> impl Iterator<Item = usize> {
        (0..self.seats.len())
            .filter(move |&seat| only.is_none_or(|nic| nic == self.seats[seat].nic))
    }

    pub fn profile_of(&self, end: &End) -> &ProfilePlan {
        &self.seats[end.seat].profiles[usize::from(end.profile)].0
    }

    /// The QPs that a flow has for each couple. The NIC with the least room decides.
    fn count_qps(
        &self,
        scenario: &Scenario,
        flow: &Flow,
        couples: &[Couple],
        keys: &Keys<'_>,
    ) -> Result<usize, Error> {
        let (all, preset) = (scenario.config().qps, scenario.preset);
        let mut peers: BTreeMap<usize, usize> = BTreeMap::new();
        for nic in couples.iter().flat_map(|it| [it.from, it.to]) {
            *peers.entry(nic).or_default() += 1;
        }
        let room = |(nic, peers)| {
            let left = all
                - self
                    .seat_of(nic)
                    .map_or(0, |seat| self.seats[seat].slots.len());
            (left / peers, nic, left, peers)
        };
        let (most, nic, left, peers) = peers.into_iter().map(room).min().unwrap_or_default();
        let qps = match flow.qps.0 {
            QpCount::Exactly(qps) => qps,
            QpCount::All => most,
        };
        let mut cause =
            format!("asks for more than the {left} that are left of {preset}'s {all} QPs");
        if peers > 1 {
            cause += &format!(", as NIC {nic} needs them {peers} times over");
        }
        keys.require((1..=most).contains(&qps), "qps", cause)?;
        check_connections(self.connections.len() + couples.len() * qps, "qps", keys)?;
        Ok(qps)
    }

    fn join(&mut self, index: usize, flow: &Flow, Couple { from, to }: Couple, qps: usize) {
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
            let seat = self.seat_of(nic).expect("each NIC with work has a seat");
            End {
                nic,
                seat,
                transfer,
                ..End::default()
            }
        });
        for _ in 0..qps {
            let connection = self.connections.len();
            let ends = [0, 1].map(|side| {
                let slots = &mut self.seats[ends[side].seat].slots;
                slots.push(Side { connection, side });
                End {
                    slot: slots.len() - 1,
                    ..ends[side]
                }
            });
            let lead = usize::from(from > to);
            self.connections.push(Pairing {
                flow: index,
                ends,
                lead,
            });
        }
    }

    /// The connections from `first` on are those of rings, `qps` for each couple.
    fn close_rings(&mut self, first: usize, couples: &[Couple], qps: usize) {
        let by_sender: HashMap<_, _> = couples.iter().map(|it| it.from).zip(0..).collect();
        for index in 0..couples.len() * qps {
            let connection = first + by_sender[&couples[index / qps].to] * qps + index % qps;
            let side = self.connections[connection].lead;
            let inward = &mut self.connections[first + index];
            inward.ends[1 - inward.lead].onward = Some(Side { connection, side });
        }
    }

    /// Each `qp.domain` has a domain, and so has each peer NIC of the QPs that name none.
    fn plan_domains(
        &mut self,
        scenario: &Scenario,
        seat: usize,
        top: &Keys<'_>,
    ) -> Result<(), Error> {
        let slots = self.seats[seat].slots.clone();
        let flow_of = |side: &Side| self.connections[side.connection].flow;
        let mut numbers = HashMap::new();
        let domains = Vec::from_iter(slots.iter().map(|side| {
            let named = scenario.file.flow[flow_of(side)].qp.domain;
            let next = numbers.len() as u16;
            *numbers
                .entry(named.ok_or(self.end(side.peer()).nic))
                .or_insert(next)
        }));
        let has_room = regions::has_room(slots.len(), numbers.len(), &scenario.config());
        let cause = "needs a region for each QP and each domain, and two more; raise REGIONS";
        let mut has_foreign_region = false;
        for index in slots.iter().map(flow_of) {
            let (flow, keys) = (&scenario.file.flow[index], top.under("flow").under(index));
            let is_foreign = flow.fault.is_some_and(FlowFault::is_foreign);
            keys.require(has_room || !is_foreign, "fault", cause)?;
            let is_apart = flow.qp.domain.is_some() && numbers.len() > 1;
            keys.require(has_room || !is_apart, "qp.domain", cause)?;
            has_foreign_region |= is_foreign;
        }
        // Without room, QPs to different peers must share regions, and so their domain.
        if has_room {
            self.seats[seat].domains = numbers.len().max(1) as u16;
            self.seats[seat].has_foreign_region = has_foreign_region;
            for (Side { connection, side }, domain) in slots.into_iter().zip(domains) {
                self.connections[connection].ends[side].domain = domain;
            }
        }
        Ok(())
    }

    /// QPs whose EVs would be alike share a profile.
    fn plan_profiles(
        &mut self,
        scenario: &Scenario,
        seat: usize,
        top: &Keys<'_>,
    ) -> Result<(), Error> {
        let (nic, preset) = (self.seats[seat].nic, scenario.preset);
        let (mut users, mut known) = (BTreeMap::<ProfilePlan, Vec<Side>>::new(), HashMap::new());
        for &side in &self.seats[seat].slots {
            let (flow, peer) = (
                self.connections[side.connection].flow,
                self.end(side.peer()).nic,
            );
            let keys = top.under("flow").under(flow);
            let plan = match known.remove(&(flow, peer)) {
                Some(plan) => plan,
                None => ProfilePlan::new(scenario, &scenario.file.flow[flow].qp, nic, peer, &keys)?,
            };
            known.insert((flow, peer), plan.clone());
            users.entry(plan).or_default().push(side);
            let has_room = users.len() <= scenario.config().profiles;
            if scenario.file.network.is_pair() {
                let cause = format_args!("takes more values than {preset} has EV profiles");
                keys.require(has_room, "qp.evs", cause)?;
            }
            let cause =
                format_args!("gives NIC {nic} more sets of paths than {preset} has EV profiles");
            keys.require(has_room, "pattern", cause)?;
        }
        for (index, (plan, sides)) in users.into_iter().enumerate() {
            self.seats[seat].profiles.push((plan, sides[0]));
            for Side { connection, side } in sides {
                self.connections[connection].ends[side].profile = index as u8;
            }
        }
        Ok(())
    }
}
