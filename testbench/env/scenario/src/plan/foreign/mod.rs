//! Fits a scenario to a *design*: a NIC of another make, which is known only by its profile.
//!
//! Whatever is changed or left out gets a note, which the user is shown.

mod network;
mod notes;
mod qps;
pub(crate) mod wishes;
mod work;

use std::collections::BTreeSet;

use mrc_profile::{Capability, Profile};
use mrc_text::{Bytes, Duration, Error, Node};

use super::Plan;
use super::placement::{HostPlan, Side};
use crate::file::root::ScenarioFile;
use crate::file::values::{QpCount, Scalar};
use crate::preset::Preset;
use notes::Notes;
use wishes::Wishes;

/// The size of each of the design's two regions: what vectors use, unless it can have more.
const REGION: Bytes = Bytes::from_kib(256);
const LARGE_REGION: Bytes = Bytes::from_kib(4096);
/// A design may leave every EV unused for a millisecond after a mark or a trim (MRC 9.3.1).
const WATCHDOG: Duration = Duration::from_us(2000);

/// A plan in which one NIC is the design.
pub(crate) struct ForeignPlan {
    pub plan: Plan,
    /// The design's index among the hosts.
    pub design: usize,
    /// How many of the design's QPs are set up. Those in later slots are left out.
    pub qps: usize,
    pub region_bytes: u64,
    pub notes: Notes,
}

impl ForeignPlan {
    pub fn new(root: &Node, preset: Preset, wishes: &Wishes<'_>) -> Result<Self, Error> {
        let profile = wishes.profile;
        let plan_with = |change: &mut dyn FnMut(&mut ScenarioFile) -> Result<(), Error>| {
            Plan::with_changes(root.clone(), preset, change)
        };
        // As it is written first, so that a slip in the file gets the usual message.
        plan_with(&mut |file| match file.hostile.is_empty() {
            true => work::add_if_none(file, wishes),
            false => Ok(()),
        })?;
        let portable =
            plan_with(&mut |file| work::keep_portable(file, wishes, &mut Notes::default()))?;
        let host = choose_host(&portable, wishes)?;
        let (nic, flows) = (host.nic, flows_of(&portable, &host.slots));
        let share = qps_for_each_peer(&portable, host, profile);

        let mut notes = Notes::default();
        let mut plan = plan_with(&mut |file| {
            work::keep_portable(file, wishes, &mut notes)?;
            work::keep_actions_of_models(file, nic, profile, &mut notes);
            network::fit(file, nic, preset, profile, &mut notes);
            for (index, flow) in file.flow.iter_mut().enumerate() {
                qps::fit_to_planes(&mut flow.qp, file.network.planes, preset, &mut notes);
                if flows.contains(&index) {
                    qps::fit(&mut flow.qp, preset, profile, &mut notes)?;
                    if let Some(share) = share.filter(|&it| it < portable.placement.qps[index]) {
                        let fewer = Scalar(QpCount::Exactly(share));
                        notes.set(
                            "qps",
                            &mut flow.qps,
                            fewer,
                            "the profile's `max_qps` is less",
                        );
                    }
                }
            }
            qps::fit_to_planes(&mut file.qp, file.network.planes, preset, &mut notes);
            let is_hashed = flows.iter().any(|&it| file.flow[it].qp.envelope.is_plain());
            network::hash_if(is_hashed, &mut file.network, &mut notes);
            Ok(())
        })?;
        network::share_wire_settings(&mut plan, profile);

        let region = match profile.has(Capability::LargeRegions) {
            true => LARGE_REGION,
            false => REGION,
        };
        for &index in &flows {
            work::fit(&mut plan, index, region, profile, &mut notes)?;
            qps::fit_timeout(&mut plan, index, profile, &mut notes);
        }
        work::end_by(&mut plan, wishes.duration, &mut notes);
        // A file's own watchdog is as short as this project's NIC allows.
        let is_kept = |given: &Duration| wishes.sets_watchdog || *given > WATCHDOG;
        let given = plan.file.watchdog.filter(is_kept).unwrap_or(WATCHDOG);
        plan.file.watchdog = Some(given.max(plan.several_retries()));

        let design = (plan.placement.host_index_of(nic)).expect("the design keeps its work");
        let slots = plan.placement.hosts[design].slots.clone();
        let (_, surplus) = slots.split_at(slots.len().min(profile.max_qps.into()));
        for index in flows_of(&plan, surplus) {
            let name = plan.flow_name(index);
            notes.add(format!(
                "QPs of flow {name} are left out: NIC {nic} has {}, and the profile's `max_qps` is {}",
                slots.len(),
                profile.max_qps
            ));
            if plan.rings[index].take().is_some() {
                notes.add(format!(
                    "flow {name} is no longer a ring, so no NIC waits for another"
                ));
            }
        }
        Ok(Self {
            plan,
            design,
            qps: slots.len() - surplus.len(),
            region_bytes: region.0,
            notes,
        })
    }
}

/// The NIC that was asked for, or else the busiest whose QPs all fit, or else the least busy.
/// Of equals, it is one in the first flow, which is what a scenario is about.
fn choose_host<'a>(plan: &'a Plan, wishes: &Wishes<'_>) -> Result<&'a HostPlan, Error> {
    let hosts = || {
        plan.placement
            .hosts
            .iter()
            .filter(|it| !it.slots.is_empty())
    };
    let max = usize::from(wishes.profile.max_qps);
    let distance = |host: &&HostPlan| {
        let qps = host.slots.len();
        (qps > max, qps.abs_diff(max), host.slots[0].connection)
    };
    let chosen = match wishes.nic {
        Some(nic) => hosts().find(|host| host.nic == nic),
        None => hosts().min_by_key(distance),
    };
    chosen.ok_or_else(|| {
        let some = Vec::from_iter(hosts().take(16).map(|host| host.nic.to_string()));
        Error::new("`nic` names a NIC that has no work in this scenario")
            .with_fix(format!("use one such as {}", some.join(", ")))
    })
}

fn flows_of(plan: &Plan, slots: &[Side]) -> BTreeSet<usize> {
    let flow = |side: &Side| plan.placement.connections[side.connection].flow;
    slots.iter().map(flow).collect()
}

/// The QPs that each flow may keep for each of the design's peers; `None` if all of them fit.
fn qps_for_each_peer(plan: &Plan, host: &HostPlan, profile: &Profile) -> Option<usize> {
    let (placement, max) = (&plan.placement, usize::from(profile.max_qps));
    let uses = BTreeSet::from_iter(host.slots.iter().map(|side| {
        let flow = placement.connections[side.connection].flow;
        (flow, placement.end(side.peer()).nic)
    }));
    (host.slots.len() > max).then(|| (max / uses.len()).max(1))
}
