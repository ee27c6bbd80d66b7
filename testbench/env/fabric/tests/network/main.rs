//! The network, driven as the bench drives it.

mod config;
mod faults;
mod generators;
mod properties;
mod queues;
mod rig;
mod routing;
mod timing;
mod topologies;
mod turns;
