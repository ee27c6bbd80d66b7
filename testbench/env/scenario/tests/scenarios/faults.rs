//! The scoreboard is shown a NIC with one fault at a time.

use std::collections::VecDeque;

use mrc_bench::{Failure, Preset};
use mrc_lockstep::{AnyEngine, Lockstep};
use mrc_model::ports::{Beat, Completion, Event, TxBeat};
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};
use mrc_registers::{CompletionStatus, EventKind, PostStatus, WorkOpcode};
use mrc_wire::Opcode;

use crate::{on_model, parse};

type Tamper = Box<dyn FnMut(&Inputs, &mut Outputs) + Send>;

const WRITES: &str = "watchdog = '40us'
    flow = [{ size = 512, count = 4, write_imm = '100%', qp.pmtu = 256 }]";

/// The model, with its outputs changed on their way out.
struct Faulty {
    nic: Nic,
    outputs: Outputs,
    tamper: Tamper,
}

impl Engine for Faulty {
    fn config(&self) -> &Config {
        &Config::FPGA100
    }

    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        self.outputs = Engine::step(&mut self.nic, inputs)?.clone();
        (self.tamper)(inputs, &mut self.outputs);
        Ok(&self.outputs)
    }
}

/// Gives both NICs the fault, and checks the message of the failure.
#[track_caller]
fn is_caught(expected: &str, tamper: impl FnMut(&Inputs, &mut Outputs) + Clone + Send + 'static) {
    is_caught_in(WRITES, expected, tamper);
}

/// Does what `is_caught` does, in the scenario `body`.
#[track_caller]
pub fn is_caught_in(
    body: &str,
    expected: &str,
    tamper: impl FnMut(&Inputs, &mut Outputs) + Clone + Send + 'static,
) {
    fails_with(body, expected, [Box::new(tamper.clone()), Box::new(tamper)]);
}

/// Gives NIC 0 alone the fault, and keeps the properties off it, since they would find it first.
#[track_caller]
pub fn is_caught_unwatched(
    body: &str,
    expected: &str,
    tamper: impl FnMut(&Inputs, &mut Outputs) + Send + 'static,
) {
    let body = format!("lockstep = [1]\n{body}");
    fails_with(&body, expected, [Box::new(tamper), Box::new(|_, _| ())]);
}

#[track_caller]
fn fails_with(body: &str, expected: &str, tampers: [Tamper; 2]) {
    let engines = tampers.map(|tamper| {
        let nic = Nic::new(&Config::FPGA100).unwrap();
        let outputs = Engine::outputs(&nic).clone();
        AnyEngine::from(Lockstep::alone(Faulty {
            nic,
            outputs,
            tamper,
        }))
    });
    let run = parse(body, Preset::FPGA100)
        .unwrap()
        .run_on(engines, &on_model(1));
    let Some(Failure::Check { message, .. }) = run.failure else {
        panic!("the bench missed it");
    };
    assert!(message.contains(expected), "{message}");
}

fn is_receive(completion: &Completion) -> bool {
    completion.opcode == WorkOpcode::Receive as u8
}

#[test]
fn a_flipped_bit() {
    is_caught("byte 5 of message", |_, outputs| {
        outputs
            .write_data
            .iter_mut()
            .for_each(|beat| beat.data[5] ^= 1);
    });
}

#[test]
fn a_broken_rule_that_the_peer_does_not_mind() {
    // Under SRv6, the UDP header is in the second beat.
    const UDP_PORT: std::ops::Range<usize> = 32..34;
    const UDP_CHECKSUM: usize = 36;
    is_caught_unwatched(WRITES, "nic0: REQ-18 (MUST", |_, outputs| {
        if let Some(TxBeat { beat, .. }) = &mut outputs.tx
            && beat.data[UDP_PORT] == mrc_wire::ROCE_PORT.to_be_bytes()
        {
            beat.data[UDP_CHECKSUM] = 1;
        }
    });
}

#[test]
fn a_write_outside_every_message() {
    is_caught("a stray write of 256 bytes", |_, outputs| {
        outputs
            .write_request
            .iter_mut()
            .for_each(|write| write.address ^= 1 << 40);
    });
}

#[test]
fn a_write_past_the_end_of_its_message() {
    // Only a last packet can overrun by one byte. Writes follow the order of their frames.
    let mut is_last = VecDeque::new();
    is_caught("runs 1 bytes past the end", move |_, outputs| {
        if let Some(frame) = outputs.trace.rx_parser {
            is_last.push_back(Opcode(frame.opcode).is_last());
        }
        if let Some(write) = &mut outputs.write_request {
            write.address += u64::from(is_last.pop_front().unwrap());
        }
    });
}

#[test]
fn a_byte_written_twice() {
    let mut first = None;
    is_caught("written again", move |_, outputs| {
        if let Some(write) = &mut outputs.write_request {
            write.address = *first.get_or_insert(write.address);
        }
    });
}

#[test]
fn a_send_completed_before_its_data_is_placed() {
    is_caught("are not placed", |inputs, outputs| {
        if let Some(work) = inputs.work.filter(|work| work.length > 0) {
            let (opcode, qpn, wr_id, length) = (work.opcode, work.qpn, work.wr_id, work.length);
            outputs.completion = Some(Completion {
                opcode,
                qpn,
                wr_id,
                length,
                ..Completion::default()
            });
        }
    });
}

#[test]
fn a_completion_out_of_order() {
    let mut is_first = true;
    is_caught("its wr_id is", move |_, outputs| {
        outputs
            .completion
            .take_if(|it| !is_receive(it) && std::mem::take(&mut is_first));
    });
}

#[test]
fn a_completion_too_many() {
    let (mut seen, mut last) = (0, None);
    is_caught("none is due", move |_, outputs| match outputs.completion {
        Some(completion) => {
            (seen, last) = (seen + 1, Some(completion).filter(|it| !is_receive(it)))
        }
        None if seen == 4 => outputs.completion = last.take(),
        None => {}
    });
}

#[test]
fn a_wrong_immediate() {
    is_caught("its immediate is", |_, outputs| {
        let receives = outputs.completion.iter_mut().filter(|it| is_receive(it));
        receives.for_each(|completion| completion.immediate ^= 1);
    });
}

#[test]
fn a_receive_that_never_completes() {
    is_caught("is placed but not completed", |_, outputs| {
        outputs.completion.take_if(|it| is_receive(it));
    });
}

#[test]
fn an_error_of_any_kind() {
    is_caught("with REM_OP_ERR", |_, outputs| {
        let status = CompletionStatus::RemOpErr as u8;
        outputs
            .completion
            .iter_mut()
            .for_each(|it| it.status = status);
    });
    is_caught("refused a work request: FULL", |_, outputs| {
        outputs
            .result
            .iter_mut()
            .for_each(|it| it.status = PostStatus::Full as u8);
    });
    is_caught("reported QP_FATAL", |_, outputs| {
        let kind = EventKind::QpFatal as u8;
        outputs.event = outputs.result.map(|it| Event {
            kind,
            qpn: it.qpn,
            ..Event::default()
        });
    });
}

#[test]
fn a_frame_that_no_switch_can_route() {
    let mut is_first = true;
    is_caught_unwatched(WRITES, "had no route", move |_, outputs| {
        if outputs.result.is_some() && std::mem::take(&mut is_first) {
            let beat = Beat::new(&[0; 60], true);
            outputs.tx = Some(TxBeat { beat, plane: 0 });
        }
    });
}

#[test]
fn a_difference_between_the_sides_is_reported_by_lockstep() {
    let nic = || Nic::new(&Config::FPGA100).unwrap();
    let faulty = Faulty {
        outputs: Engine::outputs(&nic()).clone(),
        nic: nic(),
        tamper: Box::new(|_, outputs| {
            outputs
                .write_request
                .iter_mut()
                .for_each(|it| it.address ^= 1)
        }),
    };
    let engines = [Lockstep::new(nic(), nic()), Lockstep::new(nic(), faulty)];
    let scenario = parse("flow = [{ count = 1 }]", Preset::FPGA100).unwrap();
    let run = scenario.run_on(engines.map(|it| it.unwrap().into()), &on_model(1));
    assert!(!run.passed && matches!(run.failure, Some(Failure::Engine(_))));

    let failure = serde_json::to_value(run.failure).unwrap();
    assert_eq!(failure["nic"], "nic1");
    assert!(failure["message"].as_str().unwrap().contains("address"));
    assert!(
        failure["replay"]
            .as_str()
            .unwrap()
            .starts_with("mrc cosim it.toml ")
    );
}

#[test]
fn the_first_difference_is_reported_though_the_run_ends_before_the_rtl_has_its_turn() {
    let scenario = parse("flow = [{ count = 1 }]", Preset::FPGA100).unwrap();
    let nic = || Nic::new(&Config::FPGA100).unwrap();
    let last = scenario.run(&on_model(1)).unwrap().cycles / 2;
    let engines = [last, last - 1].map(|wrong| {
        let mut cycles = 1..;
        let faulty = Faulty {
            outputs: Engine::outputs(&nic()).clone(),
            nic: nic(),
            tamper: Box::new(move |_, outputs| outputs.work_ready ^= cycles.next() == Some(wrong)),
        };
        Lockstep::new(nic(), faulty).unwrap().into()
    });
    let Some(Failure::Engine(report)) = scenario.run_on(engines, &on_model(1)).failure else {
        panic!("the bench missed it");
    };
    assert_eq!((&*report.nic, report.cycle), ("nic1", last - 1));
}
