//! Sides that take turns miss nothing, and blame the same cycle.

use mrc_lockstep::{Lockstep, Report};
use mrc_model::{Engine, Halt, Inputs};

use crate::rig::{self, failure, faulty, flipping_tx_byte, halting, late_sprayer, model};

fn in_turns(mut lockstep: Lockstep) -> Report {
    lockstep.take_turns();
    let mut host = rig::host(lockstep);
    _ = rig::write_to_self(&mut host);
    let cycle = host.engine_mut().catch_up();
    let report = host.engine().report(&rig::origin(None)).unwrap();
    assert_eq!(cycle, Some(report.cycle));
    report
}

fn halting_at_a_request() -> impl Engine {
    halting(|outputs| match outputs.trace.responder {
        Some(_) => Err(Halt("assertion failed in u_responder".into())),
        None => Ok(()),
    })
}

#[test]
fn the_report_is_the_same() {
    let pairs: [fn() -> Lockstep; 7] = [
        || Lockstep::new(model(), late_sprayer(2)).unwrap(),
        || Lockstep::new(late_sprayer(1), model()).unwrap(),
        || Lockstep::new(model(), flipping_tx_byte(113)).unwrap(),
        || Lockstep::new(model(), halting_at_a_request()).unwrap(),
        || Lockstep::new(halting_at_a_request(), model()).unwrap(),
        || Lockstep::new(halting_at_a_request(), late_sprayer(2)).unwrap(),
        || Lockstep::alone(halting_at_a_request()),
    ];
    for pair in pairs {
        assert_eq!(in_turns(pair()), failure(pair(), None));
    }
}

#[test]
fn a_difference_is_caught_at_either_edge_of_a_turn_and_in_the_last_cycle() {
    const CYCLES: u64 = 2100;
    for wrong in [1, 2, 1023, 1024, 1025, 2047, 2048, 2049, CYCLES - 1, CYCLES] {
        let mut cycles = 0..;
        let rtl = faulty(move |outputs| outputs.work_ready = cycles.next() != Some(wrong));
        let mut lockstep = Lockstep::new(model(), rtl).unwrap();
        lockstep.take_turns();
        (0..CYCLES).for_each(|_| _ = lockstep.step(&Inputs::default()));
        assert_eq!(lockstep.catch_up(), Some(wrong));
    }
}
