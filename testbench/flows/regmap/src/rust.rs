//! The map as Rust constants and enums.

use heck::ToUpperCamelCase;

use crate::map::{Map, NOTICE, Register};

pub fn codes(map: &Map) -> Vec<String> {
    let mut lines = vec![format!("// {NOTICE}\n\nuse crate::Code;")];
    for codes in &map.codes {
        let name = codes.name.to_upper_camel_case();
        let counters = codes.counters.as_ref();
        let counters = counters.map_or("None".into(), |c| format!("Some({:#05x})", c.at));
        lines.push(format!(
            "\ncodes! {{\n    /// {}\n    {name}, {counters}, {{",
            codes.doc
        ));
        for value in &codes.values {
            let variant = value.name.to_upper_camel_case();
            lines.push(format!("        /// {}", value.doc));
            lines.push(format!(
                "        {variant} = {} {:?},",
                value.value, value.name
            ));
        }
        lines.push("    }\n}".into());
    }
    lines
}

pub fn registers(map: &Map) -> Vec<String> {
    let mut lines = vec![
        format!("// {NOTICE}\n\n//! Every register.\n\nuse crate::{{Kind, Register}};\n"),
        "/// Bytes of address space.".into(),
        format!("pub const SPAN: usize = {};\n", 1 << map.address_bits),
    ];
    for (kind, register) in map.registers() {
        let Register {
            name,
            at,
            bits,
            reset,
            doc,
            ..
        } = register;
        lines.push(format!(
            "/// {doc}\npub const {name}: Register = Register {{ name: {name:?}, at: {at:#05x}, \
             bits: {bits}, reset: {reset}, kind: Kind::{kind:?} }};"
        ));
    }
    lines.push("\n/// All of them, by address.\npub const ALL: &[Register] = &[".into());
    for group in &map.groups {
        let names: Vec<_> = group.registers.iter().map(|r| r.name.as_str()).collect();
        lines.extend(
            names
                .chunks(4)
                .map(|row| format!("    {},", row.join(", "))),
        );
    }
    lines.push("];".into());
    lines
}
