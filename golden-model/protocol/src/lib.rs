//! MRC 1.0 as untimed state machines.
