//! Between frames and their fields, which have the names that `mrc decode` prints.
//!
//! ```
//! use mrc_dv_core::{Record, frame};
//!
//! let bytes = frame::build(&Record::new("ACK").with("bth.psn", 41_u32))?;
//! assert_eq!(frame::decode(&bytes)?.number("bth.psn")?, 41);
//! # Ok::<(), mrc_dv_core::Error>(())
//! ```

use std::net::{Ipv4Addr, Ipv6Addr};

use mrc_wire::{self as wire, Field, Frame, Headers, Icrc, Kind, Layout, Opcode, Part, Transport};

use crate::error::refuse;
use crate::{Error, Record, Value};

/// The kind of a frame whose opcode MRC does not define.
const UNKNOWN: &str = "UNKNOWN";
const PAYLOAD: &str = "payload.hex";
const ICRC: &str = "icrc.value";
const IPV4_CHECKSUM: &str = "ipv4.checksum";
/// The fields that are no bits of a frame.
const ICRC_OK: &str = "icrc_ok";
const TRIM_TO: &str = "trim_to";

/// The fields of an Ethernet frame without its FCS, as raw bits. The kind is its opcode's name.
///
/// `icrc_ok` stands in for the checksums, so that the record can be edited and built again.
pub fn decode(bytes: &[u8]) -> Result<Record, Error> {
    let frame = match Frame::parse(bytes) {
        Ok(frame) => frame,
        Err(why) => refuse!("the frame is not MRC: {why}"),
    };
    let mut record = Record::new(frame.headers.bth.opcode.name().unwrap_or(UNKNOWN));
    for (field, value) in frame.fields() {
        if ![ICRC, IPV4_CHECKSUM].contains(&field.name()) {
            record.set(field.name(), from_wire(field, value));
        }
    }
    Ok(record.with(ICRC_OK, frame.icrc() == Icrc::Good))
}

/// The frame whose opcode the record's kind names.
///
/// The frame is IPv6, unless a field of `ipv4`, `outer` or `srh` calls for those headers. Lengths,
/// padding and checksums are worked out, but a given field goes out as given, however illegal.
/// `icrc_ok` = 0 spoils the iCRC, and `trim_to` keeps so many bytes from the UDP header on.
pub fn build(record: &Record) -> Result<Vec<u8>, Error> {
    let mut given = Vec::new();
    for (name, value) in record.fields() {
        let known = || (Field::all().iter().map(Field::name)).chain([ICRC_OK, TRIM_TO]);
        match Field::named(name) {
            Some(field) => given.push((field, to_wire(field, value, record)?)),
            None if [ICRC_OK, TRIM_TO].contains(&name) => {}
            None => return Err(Error::unknown("a field of a frame", name, known())),
        }
    }
    let value_of = |name| given.iter().find(|(field, _)| field.name() == name);
    let payload = match (value_of(PAYLOAD), value_of("payload.len")) {
        (Some((_, wire::Value::Bytes(bytes))), _) => bytes.clone(),
        (_, Some((_, length))) => vec![0; length.as_integer().unwrap_or(0) as usize],
        _ => Vec::new(),
    };
    let has = |part| given.iter().any(|(field, _)| field.part() == part);
    let headers = headers(record.kind(), has)?;
    let mut bytes = Vec::new();
    let layout = (headers.builder().payload(&payload).write_vec(&mut bytes)).map_err(usage)?;

    let set = |bytes: &mut [u8], is_chosen: fn(&str) -> bool| {
        let mut chosen = given.iter().filter(|(field, _)| is_chosen(field.name()));
        chosen.try_for_each(|(field, value)| field.set(&layout, bytes, value).map_err(usage))
    };
    set(&mut bytes, |_| true)?;
    layout.refresh_icrc(&mut bytes);
    if record.find(ICRC_OK).is_some() && record.number(ICRC_OK)? == 0 {
        bytes[layout.end() - 1] ^= 1;
    }
    set(&mut bytes, |name| name == ICRC)?;
    if record.find(TRIM_TO).is_some() {
        trim(&layout, &mut bytes, record)?;
    }
    layout.refresh_ipv4_checksum(&mut bytes);
    set(&mut bytes, |name| name == IPV4_CHECKSUM)?;
    Ok(bytes)
}

/// Cuts the frame as a switch does, which mends only the outermost IP length (TRIM-3).
fn trim(layout: &Layout, bytes: &mut Vec<u8>, record: &Record) -> Result<(), Error> {
    let (kept, whole) = (record.number(TRIM_TO)?, bytes.len() - layout.udp());
    if kept > whole as u128 {
        return Err(record.mismatch(TRIM_TO, &format!("from 0 to {whole}")));
    }
    let cut = (whole - kept as usize) as u64;
    bytes.truncate(layout.udp() + kept as usize);
    let lengths = ["outer.payload_len", "ipv4.total_len", "ipv6.payload_len"];
    for field in lengths.into_iter().filter_map(Field::named) {
        if let Some(wire::Value::Unsigned(length)) = field.get(layout, bytes) {
            let shorter = wire::Value::Unsigned(length.saturating_sub(cut));
            return field.set(layout, bytes, &shorter).map_err(usage);
        }
    }
    Ok(())
}

/// Legal headers between the addresses that the vectors use.
fn headers(kind: &str, has: impl Fn(Part) -> bool) -> Result<Headers, Error> {
    let opcode = match Opcode::named(kind) {
        Some(opcode) => opcode,
        None if kind == UNKNOWN => Opcode(0),
        None => {
            let names = Opcode::ALL.iter().filter_map(|opcode| opcode.name());
            return Err(Error::unknown("an opcode", kind, names));
        }
    };
    let ipv6 = |host| Ipv6Addr::new(0x2001, 0xDB8, 0, 0, 0, 0, 0, host);
    let ipv4 = |host| Ipv4Addr::new(192, 0, 2, host);
    let mac = |host| wire::Mac::new(0x0200_0000_0000_u64 + host);
    let outer = wire::Ipv6::new(ipv6(2), ipv6(1));
    let has_srh = has(Part::Srh) || has(Part::Segments);
    let routing = has_srh.then(|| wire::SegmentRouting::new(ipv6(1), 0));
    let mut bth = wire::Bth::new(opcode, wire::Qpn::default(), wire::Psn::default());
    if opcode.is_write() || opcode == Opcode::ACK {
        bth.pkey = 0xFFFF;
    }
    Ok(Headers {
        eth: wire::Eth::new(mac(2), mac(1)),
        srv6: (has_srh || has(Part::Outer)).then_some(wire::Srv6 { outer, routing }),
        ip: match has(Part::Ipv4) {
            true => wire::Ip::V4(wire::Ipv4::new(ipv4(2), ipv4(1))),
            false => wire::Ip::V6(outer),
        },
        udp: wire::Udp::new(0xC000, wire::ROCE_PORT),
        bth,
        transport: transport(opcode, has(Part::Tseth)),
    })
}

fn transport(opcode: Opcode, has_timestamp: bool) -> Transport {
    match opcode {
        _ if opcode.is_write() => Transport::Write(wire::WriteHeaders {
            tseth: has_timestamp.then(|| wire::Tseth::new(0, false)),
            immdt: opcode.has_immediate().then(Default::default),
            ..Default::default()
        }),
        Opcode::ACK => Transport::Ack(wire::Aeth::new(wire::Syndrome::ACK, 0)),
        Opcode::SACK => Transport::Sack(Default::default(), Default::default()),
        Opcode::NACK => Transport::Nack(wire::Neth::new(
            wire::NackReason::TRIMMED,
            wire::Psn::default(),
        )),
        Opcode::PROBE => Transport::Probe(Default::default()),
        Opcode::ENDPOINT_REQUEST => Transport::EndpointRequest(Default::default()),
        Opcode::ENDPOINT_RESPONSE => Transport::EndpointResponse(Default::default()),
        _ => Transport::Unknown,
    }
}

fn from_wire(field: &Field, value: wire::Value) -> Value {
    match value {
        wire::Value::Unsigned(number) | wire::Value::Wide(number) => number.into(),
        wire::Value::Signed(number) => {
            (number.cast_unsigned() & u64::MAX >> (64 - field.width().unwrap_or(64))).into()
        }
        wire::Value::Mac(address) => address.get().into(),
        wire::Value::Ipv4(address) => address.to_bits().into(),
        wire::Value::Ipv6(address) => address.to_bits().into(),
        wire::Value::Segments(list) => match list[..] {
            [only] => only.to_bits().into(),
            _ => Value::Bytes(list.iter().flat_map(Ipv6Addr::octets).collect()),
        },
        wire::Value::Bytes(bytes) => bytes.into(),
    }
}

fn to_wire(field: &'static Field, value: &Value, record: &Record) -> Result<wire::Value, Error> {
    let width = match field.kind() {
        Kind::Segments => 128,
        _ => field.width().unwrap_or(16) as u32,
    };
    Ok(match (value, field.kind()) {
        (Value::Text(text), _) => field.parse(text).map_err(usage)?,
        (Value::Bytes(bytes), Kind::Bytes) => wire::Value::Bytes(bytes.clone()),
        (_, Kind::Bytes) => return Err(record.mismatch(field.name(), "bytes")),
        (&Value::Number(bits), kind) if bits.unbounded_shr(width) == 0 => match kind {
            Kind::Signed => wire::Value::Signed((bits as i64) << (64 - width) >> (64 - width)),
            Kind::Mac => wire::Value::Mac(wire::Mac::new(bits as u64)),
            Kind::Ipv4 => wire::Value::Ipv4((bits as u32).into()),
            Kind::Ipv6 => wire::Value::Ipv6(bits.into()),
            Kind::Segments => wire::Value::Segments(vec![bits.into()]),
            _ => wire::Value::Unsigned(bits as u64),
        },
        _ => return Err(record.mismatch(field.name(), &format!("a {width}-bit number"))),
    })
}

fn usage(cause: impl ToString) -> Error {
    Error::Usage(cause.to_string())
}
