//! The properties that each parser must keep on any input, for fuzzing. Internal to the project.
//!
//! A check panics if its property fails. `fuzz/` hands each check to libFuzzer. All else is here,
//! in the workspace, where the tests run the same checks on the seeds and on each input that once
//! failed.
//!
//! ```
//! use mrc_parser_fuzz::scenario;
//!
//! assert!(scenario(b"format = 1\nflow = [{ count = 1 }]"));
//! // Refused, and the check has seen that the message is fit to print.
//! assert!(!scenario(b"format = 1\n\x1b[2J"));
//! ```

#![forbid(unsafe_code)]

mod boundary;
mod capture;
mod coverage;
mod frame;
mod json_lines;
mod option;
mod seeds;
mod text;

pub use capture::capture;
pub use coverage::coverage;
pub use frame::frame;
pub use json_lines::json_lines;
pub use option::option;
pub use text::{profile, requirements, scenario, setting, vector};

/// One cargo-fuzz target.
pub struct Target {
    /// The name of the target's program, and of its folders of inputs.
    pub name: &'static str,
    /// Checks one input, and says whether the parser accepted it.
    pub check: fn(&[u8]) -> bool,
    /// Good inputs, made from the project's own files.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

impl Target {
    /// The seeds with one value replaced by a boundary value. Binary seeds give none.
    pub fn boundary_inputs(&self) -> Vec<Vec<u8>> {
        boundary::inputs((self.seeds)())
    }
}

/// Every target.
pub const TARGETS: [Target; 10] = [
    Target {
        name: "frame",
        check: frame,
        seeds: seeds::frames,
    },
    Target {
        name: "capture",
        check: capture,
        seeds: seeds::captures,
    },
    Target {
        name: "coverage",
        check: coverage,
        seeds: coverage::seeds,
    },
    Target {
        name: "scenario",
        check: scenario,
        seeds: seeds::scenarios,
    },
    Target {
        name: "vector",
        check: vector,
        seeds: seeds::vectors,
    },
    Target {
        name: "profile",
        check: profile,
        seeds: seeds::profiles,
    },
    Target {
        name: "setting",
        check: setting,
        seeds: seeds::settings,
    },
    Target {
        name: "option",
        check: option,
        seeds: option::seeds,
    },
    Target {
        name: "requirements",
        check: requirements,
        seeds: seeds::requirements,
    },
    Target {
        name: "json_lines",
        check: json_lines,
        seeds: seeds::sessions,
    },
];
