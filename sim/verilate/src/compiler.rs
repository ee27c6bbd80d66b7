//! Compiles and links Verilator's output, in the same way for every cargo profile.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::process::run;
use crate::unit::Unit;

/// A C++ compiler.
#[derive(Clone, Copy, Debug)]
pub struct Compiler<'a> {
    /// The program and the flags that it always gets, a line each.
    pub command: &'a str,
    /// The first line that it prints for `--version`.
    pub version: &'a str,
    /// What a link needs for Verilator's runtime, such as `-lz`, a line each.
    pub libraries: &'a str,
    /// Folders that hold zlib's header, a line each. They depend on cargo's profile, and so stay
    /// out of the cache's keys.
    pub zlib_headers: &'a str,
}

impl Compiler<'_> {
    /// The version that the program now gives.
    pub fn ask_version(&self) -> Result<String> {
        let printed = run(self.start().arg("--version"))?;
        Ok(printed.lines().next().unwrap_or_default().to_owned())
    }

    /// Compiles `unit` to `object`, with `flags` and in the folder `sim`.
    pub(crate) fn compile(
        &self,
        unit: &Unit,
        flags: &[String],
        sim: &str,
        object: &Path,
    ) -> Result<()> {
        let source = object.with_extension("cpp");
        fs::write(&source, &unit.text)?;
        let mut command = self.start();
        command.current_dir(sim).args(flags);
        // Hidden, so that a library calls its own functions as directly as a program does.
        command.args(["-fvisibility=hidden", if unit.hot { "-O2" } else { "-O0" }]);
        for folder in self.zlib_headers.lines() {
            command.args(["-idirafter", folder]);
        }
        run(command.arg("-c").arg(source).arg("-o").arg(object)).map(drop)
    }

    /// Links a shared library. A function that it never calls may be missing, as are the trace
    /// functions of a NIC that writes no waveform.
    pub fn link(&self, inputs: &[PathBuf], library: &Path) -> Result<()> {
        let binds_lazily = match cfg!(target_os = "macos") {
            true => "-Wl,-undefined,dynamic_lookup",
            false => "-Wl,-z,lazy",
        };
        let mut command = self.start();
        command.args(["-shared", "-pthread", binds_lazily, "-o"]);
        run((command.arg(library).args(inputs)).args(self.libraries.lines())).map(drop)
    }

    fn start(&self) -> Command {
        let mut words = self.command.lines();
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words);
        command
    }
}
