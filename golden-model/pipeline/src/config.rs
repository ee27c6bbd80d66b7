//! The sizes that a NIC is built with.

use mrc_registers::{Register, map};

/// The parameters of `mrc_nic`, and its nominal clock. Start from a preset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// Picoseconds in a cycle. Only the testbench uses it.
    pub cycle_ps: u32,
    /// Bytes in a beat of every stream.
    pub beat_bytes: usize,
    /// Network ports, one for each plane.
    pub planes: usize,
    /// QP slots.
    pub qps: usize,
    /// The widest PSN window, in packets.
    pub window: usize,
    /// EV profiles.
    pub profiles: usize,
    /// EVs in a profile.
    pub evs: usize,
    /// Work requests that a QP's send queue holds.
    pub sends: usize,
    /// Receives that a QP's receive queue holds.
    pub receives: usize,
    /// Immediates that a QP can stash.
    pub immediates: usize,
    /// Memory regions.
    pub regions: usize,
    /// Packets being fetched or staged.
    pub reads: usize,
    /// Bytes of TX staging.
    pub staging_bytes: usize,
    /// Bytes of RX buffer.
    pub rx_bytes: usize,
    /// Records of packets in flight that the QPs share, beyond the 32 that each is sure of.
    pub records: usize,
}

/// A size with which no NIC can be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name} is {value}, and must be a power of two from {min} to {max}")]
pub struct ConfigError {
    name: &'static str,
    value: usize,
    min: usize,
    max: usize,
}

impl Config {
    /// 8 × 100 Gb/s: 1024 bits at 1 GHz.
    pub const ASIC800: Self = Self {
        cycle_ps: 1000,
        beat_bytes: 128,
        planes: 8,
        qps: 64,
        window: 1024,
        profiles: 8,
        evs: 256,
        sends: 256,
        receives: 64,
        immediates: 32,
        regions: 256,
        reads: 128,
        staging_bytes: 128 << 10,
        rx_bytes: 128 << 10,
        records: 16384,
    };

    /// 4 × 25 Gb/s: 512 bits at 250 MHz.
    pub const FPGA100: Self = Self {
        cycle_ps: 4000,
        beat_bytes: 64,
        planes: 4,
        qps: 16,
        window: 512,
        profiles: 4,
        evs: 64,
        sends: 64,
        receives: 32,
        immediates: 32,
        regions: 64,
        reads: 32,
        staging_bytes: 32 << 10,
        rx_bytes: 32 << 10,
        records: 4096,
    };

    /// The depth of the stubs queue: a quarter of every QP's window, up to 16384.
    pub(crate) fn stubs(&self) -> usize {
        (self.qps * self.window / 4).min(16384)
    }

    /// Each size register, with the value that it reads. Internal to this project's crates.
    #[doc(hidden)]
    pub fn size_registers(&self) -> [(Register, usize); 14] {
        [
            (map::BEAT_BYTES, self.beat_bytes),
            (map::PLANES, self.planes),
            (map::QPS, self.qps),
            (map::WINDOW, self.window),
            (map::PROFILES, self.profiles),
            (map::EVS, self.evs),
            (map::SENDS, self.sends),
            (map::RECEIVES, self.receives),
            (map::IMMEDIATES, self.immediates),
            (map::REGIONS, self.regions),
            (map::READS, self.reads),
            (map::STAGING_BYTES, self.staging_bytes),
            (map::RX_BYTES, self.rx_bytes),
            (map::RECORDS, self.records),
        ]
    }

    /// Refuses what the RTL refuses at elaboration.
    pub fn check(&self) -> Result<(), ConfigError> {
        let planes = self.planes.min(8);
        let limits = [
            ("beat_bytes", self.beat_bytes, 64, 128),
            ("planes", self.planes, 2, 8),
            ("qps", self.qps, 2, 4096),
            ("window", self.window, 128, 4096),
            ("profiles", self.profiles, 2, 256),
            ("evs", self.evs, 2 * planes, 32 * planes),
            ("sends", self.sends, 2, 4096),
            ("receives", self.receives, 2, 4096),
            ("immediates", self.immediates, 2, 32),
            ("regions", self.regions, 2, 4096),
            ("reads", self.reads, 8, 1024),
            ("staging_bytes", self.staging_bytes, 16 << 10, 1 << 20),
            ("rx_bytes", self.rx_bytes, 16 << 10, 1 << 20),
            ("records", self.records, 512, 1 << 20),
        ];
        for (name, value, min, max) in limits {
            if !value.is_power_of_two() || !(min..=max).contains(&value) {
                return Err(ConfigError {
                    name,
                    value,
                    min,
                    max,
                });
            }
        }
        Ok(())
    }
}
