//! The host, against the model and against scripted NICs.

mod driver;
mod memory;
mod nscc;
mod paths;
mod ports;
