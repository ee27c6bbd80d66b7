//! The RTL as its users meet it: out of reset, at its pins.

use std::thread;

use mrc_model::ports::{
    Beat, OKAY, PostResult, ReadBeat, RegisterAddress, RegisterRead, RegisterWrite, RxBeat, SLVERR,
    Work, WriteResponse,
};
use mrc_model::{Config, Engine, Inputs, Outputs};
use mrc_registers::{
    Code, CommandStatus, Operation, PostStatus, QpState, RxVerdict, WorkOpcode, map,
};
use mrc_sim::{Error, Rtl};

/// A new NIC of each preset that `MRC_RTL_PRESETS` asks for.
fn nics(seed: u64) -> impl Iterator<Item = Rtl> {
    let chosen = option_env!("MRC_RTL_PRESETS").unwrap_or("");
    [("asic800", Config::ASIC800), ("fpga100", Config::FPGA100)]
        .into_iter()
        .filter(move |(name, _)| chosen.is_empty() || chosen.contains(name))
        .map(move |(_, config)| Rtl::new(&config, seed).unwrap())
}

/// Gives `inputs` for one cycle, then takes every output until `pick` finds what it wants.
fn ask<T>(rtl: &mut Rtl, inputs: Inputs, pick: impl Fn(&Outputs) -> Option<T>) -> T {
    let taking = Inputs {
        b_ready: true,
        r_ready: true,
        result_ready: true,
        ..Inputs::default()
    };
    rtl.step(&inputs).unwrap();
    for _ in 0..64 {
        let answer = pick(rtl.outputs());
        rtl.step(&taking).unwrap();
        if let Some(answer) = answer {
            return answer;
        }
    }
    panic!("no answer to {inputs:?}");
}

fn read(rtl: &mut Rtl, address: u16) -> RegisterRead {
    let inputs = Inputs {
        ar: Some(RegisterAddress { address }),
        ..Inputs::default()
    };
    ask(rtl, inputs, |outputs| outputs.r)
}

fn write(rtl: &mut Rtl, address: u16, data: u32) -> u8 {
    let inputs = Inputs {
        aw: Some(RegisterAddress { address }),
        w: Some(RegisterWrite { data, strobes: 15 }),
        ..Inputs::default()
    };
    ask(rtl, inputs, |outputs| outputs.b).response
}

fn command(rtl: &mut Rtl, operation: Operation, index: u32) -> CommandStatus {
    let response = write(rtl, map::COMMAND.at, index << 16 | operation as u32);
    let status = CommandStatus::from_code(read(rtl, map::COMMAND_STATUS.at).data as u8).unwrap();
    assert_eq!(response == OKAY, status == CommandStatus::Ok);
    status
}

fn receiving(beat: Beat) -> Inputs {
    let (plane, bad) = (0, false);
    Inputs {
        rx: Some(RxBeat { beat, plane, bad }),
        ..Inputs::default()
    }
}

#[test]
fn reset_leaves_the_nic_quiet_and_ready_whatever_the_initial_state() {
    let quiet = Outputs {
        work_ready: true,
        aw_ready: true,
        w_ready: true,
        ar_ready: true,
        ..Outputs::default()
    };
    for mut rtl in (0..40).flat_map(nics) {
        assert_eq!(rtl.outputs(), &quiet);
        for _ in 0..40 {
            assert_eq!(rtl.step(&Inputs::default()).unwrap(), &quiet);
        }
    }
}

#[test]
fn a_setting_is_writable_within_its_bits_until_the_nic_is_enabled() {
    for mut rtl in nics(1) {
        let hop_limit = map::HOP_LIMIT.at;
        assert_eq!(read(&mut rtl, hop_limit).data, 64);
        assert_eq!(write(&mut rtl, hop_limit, 9), OKAY);
        assert_eq!(write(&mut rtl, hop_limit, 256), SLVERR);
        assert_eq!(write(&mut rtl, map::ENABLE.at, 1), OKAY);
        assert_eq!(write(&mut rtl, hop_limit, 7), SLVERR);
        assert_eq!(read(&mut rtl, hop_limit).data, 9);
        assert_eq!(read(&mut rtl, hop_limit + 1).response, SLVERR);
    }
}

#[test]
fn commands_take_a_qp_through_its_states() {
    use {CommandStatus::*, Operation::*};
    for mut rtl in nics(2) {
        assert_eq!(command(&mut rtl, QpReset, 0), Disabled);
        write(&mut rtl, map::ENABLE.at, 1);
        assert_eq!(command(&mut rtl, QpReset, 1), BadIndex);
        assert_eq!(command(&mut rtl, QpReset, 0), Ok);
        assert_eq!(command(&mut rtl, QpRtr, 0), BadState);
        for operation in [ProfileSet, QpInit, QpRtr, QpRts, QpQuery] {
            assert_eq!(command(&mut rtl, operation, 0), Ok);
        }
        assert_eq!(read(&mut rtl, map::QP_STATE.at).data, QpState::Rts as u32);
        assert_eq!(read(&mut rtl, map::QP_LIMIT.at).data, 1);
    }
}

#[test]
fn work_for_an_unknown_qp_is_refused() {
    let (qpn, wr_id) = (0xab_cdef, 0x8123_4567_89ab_cdef);
    let inputs = Inputs {
        work: Some(Work {
            opcode: WorkOpcode::Receive as u8,
            qpn,
            wr_id,
            ..Work::default()
        }),
        ..Inputs::default()
    };
    let status = PostStatus::BadQp as u8;
    for mut rtl in nics(3) {
        let result = ask(&mut rtl, inputs.clone(), |outputs| outputs.result);
        assert_eq!(result, PostResult { status, qpn, wr_id });
    }
}

#[test]
fn a_frame_is_traced_and_counted() {
    let counter = RxVerdict::COUNTERS.unwrap() + 4 * RxVerdict::Disabled as u16;
    for mut rtl in nics(4) {
        for count in 1..=2 {
            let frame = receiving(Beat::new(&[0; 60], true));
            let event = ask(&mut rtl, frame, |outputs| outputs.trace.rx_parser);
            assert_eq!(event.verdict, RxVerdict::Disabled as u8);
            assert_eq!(read(&mut rtl, counter).data, count);
        }
    }
}

#[test]
fn a_failed_assertion_halts_that_nic_alone() {
    let mut holed = Beat::new(&[0; 60], true);
    holed.keep &= !(1 << 7);
    for (mut rtl, mut other) in nics(5).zip(nics(5)) {
        let halt = rtl.step(&receiving(holed)).unwrap_err();
        let named = "RTL assertion mrc_nic.u_checks.RxIsPacked failed at mrc_nic_checks.sv:";
        assert!(halt.0.contains(named), "{halt}");
        assert_eq!(rtl.step(&Inputs::default()), Err(halt));
        assert_eq!(read(&mut other, map::UDP_PORT.at).data, 4791);
    }
}

#[test]
fn memory_may_answer_only_what_it_was_asked() {
    let (beat, error) = (Beat::new(&[0; 4], true), false);
    let data = Inputs {
        read_data: Some(ReadBeat { beat, error }),
        ..Inputs::default()
    };
    let response = Inputs {
        write_response: Some(WriteResponse { error }),
        ..Inputs::default()
    };
    for (inputs, name) in [
        (data, "ReadDataWasAskedFor"),
        (response, "ResponseFollowsAWrite"),
    ] {
        for mut rtl in nics(6) {
            let halt = rtl.step(&inputs).unwrap_err();
            assert!(halt.0.contains(name), "{halt}");
        }
    }
}

#[test]
fn nics_move_between_threads_and_run_side_by_side() {
    thread::scope(|scope| {
        for (mut rtl, number) in (0..4).flat_map(nics).zip(0..) {
            scope.spawn(move || {
                for value in (number << 16..).take(200) {
                    write(&mut rtl, map::QP_SEED.at, value);
                    assert_eq!(read(&mut rtl, map::QP_SEED.at).data, value);
                }
            });
        }
    });
}

#[test]
fn other_sizes_are_refused_with_the_way_to_build_them() {
    let mut config = Config::FPGA100;
    config.regions = 2;
    let parameters = "PRESET=1 REGIONS=2".to_owned();
    assert_eq!(
        Rtl::new(&config, 0).err(),
        Some(Error::NotBuilt(parameters))
    );
    config.regions = 3;
    assert!(matches!(Rtl::new(&config, 0), Err(Error::Config(_))));
}
