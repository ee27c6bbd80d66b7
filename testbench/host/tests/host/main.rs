//! The host, against the model and against scripted NICs.

mod driver;
mod memory;
mod paths;
mod ports;
