//! The conformance vector format and its runner.
