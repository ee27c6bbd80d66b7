//! What an interface's description says about its packets.

use std::time::Duration;

use super::body::Body;

const NAME: u16 = 2;
const TIME_RESOLUTION: u16 = 9;
const FCS_LEN: u16 = 13;
const TIME_OFFSET: u16 = 14;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

pub(super) struct Interface {
    pub name: Option<String>,
    pub link_type: u16,
    pub snap_len: usize,
    pub fcs_len: Option<usize>,
    ticks_per_second: u128,
    offset_seconds: i64,
}

impl Interface {
    pub fn read(mut body: Body<'_>) -> Option<Self> {
        let (link_type, _reserved, snap_len) = (body.u16()?, body.u16()?, body.u32()?);
        let mut interface = Self {
            name: None,
            link_type,
            snap_len: snap_len as usize,
            fcs_len: None,
            ticks_per_second: 1_000_000,
            offset_seconds: 0,
        };
        for (code, mut value) in body.options()? {
            match code {
                NAME => {
                    let name = String::from_utf8_lossy(value.rest());
                    interface.name = Some(name.trim_end_matches('\0').into());
                }
                TIME_RESOLUTION => {
                    let power = value.u8()?;
                    let base: u128 = if power & 0x80 == 0 { 10 } else { 2 };
                    interface.ticks_per_second = base.saturating_pow((power & 0x7F).into());
                }
                FCS_LEN => {
                    // Writers disagree on whether this counts bits or bytes.
                    let len = usize::from(value.u8()?);
                    interface.fcs_len = Some(if len < 8 { len } else { len / 8 });
                }
                TIME_OFFSET => interface.offset_seconds = value.i64()?,
                _ => {}
            }
        }
        Some(interface)
    }

    pub fn time(&self, ticks: u64) -> Duration {
        let nanos = u128::from(ticks) * NANOS_PER_SECOND / self.ticks_per_second;
        let seconds = (nanos / NANOS_PER_SECOND) as u64;
        let seconds = seconds.saturating_add_signed(self.offset_seconds);
        Duration::new(seconds, (nanos % NANOS_PER_SECOND) as u32)
    }
}
