//! Rewrites every file that is generated from the TOML files in `rtl/registers`.
//!
//! `make registers` runs it. A line of the map, such as this, becomes a constant in the RTL, in
//! Rust and in C, a register in SystemRDL, and a row of the manual:
//!
//! <!-- test: excerpt rtl/registers/registers.toml -->
//! ```toml
//! { name = "PLANES", at = 0x004, bits = 16, doc = "Ports." },
//! ```
//!
//! <!-- test: excerpt rtl/registers/mrc_registers.h -->
//! ```c
//! #define MRC_REG_PLANES 0x004 /* [15:0] Ports. */
//! ```

mod c;
mod docs;
mod map;
mod rust;
mod systemrdl;
mod verilog;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use map::Map;

const SOURCES: [&str; 2] = ["rtl/registers/registers.toml", "rtl/registers/codes.toml"];

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../..")
        .join(path)
}

fn source() -> std::io::Result<String> {
    SOURCES
        .iter()
        .map(|path| fs::read_to_string(in_repository(path)))
        .collect()
}

fn generate() -> Result<Vec<(&'static str, String)>, Box<dyn Error>> {
    let map = Map::parse(&source()?)?;
    let top = fs::read_to_string(in_repository("rtl/top/mrc_nic.sv"))?;
    let files = [
        ("rtl/registers/mrc_address_pkg.sv", verilog::addresses(&map)),
        ("rtl/registers/mrc_codes_pkg.sv", verilog::codes(&map)),
        ("rtl/registers/mrc_regs_pkg.sv", verilog::registers(&map)),
        (
            "rtl/registers/mrc_regs_access_pkg.sv",
            verilog::access(&map),
        ),
        ("rtl/registers/mrc_registers.h", c::header(&map)),
        (
            "rtl/registers/mrc_registers.rdl",
            systemrdl::description(&map, &top)?,
        ),
        ("golden-model/registers/src/codes.rs", rust::codes(&map)),
        ("golden-model/registers/src/map.rs", rust::registers(&map)),
        ("docs/reference/registers.md", docs::registers(&map)),
    ];
    Ok(files
        .map(|(path, lines)| (path, lines.join("\n") + "\n"))
        .into())
}

fn rewrite() -> Result<(), Box<dyn Error>> {
    for (path, text) in generate()? {
        let file = in_repository(path);
        // Touching a file that is current would rebuild the model and the RTL.
        if fs::read(&file).is_ok_and(|current| current == text.as_bytes()) {
            continue;
        }
        fs::write(file, text).map_err(|error| format!("writing {path}: {error}"))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    if let Err(error) = rewrite() {
        eprintln!("error: the register map: {error}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_files_are_current() {
        for (path, text) in generate().unwrap() {
            let committed = fs::read_to_string(in_repository(path)).unwrap();
            assert!(committed == text, "{path} is stale: run `make registers`");
        }
    }

    #[test]
    fn overlapping_registers_are_refused() {
        let source = source().unwrap();
        let clash = source.replace("\"PLANES\", at = 0x004", "\"PLANES\", at = 0x000");
        let error = Map::parse(&clash).err().unwrap().to_string();
        assert_eq!(error, "PLANES and BEAT_BYTES are both at 0x000");
    }

    #[test]
    fn a_field_on_another_or_outside_its_register_is_refused() {
        for place in [
            "low = 7, bits = 16",
            "low = 17, bits = 16",
            "low = 16, bits = 0",
        ] {
            let moved = source().unwrap().replace("low = 16, bits = 16", place);
            let error = Map::parse(&moved).err().unwrap().to_string();
            assert!(error.starts_with("COMMAND.index must lie"), "{error}");
        }
    }
}
