//! The words of the register map, and the settings that they hold.

use std::net::{Ipv4Addr, Ipv6Addr};

use mrc_protocol::Ticks;
use mrc_protocol::endpoint::PortNumbering;
use mrc_registers::map::{self, SPAN};
use mrc_registers::{Code, Kind, Register};
use mrc_wire::{Dscp, EntropyOrder, Mac, Qpn};

use crate::Config;

/// The setting registers, by their names in the map.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub enabled: bool,
    pub cycles_per_tick: u16,
    pub plane_credits: u8,
    pub packet_interval: u8,
    pub qpn_base: Qpn,
    pub mac: Mac,
    pub ipv4: Ipv4Addr,
    pub ipv6: Ipv6Addr,
    pub udp_port: u16,
    pub hop_limit: u8,
    /// `None` if control frames have the P_Key of the traffic that they serve.
    pub control_pkey: Option<u16>,
    pub entropy_order: EntropyOrder,
    pub dscp_no_trim: Dscp,
    pub dscp_trimmable: Dscp,
    pub dscp_retx: Dscp,
    pub dscp_trimmed: Dscp,
    pub dscp_trimmed_lasthop: Dscp,
    pub dscp_control: Dscp,
    pub port_status_period: Ticks,
    pub port_numbering: PortNumbering,
    pub endpoint_service_time: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub value: u32,
    /// A mask of the bits that the word has.
    pub bits: u32,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub struct RegisterFile(Box<[Option<Word>]>);

impl RegisterFile {
    pub fn new(config: &Config) -> Self {
        let mut file = Self(vec![None; SPAN / 4].into());
        for register in map::ALL {
            for (address, bits) in register.words() {
                let value = if address == register.at {
                    register.reset
                } else {
                    0
                };
                file.0[usize::from(address / 4)] = Some(Word {
                    value,
                    bits,
                    kind: register.kind,
                });
            }
        }
        for (register, size) in config.size_registers() {
            file.set(register, size as u32);
        }
        file
    }

    /// The word at `address`, if that is mapped and aligned.
    pub fn word(&mut self, address: u16) -> Option<&mut Word> {
        let address = usize::from(address) % SPAN;
        self.0[address / 4]
            .as_mut()
            .filter(|_| address.is_multiple_of(4))
    }

    pub fn set(&mut self, register: Register, value: u32) {
        if let Some(word) = self.word(register.at) {
            word.value = value;
        }
    }

    /// The value of `register`, in a type that has room for it.
    pub fn get<T: TryFrom<u128> + Default>(&self, register: Register) -> T {
        let words = &self.0[usize::from(register.at / 4)..][..register.words().count()];
        let value = words
            .iter()
            .flatten()
            .rev()
            .fold(0, |high, word| high << 32 | u128::from(word.value));
        value.try_into().unwrap_or_default()
    }

    pub fn is_set(&self, register: Register) -> bool {
        self.get::<u32>(register) != 0
    }

    /// Raises the counter of one trace code, which saturates.
    pub fn count<C: Code>(&mut self, code: Option<u8>) {
        if let (Some(first), Some(code)) = (C::COUNTERS, code)
            && let Some(counter) = self.word(first + 4 * u16::from(code))
        {
            counter.value = counter.value.saturating_add(1);
        }
    }

    pub fn settings(&self) -> Settings {
        let dscp = |register| Dscp::new(self.get(register));
        Settings {
            enabled: self.is_set(map::ENABLE),
            cycles_per_tick: self.get(map::CYCLES_PER_TICK),
            plane_credits: self.get(map::PLANE_CREDITS),
            packet_interval: self.get(map::PACKET_INTERVAL),
            qpn_base: Qpn::new(self.get(map::QPN_BASE)),
            mac: Mac::new(self.get(map::MAC)),
            ipv4: Ipv4Addr::from_bits(self.get(map::IPV4)),
            ipv6: Ipv6Addr::from_bits(self.get(map::IPV6)),
            udp_port: self.get(map::UDP_PORT),
            hop_limit: self.get(map::HOP_LIMIT),
            control_pkey: self.get::<u32>(map::CONTROL_PKEY).try_into().ok(),
            entropy_order: if self.is_set(map::ENTROPY_SWAP) {
                EntropyOrder::PortLow
            } else {
                EntropyOrder::PortHigh
            },
            dscp_no_trim: dscp(map::DSCP_NO_TRIM),
            dscp_trimmable: dscp(map::DSCP_TRIMMABLE),
            dscp_retx: dscp(map::DSCP_RETX),
            dscp_trimmed: dscp(map::DSCP_TRIMMED),
            dscp_trimmed_lasthop: dscp(map::DSCP_TRIMMED_LASTHOP),
            dscp_control: dscp(map::DSCP_CONTROL),
            port_status_period: Ticks(self.get(map::PORT_STATUS_PERIOD)),
            port_numbering: if self.is_set(map::PORTS_FROM_ZERO) {
                PortNumbering::FromZero
            } else {
                PortNumbering::FromOne
            },
            endpoint_service_time: self.is_set(map::ENDPOINT_SERVICE_TIME),
        }
    }
}
