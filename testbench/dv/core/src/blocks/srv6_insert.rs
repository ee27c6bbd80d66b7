//! SRv6 insertion: the outer header, and any SRH, in front of a packet.

use mrc_wire::{Field, Frame, Headers, Ip, Ipv6, Part, SegmentRouting, Srv6};

use super::block::{Block, Expected, Role};
use super::findings::Level::{self, Must, Should};
use super::findings::Mismatches;
use crate::error::refuse;
use crate::fields::Fields;
use crate::{Error, Record};

/// The fields in which a design has no choice. The rest, such as the outer source, are its own.
const CHECKED_FIELDS: [(&str, Level, &str); 11] = [
    ("outer.version", Must, "SR-1"),
    ("outer.dst", Must, "SR-1"),
    ("outer.next_header", Must, "SR-4"),
    ("outer.payload_len", Must, "SR-1"),
    ("srh.hdr_ext_len", Must, "SR-4"),
    ("srh.routing_type", Must, "SR-4"),
    ("srh.segments_left", Must, "SR-4"),
    ("srh.last_entry", Must, "SR-4"),
    ("srh.segments", Must, "SR-4"),
    ("outer.dscp", Should, "SR-10"),
    ("outer.ecn", Should, "SR-10"),
];

#[derive(Clone, Copy)]
enum Srh {
    None,
    /// The SRH continues the path.
    Segment,
    /// The SRH keeps a copy of the uSID container.
    Copy,
}

pub(crate) struct Srv6Insert {
    usid_template: u128,
    segment_template: u128,
    srh: Srh,
}

impl Block for Srv6Insert {
    const INPUTS: &[&str] = &["packet"];
    const OUTPUTS: &[(&str, &str)] = &[("frame", "SR-1")];
    type Context = ();

    fn new(settings: &mut Fields<'_>, _: Role) -> Result<Self, Error> {
        let uses = [
            ("none", Srh::None),
            ("segment", Srh::Segment),
            ("copy", Srh::Copy),
        ];
        Ok(Self {
            usid_template: settings.or("usid_template", 0)?,
            segment_template: settings.or("segment_template", 0)?,
            srh: settings.choice("srh", &uses)?.unwrap_or(Srh::None),
        })
    }

    fn handle_input(&mut self, input: &Record) -> Result<Vec<Expected<()>>, Error> {
        let (data, usid, segment): (&[u8], u128, u128) =
            input.read(|it| Ok((it.require("data")?, it.or("usid", 0)?, it.or("segment", 0)?)))?;
        let packet = match Frame::parse(data) {
            Ok(packet) => packet,
            Err(why) => refuse!("`data` of `packet` is not MRC: {why}"),
        };
        let (None, Ip::V6(inner)) = (packet.headers.srv6, packet.headers.ip) else {
            refuse!("`data` of `packet` must be IPv6, with no outer header yet");
        };
        let dst = (self.usid_template | usid).into();
        let routing = match self.srh {
            Srh::None => None,
            Srh::Segment => Some(SegmentRouting::new(
                (self.segment_template | segment).into(),
                1,
            )),
            Srh::Copy => Some(SegmentRouting::new(dst, 0)),
        };
        let outer = Ipv6 { dst, ..inner };
        let frame = wrap(&packet, Srv6 { outer, routing })?;
        let predicted = Record::new("frame").with("data", frame);
        Ok(vec![Expected {
            predicted,
            context: (),
        }])
    }

    fn judge(&mut self, output: &Record, expected: &Expected<()>) -> Result<Mismatches, Error> {
        let data = output.read(|fields| fields.require("data"))?;
        let frames = (
            Frame::parse(expected.predicted.bytes("data")?),
            Frame::parse(data),
        );
        let (wanted, seen) = match frames {
            (Ok(wanted), Ok(seen)) => (wanted, seen),
            (Err(why), _) | (_, Err(why)) => {
                return Ok(Mismatches::broken("SR-1", format!("it is not MRC: {why}")));
            }
        };
        if seen.headers.srv6.is_none() {
            return Ok(Mismatches::broken("SR-1", "it has no outer header".into()));
        }
        let mut mismatches = Mismatches::default();
        let mut differ = |name: &str, level, rule| {
            let show = |it: &Frame<'_>| it.get(name).map_or("none".into(), |it| it.to_string());
            let (wanted, seen) = (show(&wanted), show(&seen));
            if wanted != seen {
                mismatches.add(
                    level,
                    rule,
                    format!("expected {name} = {wanted}; saw {seen}"),
                );
            }
        };
        (CHECKED_FIELDS.into_iter()).for_each(|(name, level, rule)| differ(name, level, rule));
        if let Some(offset) = first_difference(inner(&wanted), inner(&seen)) {
            let field = wanted.fields_at(wanted.layout().ip() + offset).next();
            let place = field.map_or("its length or a reserved bit", Field::name);
            mismatches.add(
                Must,
                "SR-1",
                format!("the packet changed at byte {offset}, in {place}"),
            );
        }
        Ok(mismatches)
    }
}

/// The packet's own bytes are kept, since its iCRC may be filled in only later.
fn wrap(packet: &Frame<'_>, srv6: Srv6) -> Result<Vec<u8>, Error> {
    let headers = Headers {
        srv6: Some(srv6),
        ..packet.headers
    };
    let mut frame = Vec::new();
    let built = headers.builder().write_vec(&mut frame);
    let layout = built.map_err(|why| Error::Usage(why.to_string()))?;
    frame.truncate(layout.ip());
    frame.extend(inner(packet));
    let length = frame.len() - layout.range(Part::Outer).map_or(0, |outer| outer.end);
    let length = mrc_wire::Value::Unsigned(length as u64);
    match Field::named("outer.payload_len").map(|it| it.set(&layout, &mut frame, &length)) {
        Some(Err(why)) => refuse!("`data` of `packet` is too long: {why}"),
        _ => Ok(frame),
    }
}

/// From the inner IP header to the end of the packet.
fn inner<'a>(frame: &Frame<'a>) -> &'a [u8] {
    &frame.bytes()[frame.layout().ip()..frame.layout().end()]
}

fn first_difference(a: &[u8], b: &[u8]) -> Option<usize> {
    (a != b).then(|| a.iter().zip(b).take_while(|(a, b)| a == b).count())
}
