//! What lockstep says and leaves when one side has a fault.

mod engines;
mod files;
mod rig;
mod state;
mod turns;

use insta::assert_snapshot;
use mrc_lockstep::{Cause, Lockstep, Mismatch, Report};
use mrc_model::{Engine, Halt, Inputs};
use mrc_registers::{CompletionStatus, NackVerdict};

use rig::{against_model, failure, faulty, flipping_tx_byte, halting, late_sprayer, model};

fn mismatch(report: Report) -> Mismatch {
    match report.cause {
        Cause::Mismatch(mismatch) => mismatch,
        halt => panic!("{halt:?} is no mismatch"),
    }
}

#[test]
fn two_sound_models_agree() {
    let mut host = rig::host(Lockstep::new(model(), model()).unwrap());
    assert_eq!(rig::write_to_self(&mut host), Ok(2));
    assert_eq!(host.engine().report(&rig::origin(None)), None);
}

#[test]
fn wrong_code_is_given_by_name() {
    let report = against_model(faulty(|outputs| {
        if let Some(completion) = &mut outputs.completion {
            completion.status = CompletionStatus::RemAccessErr as u8;
        }
    }));
    assert_snapshot!(report);
    assert_snapshot!(serde_json::to_string_pretty(&report).unwrap());
}

#[test]
fn late_output_is_told_from_a_wrong_one() {
    let report = against_model(late_sprayer(2));
    assert_snapshot!(report);
    let found = mismatch(report);
    assert_eq!((found.rtl_late_by, found.rtl_early_by), (Some(2), None));
}

#[test]
fn early_output_is_told_from_a_wrong_one() {
    let found = mismatch(failure(
        Lockstep::new(late_sprayer(1), model()).unwrap(),
        None,
    ));
    assert_eq!((found.rtl_late_by, found.rtl_early_by), (None, Some(1)));
}

#[test]
fn wrong_header_field_is_decoded() {
    assert_snapshot!(against_model(flipping_tx_byte(113)));
}

#[test]
fn each_part_of_a_frame_is_named_with_its_block() {
    let expected = [
        (5, "framer", "tx.eth.dst"),
        (53, "srv6_insert", "tx.outer.dst"),
        // The source address straddles the first two beats.
        (63, "framer", "tx.ipv6.src"),
        (134 + 70, "framer", "tx.payload[70]"),
        (134 + 100, "framer", "tx.icrc.value"),
    ];
    for (offset, block, signal) in expected {
        let found = mismatch(against_model(flipping_tx_byte(offset)));
        assert_eq!((found.block, &*found.signal), (block, signal));
        assert_ne!(found.model, found.rtl);
    }
}

#[test]
fn wrong_framing_and_dead_lanes_are_named() {
    let signal = |fault: fn(&mut mrc_model::ports::Beat)| {
        let rtl = faulty(move |outputs| outputs.write_data.iter_mut().for_each(fault));
        mismatch(against_model(rtl)).signal
    };
    assert_eq!(signal(|beat| beat.data[3] ^= 1), "write_data.data[3]");
    assert_eq!(signal(|beat| beat.keep >>= 1), "write_data.keep");
    assert_eq!(signal(|beat| beat.last = true), "write_data.last");
    assert_eq!(signal(|beat| beat.data[127] = 1), "write_data.data[127]");
}

#[test]
fn most_upstream_port_is_blamed() {
    let found = mismatch(against_model(faulty(|outputs| {
        if outputs.trace.sprayer.take().is_some() {
            outputs.event = Some(Default::default());
            outputs.trace.nack.get_or_insert_default().verdict = NackVerdict::Stale as u8;
        }
    })));
    assert_eq!((found.block, &*found.signal), ("trim_nack", "nack.valid"));
    assert_eq!(found.other_ports, ["sprayer", "event"]);
}

#[test]
fn wrong_read_names_its_register() {
    let found = mismatch(against_model(faulty(|outputs| {
        outputs.r.iter_mut().for_each(|read| read.data += 1);
    })));
    assert_eq!(found.register.as_deref(), Some("SPRAY_DATA at 0xb00"));
    assert_eq!((&*found.model, &*found.rtl), ("0x2", "0x3"));
}

#[test]
fn difference_at_reset_is_caught_and_stays() {
    let rtl = faulty(|outputs| outputs.work_ready = false);
    let mut lockstep = Lockstep::new(model(), rtl).unwrap();
    let halt = "cycle 0, block host_port: work_ready is 1 in the model and 0 in the RTL";
    for _ in 0..2 {
        assert_eq!(lockstep.step(&Inputs::default()), Err(Halt(halt.into())));
    }
}

#[test]
fn failed_assertion_is_reported_alike_with_or_without_a_model() {
    let rtl = || {
        halting(|outputs| {
            match outputs.trace.reorder_buffer {
            Some(_) => Err(Halt(
                "assertion failed in u_responder.u_reorder_buffer.NoHole; and in u_placer.NoGap\ncack is 40".into(),
            )),
            None => Ok(()),
        }
        })
    };
    let report = against_model(rtl());
    assert_snapshot!(report);
    assert_eq!(failure(Lockstep::alone(rtl()), None), report);
}

#[test]
fn response_to_a_command_is_put_down_to_qp_control() {
    let refusing = |spared: usize| {
        let mut responses = 0;
        mismatch(against_model(faulty(move |outputs| {
            responses += usize::from(outputs.b.is_some());
            if let Some(b) = outputs.b.as_mut().filter(|_| responses > spared) {
                b.response = mrc_model::ports::SLVERR;
            }
        })))
    };
    let is_command = |found: &Mismatch| found.register.as_deref() == Some("COMMAND at 0x0c0");
    assert_eq!(refusing(0).block, "registers");
    let first_command = (0..).map(refusing).find(is_command).unwrap();
    assert_eq!(first_command.block, "qp_control");
}
