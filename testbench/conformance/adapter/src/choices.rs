//! Other ways to set the NIC up, all within the specification. They show that the vectors demand
//! nothing that is merely this project's habit.

use mrc_host::{QpAttributes, Settings};
use mrc_registers::SprayMode;
use mrc_vectors::{Dscps, EntropyHalves, Profile};

/// How the NIC is set where the specification leaves a choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choices {
    /// This project's own choices, which `ours` checks test.
    #[default]
    Ours,
    /// The NIC SACKs every packet, NACKs beyond the window, stamps its writes and skips a marked EV
    /// just once. It has other code points, the other UDP port and the other entropy order.
    EagerFeedback,
    /// The NIC SACKs only when asked, sends no trim NACKs, is slow to give a packet up or to probe,
    /// and numbers its messages from elsewhere.
    MinimalFeedback,
}

impl Choices {
    pub(crate) fn profile(self, ours: Profile) -> Profile {
        match self {
            Self::Ours => ours,
            Self::EagerFeedback => Profile {
                ours: false,
                udp_ports: vec![4971],
                control_pkey: 0x7FFF,
                entropy: Some(EntropyHalves::PortLow),
                reorder_tolerance: 7,
                ports_from_zero: true,
                dscp: Dscps {
                    no_trim: 0,
                    trimmable: 47,
                    trimmable_retx: 2,
                    trimmed: 26,
                    trimmed_lasthop: 4,
                    control: 5,
                }
                .map(Some),
                ..ours
            },
            Self::MinimalFeedback => Profile {
                ours: false,
                trim_nack: false,
                memory_writes_visible: false,
                reorder_tolerance: 99,
                ..ours
            },
        }
    }

    pub(crate) fn apply(self, settings: &mut Settings, qp: &mut QpAttributes) {
        match self {
            Self::Ours => {}
            Self::EagerFeedback => {
                settings.nack_beyond_window = true;
                settings.hop_limit = 255;
                settings.endpoint_service_time = true;
                qp.init.spray_mode = SprayMode::SkipOnce;
                qp.rtr.sack_threshold = 0;
                qp.rtr.timestamps = true;
            }
            Self::MinimalFeedback => {
                settings.plane_credits = 1;
                settings.port_status_period = 0;
                qp.init.probe_period = qp.init.probe_period.saturating_mul(8).min(1 << 27);
                qp.rtr.sack_threshold = 0xFF_0000;
                qp.rtr.rq_msn = 0;
                qp.rts.sq_msn = 0x7FFF;
                qp.rts.sq_rqmsn = 1;
            }
        }
    }
}
