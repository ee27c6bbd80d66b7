//! The map as a page of the manual.

use crate::map::{Kind, Map, NOTICE, Register};

const INTRODUCTION: &str = "\
# Registers

Registers are 32-bit words on AXI4-Lite. A wider one takes consecutive words, least significant
first. To set up a QP, an EV or a region, fill in the operands and write `COMMAND`; the
[control contract](../design/blocks/control.md) says what is refused. `rtl/registers/mrc_registers.h` has the
same map for C, and `mrc_address_pkg.sv` its addresses for a bench.
[Codes](#codes) lists the commands and other named values.";

const CODES_INTRODUCTION: &str = "\
## Codes

The named values of the [registers](registers.md) and the host channels. A trace code is the
position of its [counter](#counter-registers) in its table.";

pub fn registers(map: &Map) -> Vec<String> {
    let mut lines = vec![format!("<!-- {NOTICE} -->\n\n{INTRODUCTION}")];
    let mut heading = None;
    for group in &map.groups {
        if heading.replace(group.kind) != Some(group.kind) {
            lines.push(format!("\n## {:?} registers", group.kind));
        }
        lines.push(format!("\n{}\n", group.doc));
        lines.push("| Address | Name | Bits | Reset | Meaning |\n|---|---|---|---|---|".into());
        for Register {
            name,
            at,
            bits,
            reset,
            codes,
            doc,
        } in &group.registers
        {
            let reset = if group.kind == Kind::Size {
                String::new()
            } else {
                reset.to_string()
            };
            let link = codes
                .as_ref()
                .map(|codes| format!(" See [`{codes}`](#{codes})."));
            let link = link.unwrap_or_default();
            lines.push(format!(
                "| {at:#05x} | `{name}` | {bits} | {reset} | {doc}{link} |"
            ));
        }
    }
    lines.extend(codes(map));
    lines
}

fn codes(map: &Map) -> Vec<String> {
    let mut lines = vec![format!("\n{CODES_INTRODUCTION}")];
    for codes in map.codes.iter().filter(|codes| codes.counters.is_none()) {
        lines.push(format!("\n### {}\n\n{}\n", codes.name, codes.doc));
        lines.push("| Value | Name | Meaning |\n|---|---|---|".into());
        let rows = codes.values.iter();
        lines.extend(rows.map(|v| format!("| {} | `{}` | {} |", v.value, v.name, v.doc)));
    }
    lines
}
