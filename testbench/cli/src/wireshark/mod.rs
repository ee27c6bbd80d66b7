//! `mrc wireshark`: prints a Lua dissector. Its tables come from the declarations of the headers,
//! so its field names cannot drift from those of `mrc decode`.

use std::io::Write;

use mrc_wire::*;
use serde_json::json;

use crate::outcome::{Outcome, Verdict};
use crate::output::Output;

const TEMPLATE: &str = include_str!("dissector.lua");
/// The line of the template that the tables replace.
const MARKER: &str = "-- TABLES\n";

const HEADER_SIZES: [(Part, usize); 18] = [
    (Part::Eth, Eth::LEN),
    (Part::Outer, Ipv6::LEN),
    (Part::Srh, Srh::LEN),
    (Part::Ipv4, Ipv4::LEN),
    (Part::Ipv6, Ipv6::LEN),
    (Part::Udp, Udp::LEN),
    (Part::Bth, Bth::LEN),
    (Part::Meth, Meth::LEN),
    (Part::Tseth, Tseth::LEN),
    (Part::Reth, Reth::LEN),
    (Part::ImmDt, ImmDt::LEN),
    (Part::Aeth, Aeth::LEN),
    (Part::Seth, Seth::LEN),
    (Part::CcState, CcState::LEN),
    (Part::Neth, Neth::LEN),
    (Part::Peth, Peth::LEN),
    (Part::Erth, Erth::LEN),
    (Part::Eeth, Eeth::LEN),
];

pub fn run(output: &mut Output) -> Outcome {
    let lua = TEMPLATE.replacen(MARKER, &tables(), 1);
    match output.wants_json() {
        true => output.json_line(&json!({ "lua": lua }))?,
        false => output.write_all(lua.as_bytes())?,
    }
    Ok(Verdict { passed: true })
}

fn tables() -> String {
    let (trimmed, lasthop) = (Dscp::TRIMMED.get(), Dscp::TRIMMED_LASTHOP.get());
    let names = [
        codes("bth.opcode", Opcode::ALL.iter().map(|it| (it.0, it.name()))),
        codes(
            "aeth.syndrome",
            Syndrome::ALL.iter().map(|it| (it.0, it.name())),
        ),
        codes(
            "neth.nack_reason",
            NackReason::ALL.iter().map(|it| (it.0, it.name())),
        ),
    ];
    format!(
        "local DEFAULT_PORTS = \"{ROCE_PORT},{ALTERNATE_PORT}\"\n\
         local DEFAULT_TRIM_DSCPS = \"{trimmed},{lasthop}\"\n\n\
         local CODES = {{\n{}}}\n\n\
         -- Each field is a name, a kind, its first bit and its width.\n\
         local HEADERS = {{\n{}}}\n",
        names.concat(),
        HEADER_SIZES.map(header).concat(),
    )
}

fn codes(field: &str, codes: impl Iterator<Item = (u8, Option<&'static str>)>) -> String {
    let rows = codes.filter_map(|(code, name)| Some(format!("    [{code:#04x}] = {:?},\n", name?)));
    format!("  [{field:?}] = {{\n{}  }},\n", rows.collect::<String>())
}

fn header((part, size): (Part, usize)) -> String {
    let row = |field: &Field| {
        let kind = match field.kind() {
            Kind::Mac => "ether",
            Kind::Ipv4 => "ipv4",
            Kind::Ipv6 => "ipv6",
            Kind::Signed => "int",
            _ => "uint",
        };
        let (name, first, width) = (field.name(), field.bit_offset()?, field.width()?);
        Some(format!("    {{ {name:?}, {kind:?}, {first}, {width} }},\n"))
    };
    let fields = Field::all().iter().filter(|field| field.part() == part);
    let rows: String = fields.filter_map(row).collect();
    format!("  {{\n    name = \"{part}\", size = {size},\n{rows}  }},\n")
}
