//! The text that `mrc decode` prints: a headline for each frame, then a line for each header.

use std::io::{self, Write};
use std::time::Duration;

use mrc_capture::Record;
use mrc_wire::{Field, Icrc, Transport, Value};

use super::dissect::{Packet, Skip};
use crate::output::{BAD, FAINT, GOOD, NOTABLE, STRONG};

const LINE_WIDTH: usize = 100;
/// The width of the column that names a header, its indent included.
const MARGIN: usize = 12;
const PAYLOAD_BYTES_SHOWN: usize = 32;

/// Fields that are patterns of bits, which read best in hex.
const HEX_FIELDS: &[&str] = &[
    "eth.type",
    "outer.flow_label",
    "ipv6.flow_label",
    "ipv4.checksum",
    "bth.opcode",
    "bth.pkey",
    "reth.rkey",
    "immdt.value",
    "aeth.syndrome",
    "seth.entropy",
    "neth.nack_reason",
    "neth.entropy",
    "erth.port_status_mask",
    "icrc.value",
];

pub fn write(
    out: &mut impl Write,
    record: &Record,
    packet: &Result<Packet<'_>, Skip>,
    brief: bool,
) -> io::Result<()> {
    write!(
        out,
        "{STRONG}{}{STRONG:#}{FAINT}{}{FAINT:#}  ",
        record.number,
        capture_details(record)
    )?;
    let packet = match packet {
        Ok(packet) => packet,
        Err(skip) => return writeln!(out, "{FAINT}skipped: {skip}{FAINT:#}"),
    };
    let headers = &packet.frame.headers;
    let (src, dst) = (headers.ip.src(), headers.ip.dst());
    writeln!(out, "{src} > {dst}  {}  {}", packet.frame, verdicts(packet))?;
    if !brief {
        write_fields(out, packet)?;
        writeln!(out)?;
    }
    Ok(())
}

/// A time as decimal seconds, to the nanosecond.
pub fn seconds(time: Duration) -> String {
    format!("{}.{:09}", time.as_secs(), time.subsec_nanos())
}

fn capture_details(record: &Record) -> String {
    let known = [
        record.time.map(seconds),
        record
            .interface
            .as_ref()
            .map(|name| name.escape_debug().to_string()),
        record
            .direction
            .map(|direction| direction.name().to_owned()),
    ];
    let vlans = record.vlans.iter().map(|id| format!("VLAN {id}"));
    known
        .into_iter()
        .flatten()
        .chain(vlans)
        .flat_map(|word| [" ".into(), word])
        .collect()
}

fn verdicts(packet: &Packet<'_>) -> String {
    let headers = &packet.frame.headers;
    let flags = [
        (headers.congestion_experienced(), NOTABLE, "CE"),
        (packet.trimmed, NOTABLE, "trimmed"),
        (packet.is_malformed(), BAD, "malformed"),
        (
            headers.transport == Transport::Unknown,
            BAD,
            "unknown opcode",
        ),
        (!packet.frame.ipv4_checksum_ok(), BAD, "bad IPv4 checksum"),
    ];
    let raised = flags.into_iter().filter(|(raised, ..)| *raised);
    let icrc = match packet.icrc {
        Some(Icrc::Good) => format!("{GOOD}iCRC good{GOOD:#}"),
        Some(Icrc::Bad { computed, .. }) => {
            format!("{BAD}iCRC bad, should be {computed:#010x}{BAD:#}")
        }
        Some(Icrc::Absent) => "no iCRC".into(),
        None => "iCRC not captured".into(),
    };
    let words = raised.map(|(_, style, word)| format!("{style}{word}{style:#}"));
    words.chain([icrc]).collect::<Vec<_>>().join(", ")
}

fn write_fields(out: &mut impl Write, packet: &Packet<'_>) -> io::Result<()> {
    let fields: Vec<_> = packet.fields().collect();
    for header in fields.chunk_by(|(a, _), (b, _)| a.part().name() == b.part().name()) {
        let part = header[0].0.part();
        write!(out, "{:MARGIN$}", format!("    {part}"))?;
        let mut column = MARGIN;
        for (field, value) in header {
            let (name, value) = (&field.name()[part.name().len() + 1..], show(field, value));
            let width = " =".len() + name.len() + value.len();
            if column + width > LINE_WIDTH && column > MARGIN {
                write!(out, "\n{:MARGIN$}", "")?;
                column = MARGIN;
            }
            write!(out, " {FAINT}{name}={FAINT:#}{value}")?;
            column += width;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn show(field: &Field, value: &Value) -> String {
    let in_hex = HEX_FIELDS.contains(&field.name());
    match (value, field.width()) {
        (Value::Unsigned(number), Some(bits)) if in_hex => {
            format!("0x{number:0digits$x}", digits = bits.div_ceil(4))
        }
        (Value::Bytes(bytes), _) if bytes.len() > PAYLOAD_BYTES_SHOWN => {
            format!("{}...", Value::Bytes(bytes[..PAYLOAD_BYTES_SHOWN].to_vec()))
        }
        _ => value.to_string(),
    }
}
