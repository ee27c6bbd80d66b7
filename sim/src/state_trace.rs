//! Samples the RTL's state trace ports, which the model lists.

use mrc_model::ports::state_trace::{PORTS, PortInfo, StateEvent, StateTrace};

use crate::Error;
use crate::channel::port_of_width;
use crate::nic::{Nic, Port};

/// The ports, in the order of [`PORTS`].
pub struct StatePorts(Vec<StatePort>);

struct StatePort {
    port: Port,
    /// The index of the byte that holds `valid`, which is the last.
    last: usize,
    valid_mask: u8,
}

impl StatePorts {
    pub fn find(nic: &Nic) -> Result<Self, Error> {
        let find = |info: &PortInfo| {
            Ok(StatePort {
                port: port_of_width(nic, &format!("{}_trace_o", info.name), 1 + info.bits)?,
                last: info.bytes() - 1,
                valid_mask: 1 << (info.bits % 8),
            })
        };
        PORTS.iter().map(find).collect::<Result<_, _>>().map(Self)
    }

    pub fn sample(&self, nic: &Nic, state: &mut StateTrace) {
        state.clear();
        for (index, port) in self.0.iter().enumerate() {
            let packed = &nic.bytes(port.port)[..=port.last];
            if packed[port.last] & port.valid_mask != 0 {
                state.append(StateEvent { index, packed });
            }
        }
    }

    /// Undoes [`Self::sample`], on the pins of a waveform.
    pub fn show(&self, nic: &mut Nic, state: &StateTrace) {
        for port in &self.0 {
            nic.bytes_mut(port.port).fill(0);
        }
        for StateEvent { index, packed } in state.events() {
            nic.bytes_mut(self.0[index].port)[..packed.len()].copy_from_slice(packed);
        }
    }
}
