//! Valid/ready channels, streams and trace ports: groups of RTL ports that carry one model value.

use fastrand::Rng;
use mrc_model::ports::{Beat, Bundle, MAX_BEAT_BYTES, bit_field};
use std::marker::PhantomData;

use crate::Error;
use crate::nic::{Nic, Port};

/// The port with this name, which the model takes to be `bits` wide.
pub fn port_of_width(nic: &Nic, name: &str, bits: u32) -> Result<Port, Error> {
    let port = nic.port(name)?;
    if port.bits != bits {
        let found = port.bits;
        return Err(Error::Port(format!("{name} has {found} bits, not {bits}")));
    }
    Ok(port)
}

/// A valid, and a port for each field of `T`.
pub struct Channel<T> {
    valid: Port,
    fields: Vec<Port>,
    payload: PhantomData<T>,
}

impl<T: Bundle> Channel<T> {
    /// Finds the ports `NAME_valid_SUFFIX` and `NAME_FIELD_SUFFIX`.
    pub fn flat(nic: &Nic, name: &str, suffix: char) -> Result<Self, Error> {
        let port = |field: &str| format!("{name}_{field}_{suffix}");
        let fields = T::SIGNALS.iter().map(|signal| port(signal.name));
        Self::named(nic, &port("valid"), fields)
    }

    /// Finds one channel of AXI4-Lite, such as `aw`, given AXI's name for each field.
    pub fn axil(nic: &Nic, name: &str, fields: &[&str]) -> Result<Self, Error> {
        let port = |field: &&str| format!("s_axil_{name}{field}");
        Self::named(nic, &port(&"valid"), fields.iter().map(port))
    }

    fn named(nic: &Nic, valid: &str, names: impl Iterator<Item = String>) -> Result<Self, Error> {
        let fields = names.zip(T::SIGNALS);
        Ok(Self {
            valid: nic.port(valid)?,
            fields: fields
                .map(|(name, signal)| port_of_width(nic, &name, signal.bits))
                .collect::<Result<_, _>>()?,
            payload: PhantomData,
        })
    }

    /// Offers `payload`, or else garbage with valid low.
    #[inline]
    pub fn drive(&self, nic: &mut Nic, payload: Option<&T>, garbage: &mut Rng) {
        nic.set_level(self.valid, payload.is_some());
        let fields = self.fields[..T::SIGNALS.len()].iter().zip(T::SIGNALS);
        match payload {
            Some(payload) => (fields.zip(payload.values()))
                .for_each(|((&port, signal), value)| nic.set(port, signal.bits, value)),
            None => fields.for_each(|(&port, signal)| nic.set(port, signal.bits, garbage.u64(..))),
        }
    }

    /// Shows `payload`, or else 0 with valid low.
    pub fn show(&self, nic: &mut Nic, payload: Option<&T>) {
        nic.set_level(self.valid, payload.is_some());
        let mut values = payload.into_iter().flat_map(T::values);
        for &port in &self.fields {
            nic.set(port, port.bits, values.next().unwrap_or(0));
        }
    }

    #[inline]
    pub fn sample(&self, nic: &Nic, payload: &mut Option<T>) {
        match nic.is_high(self.valid) {
            true => *payload = Some(self.payload(nic)),
            false => *payload = None,
        }
    }

    #[inline(never)]
    fn payload(&self, nic: &Nic) -> T {
        let mut ports = self.fields.iter();
        T::from_values(|signal| ports.next().map_or(0, |&port| nic.get(port, signal.bits)))
    }
}

/// A trace port: one packed struct, of `valid` and then the fields of `T`.
pub struct TracePort<T> {
    port: Port,
    payload: PhantomData<T>,
}

impl<T: Bundle> TracePort<T> {
    /// Finds the port `NAME_trace_o`.
    pub fn trace(nic: &Nic, name: &str) -> Result<Self, Error> {
        Ok(Self {
            port: port_of_width(nic, &format!("{name}_trace_o"), 1 + T::BITS)?,
            payload: PhantomData,
        })
    }

    #[inline]
    pub fn sample(&self, nic: &Nic, event: &mut Option<T>) {
        let bytes = nic.bytes(self.port);
        match bytes[T::BITS as usize / 8] >> (T::BITS % 8) & 1 {
            0 => *event = None,
            _ => *event = Some(Self::unpack(bytes)),
        }
    }

    /// Shows `event`, or else 0 with valid low.
    pub fn show(&self, nic: &mut Nic, event: Option<&T>) {
        let bytes = nic.bytes_mut(self.port);
        bytes.fill(0);
        let Some(event) = event else { return };
        let widths = T::SIGNALS.iter().map(|signal| signal.bits);
        let mut low = 1 + T::BITS;
        for (bits, value) in std::iter::once((1, 1)).chain(widths.zip(event.values())) {
            low -= bits;
            for bit in (0..bits).filter(|bit| value >> bit & 1 == 1) {
                bytes[(low + bit) as usize / 8] |= 1 << ((low + bit) % 8);
            }
        }
    }

    #[inline(never)]
    fn unpack(bytes: &[u8]) -> T {
        let mut low = T::BITS;
        T::from_values(|signal| {
            low -= signal.bits;
            bit_field(bytes, low, signal.bits)
        })
    }
}

/// The `tvalid`, `tdata`, `tlast` and perhaps `tkeep` of an AXI4-Stream.
pub struct Stream {
    valid: Port,
    data: Port,
    last: Port,
    keep: Option<Port>,
}

impl Stream {
    pub fn without_keep(nic: &Nic, name: &str) -> Result<Self, Error> {
        Ok(Self {
            valid: nic.port(&format!("{name}_tvalid"))?,
            data: nic.port(&format!("{name}_tdata"))?,
            last: nic.port(&format!("{name}_tlast"))?,
            keep: None,
        })
    }

    pub fn with_keep(nic: &Nic, name: &str) -> Result<Self, Error> {
        let stream = Self::without_keep(nic, name)?;
        let keep = port_of_width(nic, &format!("{name}_tkeep"), stream.data.bits / 8)?;
        Ok(Self {
            keep: Some(keep),
            ..stream
        })
    }

    /// Offers `beat`, or else garbage with `tvalid` low.
    #[inline]
    pub fn drive(&self, nic: &mut Nic, beat: Option<&Beat>, garbage: &mut Rng) {
        nic.set_level(self.valid, beat.is_some());
        nic.set_level(self.last, beat.map_or_else(|| garbage.bool(), |b| b.last));
        if let Some(port) = self.keep {
            let keep = beat.map_or_else(|| garbage.u128(..), |beat| beat.keep);
            nic.set(port, port.bits, keep);
        }
        let lanes = nic.bytes_mut(self.data);
        match beat {
            Some(beat) => lanes.copy_from_slice(&beat.data[..lanes.len()]),
            None => garbage.fill(lanes),
        }
    }

    /// Shows `beat`, or else 0 with `tvalid` low.
    pub fn show(&self, nic: &mut Nic, beat: Option<&Beat>) {
        let idle = Beat::new(&[], false);
        self.drive(nic, beat.or(Some(&idle)), &mut Rng::with_seed(0));
        nic.set_level(self.valid, beat.is_some());
    }

    #[inline]
    pub fn is_valid(&self, nic: &Nic) -> bool {
        nic.is_high(self.valid)
    }

    /// Reads the offered beat, with 0 in the lanes that are not kept. Lanes beyond the port's
    /// width are left alone.
    #[inline]
    pub fn sample(&self, nic: &Nic, beat: &mut Beat) {
        let lanes = nic.bytes(self.data);
        let all = u128::MAX >> (MAX_BEAT_BYTES - lanes.len());
        beat.keep = self.keep.map_or(all, |port| nic.get(port, port.bits));
        beat.last = nic.is_high(self.last);
        let data = &mut beat.data[..lanes.len()];
        data.copy_from_slice(lanes);
        if beat.keep != all {
            clear_dead_lanes(data, beat.keep);
        }
    }
}

fn clear_dead_lanes(data: &mut [u8], keep: u128) {
    // Only faulty RTL keeps a lane above one that it does not.
    let run = keep.trailing_ones() as usize;
    let end = (128 - keep.leading_zeros()) as usize;
    let holes = (run..end).filter(|lane| keep >> lane & 1 == 0);
    holes.for_each(|lane| data[lane] = 0);
    data[end..].fill(0);
}

#[cfg(test)]
mod tests {
    use super::{bit_field, clear_dead_lanes};

    #[test]
    fn only_the_lanes_that_are_kept_survive() {
        for keep in 0..=u8::MAX {
            let mut data = [1; 8];
            clear_dead_lanes(&mut data, keep.into());
            assert_eq!(data, std::array::from_fn(|lane| keep >> lane & 1));
        }
    }

    #[test]
    fn a_field_is_found_at_every_offset_and_width() {
        let mut bytes = [0; 20];
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        let bit = |n: u32| u128::from(bytes[n as usize / 8] >> (n % 8) & 1);
        for low in 0..24 {
            for bits in 1..=128 {
                let expected: u128 = (0..bits).map(|n| bit(low + n) << n).sum();
                assert_eq!(bit_field(&bytes, low, bits), expected, "{bits} from {low}");
            }
        }
    }
}
