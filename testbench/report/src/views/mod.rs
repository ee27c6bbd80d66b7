//! The figures of a run. Each keeps a bounded record, and draws it at the end.

pub mod curves;
pub mod evs;
pub mod flows;
pub mod ladder;
pub mod psn;
pub mod sweep;
