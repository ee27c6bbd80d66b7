//! NSCC's operands, and what it traces of each sample.

use mrc_registers::CongestionAction;

use crate::span::Span;

/// What NSCC made of a sample.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub action: CongestionAction,
    pub cwnd: u64,
    pub average: u64,
    /// The tick in which it took the sample.
    pub now: Span,
}

/// The `CC_` operands, under their own names.
pub(super) struct Tuning {
    pub mtu: u64,
    pub max_wnd: u64,
    pub base_rtt: u64,
    pub target: u64,
    pub window_per_tick: u64,
    pub alpha: u64,
    pub fi: u64,
    pub fi_scale: u64,
    pub fast_delay: u64,
    pub eta: u64,
    pub gamma: u64,
    pub max_md_jump: u64,
    pub average_shift: u64,
    pub adjust_bytes: u64,
    pub adjust_period: u64,
    pub qa_enable: bool,
    pub qa_gate: u64,
    pub qa_threshold: u64,
}
