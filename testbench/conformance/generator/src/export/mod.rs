//! Vectors as files that a testbench can replay with no help from this project's code.

mod known_keys;
mod lower;
mod memh;
mod null_device;
mod options;
mod pcapng;
mod ranges;
mod script;
mod settings;

use std::io;

use mrc_vectors::Vector;
use mrc_vectors::outline::Obstacle;
use serde::Serialize;

pub use options::{FORMAT, Options};

/// One file of an export.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// The file's path within the export's folder.
    pub path: String,
    /// The file's contents.
    pub bytes: Vec<u8>,
}

/// What an export holds, and what it leaves out.
#[derive(Clone, Debug, Serialize)]
pub struct Manifest {
    format: u32,
    seed: u64,
    bus_width: usize,
    planes: u8,
    response_time_ns: u128,
    /// The names of the vectors, each of which is also a folder.
    pub exported: Vec<String>,
    /// The vectors that have no folder.
    pub left_out: Vec<Omission>,
}

/// A vector that was not exported.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Omission {
    /// The vector's name.
    pub name: String,
    /// The kind of reason.
    pub cause: Cause,
    /// The reason, in words.
    pub reason: String,
}

/// Why a vector is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The vector must answer what the device sends.
    Interactive,
    /// The device lacks something that the vector needs.
    Skipped,
    /// The exported format cannot state one of the vector's steps or settings.
    Unsupported,
    /// The vector cannot be played on any device.
    Broken,
}

/// Exports vectors one at a time, and keeps the manifest.
pub struct Exporter {
    options: Options,
    manifest: Manifest,
}

impl Exporter {
    /// Starts an empty export.
    pub fn new(options: Options) -> Self {
        let manifest = Manifest {
            format: FORMAT,
            seed: options.seed,
            bus_width: options.beat_bytes * 8,
            planes: options.profile.planes,
            response_time_ns: options.profile.vector_response_time().as_nanos(),
            exported: Vec::new(),
            left_out: Vec::new(),
        };
        Self { options, manifest }
    }

    /// The files of `vector`. If it cannot be exported whole there are none, and the manifest
    /// says why.
    pub fn add(&mut self, vector: &Vector) -> io::Result<Vec<File>> {
        let name = vector.name().to_owned();
        let script = match lower::script(vector, &self.options) {
            Ok(script) => script,
            Err(obstacle) => {
                self.manifest.left_out.push(omission(name, obstacle));
                return Ok(Vec::new());
            }
        };
        let mut files = vec![
            ("script.jsonl", script.json_lines()?),
            ("stimulus.pcapng", pcapng::stimulus(&script, &self.options)?),
        ];
        files.extend(memh::tables(&script, self.options.beat_bytes));
        let place = |(file, bytes)| File {
            path: format!("{name}/{file}"),
            bytes,
        };
        let files = files.into_iter().map(place).collect();
        self.manifest.exported.push(name);
        Ok(files)
    }

    /// The manifest, and the files that hold it. Write them last.
    pub fn finish(self) -> io::Result<(Manifest, [File; 2])> {
        let json = serde_json::to_string_pretty(&self.manifest)? + "\n";
        let names = (self.manifest.exported.iter()).map(|name| name.clone() + "\n");
        let files = [("exported.txt", names.collect()), ("manifest.json", json)];
        let files = files.map(|(path, text): (&str, String)| File {
            path: path.to_owned(),
            bytes: text.into_bytes(),
        });
        Ok((self.manifest, files))
    }
}

fn omission(name: String, obstacle: Obstacle) -> Omission {
    let (cause, reason) = match obstacle {
        Obstacle::Interactive(why) => (Cause::Interactive, why),
        Obstacle::Skipped(why) => (Cause::Skipped, why),
        Obstacle::Unsupported(why) => (Cause::Unsupported, why),
        Obstacle::Fault(why) => (Cause::Broken, why),
    };
    Omission {
        name,
        cause,
        reason,
    }
}
