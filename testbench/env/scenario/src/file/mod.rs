//! Step 1: the keys of a scenario file, as serde reads them.
//!
//! The doc comments of keys become the JSON Schema's descriptions. `plan` checks the values.

pub(crate) mod action;
pub(crate) mod controller;
pub(crate) mod expect;
pub(crate) mod flow;
pub(crate) mod hostile;
pub(crate) mod layers;
pub(crate) mod limits;
pub(crate) mod qp;
pub(crate) mod root;
pub(crate) mod settings;
pub(crate) mod values;
