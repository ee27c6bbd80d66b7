//! A central controller: it reads the switches' queues, and has the drivers deny the EVs that cross
//! deep ones. It reaches a NIC only by its registers, and knows nothing of the NIC's own scores.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use mrc_fabric::{Fabric, LinkId, Node};
use mrc_host::Host;
use mrc_model::Engine;
use mrc_text::Bytes;

use crate::counters::ControllerCounts;
use crate::file::controller::ControllerTable;
use crate::plan::Plan;
use crate::plan::placement::Side;

/// The links whose queues are too deep, each with what waits there.
type Reading = HashMap<LinkId, Bytes>;

pub(crate) struct Controller {
    table: ControllerTable,
    /// The cycles between readings.
    period: u64,
    /// The cycles from a reading to the drivers' hearing of it.
    delay: u64,
    /// The cycle of the reading that is under way, or else of the next.
    read_at: u64,
    /// A reading of which the drivers have yet to hear.
    under_way: Option<Reading>,
    /// For each host, the EV profiles on which its NIC writes.
    profiles: Vec<BTreeMap<u8, Profile>>,
    pub counts: ControllerCounts,
}

/// What the controller knows of an EV profile.
#[derive(Default)]
struct Profile {
    /// For each EV, the links between switches that it crosses to any of the profile's peers.
    links: BTreeMap<u16, BTreeSet<LinkId>>,
    denied: BTreeSet<u16>,
}

impl Controller {
    /// The scenario's controller; `None` if it has none.
    pub fn new(plan: &Plan) -> Option<Self> {
        let (table, placement) = (plan.controller()?, &plan.placement);
        let profiles = placement.hosts.iter().map(|host_plan| {
            let mut profiles = BTreeMap::<u8, Profile>::new();
            for &side in &host_plan.slots {
                let end = placement.end(side);
                if end.transfer.is_some() {
                    (profiles.entry(end.profile).or_default()).learn(plan, side);
                }
            }
            profiles
        });
        let period = plan.cycles(table.every);
        Some(Self {
            table,
            period,
            delay: plan.cycles(table.delay).min(period - 1),
            read_at: period,
            under_way: None,
            profiles: profiles.collect(),
            counts: ControllerCounts::default(),
        })
    }

    /// The next cycle in which the controller has something to do.
    pub fn next_event_cycle(&self) -> u64 {
        self.read_at + self.under_way.as_ref().map_or(0, |_| self.delay)
    }

    /// Does what is due in this cycle, up to which the fabric has been advanced.
    pub fn act<E: Engine>(&mut self, now: u64, fabric: &Fabric, hosts: &mut [Host<E>]) {
        if now == self.read_at {
            let queues = fabric.links().map(|link| (link.id, link.queue));
            let deep = queues.filter(|&(_, queue)| queue > self.table.deny_above);
            self.under_way = Some(deep.collect());
            self.counts.readings += 1;
        }
        let is_heard = now == self.read_at + self.delay;
        if let Some(reading) = self.under_way.take_if(|_| is_heard) {
            self.instruct(&reading, hosts);
            self.read_at += self.period;
        }
    }

    fn instruct<E: Engine>(&mut self, reading: &Reading, hosts: &mut [Host<E>]) {
        // A driver that is still busy misses this reading, or its work could pile up for ever.
        let drivers = hosts.iter_mut().zip(&mut self.profiles);
        for (host, profiles) in drivers.filter(|(host, _)| host.is_settled()) {
            for (&index, profile) in profiles {
                let worst = profile.worst(reading, self.table.most_denied.fraction());
                for &ev in profile.denied.difference(&worst) {
                    host.allow_ev(index, ev);
                    self.counts.allowed += 1;
                }
                for &ev in worst.difference(&profile.denied) {
                    host.deny_ev(index, ev);
                    self.counts.denied += 1;
                }
                profile.denied = worst;
            }
        }
    }
}

impl Profile {
    /// Takes in the paths of one of the profile's QPs.
    fn learn(&mut self, plan: &Plan, side: Side) {
        let (placement, ports) = (&plan.placement, plan.config().planes);
        let (route, _) = plan.paths_of(side);
        let evs = 0..placement.profile_of(placement.end(side)).length(plan);
        for ev in evs.filter(|ev| ev % ports < plan.addresses.planes()) {
            let (plane, path) = (ev % ports, &route.paths()[ev / ports % route.paths().len()]);
            let link = |ends: &[Node]| LinkId {
                plane,
                from: ends[0],
                to: ends[1],
            };
            let trunks = path.windows(2).map(link).filter(|it| !it.is_last_hop());
            self.links.entry(ev as u16).or_default().extend(trunks);
        }
    }

    /// The EVs that cross a deep queue. If they are more than `share` of all, the deepest.
    fn worst(&self, reading: &Reading, share: f64) -> BTreeSet<u16> {
        let deepest = |(&ev, links): (&u16, &BTreeSet<LinkId>)| {
            let queue = links.iter().filter_map(|link| reading.get(link)).max()?;
            Some((Reverse(queue), ev))
        };
        let mut ranked: Vec<_> = self.links.iter().filter_map(deepest).collect();
        ranked.sort_unstable();
        ranked.truncate((share * self.links.len() as f64) as usize);
        ranked.into_iter().map(|(_, ev)| ev).collect()
    }
}
