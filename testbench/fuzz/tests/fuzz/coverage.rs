//! The bins that are worked out from events, against the state that the NIC really has.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use mrc_bench::{Preset, Scenario};
use mrc_fuzz::options;
use mrc_lockstep::{AnyEngine, EngineKind};
use mrc_model::ports::state_trace::EV_STATE;
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};
use mrc_registers::ScoreAction;

type Counts = Arc<Mutex<BTreeMap<&'static str, u64>>>;

/// The model, whose state trace hits some bins a second time.
struct Witness {
    nic: Nic,
    /// Each plane's `quarantines` and `countdown`, for the one QP.
    planes: [(u8, u16); 4],
    counts: Counts,
}

impl Engine for Witness {
    fn config(&self) -> &Config {
        self.nic.config()
    }

    fn outputs(&self) -> &Outputs {
        self.nic.outputs()
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        let outputs = self.nic.step(inputs);
        let Some(ev) = outputs.state.get(EV_STATE) else {
            return Ok(outputs);
        };
        let hit = |bin| *self.counts.lock().unwrap().entry(bin).or_default() += 1;
        if (outputs.trace.path_scorer).is_some_and(|it| it.action == ScoreAction::Demoted as u8) {
            hit(match ev.strikes {
                ..32 => "ev_strikes.demoted.0_to_31",
                32..48 => "ev_strikes.demoted.32_to_47",
                48.. => "ev_strikes.demoted.48_or_more",
            });
        }
        let now = (ev.quarantines, ev.countdown);
        match (
            std::mem::replace(&mut self.planes[usize::from(ev.ev % 4)], now),
            now,
        ) {
            ((0, _), (1, 2)) => hit("plane_verdict.most_clean.0"),
            ((1, _), (2, 32)) => hit("plane_verdict.most_clean.1"),
            ((1, 1), (1, 1023)) => hit("quarantine.released.1"),
            _ => {}
        }
        Ok(outputs)
    }
}

#[test]
fn strikes_and_quarantines_are_those_of_the_state_trace() {
    let text = include_bytes!("../../../scenarios/directed/relapses.toml");
    let scenario = Scenario::parse("relapses.toml", text, Preset::FPGA100).unwrap();
    let counts = Counts::default();
    let engines = [(); 2].map(|()| {
        let mut nic = Nic::new(&Config::FPGA100).unwrap();
        nic.trace_state(true);
        AnyEngine::unwatched(Witness {
            nic,
            planes: Default::default(),
            counts: counts.clone(),
        })
    });
    let run = scenario.run_on(engines, &options(EngineKind::Model));
    let (coverage, counts) = (run.coverage.unwrap(), counts.lock().unwrap());
    assert_eq!(counts.len(), 6, "{counts:?}");
    for (&bin, &count) in counts.iter() {
        assert_eq!(coverage.count(bin), Some(count), "{bin}");
    }
}
