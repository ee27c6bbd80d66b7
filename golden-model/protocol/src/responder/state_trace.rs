//! What the state trace port shows of a responder.

use mrc_registers::QpState;

use super::Responder;
use crate::state_trace::ResponderStateTrace;

impl Responder {
    /// The QP's state, but for its reorder buffer and its receives.
    pub fn state_trace(&self) -> ResponderStateTrace {
        let in_any_state = ResponderStateTrace {
            state: self.state as u8,
            ..ResponderStateTrace::default()
        };
        if self.state != QpState::Rtr {
            return in_any_state;
        }
        ResponderStateTrace {
            mpr: self.settings.mpr,
            window: self.buffer.max_psn_range() as u16,
            rx_rcvd_bytes: self.rx_rcvd_bytes.0,
            sack_trigger_cnt: self.sack_trigger_cnt.0,
            has_failure: self.failure.is_some(),
            failure_psn: self.failure.map_or(0, |failure| failure.psn.get()),
            failure_syndrome: self.failure.map_or(0, |failure| failure.syndrome.0),
            ..in_any_state
        }
    }
}
