//! The built-in vectors on the golden model. `mrc cosim` runs them in lockstep.

use mrc_conformance::{Adapter, Choices, Target};
use mrc_lockstep::{AnyEngine, EngineKind, Origin};
use mrc_model::{Config, Engine, Halt, Inputs, Outputs};
use mrc_vectors::{Device, Profile, Progress, QpSetup, Request, Requirement, Suite, Verdict};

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
    let too_large = [
        "segmentation/every-length-is-padded: skipped\n  \
        it needs 256 send queue entries, and the device has 64",
        "timers/retries-run-out-with-no-port: skipped\n  it needs 8 planes, and the device has 4",
    ];
    assert_eq!(exceptions(Config::FPGA100, 2), too_large);
}

#[test]
fn the_suite_is_quick() {
    let model = || AnyEngine::new(EngineKind::Model, &Config::ASIC800, 1).unwrap();
    let cycles = Suite::built_in().vectors.into_iter().map(|vector| {
        let mut adapter = Adapter::new(model(), 1);
        vector.run(&mut adapter, 1);
        adapter.into_host().cycle()
    });
    assert!(cycles.sum::<u64>() < 4_000_000);
}

#[test]
fn no_must_fails_under_other_legal_choices() {
    let mut failures = Vec::new();
    for (choices, seed) in [(Choices::EagerFeedback, 3), (Choices::MinimalFeedback, 4)] {
        let run = |vector: &mrc_vectors::Vector| {
            let model = AnyEngine::new(EngineKind::Model, &Config::ASIC800, seed).unwrap();
            vector.run(&mut Adapter::new(model, seed).with_choices(choices), seed)
        };
        let outcomes: Vec<_> = Suite::built_in().vectors.iter().map(run).collect();
        let count = |verdict| outcomes.iter().filter(|it| it.verdict == verdict).count();
        let verdicts = [
            Verdict::Pass,
            Verdict::Warn,
            Verdict::Skipped,
            Verdict::Inconclusive,
        ];
        let differing = outcomes.iter().filter(|it| !it.findings.is_empty()).count();
        println!(
            "{choices:?}: {:?}; {differing} differ",
            verdicts.map(|it| (it, count(it)))
        );
        assert!(differing > 0, "{choices:?} is no different from ours");
        assert!(count(Verdict::Pass) >= 200);
        let failed = outcomes.iter().filter(|it| it.verdict == Verdict::Fail);
        failures.extend(failed.map(|outcome| format!("{choices:?}: {outcome}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn learnt_loss_detection_passes_the_requesters_vectors_of_recovery() {
    let model = || AnyEngine::new(EngineKind::Model, &Config::ASIC800, 5).unwrap();
    // With no tolerance to promise, the adapter leaves the NIC's loss detection at its default.
    let profile = Profile {
        reorder_tolerance: 0,
        ..Adapter::new(model(), 5).profile()
    };
    let suite = Suite::select(&["loss", "timers", "nack", "wrap"]);
    let run = |vector: &mrc_vectors::Vector| {
        vector.run(
            &mut Adapter::new(model(), 5).with_profile(Some(&profile)),
            5,
        )
    };
    let outcomes = Vec::from_iter(suite.vectors.iter().map(run));
    // These have `ours` checks that count on `prefer.fast_loss_age`, which only a fixed age obeys.
    let prefer_an_age = ["loss/hole-is-resent-once", "loss/several-holes"];
    let faults = outcomes.iter().filter(|it| match it.verdict {
        Verdict::Fail | Verdict::Warn => true,
        _ => !it.findings.is_empty() && !prefer_an_age.contains(&it.name.as_str()),
    });
    let faults = Vec::from_iter(faults.map(ToString::to_string));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let passed = outcomes.iter().filter(|it| it.verdict == Verdict::Pass);
    assert!(passed.count() >= 70);
}

#[test]
fn each_rule_that_a_vector_cites_is_seen_to_fail_and_each_must_is_covered() {
    let (mut proofs, mut faults) = (Vec::new(), Vec::new());
    for vector in Suite::built_in().vectors {
        let proof = mrc_conformance::prove(&vector, &Config::ASIC800, 1).unwrap();
        let idle = vector
            .rules()
            .into_iter()
            .filter(|it| !proof.proven.contains(it));
        if proof.outcome.verdict != Verdict::Skipped {
            faults.extend(idle.map(|rule| format!("{}: {rule} never failed", vector.name())));
        }
        proofs.push(proof);
    }
    println!(
        "{} proven",
        proofs.iter().map(|it| it.proven.len()).sum::<usize>()
    );
    let gaps = Requirement::all()
        .iter()
        .filter(|it| it.coverage(&proofs).is_gap());
    faults.extend(gaps.map(|it| format!("{} has no vector", it.id)));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The verdicts of the vectors that `words` select, on a model whose set-up `spoil` has changed.
fn verdicts_when_set_up_wrongly(words: &[&str], spoil: fn(&mut QpSetup)) -> Vec<Verdict> {
    let run = |vector: &mrc_vectors::Vector| {
        let model = AnyEngine::new(EngineKind::Model, &Config::ASIC800, 1).unwrap();
        let mut device = Adapter::new(model, 1);
        let mut progress = vector.start(device.profile(), 1, device.now());
        loop {
            let (mut request, paused) = match progress {
                Progress::Paused(request, paused) => (request, paused),
                Progress::Finished(outcome) => return outcome.verdict,
            };
            if let Request::SetUp(qp) = &mut request {
                spoil(qp);
            }
            let reply = request.ask(&mut device);
            progress = paused.resume(device.now(), reply);
        }
    };
    Suite::select(words).vectors.iter().map(run).collect()
}

#[test]
fn a_congestion_window_that_never_moves_draws_a_warning_each_way() {
    let words = [
        "congestion/nscc-grows-on-clean-feedback",
        "congestion/nscc-shrinks-on-a-penalty",
        "congestion/nscc-shrinks-on-marks-with-delay",
        "congestion/nscc-shrinks-on-trims",
    ];
    let fix = |qp: &mut QpSetup| qp.cwnd = qp.nscc.take().map(|it| it.initial_cwnd);
    assert_eq!(
        verdicts_when_set_up_wrongly(&words, fix),
        [Verdict::Warn; 4]
    );
}

#[test]
fn a_device_that_is_smaller_than_its_profile_says_is_found_out() {
    let window = ["window/widest-is-received-whole"];
    assert_eq!(
        verdicts_when_set_up_wrongly(&window, |qp| qp.mpr = 4),
        [Verdict::Fail]
    );
    let evs = ["entropy/greatest-set-is-used-whole"];
    assert_eq!(
        verdicts_when_set_up_wrongly(&evs, |qp| qp.ev_count = 128),
        [Verdict::Warn]
    );
}

/// A model that halts rather than send a frame.
struct HaltsOnSend(AnyEngine);

impl Engine for HaltsOnSend {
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
    let outcome = suite.vectors[0].run(&mut Adapter::new(HaltsOnSend(model), 1), 1);
    assert_eq!(outcome.verdict, Verdict::Fail);
    assert!(outcome.reason.unwrap().ends_with("step 2: mute"));
}
