//! The programs that go with `mrc`, and the search for each.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use serde::Serialize;

/// How long a tool has to give its version. A wrapper may wait for ever, as for a licence or a
/// download.
const VERSION_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_OUTPUT_BYTES: u64 = 1 << 16;

#[derive(Serialize)]
pub struct Tool {
    pub name: &'static str,
    pub purpose: &'static str,
    pub install: &'static str,
    /// The oldest version that will do, as `MAJOR.MINOR`.
    pub oldest: Option<&'static str>,
    /// The environment variable that names another program.
    #[serde(skip)]
    variable: Option<&'static str>,
    /// The flag that prints the version; `None` for a program that might open a window.
    #[serde(skip)]
    version_flag: Option<&'static str>,
}

const fn tool(name: &'static str, purpose: &'static str, install: &'static str) -> Tool {
    Tool {
        name,
        purpose,
        install,
        oldest: None,
        variable: None,
        version_flag: Some("--version"),
    }
}

pub const TOOLS: &[Tool] = &[
    Tool {
        oldest: Some(env!("CARGO_PKG_RUST_VERSION")),
        ..tool("cargo", "Builds mrc", "install Rust with rustup")
    },
    Tool {
        oldest: Some("5.006"),
        variable: Some("VERILATOR"),
        ..tool(
            "verilator",
            "Builds the RTL, or your copy, into mrc",
            "install verilator with apt-get, brew or conda; in a checkout, `make build` does",
        )
    },
    Tool {
        variable: Some("CXX"),
        ..tool(
            "c++",
            "Compiles what Verilator writes",
            "apt-get install g++, or xcode-select --install",
        )
    },
    tool(
        "make",
        "Runs the jobs of a checkout, and builds Verilator's own benches",
        "apt-get install make, or xcode-select --install",
    ),
    Tool {
        oldest: Some("3.11"),
        ..tool(
            "python3",
            "Runs cocotb, and the scripts for lint, synthesis, proofs and sign-off",
            "apt-get install python3-venv, or brew install python",
        )
    },
    Tool {
        oldest: Some("0.69"),
        variable: Some("YOSYS"),
        ..tool(
            "yosys",
            "Synthesizes and proves the RTL",
            "install yosys with brew or conda; in a checkout, `make synth` does",
        )
    },
    Tool {
        oldest: Some("13.0"),
        variable: Some("IVERILOG"),
        version_flag: Some("-V"),
        ..tool(
            "iverilog",
            "Looks for an X at the RTL's outputs",
            "install Icarus Verilog with brew or conda; in a checkout, `make four-state` does",
        )
    },
    tool(
        "fusesoc",
        "Brings the RTL into another project, by its core file",
        "pipx install fusesoc",
    ),
    Tool {
        version_flag: None,
        ..tool(
            "gtkwave",
            "Shows the waveform of a failure, with its view file",
            "apt-get install gtkwave",
        )
    },
    tool(
        "tshark",
        "Shows a capture, with the dissector that `mrc wireshark` prints",
        "apt-get install tshark, or brew install wireshark",
    ),
];

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Found,
    /// The tool is older than `oldest`.
    Old,
    /// The tool is there, but would not give its version.
    Broken,
    Missing,
}

#[derive(Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub tool: &'static Tool,
    pub status: Status,
    /// The tool's path. For a missing tool, the value of its environment variable, if that is set.
    pub path: Option<String>,
    pub version: Option<String>,
}

impl Tool {
    /// Looks where a build would: at its variable if that is set, else on `PATH` and in `.tools/`.
    pub fn find(&'static self) -> Finding {
        let chosen = (self.variable.and_then(env::var_os)).filter(|value| !value.is_empty());
        let places = match &chosen {
            Some(value) => vec![value.into(), last_program(&value.to_string_lossy()).into()],
            None => [Some(self.name.into()), installed_by_make(self.name)]
                .into_iter()
                .flatten()
                .collect(),
        };
        let programs = places
            .iter()
            .filter_map(|it: &PathBuf| which::which(it).ok());
        let findings = programs.map(|program| self.examine(&program));
        (findings.min_by_key(|it| it.status != Status::Found)).unwrap_or(Finding {
            tool: self,
            status: Status::Missing,
            path: chosen.map(|program| program.display().to_string()),
            version: None,
        })
    }

    fn examine(&'static self, program: &Path) -> Finding {
        let version = self
            .version_flag
            .and_then(|flag| ask_version(program, flag));
        let status = match (&version, self.oldest) {
            (None, _) if self.version_flag.is_some() => Status::Broken,
            (Some(version), Some(oldest)) if major_minor(version) < major_minor(oldest) => {
                Status::Old
            }
            _ => Status::Found,
        };
        Finding {
            tool: self,
            status,
            path: Some(program.display().to_string()),
            version,
        }
    }
}

/// The compiler in a setting such as `CXX="ccache g++ -m64"`.
fn last_program(command: &str) -> &str {
    let words = command.split_whitespace();
    let programs = words.take_while(|word| !word.starts_with('-'));
    programs.last().unwrap_or(command)
}

/// Where `make` puts a tool, if this program is a checkout's `target/PROFILE/mrc`.
fn installed_by_make(name: &str) -> Option<PathBuf> {
    let program = env::current_exe().ok()?;
    let target = (program.ancestors().nth(2)).filter(|folder| folder.ends_with("target"))?;
    Some(
        target
            .with_file_name(".tools")
            .join(name)
            .join("bin")
            .join(name),
    )
}

/// The first number in the program's output that has the form `MAJOR.MINOR`, or a longer one.
fn ask_version(program: &Path, flag: &str) -> Option<String> {
    let printed = output_of(Command::new(program).arg(flag), VERSION_TIMEOUT)?;
    let text = String::from_utf8_lossy(&printed);
    let mut words = text.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
    let version = words.find(|word| major_minor(word).is_some())?;
    Some(version.trim_end_matches('.').to_owned())
}

/// What a command prints, if it succeeds in time.
fn output_of(command: &mut Command, timeout: Duration) -> Option<Vec<u8>> {
    let command = command.stdin(Stdio::null()).stderr(Stdio::null());
    let mut child = command.stdout(Stdio::piped()).spawn().ok()?;
    let (mut stdout, (sender, printed)) =
        (child.stdout.take()?.take(MAX_OUTPUT_BYTES), mpsc::channel());
    thread::spawn(move || {
        let mut bytes = Vec::new();
        _ = stdout.read_to_end(&mut bytes).map(|_| sender.send(bytes));
    });
    let bytes = printed.recv_timeout(timeout).ok();
    if bytes.is_none() {
        _ = child.kill();
    }
    let status = child.wait().ok()?;
    bytes.filter(|_| status.success())
}

fn major_minor(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

#[test]
fn a_tool_that_never_ends_has_no_answer() {
    let timeout = Duration::from_millis(10);
    assert_eq!(
        output_of(Command::new("sleep").arg("100000"), timeout),
        None
    );
    assert_eq!(output_of(&mut Command::new("yes"), VERSION_TIMEOUT), None);
}
