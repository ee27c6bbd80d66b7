//! The map as a C header.

use crate::map::{Map, NOTICE, Register};

pub fn header(map: &Map) -> Vec<String> {
    let mut lines = vec![format!(
        "/* {NOTICE} */\n\n#ifndef MRC_REGISTERS_H\n#define MRC_REGISTERS_H"
    )];
    for group in &map.groups {
        lines.push(format!("\n/* {} */", group.doc));
        for Register {
            name,
            at,
            bits,
            doc,
            named_fields,
            ..
        } in &group.registers
        {
            lines.push(format!(
                "#define MRC_REG_{name} {at:#05x} /* [{}:0] {doc} */",
                bits - 1
            ));
            for field in named_fields {
                let prefix = format!("#define MRC_{name}_{}", field.name.to_uppercase());
                let mask = u32::MAX >> (32 - field.bits) << field.low;
                lines.push(format!("{prefix}_SHIFT {} /* {} */", field.low, field.doc));
                lines.push(format!("{prefix}_MASK {mask:#010x}u"));
            }
        }
    }
    for codes in map.codes.iter().filter(|codes| codes.counters.is_none()) {
        let prefix = codes.name.to_uppercase();
        lines.push(format!("\n/* {} */\nenum mrc_{} {{", codes.doc, codes.name));
        for value in &codes.values {
            let (name, number, doc) = (&value.name, value.value, &value.doc);
            lines.push(format!("  MRC_{prefix}_{name} = {number}, /* {doc} */"));
        }
        lines.push("};".into());
    }
    lines.push("\n#endif".into());
    lines
}
