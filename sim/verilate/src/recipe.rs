//! The steps from the RTL to objects or a library, each of which is skipped if it is in the cache.

use std::hash::Hash;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::build::Build;
use crate::cache::Cache;
use crate::compiler::Compiler;
use crate::probe::Probe;
use crate::process::in_parallel;
use crate::sources::{Sources, hash};
use crate::unit::Unit;
use crate::verilator::{self, Verilator};

/// The code that decides what is made of the RTL, so that a change to it is a change of keys.
const METHOD: [&str; 7] = [
    include_str!("adapter.rs"),
    include_str!("build.rs"),
    include_str!("compiler.rs"),
    include_str!("probe.rs"),
    include_str!("recipe.rs"),
    include_str!("tuning.rs"),
    include_str!("verilator.rs"),
];

const LIBRARY: &str = "nic.so";

/// All that is settled when cargo builds `mrc-sim`. Its `Debug` form is a Rust expression.
#[derive(Clone, Copy, Debug)]
pub struct Recipe<'a> {
    /// The Verilator to run.
    pub verilator: Verilator<'a>,
    /// The C++ compiler to run.
    pub compiler: Compiler<'a>,
    /// The folder of `mrc-sim`.
    pub sim: &'a str,
    /// The digest of [`Sources::cpp`], which the program and a library must agree on.
    pub cpp_digest: u64,
    /// The folder of the RTL.
    pub rtl: &'a str,
    /// The folder of the cache.
    pub cache: &'a str,
    /// What to measure in the RTL, if anything.
    pub probe: Option<Probe>,
    /// Whether a NIC can write waveforms.
    pub has_waves: bool,
}

impl Recipe<'_> {
    /// The objects of `builds` and of their runtime, from the RTL whose digest is `design`. If
    /// `traced`, they include the makers of NICs that write waveforms.
    pub fn objects(&self, design: u64, builds: &[Build], traced: bool) -> Result<Vec<PathBuf>> {
        let folders = in_parallel(builds, |build| self.translation(design, build))?;
        let mut units = Vec::from_iter(self.runtime().into_iter().map(|unit| (unit, None)));
        for (build, folder) in builds.iter().zip(&folders) {
            let own = verilator::units(build, folder, traced)?;
            units.extend(own.into_iter().map(|unit| (unit, Some(folder.as_path()))));
        }
        // The longest start first. A linker also keeps the first copy of an inline function.
        units.sort_by_key(|(unit, _)| !unit.hot);
        in_parallel(&units, |(unit, folder)| self.object(unit, *folder))
    }

    /// A shared library of [`Self::objects`]. If it has to be made, `announce` is called first.
    pub fn library(
        &self,
        design: u64,
        build: &Build,
        traced: bool,
        announce: impl FnOnce(),
    ) -> Result<PathBuf> {
        let inputs = (self.identity(), design, build, traced);
        let folder = self.cache().entry("library", inputs, |draft| {
            self.check_tools()?;
            announce();
            let objects = self.objects(design, std::slice::from_ref(build), traced)?;
            self.compiler.link(&objects, &draft.join(LIBRARY))
        })?;
        Ok(folder.join(LIBRARY))
    }

    /// The folder of one build's C++.
    fn translation(&self, design: u64, build: &Build) -> Result<PathBuf> {
        let inputs = (self.translator(), design, build);
        self.cache().entry(build.name, inputs, |draft| {
            let rtl = Path::new(self.rtl);
            let flags = self.probe.map_or(&[][..], Probe::verilator_flags);
            (self.verilator).translate(rtl, build, flags, self.has_waves, draft)?;
            if Sources::rtl(rtl)?.digest != design {
                return Err(format!("{} has changed meanwhile; run it again", self.rtl).into());
            }
            self.probe.map_or(Ok(()), |probe| probe.adapt(draft))
        })
    }

    /// Verilator's runtime library, with our hooks.
    fn runtime(&self) -> Vec<Unit> {
        let core = ["verilated.cpp", "verilated_threads.cpp", "runtime.cpp"];
        let mut units = vec![Unit::of(&core, true, 0)];
        units.extend((self.has_waves).then(|| Unit::of(&["verilated_fst_c.cpp"], true, 0)));
        units.extend((self.probe).map(|probe| Unit::of(&[probe.file("cpp")], true, 0)));
        units
    }

    /// The object of `unit`, whose files are in the folder `translation` if Verilator wrote them.
    fn object(&self, unit: &Unit, translation: Option<&Path>) -> Result<PathBuf> {
        // The members of an archive need names of their own.
        let name = format!("{:016x}.o", hash(unit));
        let folder = (self.cache()).entry("object", (self.identity(), unit), |draft| {
            let include = self.verilator.include;
            let mut flags = vec!["-Icpp".into(), "-Iprobes".into(), format!("-I{include}")];
            flags.push(format!("-I{include}/vltstd"));
            flags.extend(translation.map(|folder| format!("-I{}", folder.display())));
            let headers = [Some("hooks.h".into()), self.probe.map(|it| it.file("h"))];
            for header in headers.into_iter().flatten() {
                flags.extend(["-include".into(), header]);
            }
            (self.compiler).compile(unit, &flags, self.sim, &draft.join(&name))
        })?;
        Ok(folder.join(name))
    }

    /// Fails if a library would not fit the program, or the objects in the cache.
    fn check_tools(&self) -> Result<()> {
        let (sim, verilator) = (self.sim, Path::new(self.verilator.program));
        let is_same = Sources::cpp(Path::new(sim))?.digest == self.cpp_digest
            && Verilator::ask_version(verilator)? == self.verilator.version
            && self.compiler.ask_version()? == self.compiler.version;
        is_same.then_some(()).ok_or_else(|| {
            let cause = "Verilator, the compiler or our C++ has changed since mrc was built";
            format!("{cause}; touch {sim}/build.rs, and run `make cosim`").into()
        })
    }

    /// All that decides the C++, but for the RTL and its sizes.
    fn translator(&self) -> impl Hash {
        let Verilator {
            version, include, ..
        } = self.verilator;
        (hash(METHOD), version, include, self.probe, self.has_waves)
    }

    /// All that decides the machine code, but for the RTL and its sizes.
    fn identity(&self) -> impl Hash {
        let Compiler {
            command, version, ..
        } = self.compiler;
        (self.translator(), command, version, self.cpp_digest)
    }

    fn cache(&self) -> Cache<'_> {
        Cache(Path::new(self.cache))
    }
}
