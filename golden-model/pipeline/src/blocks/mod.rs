//! A module for each block of `docs/design/blocks/`. `trim_nack` and `reorder_buffer` have no
//! timing of their own, and are in `mrc-protocol` alone. `endpoint` is part of the sprayer.

mod congestion;
mod framer;
mod host_port;
mod path_scorer;
mod payload_fetch;
mod placer;
mod qp_control;
mod registers;
mod requester;
mod responder;
mod retirer;
mod rx_parser;
mod sprayer;
mod srv6_insert;

use mrc_protocol::regions::Regions;
use mrc_wire::Qpn;

pub use congestion::Congestion;
pub use framer::Framer;
pub use host_port::HostPort;
pub use payload_fetch::PayloadFetch;
pub use placer::Placer;
pub use qp_control::QpControl;
pub use registers::{Registers, Settings};
pub use requester::{IdleState, Requester};
pub use responder::Responder;
pub use retirer::Retirer;
pub use rx_parser::RxParser;
pub use sprayer::Sprayer;

use crate::Config;
use crate::messages::Slot;
use crate::parts::Clock;

/// What every block can read, and only `registers` and `qp_control` write.
#[derive(Clone, Debug)]
pub struct Shared {
    pub config: Config,
    pub clock: Clock,
    pub settings: Settings,
    pub qp_limit: Slot,
    pub regions: Regions,
}

impl Shared {
    pub fn new(config: &Config, settings: Settings) -> Self {
        let regions = Regions::new(config.regions);
        Self {
            config: *config,
            clock: Clock::new(),
            settings,
            qp_limit: 0,
            regions,
        }
    }

    fn slot(&self, qpn: Qpn) -> Option<Slot> {
        let slot = Qpn::new(qpn.get().wrapping_sub(self.settings.qpn_base.get())).get();
        (slot < self.qp_limit.into()).then_some(slot as Slot)
    }

    fn qpn(&self, slot: Slot) -> Qpn {
        Qpn::new(self.settings.qpn_base.get() + u32::from(slot))
    }

    /// The slot after `slot`, unless that was the last.
    fn slot_after(&self, slot: Slot) -> Option<Slot> {
        Some(slot + 1).filter(|&next| next < self.qp_limit)
    }
}
