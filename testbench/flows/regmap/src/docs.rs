//! Writes the register map as a page of the manual.

use crate::map::{Group, Kind, Map, NOTICE};

const INTRODUCTION: &str = "\
# Registers

Registers are 32-bit words on AXI4-Lite. A wider one takes consecutive words, least significant
first. To set up a QP, an EV or a region, fill in the operands and write `COMMAND`; the
[control contract](../design/blocks/control.md) says what is refused. `rtl/registers/mrc_registers.h`
has the same map for C, and `mrc_address_pkg.sv` its addresses for a bench.

`mrc_registers.rdl` is the map in SystemRDL, from which PeakRDL makes IP-XACT or a UVM or pyuvm register
model. `-P PRESET=1` chooses `fpga100`, and `-P SIZE_QPS=8` sets one size. A wide register's words are
`MAC_0`, `MAC_1` and so on. Keep `ENABLE` and `COMMAND` out of bit-bash tests, and write no bit outside a field.";

const COUNTERS_INTRODUCTION: &str = "
Each counter has 32 bits, starts at 0 and saturates. Its position in its list is the code on the
block's trace port. [Terms](terms.md#names-in-counters) explains the less usual names.";

const CODES_INTRODUCTION: &str = "
## Codes

These are the named values of the registers and of the host channels.";

pub fn registers(map: &Map) -> Vec<String> {
    let mut lines = vec![format!("<!-- {NOTICE} -->\n\n{INTRODUCTION}")];
    let mut heading = None;
    for group in &map.groups {
        if heading.replace(group.kind) != Some(group.kind) {
            lines.push(format!("\n## {:?} registers", group.kind));
            lines.extend((group.kind == Kind::Counter).then(|| COUNTERS_INTRODUCTION.into()));
        }
        lines.push(format!("\n{}\n", group.doc));
        lines.extend(rows(group));
    }
    lines.push(CODES_INTRODUCTION.into());
    for codes in map.codes.iter().filter(|codes| codes.counters.is_none()) {
        lines.push(format!("\n### {}\n\n{}\n", codes.name, codes.doc));
        let values = codes.values.iter();
        lines.extend(values.map(|it| format!("- `{}` ({}): {}", it.name, it.value, it.doc)));
    }
    lines
}

/// A group's registers. Sizes and counters are a list, since only their addresses matter.
fn rows(group: &Group) -> Vec<String> {
    let registers = group.registers.iter();
    if matches!(group.kind, Kind::Size | Kind::Counter) {
        let items = registers.map(|it| format!("- `{}` ({:#05x}): {}", it.name, it.at, it.doc));
        return items.collect();
    }
    let header = "| Address | Name | Reset | Meaning |\n|---|---|---|---|";
    let rows = registers.map(|it| {
        let link = (it.codes.as_ref()).map(|codes| format!(" See [`{codes}`](#{codes})."));
        let (name, doc, link) = (&it.name, &it.doc, link.unwrap_or_default());
        let (at, top_bit, reset) = (it.at, it.bits - 1, it.reset);
        format!("| {at:#05x} | `{name}[{top_bit}:0]` | {reset} | {doc}{link} |")
    });
    [header.into()].into_iter().chain(rows).collect()
}
