//! The frames that a NIC sent and received before a failure, as pcapng.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{self, Write};
use std::time::Duration;

use mrc_capture::{Direction, Note, Writer};

use crate::Side;
use crate::failure::Failure;

/// Writes the capture. It ends with each side's version of any frame that was being sent.
pub(crate) fn write(failure: &Failure, nic: &str, file: &mut dyn Write) -> io::Result<()> {
    let mut writer = Writer::new(file)?;
    let mut interfaces = BTreeMap::new();
    let mut add = |cycle: u64, direction, plane: u8, bytes: &[u8], remark: &str| {
        let interface = match interfaces.entry(plane) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                *new.insert(writer.add_interface(&format!("{nic}.plane{plane}"))?)
            }
        };
        let time = Duration::from_nanos(cycle * u64::from(failure.config.cycle_ps) / 1000);
        let note = Note {
            direction: Some(direction),
            comment: Some(&format!("cycle {cycle}{remark}")),
        };
        writer.write(interface, time, bytes, note)
    };
    for frame in &failure.history.frames {
        add(frame.cycle, frame.direction, frame.plane, &frame.bytes, "")?;
    }
    for side in [Side::Model, Side::Rtl] {
        if let Some((plane, bytes)) = failure.frame_in_progress(side) {
            let remark = format!(": in progress at the mismatch, as the {side} sends it");
            add(failure.cycle(), Direction::Out, plane, &bytes, &remark)?;
        }
    }
    Ok(())
}
