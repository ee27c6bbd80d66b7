//! The map as SystemRDL 2.0.

use crate::map::{Codes, Field, Kind, Map, NOTICE, Register, Word};

const INTRODUCTION: &str = "\
//
// Give PRESET as the module mrc_nic has it, and its other parameters with SIZE_ before their names.
// A register wider than 32 bits is split into NAME_0, NAME_1 and so on, least significant first.
//
// SystemRDL cannot say that these get SLVERR and change nothing: an access to an unmapped address,
// and a write that has partial strobes, is to a read-only or locked register, or sets a bit of no
// field. A command that is refused gets SLVERR too.";

/// In SystemRDL a parameter may not have the name of a register.
const SIZE_PREFIX: &str = "SIZE_";

/// The setting that locks them all.
const ENABLE: &str = "ENABLE";

/// `top` is the source of `mrc_nic`, whose parameters give the size registers their values.
pub fn description(map: &Map, top: &str) -> Result<Vec<String>, String> {
    let mut parameters = vec![parameter("", "PRESET", top)?];
    for size in map.of_kind(Kind::Size) {
        parameters.push(parameter(SIZE_PREFIX, &size.name, top)?);
    }
    let mut lines = vec![
        format!("// {NOTICE}\n{INTRODUCTION}\n\naddrmap mrc_nic #("),
        parameters.join(",\n"),
        ") {\n  name = \"MRC NIC\";\n  desc = \"32-bit words on AXI4-Lite.\";".into(),
        "  lsb0;\n  littleendian;\n  default regwidth = 32;".into(),
    ];
    let fields = || map.registers().flat_map(|(_, it)| it.fields());
    let is_used = |codes: &&Codes| fields().any(|it| it.codes.as_ref() == Some(&codes.name));
    lines.extend(map.codes.iter().filter(is_used).flat_map(enumeration));
    for group in &map.groups {
        lines.push(format!("\n  // {:?} registers. {}", group.kind, group.doc));
        for register in &group.registers {
            let words = register.words();
            lines.extend(words.flat_map(|word| reg(group.kind, register, &word)));
        }
    }
    lines.push(format!("\n  // {ENABLE} locks the other settings."));
    for register in map.of_kind(Kind::Setting).filter(|it| it.name != ENABLE) {
        for word in register.words() {
            let name = word_name(register, &word);
            let lock = |it: Field| format!("  {name}.{}->swwel = {ENABLE}.value;", it.name);
            lines.extend(word_fields(register, &word).into_iter().map(lock));
        }
    }
    lines.push("};".into());
    Ok(lines)
}

/// A parameter with the default that it has in the RTL, since both languages write it alike.
fn parameter(prefix: &str, name: &str, top: &str) -> Result<String, String> {
    let declared = top.split_once(&format!("parameter int {name} ="));
    let default = declared.and_then(|(_, rest)| rest.split([',', '/', '\n']).next());
    let default = default.ok_or_else(|| format!("mrc_nic has no `parameter int {name}`"))?;
    Ok(format!(
        "  longint unsigned {prefix}{name} = {}",
        default.trim()
    ))
}

fn enumeration(codes: &Codes) -> Vec<String> {
    let mut lines = vec![format!("\n  // {}\n  enum {}_e {{", codes.doc, codes.name)];
    for value in &codes.values {
        let (name, number, doc) = (&value.name, value.value, quoted(&value.doc));
        lines.push(format!("    {name} = {number} {{ desc = {doc}; }};"));
    }
    lines.push("  };".into());
    lines
}

fn reg(kind: Kind, register: &Register, word: &Word) -> Vec<String> {
    let mut lines = vec![format!("  reg {{\n    desc = {};", quoted(&register.doc))];
    for field in word_fields(register, word) {
        let Field {
            name, bits, low, ..
        } = &field;
        let encode = (field.codes.as_ref()).map(|codes| format!(" encode = {codes}_e;"));
        let reset = u128::from(register.reset) >> (word.low + low) & ((1 << bits) - 1);
        let reset = match kind {
            Kind::Size => format!("{SIZE_PREFIX}{}", register.name),
            _ => reset.to_string(),
        };
        lines.push(format!(
            "    field {{ {}{} desc = {}; }} {name}[{}:{low}] = {reset};",
            access(kind, register),
            encode.unwrap_or_default(),
            quoted(&field.doc),
            field.high(),
        ));
    }
    let name = word_name(register, word);
    lines.push(format!("  }} {name} @ {:#05x};", word.at));
    lines
}

/// What software and hardware may do. `donttest` is for the writes that set the NIC going.
fn access(kind: Kind, register: &Register) -> &'static str {
    match kind {
        Kind::Size => "sw = r; hw = na;",
        Kind::Status => "sw = r; hw = w;",
        Kind::Counter => "sw = r; hw = na; counter; incrsaturate;",
        Kind::Command => "sw = w; hw = r; swmod; donttest;",
        Kind::Setting if register.name == ENABLE => "sw = rw; hw = r; onwrite = woset; donttest;",
        Kind::Setting | Kind::Operand => "sw = rw; hw = r;",
    }
}

/// Wide registers are split, since UVM's hold only 64 bits unless it is built for more.
fn word_name(register: &Register, word: &Word) -> String {
    match register.bits {
        ..=32 => register.name.clone(),
        _ => format!("{}_{}", register.name, word.low / 32),
    }
}

fn word_fields(register: &Register, &Word { high, low, .. }: &Word) -> Vec<Field> {
    match register.bits {
        ..=32 => register.fields(),
        _ => vec![Field::whole(
            high - low + 1,
            None,
            format!("Bits {high}:{low} of {}.", register.name),
        )],
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
