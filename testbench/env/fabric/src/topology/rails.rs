//! A Clos in which each NIC of a server is on a different leaf.

use mrc_text::Rate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::clos::LeafSpine;
use crate::error::in_range;
use crate::{ConfigError, Size, usid};

const MAX_RAILS: usize = 64;

/// A Clos of pods, each with a leaf for each rail. NIC n is in server n / `rails`, and on rail
/// n modulo `rails`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RailOptimised {
    /// NICs in each server: 1 to 64.
    pub rails: usize,
    /// Pods, which have up to 4096 leaves in all.
    pub pods: usize,
    /// Servers in each pod, which have up to 4096 NICs in all.
    pub servers_per_pod: usize,
    /// Spines in each plane, up to 256. Each is joined to every leaf.
    pub spines: usize,
    /// The rate of the links between leaves and spines. The ports' rate if absent.
    pub uplink_rate: Option<Rate>,
}

impl RailOptimised {
    pub(super) fn build(self) -> Result<LeafSpine, ConfigError> {
        let Self { rails, pods, .. } = self;
        in_range("rails", rails, 1..=MAX_RAILS)?;
        in_range("pods", pods, 1..=usid::MAX_LEAVES / rails)?;
        let servers = self.servers_per_pod;
        in_range("servers_per_pod", servers, 1..=usid::MAX_PORTS / rails)?;
        let size = Size {
            rails,
            ..Size::new(pods * rails, self.spines, servers)
        };
        size.check_nics("servers_per_pod")?;
        LeafSpine::new(size, self.uplink_rate)
    }
}
