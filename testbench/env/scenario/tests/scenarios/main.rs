//! Scenario files, and their runs on the model.

mod comparing;
mod errors;
mod fabrics;
mod faults;
mod hostile;
mod many;
mod measuring;
mod path_health;
mod reading;
mod running;
mod skipping;
mod threads;

use mrc_bench::{Options, Preset, Scenario};
use mrc_lockstep::EngineKind;

fn parse(body: &str, preset: Preset) -> Result<Scenario, mrc_text::Error> {
    Scenario::parse("it.toml", format!("format = 1\n{body}").as_bytes(), preset)
}

fn on_model(seed: u64) -> Options {
    Options {
        engine: EngineKind::Model,
        seed,
        ..Options::default()
    }
}
