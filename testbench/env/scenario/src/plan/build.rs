//! Makes a [`Plan`] from a parsed file, checking each part as soon as it can be checked.

use std::sync::Arc;

use mrc_text::{Duration, Error, Node};

use super::Plan;
use super::bounds::check_connections;
use super::check::{check_flow, check_name, check_settings, check_uses};
use super::keys::KeyChecker;
use super::placement::Placement;
use crate::file::flow::Pattern;
use crate::file::layers::{child, share_qp_settings};
use crate::file::root::ScenarioFile;
use crate::preset::Preset;

impl Plan {
    /// Plans a file to which its `config` table has been applied. Its variants are left out.
    pub fn new(root: Node, preset: Preset) -> Result<Self, Error> {
        Self::with_changes(root, preset, &mut |_| Ok(()))
    }

    /// Plans a file as `change` leaves it, once the preset's defaults are filled in.
    pub(super) fn with_changes(
        mut root: Node,
        preset: Preset,
        change: &mut dyn FnMut(&mut ScenarioFile) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        share_qp_settings(&mut root);
        let mut file: ScenarioFile = root.read()?;

        let network = child(&root, "network");
        let is_given = |key| network.is_some_and(|network| child(network, key).is_some());
        if !is_given("planes") {
            file.network.planes = preset.config().planes;
        }
        if !is_given("rate") {
            file.network.rate = preset.port_rate();
        }
        change(&mut file)?;
        let addresses =
            (file.network.plan()).map_err(|error| error.located(network.unwrap_or(&root)))?;
        let mut plan = Self {
            preset,
            file,
            addresses,
            placement: Arc::default(),
            rings: Vec::new(),
            delay_under_load: Duration(0),
            wait_in_macs: Duration(0),
            cycle_limit: u64::MAX,
            nic_defaults: Default::default(),
        };
        let top = KeyChecker::new(&root);
        check_settings(&plan, &top)?;
        plan.place_flows(&top)?;
        plan.delay_under_load = plan.find_delay_under_load();
        plan.wait_in_macs = plan.find_wait_in_macs();
        check_uses(&plan, &top)?;
        Ok(plan)
    }

    fn place_flows(&mut self, top: &KeyChecker<'_>) -> Result<(), Error> {
        let cause = "is missing; add a [[flow]] table, as a run with no work checks nothing";
        let has_work = !self.file.flow.is_empty() || !self.file.hostile.is_empty();
        top.require(has_work, "flow", cause)?;

        let (size, qps) = (self.addresses.size(), self.config().qps);
        let (mut pairs_by_flow, mut connections) = (Vec::new(), 0);
        for index in 0..self.file.flow.len() {
            let (keys, flow) = (top.under("flow").under(index), &mut self.file.flow[index]);
            let pairs = flow.pairs(size, qps, &keys)?;
            connections += pairs.len();
            check_connections(connections, "pattern", &keys)?;
            let is_ring = flow.pattern == Pattern::RingAllReduce;
            let ring = is_ring.then(|| flow.cut_into_slices(&pairs, &keys));
            self.rings.push(ring.transpose()?);
            pairs_by_flow.push(pairs);
            check_name(self, index, &keys)?;
            check_flow(self, &self.file.flow[index], &keys)?;
        }
        self.placement = Arc::new(Placement::new(self, &pairs_by_flow, top)?);
        Ok(())
    }
}
