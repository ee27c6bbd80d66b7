//! The operands of each command. `None` means that one is out of range.

use mrc_protocol::endpoint::PortNumbering;
use mrc_protocol::generator::Field;
use mrc_protocol::profile::Path;
use mrc_protocol::regions::{Domain, Region};
use mrc_protocol::requester::{self, FastLoss, Retry};
use mrc_protocol::{Bytes, Ev, Mtu, Set, Ticks, nscc, path_scorer, responder};
use mrc_registers::{
    Busy, Code, Envelope, FieldSource, FieldTarget, QpEntropyOrder, QpPortNumbering, Register,
    SprayMode, map,
};
use mrc_wire::{EntropyOrder, Mac, Meth, NackReason, Psn, Qpn};

use crate::Config;
use crate::blocks::registers::RegisterFile;
use crate::messages::{PortMacs, Route, SpraySettings};

pub struct Operands<'a> {
    pub file: &'a RegisterFile,
    pub config: &'a Config,
}

impl Operands<'_> {
    pub fn spraying(&self) -> Option<SpraySettings> {
        let file = self.file;
        Some(SpraySettings {
            profile: self.at_most(map::QP_PROFILE, self.config.profiles - 1)?,
            seed: file.get(map::QP_SEED),
            scoring: path_scorer::Settings {
                mode: SprayMode::from_code(file.get(map::QP_SPRAY_MODE))?,
                min_active: file.get(map::QP_MIN_ACTIVE),
                probe_period: Ticks(file.get(map::QP_PROBE_PERIOD)),
                active_rows: file.get(map::QP_ACTIVE_ROWS),
                reverse_probe_period: Ticks(file.get(map::QP_SCOUT_PERIOD)),
            },
            ev_events: file.is_set(map::QP_EV_EVENTS),
        })
    }

    pub fn route(&self) -> Option<Route> {
        let (file, nic) = (self.file, self.file.settings());
        let pkey = file.get(map::QP_PKEY);
        Some(Route {
            peer_qpn: Qpn::new(file.get(map::QP_PEER_QPN)),
            peer_mac: Mac::new(file.get(map::QP_PEER_MAC)),
            peer_ip: file.get::<u128>(map::QP_PEER_IP).into(),
            envelope: Envelope::from_code(file.get(map::QP_ENVELOPE))?,
            usid_template: file.get(map::QP_USID_TEMPLATE),
            segment_template: file.get(map::QP_SEGMENT_TEMPLATE),
            pkey,
            timestamps: file.is_set(map::QP_TIMESTAMPS),
            peer_trim_nack: file.is_set(map::QP_PEER_TRIM_NACK),
            destination_port: self.unless_zero(map::QP_UDP_PORT).unwrap_or(nic.udp_port),
            control_pkey: self
                .unless_zero(map::QP_CONTROL_PKEY)
                .or(nic.control_pkey)
                .unwrap_or(pkey),
            entropy_order: match QpEntropyOrder::from_code(file.get(map::QP_ENTROPY_ORDER))? {
                QpEntropyOrder::PortHigh => EntropyOrder::PortHigh,
                QpEntropyOrder::PortLow => EntropyOrder::PortLow,
                _ => nic.entropy_order,
            },
            port_numbering: match QpPortNumbering::from_code(file.get(map::QP_PORT_NUMBERING))? {
                QpPortNumbering::FromOne => PortNumbering::FromOne,
                QpPortNumbering::FromZero => PortNumbering::FromZero,
                _ => nic.port_numbering,
            },
        })
    }

    pub fn responder(&self) -> Option<responder::Settings> {
        let file = self.file;
        Some(responder::Settings {
            first_psn: Psn::new(file.get(map::QP_RQ_PSN)),
            first_msn: file.get(map::QP_RQ_MSN),
            pkey: file.get(map::QP_PKEY),
            mtu: Mtu::from_code(file.get(map::QP_PMTU))?,
            mpr: self.mpr(map::QP_MPR_DEST)?,
            dynamic_mpr: file.is_set(map::QP_DYNAMIC_MPR),
            max_wimm_inflight: self.at_most(map::QP_MAX_WIMM_DEST, self.config.immediates)?,
            sack_gen_threshold: Bytes(file.get(map::QP_SACK_THRESHOLD)),
            trim_nack: file.is_set(map::QP_TRIM_NACK),
            nack_beyond_window: file.is_set(map::NACK_BEYOND_WINDOW),
            service_time: file.is_set(map::QP_SERVICE_TIME),
            flow_control: self.flow_control()?,
            auto_penalty: file.is_set(map::QP_AUTO_PENALTY),
        })
    }

    pub fn flow_control(&self) -> Option<responder::FlowControl> {
        Some(responder::FlowControl {
            rcv_cwnd_pen: self.file.get(map::QP_PENALTY),
            restore_cwnd: self.file.is_set(map::QP_RESTORE_CWND),
            busy: match Busy::from_code(self.file.get(map::QP_BUSY))? {
                Busy::NoBitmap => Some(NackReason::NO_BITMAP),
                Busy::NoResource => Some(NackReason::NO_RESOURCE),
                _ => None,
            },
        })
    }

    pub fn requester(&self) -> Option<requester::Settings> {
        let file = self.file;
        Some(requester::Settings {
            first_psn: Psn::new(file.get(map::QP_SQ_PSN)),
            first_meth: Meth {
                rqmsn: file.get(map::QP_SQ_RQMSN),
                msn: file.get(map::QP_SQ_MSN),
            },
            pkey: file.get(map::QP_PKEY),
            mtu: Mtu::from_code(file.get(map::QP_PMTU))?,
            timestamps: file.is_set(map::QP_TIMESTAMPS),
            mpr: self.mpr(map::QP_MPR)?,
            dynamic_mpr: file.is_set(map::QP_DYNAMIC_MPR),
            max_wimm_inflight: file.get(map::QP_MAX_WIMM),
            retry: Retry {
                timeout: self.at_most(map::QP_TIMEOUT, Retry::MAX_TIMEOUT.into())?,
                linear: file.get(map::QP_LINEAR_RETRIES),
                exponential: self.at_most(map::QP_EXPONENTIAL_RETRIES, Retry::INFINITE.into())?,
            },
            fast_loss: match file.get(map::QP_FAST_LOSS_AGE) {
                0 => FastLoss::Off,
                age if age == map::QP_FAST_LOSS_AGE.reset => FastLoss::Learnt,
                age => FastLoss::Fixed {
                    age: Ticks(age),
                    gap: file.get(map::QP_FAST_LOSS_GAP),
                },
            },
            cwnd: Bytes(file.get(map::QP_CWND)),
            nscc: file.is_set(map::QP_NSCC),
            peer_sack_threshold: Bytes(file.get(map::QP_PEER_SACK_THRESHOLD)),
            peer_service_time: file.is_set(map::QP_PEER_SERVICE_TIME),
        })
    }

    pub fn tuning(&self) -> nscc::Parameters {
        let file = self.file;
        nscc::Parameters {
            base_rtt: Ticks(file.get(map::CC_BASE_RTT)),
            target_qdelay: Ticks(file.get(map::CC_TARGET)),
            max_wnd: Bytes(file.get(map::CC_MAX_WND)),
            window_per_tick: Bytes(file.get(map::CC_WINDOW_PER_TICK)),
            alpha: file.get(map::CC_ALPHA),
            fi: Bytes(file.get(map::CC_FI)),
            fi_scale: file.get(map::CC_FI_SCALE),
            fast_delay: Ticks(file.get(map::CC_FAST_DELAY)),
            eta: Bytes(file.get(map::CC_ETA)),
            gamma: file.get(map::CC_GAMMA),
            max_md_jump: file.get(map::CC_MAX_MD_JUMP),
            average_shift: file.get(map::CC_AVERAGE_SHIFT),
            adjust_bytes: Bytes(file.get(map::CC_ADJUST_BYTES)),
            adjust_period: Ticks(file.get(map::CC_ADJUST_PERIOD)),
            qa_enable: file.is_set(map::CC_QA_ENABLE),
            qa_gate: file.get(map::CC_QA_GATE),
            qa_threshold: Ticks(file.get(map::CC_QA_THRESHOLD)),
        }
    }

    pub fn mpr(&self, register: Register) -> Option<u8> {
        self.at_most(register, self.config.window / 128)
            .filter(|&mpr| mpr > 0)
    }

    pub fn ev_count(&self) -> Option<u16> {
        self.at_most(map::PROFILE_EVS, self.config.evs)
    }

    pub fn ev(&self) -> Option<Ev> {
        self.at_most(map::EV_INDEX, self.config.evs - 1).map(Ev)
    }

    pub fn path(&self) -> Path {
        Path {
            udp_port: self.file.get(map::EV_UDP_PORT),
            flow_label: self.file.get(map::EV_FLOW_LABEL),
            usid: self.file.get(map::EV_USID),
            segment: self.file.get(map::EV_SEGMENT),
        }
    }

    pub fn field(&self) -> Option<Field> {
        let width: u8 = self
            .at_most(map::FIELD_WIDTH, 16)
            .filter(|&width| width > 0)?;
        let max: u16 = self.at_most(map::FIELD_MAX, (1 << width) - 1)?;
        Some(Field {
            target: FieldTarget::from_code(self.file.get(map::FIELD_TARGET))?,
            source: FieldSource::from_code(self.file.get(map::FIELD_SOURCE))?,
            shift: self.file.get(map::FIELD_SHIFT),
            width,
            min: self.at_most(map::FIELD_MIN, max.into())?,
            max,
        })
    }

    pub fn denied_ports(&self) -> Option<Set> {
        self.at_most(map::DENIED_PORTS, (1 << self.config.planes) - 1)
            .map(Set)
    }

    pub fn port_macs(&self) -> PortMacs {
        PortMacs {
            source: self.unless_zero(map::PORT_MAC).map(Mac::new),
            next_hop: self.unless_zero(map::PORT_NEXT_HOP).map(Mac::new),
        }
    }

    pub fn region(&self) -> Option<Region> {
        let region = Region {
            key: self.file.get(map::REGION_KEY),
            base: self.file.get(map::REGION_BASE),
            length: self.file.get(map::REGION_LENGTH),
            remote_write: self.file.is_set(map::REGION_REMOTE_WRITE),
            domain: Domain(self.file.get(map::REGION_DOMAIN)),
        };
        (region.end() <= 1 << 64).then_some(region)
    }

    /// The value of an operand whose 0 stands for a default.
    fn unless_zero<T: TryFrom<u128> + Default + PartialEq>(&self, register: Register) -> Option<T> {
        Some(self.file.get(register)).filter(|value| *value != T::default())
    }

    fn at_most<T: TryFrom<usize>>(&self, register: Register, max: usize) -> Option<T> {
        let value: usize = self.file.get(register);
        value.try_into().ok().filter(|_| value <= max)
    }
}
