//! Compiles Verilator's output, in the same way for every cargo profile.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, thread};

use crate::verilator::Verilator;
use crate::{Result, run};

/// One run of the C++ compiler.
pub struct Unit {
    source: PathBuf,
    /// Whether the unit's code runs on every cycle, and so is worth optimising.
    hot: bool,
    bytes: u64,
}

impl Unit {
    /// Writes `source`, which includes all of `parts`: Verilator's headers take longer to parse
    /// than most of its files do.
    pub fn of(source: PathBuf, parts: &[PathBuf], hot: bool) -> Result<Self> {
        let mut text = String::new();
        let mut bytes = 0;
        for part in parts {
            let name = part.file_name().unwrap_or_default().display();
            text += &format!("#include \"{name}\"\n");
            bytes += part.metadata().map_or(0, |found| found.len());
        }
        fs::write(&source, text)?;
        Ok(Self { source, hot, bytes })
    }
}

pub struct Compiler(cc::Tool);

impl Compiler {
    pub fn new(verilator: &Verilator, cpp: &Path, probe: Option<PathBuf>) -> Result<Self> {
        let probe = probe
            .iter()
            .flat_map(|header| [Path::new("-include"), header]);
        let tool = cc::Build::new()
            .cpp(true)
            .std("c++17")
            .opt_level(0)
            .debug(false)
            .force_frame_pointer(false)
            .warnings(false)
            .includes([cpp, &verilator.include, &verilator.include.join("vltstd")])
            .flag("-include")
            .flag("hooks.h")
            .flags(probe)
            .try_get_compiler()?;
        Ok(Self(tool))
    }

    /// The compiler's version and flags, for the cache key.
    pub fn identity(&self) -> Result<(String, Vec<OsString>)> {
        let version = run(self.0.to_command().arg("--version"))?;
        Ok((version, self.0.args().to_vec()))
    }

    /// Leaves an object beside each source.
    pub fn compile(&self, mut units: Vec<Unit>) -> Result<()> {
        units.sort_by_key(|unit| Reverse((unit.hot, unit.bytes)));
        in_parallel(&units, |Unit { source, hot, .. }| {
            let mut command = self.0.to_command();
            command.arg(if *hot { "-O2" } else { "-O0" });
            // The folders of zlib's header depend on the profile, and so stay out of `identity`.
            let zlib = env::var("DEP_Z_INCLUDE").unwrap_or_default();
            for folder in zlib.split(',').filter(|it| !it.is_empty()) {
                command.args(["-idirafter", folder]);
            }
            command.arg("-c").arg(source);
            run(command.arg("-o").arg(source.with_extension("o")))
        })?;
        Ok(())
    }
}

/// How many programs cargo allows at once.
pub fn jobs() -> usize {
    let jobs = env::var("NUM_JOBS").ok().and_then(|n| n.parse().ok());
    jobs.unwrap_or(1)
}

/// Does `work` on each item, starting them in order. The results are in any order.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let waiting = Mutex::new(items.iter());
    let worker = || {
        let next = || waiting.lock().ok()?.next();
        std::iter::from_fn(next)
            .map(&work)
            .collect::<Result<Vec<R>>>()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs()).map(|_| scope.spawn(worker)).collect();
        let mut results = Vec::new();
        for worker in workers {
            results.extend(worker.join().map_err(|_| "a build job panicked")??);
        }
        Ok(results)
    })
}
