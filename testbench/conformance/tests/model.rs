//! The built-in vectors on the golden model. `mrc cosim` runs them in lockstep.

use mrc_conformance::{Adapter, Target};
use mrc_lockstep::{AnyEngine, EngineKind, Origin};
use mrc_model::{Config, Engine, Halt, Inputs, Outputs};
use mrc_vectors::{Suite, Verdict};

/// The outcomes other than a clean pass, as text.
fn exceptions(config: Config, seed: u64) -> Vec<String> {
    let target = Target {
        engine: EngineKind::Model,
        config,
        seed,
    };
    let origin = Origin {
        nic: "nic0",
        replay: "",
        files: None,
    };
    let suite = Suite::built_in();
    assert!(suite.broken.is_empty() && !suite.vectors.is_empty());
    let runs = suite
        .vectors
        .iter()
        .map(|vector| mrc_conformance::run(vector, &target, &origin).unwrap());
    runs.filter(|run| run.outcome.verdict != Verdict::Pass)
        .map(|run| run.outcome.to_string())
        .collect()
}

#[test]
fn asic800_passes_every_vector() {
    assert_eq!(exceptions(Config::ASIC800, 1), [""; 0]);
}

#[test]
fn fpga100_passes_every_vector_that_fits_it() {
    let too_large = "segmentation/every-length-is-padded: skipped\n  \
        it needs 256 send queue entries, and the device has 64";
    assert_eq!(exceptions(Config::FPGA100, 2), [too_large]);
}

/// A model that halts rather than send a frame.
struct Mute(AnyEngine);

impl Engine for Mute {
    fn config(&self) -> &Config {
        self.0.config()
    }

    fn outputs(&self) -> &Outputs {
        self.0.outputs()
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        let outputs = self.0.step(inputs)?;
        outputs.tx.map_or(Ok(outputs), |_| Err(Halt("mute".into())))
    }
}

#[test]
fn halt_fails_the_vector_and_names_the_step() {
    let model = AnyEngine::new(EngineKind::Model, &Config::ASIC800, 1).unwrap();
    let suite = Suite::select(&["placement/empty-write"]);
    let outcome = suite.vectors[0].run(&mut Adapter::new(Mute(model), 1), 1);
    assert_eq!(outcome.verdict, Verdict::Fail);
    assert!(outcome.reason.unwrap().ends_with("step 2: mute"));
}
