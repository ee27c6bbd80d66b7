//! The map as SystemVerilog packages.

use heck::ToUpperCamelCase;

use crate::map::{Kind, Map, NOTICE, Register, Word};

/// The kinds of register that are gathered in a struct, and its name.
const STRUCTS: [(Kind, &str); 4] = [
    (Kind::Size, "sizes"),
    (Kind::Status, "status"),
    (Kind::Setting, "settings"),
    (Kind::Operand, "operands"),
];

fn is_writable(kind: Kind) -> bool {
    matches!(kind, Kind::Setting | Kind::Operand)
}

pub fn codes(map: &Map) -> Vec<String> {
    let mut lines = vec![format!("// {NOTICE}\n\npackage mrc_codes_pkg;")];
    for codes in &map.codes {
        let prefix = codes.name.to_upper_camel_case();
        lines.push(format!(
            "\n  // {}\n  typedef enum logic [{}:0] {{",
            codes.doc,
            codes.bits - 1
        ));
        let members = codes.values.iter().map(|value| {
            let name = value.name.to_upper_camel_case();
            format!("    {prefix}{name} = {}'d{}", codes.bits, value.value)
        });
        lines.push(members.collect::<Vec<_>>().join(",\n"));
        lines.push(format!("  }} {}_e;", codes.name));
    }
    lines.push("\nendpackage".into());
    lines
}

/// Each register's address, for benches and firmware. It has no struct, so Icarus can read it.
pub fn addresses(map: &Map) -> Vec<String> {
    let bits = map.address_bits;
    let members = map.registers().map(|(_, Register { name, at, .. })| {
        format!("    Reg{} = {bits}'h{at:03x}", name.to_upper_camel_case())
    });
    vec![
        format!("// {NOTICE}\n\npackage mrc_address_pkg;\n"),
        "  // The address of each register's first word.".into(),
        format!("  typedef enum logic [{}:0] {{", bits - 1),
        members.collect::<Vec<_>>().join(",\n"),
        "  } register_e;\n\nendpackage".into(),
    ]
}

pub fn registers(map: &Map) -> Vec<String> {
    let mut lines = vec![
        format!("// {NOTICE}\n\npackage mrc_regs_pkg;\n"),
        format!("  typedef logic [{}:0] address_t;\n", map.address_bits - 1),
    ];
    for Register { name, at, .. } in map.of_kind(Kind::Command) {
        let name = name.to_upper_camel_case();
        lines.push(format!(
            "  localparam address_t {name}Address = 'h{at:03x};"
        ));
    }
    for codes in &map.codes {
        let Some(counters) = &codes.counters else {
            continue;
        };
        let name = codes.name.to_upper_camel_case();
        lines.push(format!(
            "  localparam address_t {name}Counters = 'h{:03x};",
            counters.at
        ));
        lines.push(format!(
            "  localparam int {name}Count = {};",
            codes.values.len()
        ));
    }
    for (kind, name) in STRUCTS {
        let registers: Vec<_> = map.of_kind(kind).collect();
        lines.extend(structure(name, &registers));
        if is_writable(kind) {
            lines.extend(reset_value(name, &registers));
        }
    }
    lines.push("\nendpackage".into());
    lines
}

/// The functions that read and write those structs by address.
pub fn access(map: &Map) -> Vec<String> {
    let mut lines = vec![
        format!("// {NOTICE}\n\npackage mrc_regs_access_pkg;\n  import mrc_regs_pkg::*;\n"),
        "  // The word at an address: the bits that it has (none if it is not there), and their values."
            .into(),
        "  typedef struct packed {\n    logic [31:0] mask;\n    logic [31:0] value;\n  } word_t;"
            .into(),
    ];
    for (kind, name) in STRUCTS {
        let registers: Vec<_> = map.of_kind(kind).collect();
        lines.extend(reader(name, &registers));
        if is_writable(kind) {
            lines.extend(writer(name, &registers));
        }
    }
    lines.push("\nendpackage".into());
    lines
}

fn structure(name: &str, registers: &[&Register]) -> Vec<String> {
    let mut lines = vec!["\n  typedef struct packed {".into()];
    let field = |r: &&Register| match r.bits {
        1 => format!("    logic {};", r.name.to_lowercase()),
        bits => format!("    logic [{}:0] {};", bits - 1, r.name.to_lowercase()),
    };
    lines.extend(registers.iter().map(field));
    lines.push(format!("  }} {name}_t;"));
    lines
}

fn reset_value(name: &str, registers: &[&Register]) -> Vec<String> {
    let constant = name.to_upper_camel_case();
    let mut lines = vec![format!("\n  localparam {name}_t {constant}Reset = '{{")];
    let set = registers.iter().filter(|r| r.reset != 0);
    lines.extend(set.map(|r| format!("    {}: {}'d{},", r.name.to_lowercase(), r.bits, r.reset)));
    lines.push("    default: '0\n  };".into());
    lines
}

/// Each word's address, its bits as a member of `r`, and its width.
fn slices(registers: &[&Register]) -> Vec<(u32, String, u32)> {
    let slice = |register: &Register, Word { at, high, low }| {
        let range = if register.bits > 32 {
            format!("[{high}:{low}]")
        } else {
            String::new()
        };
        (
            at,
            format!("r.{}{range}", register.name.to_lowercase()),
            high - low + 1,
        )
    };
    registers
        .iter()
        .flat_map(|r| r.words().map(move |word| slice(r, word)))
        .collect()
}

fn reader(name: &str, registers: &[&Register]) -> Vec<String> {
    let mut lines = vec![format!(
        "\n  function automatic word_t read_{name}({name}_t r, address_t address);\n    case (address)"
    )];
    for (at, slice, bits) in slices(registers) {
        let mask = u32::MAX >> (32 - bits);
        lines.push(format!(
            "      'h{at:03x}: return {{32'h{mask:x}, 32'({slice})}};"
        ));
    }
    lines.push("      default: return '0;\n    endcase\n  endfunction".into());
    lines
}

fn writer(name: &str, registers: &[&Register]) -> Vec<String> {
    let mut lines = vec![format!(
        "\n  function automatic {name}_t write_{name}({name}_t old, address_t address,\n      \
         logic [31:0] value);\n    \
         {name}_t r = old;\n    case (address)"
    )];
    for (at, slice, bits) in slices(registers) {
        lines.push(format!(
            "      'h{at:03x}: {slice} = value[{}:0];",
            bits - 1
        ));
    }
    lines.push("      default: ;\n    endcase\n    return r;\n  endfunction".into());
    lines
}
