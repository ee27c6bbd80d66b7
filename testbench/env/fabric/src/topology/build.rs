//! Builds the graph of switches that a network's `topology` describes.

use std::sync::Arc;

use super::Wiring;
use super::pair::Pair;
use crate::{ConfigError, Network, Topology};

impl Network {
    pub(crate) fn wiring(&self) -> Result<Arc<dyn Wiring>, ConfigError> {
        let under = |key| move |error: ConfigError| error.under(format_args!("topology.{key}"));
        Ok(match &self.topology {
            Topology::Pair => Arc::new(Pair::new(self)),
            Topology::Clos(it) => Arc::new(it.build().map_err(under("clos"))?),
            Topology::Graph(it) => Arc::new(it.build().map_err(under("graph"))?),
            Topology::RailOptimised(it) => Arc::new(it.build().map_err(under("rail_optimised"))?),
            Topology::DragonflyPlus(it) => Arc::new(it.build().map_err(under("dragonfly_plus"))?),
            Topology::RandomGraph(it) => Arc::new(it.build().map_err(under("random_graph"))?),
            Topology::OpticalCircuits(it) => {
                Arc::new(it.build().map_err(under("optical_circuits"))?)
            }
        })
    }
}
