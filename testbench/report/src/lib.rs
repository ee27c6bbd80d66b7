//! Makes one HTML page of the results of scenarios, vectors, a capture or a fuzzing campaign. Users
//! may call this crate directly: see `docs/reference/report.md`.
//!
//! The page has no script and fetches nothing. It stays under 10 MB whatever it is given, and says
//! where it has left something out. The same runs give the same bytes.
//!
//! ```
//! use mrc_bench::{Options, Preset, Scenario};
//! use mrc_lockstep::EngineKind;
//! use mrc_report::{Page, Recorder};
//!
//! let text = r#"
//!     format = 1
//!     network.path = [{ trim = "10%" }]
//!     flow = [{ size = "64KiB", count = 20 }]
//! "#;
//! let scenario = Scenario::parse("trims.toml", text.as_bytes(), Preset::ASIC800)?;
//! let options = Options { engine: EngineKind::Model, ..Options::default() };
//! let mut recorder = Recorder::default();
//! let run = scenario.run_observed(&options, &mut recorder)?;
//!
//! let mut page = Page::new("Nightly regression");
//! for entry in recorder.into_entries() {
//!     page.add("Scenarios", entry);
//! }
//! run.rules.iter().for_each(|report| page.count_rules(report));
//! assert!(page.html(run.passed).contains("PSN against time"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod bins;
mod entry;
mod page;
mod plot;
mod requirements;
mod section;
mod series;
mod sources;
mod text;
mod views;

pub use entry::{Entry, Status};
pub use page::Page;
pub use sources::{Recorder, Traffic, retrace_vector};
pub use views::sweep::SweepRun;
