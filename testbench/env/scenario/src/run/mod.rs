//! Step 3: runs a plan cycle by cycle, with the scoreboard and the watchdog looking on.
//!
//! Start at `simulation`, which owns the hosts, the network and the clock.

pub(crate) mod abort;
mod application;
pub(crate) mod capture;
mod connection;
mod controller;
mod demotions;
pub(crate) mod foreign;
pub(crate) mod histogram;
mod hostile;
pub(crate) mod monitor;
pub(crate) mod outages;
mod profiles;
mod receiver;
pub(crate) mod recorder;
mod resends;
mod scoreboard;
mod setup;
pub(crate) mod simulation;
mod timeline;
mod wire_counts;
pub(crate) mod workload;
