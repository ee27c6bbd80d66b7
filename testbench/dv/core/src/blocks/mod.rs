//! Untimed checkers and predictors for the five named blocks.
//!
//! Each input calls for outputs. A predictor hands out those that this project's NIC would give. A
//! checker waits for the design's, however late, and accepts any that the specification allows.

mod block;
mod findings;
mod path_scorer;
mod reorder_buffer;
mod scoreboard;
mod sprayer;
mod srv6_insert;
mod trim_nack;

pub(crate) use path_scorer::PathScorer;
pub(crate) use reorder_buffer::ReorderBuffer;
pub(crate) use scoreboard::BlockScoreboard;
pub(crate) use sprayer::Sprayer;
pub(crate) use srv6_insert::Srv6Insert;
pub(crate) use trim_nack::TrimNack;
