//! The bridge to C++: a Verilated `mrc_nic` as named ports and a clock.

#![allow(unsafe_code)]

use std::path::{Path, PathBuf};
use std::slice;

use cxx::let_cxx_string;
use mrc_model::Halt;
use tracing::Span;

use crate::Error;
use crate::printed::{explain, log};

const _: () = assert!(cfg!(target_endian = "little"), "ports are read as bytes");

#[cxx::bridge(namespace = "mrc")]
mod ffi {
    unsafe extern "C++" {
        include!("makers.h");

        type Nic;

        fn make_nic(library: &CxxString, maker: &CxxString, seed: i32) -> Result<UniquePtr<Nic>>;
        fn take_printed(self: Pin<&mut Nic>) -> UniquePtr<CxxString>;
        fn cycle(self: Pin<&mut Nic>, cycle: u64) -> Result<bool>;
        fn add_wave_scope(self: Pin<&mut Nic>, scope: &CxxString);
        fn open_waves(self: Pin<&mut Nic>, path: &CxxString) -> Result<()>;
        fn dump(self: Pin<&mut Nic>, cycle: u64) -> Result<()>;
        fn close_waves(self: Pin<&mut Nic>);
        fn count_ports(self: &Nic) -> usize;
        fn port_name(self: &Nic, port: usize) -> &CxxString;
        fn port_bits(self: &Nic, port: usize) -> u32;
        fn port_bytes(self: &Nic, port: usize) -> usize;
        fn port_address(self: &Nic, port: usize) -> *mut u8;
    }
}

/// The C function that makes instances of one build.
#[derive(Clone)]
pub struct Maker {
    /// The shared library that has it, or an empty path if it is built in.
    pub library: PathBuf,
    pub name: String,
}

/// One top-level port.
#[derive(Clone, Copy)]
pub struct Port {
    index: usize,
    pub bits: u32,
}

/// One instance, with its own `VerilatedContext`.
pub struct Nic {
    instance: cxx::UniquePtr<ffi::Nic>,
    /// Where each port's bytes are, inside `instance`, and how many.
    places: Vec<(*mut u8, usize)>,
    /// What [`Self::port`] adds to each name.
    suffix: &'static str,
    /// The span in which to log what the RTL prints; `None` drops it.
    pub span: Option<Span>,
}

// SAFETY: the instance shares nothing with another, and enters its context on every call.
unsafe impl Send for Nic {}

impl Nic {
    /// An instance in a random state, with reset asserted. Verilator's seeds are above 0.
    pub fn new(maker: &Maker, seed: i32) -> Result<Self, Halt> {
        let_cxx_string!(library = maker.library.as_os_str().as_encoded_bytes());
        let_cxx_string!(name = &maker.name);
        let instance = ffi::make_nic(&library, &name, seed);
        let instance = instance.map_err(|error| explain(error.what()))?;
        let places = (0..instance.count_ports())
            .map(|port| (instance.port_address(port), instance.port_bytes(port)))
            .collect();
        Ok(Self {
            instance,
            places,
            suffix: "",
            span: None,
        })
    }

    /// The port with this name.
    pub fn port(&self, name: &str) -> Result<Port, Error> {
        let name = format!("{name}{}", self.suffix);
        self.ports()
            .find(|port| self.instance.port_name(port.index) == name.as_str())
            .ok_or_else(|| Error::Port(format!("it has no port {name}")))
    }

    /// Has `find` look among the ports whose names end in `suffix`, as if they did not.
    pub fn with_suffix<T>(&mut self, suffix: &'static str, find: impl FnOnce(&Self) -> T) -> T {
        self.suffix = suffix;
        let found = find(self);
        self.suffix = "";
        found
    }

    /// Each name that gives ports of different values when one suffix or the other is added, with
    /// the exclusive or of their bytes.
    pub fn differing_ports(&self, one: &str, other: &str) -> Vec<(String, Vec<u8>)> {
        let difference = |port: Port| {
            let name = self.instance.port_name(port.index).to_str().ok()?;
            let stem = name.strip_suffix(one)?;
            let twin = self.port(&format!("{stem}{other}")).ok()?;
            let (one, other) = (self.bytes(port), self.bytes(twin));
            let mask = one.iter().zip(other).map(|(one, other)| one ^ other);
            (one != other).then(|| (stem.to_owned(), mask.collect()))
        };
        self.ports().filter_map(difference).collect()
    }

    /// Every port.
    pub fn ports(&self) -> impl Iterator<Item = Port> {
        (0..self.places.len()).map(|index| Port {
            index,
            bits: self.instance.port_bits(index),
        })
    }

    /// Raises the clock on the present inputs, and so ends `cycle`.
    #[inline]
    pub fn cycle(&mut self, cycle: u64) -> Result<(), Halt> {
        match self.instance.pin_mut().cycle(cycle) {
            Ok(false) => {}
            Ok(true) => {
                let printed = self.instance.pin_mut().take_printed();
                self.log(cycle, &printed.to_string_lossy());
            }
            Err(stop) => {
                self.log(cycle, stop.what());
                return Err(explain(stop.what()));
            }
        }
        Ok(())
    }

    #[cold]
    fn log(&self, cycle: u64, printed: &str) {
        self.span.iter().for_each(|span| log(span, cycle, printed));
    }

    /// Starts an FST file of these instances, or of all if there are none.
    pub fn open_waves(&mut self, path: &Path, scopes: &[String]) -> Result<(), Halt> {
        for scope in scopes {
            let_cxx_string!(scope = scope);
            self.instance.pin_mut().add_wave_scope(&scope);
        }
        let_cxx_string!(path = path.as_os_str().as_encoded_bytes());
        let result = self.instance.pin_mut().open_waves(&path);
        result.map_err(|error| explain(error.what()))
    }

    /// Writes `cycle`, with the present inputs, to the file of [`Self::open_waves`].
    pub fn dump(&mut self, cycle: u64) -> Result<(), Halt> {
        let result = self.instance.pin_mut().dump(cycle);
        result.map_err(|error| explain(error.what()))
    }

    pub fn close_waves(&mut self) {
        self.instance.pin_mut().close_waves();
    }

    /// A port's value, least significant byte first.
    #[inline]
    pub fn bytes(&self, port: Port) -> &[u8] {
        let (address, length) = self.places[port.index];
        // SAFETY: these bytes live as long as the instance, and only `&mut self` changes them.
        unsafe { slice::from_raw_parts(address, length) }
    }

    /// A port's bytes, for driving a port that is a whole number of words wide.
    #[inline]
    pub fn bytes_mut(&mut self, port: Port) -> &mut [u8] {
        let (address, length) = self.places[port.index];
        // SAFETY: as in `bytes`; and they are plain integers, so any value is valid.
        unsafe { slice::from_raw_parts_mut(address, length) }
    }

    /// The value of a port of `bits` bits, up to 128. It is one load where `bits` is a constant.
    #[inline(always)]
    pub fn get(&self, port: Port, bits: u32) -> u128 {
        let (mut value, length) = ([0; 16], storage_bytes(bits));
        value[..length].copy_from_slice(&self.bytes(port)[..length]);
        u128::from_le_bytes(value)
    }

    /// Drives a port of `bits` bits, up to 128, with as much of `value` as fits.
    #[inline(always)]
    pub fn set(&mut self, port: Port, bits: u32, value: impl Into<u128>) {
        let value = (value.into() & (u128::MAX >> (128 - bits))).to_le_bytes();
        let length = storage_bytes(bits);
        self.bytes_mut(port)[..length].copy_from_slice(&value[..length]);
    }

    /// Drives a port of up to 8 bits with as much of `value` as fits.
    #[inline]
    pub fn set_byte(&mut self, port: Port, value: u8) {
        self.bytes_mut(port)[0] = value & (u8::MAX >> (8 - port.bits));
    }

    /// Drives a port of one bit.
    #[inline]
    pub fn set_level(&mut self, port: Port, is_high: bool) {
        self.set(port, 1, is_high);
    }

    /// Whether a port of one bit is high.
    #[inline]
    pub fn is_high(&self, port: Port) -> bool {
        self.get(port, 1) != 0
    }
}

/// The bytes in which Verilator stores `bits` bits: 1, 2, or whole 32-bit words.
const fn storage_bytes(bits: u32) -> usize {
    match bits {
        ..=8 => 1,
        9..=16 => 2,
        _ => 4 * bits.div_ceil(32) as usize,
    }
}
