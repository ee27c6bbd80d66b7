//! Writes the sources that depend on the ports of `mrc_nic`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::build::Build;

/// The module that puts the model's outputs beside the RTL's in a waveform.
pub const PINS_MODULE: &str = "mrc_pins";

/// The file of `mrc_nic`, within the RTL.
const TOP_FILE: &str = "top/mrc_nic.sv";

/// A port of a class that Verilator wrote.
struct Port {
    name: String,
    highest_bit: String,
    is_output: bool,
}

/// Writes [`PINS_MODULE`], which has two inputs for each output of a build, and returns its file.
pub fn write_pins(rtl: &Path, build: &Build, folder: &Path) -> Result<PathBuf> {
    let path = rtl.join(TOP_FILE);
    let top = fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    let words = |line| Vec::from_iter(str::split_whitespace(line).map(|it| it.trim_matches(',')));
    let lines = Vec::from_iter(top.lines().map(words));
    let mut text = format!("module {PINS_MODULE}\n");
    let mut types = HashMap::new();
    for line in &lines {
        match line[..] {
            ["import", package, ..] if package.ends_with(';') => {
                text += &format!("  import {package}\n");
            }
            ["output", kind, name, ..] if kind.ends_with("_t") => _ = types.insert(name, kind),
            _ => {}
        }
    }
    text += "(\n  input logic [63:0] cycle,\n  input logic differs";
    let ports = ports(&build.top_class(), folder)?;
    for port in ports.iter().filter(|port| port.is_output) {
        // A struct keeps its type, so that it is shown by field.
        let kind = match (types.get(&*port.name), &*port.highest_bit) {
            (Some(&kind), _) => kind.to_owned(),
            (None, "0") => "logic".to_owned(),
            (None, high) => format!("logic [{high}:0]"),
        };
        let name = &port.name;
        text += &format!(",\n  input {kind} {name}_model,\n  input {kind} {name}_rtl");
    }
    let path = folder.join(format!("{PINS_MODULE}.sv"));
    fs::write(&path, text + "\n);\nendmodule\n")?;
    Ok(path)
}

/// Writes the function that makes an instance of a build, and lists each of its ports.
pub fn write_maker(build: &Build, traced: bool, folder: &Path) -> Result<()> {
    let (top, pins, maker) = (build.top_class(), build.pins_class(), build.maker(traced));
    let (classes, header, kind) = match traced {
        true => (
            vec![("top", &top), ("pins", &pins)],
            "traced_nic.h",
            format!("TracedNic<{top}, {pins}>"),
        ),
        false => (
            vec![("top", &top)],
            "verilated_nic.h",
            format!("VerilatedNic<{top}>"),
        ),
    };
    let (mut includes, mut additions) = (String::new(), String::new());
    for (part, class) in classes {
        includes += &format!("#include \"{class}.h\"\n");
        for port in ports(class, folder)? {
            let (name, high) = (port.name, port.highest_bit);
            additions +=
                &format!("  nic->add_port(\"{name}\", &nic->{part}().{name}, {high} + 1);\n");
        }
    }
    let text = format!(
        "{includes}\
         #include \"{header}\"\n\
         MRC_MAKER({maker}) {{\n  \
           auto nic = std::make_unique<mrc::{kind}>(start);\n\
           {additions}  \
           return nic.release();\n\
         }}\n"
    );
    Ok(fs::write(folder.join(format!("{maker}.cpp")), text)?)
}

fn ports(class: &str, folder: &Path) -> Result<Vec<Port>> {
    let header = fs::read_to_string(folder.join(format!("{class}.h")))?;
    Ok(header.lines().filter_map(declared_port).collect())
}

/// Reads a line such as `VL_IN8(&clk_i,0,0);`.
fn declared_port(line: &str) -> Option<Port> {
    let (kind, arguments) = line.trim().split_once("(&")?;
    let mut arguments = arguments.split(',');
    let port = Port {
        name: arguments.next()?.to_owned(),
        highest_bit: arguments.next()?.to_owned(),
        is_output: kind.starts_with("VL_OUT"),
    };
    (port.is_output || kind.starts_with("VL_IN")).then_some(port)
}
