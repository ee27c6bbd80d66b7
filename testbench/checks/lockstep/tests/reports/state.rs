//! A difference on the state trace ports is put down to the block that made it.

use insta::assert_snapshot;
use mrc_lockstep::{Lockstep, Mismatch};
use mrc_model::ports::Bundle;
use mrc_model::ports::state_trace::*;
use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

use crate::mismatch;
use crate::rig::{self, against_model, faulty, model};

/// A model that shows its state, with `fault` applied to each event of one port.
struct WrongState<B, F> {
    nic: mrc_model::Nic,
    shown: Outputs,
    port: StatePort<B>,
    fault: F,
}

fn wrong<B, F: FnMut(&mut B)>(port: StatePort<B>, fault: F) -> WrongState<B, F> {
    let nic = model();
    let shown = nic.outputs().clone();
    WrongState {
        nic,
        shown,
        port,
        fault,
    }
}

impl<B: Bundle + Copy, F: FnMut(&mut B)> Engine for WrongState<B, F> {
    fn config(&self) -> &Config {
        self.nic.config()
    }

    fn outputs(&self) -> &Outputs {
        &self.shown
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        self.shown = self.nic.step(inputs).clone();
        if let Some(mut event) = self.shown.state.get(self.port) {
            (self.fault)(&mut event);
            self.shown.state.show(self.port, event);
        }
        Ok(&self.shown)
    }

    fn trace_state(&mut self, on: bool) -> bool {
        self.nic.trace_state(on)
    }
}

fn blamed(rtl: impl Engine + Send + 'static) -> (&'static str, String) {
    let Mismatch { block, signal, .. } = mismatch(against_model(rtl));
    (block, signal)
}

#[test]
fn wrong_deadline_is_reported_as_it_is_written_with_the_history_of_its_qp() {
    let report = against_model(wrong(REQUESTER_STATE, |qp| {
        qp.deadline += u32::from(qp.armed)
    }));
    assert_snapshot!(report);
    let found = mismatch(report);
    assert_eq!(
        (found.block, &*found.signal),
        ("requester", "requester_state.deadline")
    );
    assert_eq!((found.qp, found.is_wrong_value), (Some(0), true));
}

#[test]
fn wrong_entry_is_put_down_to_its_producer_and_a_wrong_pop_to_its_consumer() {
    let entry = wrong(FETCH_QUEUE, |packet| packet.rkey += 1);
    assert_eq!(blamed(entry), ("requester", "fetch_queue.rkey".into()));
    let pop = wrong(SEND_POPS, |pops| pops.fetch_popped = false);
    assert_eq!(blamed(pop), ("payload_fetch", "fetch_popped".into()));
}

#[test]
fn block_that_works_within_the_steps_of_another_is_named_for_its_own() {
    const SCORE: u8 = 1;
    let in_a_score = wrong(EV_STATE, |ev| ev.credit += u8::from(ev.step == SCORE));
    assert_eq!(
        blamed(in_a_score),
        ("path_scorer", "ev_state.credit".into())
    );
    let in_a_frame = wrong(EV_STATE, |ev| ev.credit += u8::from(ev.step != SCORE));
    assert_eq!(blamed(in_a_frame), ("sprayer", "ev_state.credit".into()));
}

#[test]
fn value_that_the_other_side_gives_next_is_wrong_and_not_early() {
    let found = mismatch(against_model(faulty(|outputs| {
        if let Some(result) = &mut outputs.result {
            result.wr_id = 2;
        }
    })));
    assert_eq!(found.signal, "result.wr_id");
    assert_eq!((found.rtl_late_by, found.rtl_early_by), (None, None));
    assert!(found.is_wrong_value);
}

#[test]
fn state_is_compared_only_if_both_sides_show_it() {
    let stateless = || faulty(|_| ());
    for pair in [
        Lockstep::new(model(), stateless()),
        Lockstep::new(stateless(), model()),
    ] {
        assert_eq!(rig::write_to_self(&mut rig::host(pair.unwrap())), Ok(2));
    }
}

#[test]
fn model_that_shows_its_state_skips_no_cycle() {
    let mut nic = model();
    (0..10).for_each(|_| _ = nic.step(&Inputs::default()));
    assert!(nic.quiet_cycles() > 0);
    nic.trace_state(true);
    assert_eq!(nic.quiet_cycles(), 0);
}
