//! The RTL at its fastest: inputs packed beforehand, and no output read.

use mrc_model::{Halt, Inputs};

use crate::Rtl;
use crate::nic::Port;

/// Some cycles of inputs for one [`Rtl`], as the bytes of the ports that change in each.
pub struct PackedInputs<'a> {
    rtl: &'a mut Rtl,
    /// How many ports change in each cycle.
    counts: Vec<u8>,
    ports: Vec<Port>,
    bytes: Vec<u8>,
}

impl Rtl {
    /// Packs the inputs of the next cycles. An idle payload keeps its garbage, which costs least.
    pub fn pack<'a>(&mut self, cycles: impl IntoIterator<Item = &'a Inputs>) -> PackedInputs<'_> {
        let all: Vec<Port> = self.nic.ports().collect();
        let first: Vec<_> = all.iter().map(|&it| self.nic.bytes(it).to_vec()).collect();
        let mut held = first.clone();
        let (mut counts, mut ports, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
        for inputs in cycles {
            let (before, garbage) = (ports.len(), &mut self.garbage.clone());
            self.input_ports.drive(&mut self.nic, inputs, garbage);
            for (&port, held) in all.iter().zip(&mut held) {
                if self.nic.bytes(port) != held {
                    held.copy_from_slice(self.nic.bytes(port));
                    ports.push(port);
                    bytes.extend_from_slice(held);
                }
            }
            counts.push((ports.len() - before) as u8);
        }
        for (&port, first) in all.iter().zip(&first) {
            self.nic.bytes_mut(port).copy_from_slice(first);
        }
        PackedInputs {
            rtl: self,
            counts,
            ports,
            bytes,
        }
    }
}

impl PackedInputs<'_> {
    /// Runs the packed cycles, and leaves the RTL as a `step` for each cycle would.
    pub fn play(self) -> Result<(), Halt> {
        let rtl = self.rtl;
        let (mut ports, mut bytes) = (self.ports.iter(), self.bytes.as_slice());
        for &count in &self.counts {
            for &port in ports.by_ref().take(count.into()) {
                let (place, value);
                place = rtl.nic.bytes_mut(port);
                (value, bytes) = bytes.split_at(place.len());
                place.copy_from_slice(value);
            }
            rtl.cycle()?;
        }
        rtl.output_ports.sample(&rtl.nic, &mut rtl.outputs);
        Ok(())
    }
}
