//! The host's handshakes and port checks, against scripted NICs.

use mrc_host::{Activity, Error, Frame, Host, HostConfig, Observation, Stall, Stalls};
use mrc_model::ports::{Beat, Completion, MemoryRequest, TxBeat};
use mrc_model::{Config, Engine, Halt, Inputs, Outputs};
use mrc_registers::{Operation, map};

/// Shows each of `script` for one cycle, whatever the host does, and keeps what it is given.
struct Scripted {
    script: Vec<Outputs>,
    given: Vec<Inputs>,
}

impl Engine for Scripted {
    fn config(&self) -> &Config {
        &Config::FPGA100
    }

    fn outputs(&self) -> &Outputs {
        &self.script[self.given.len().min(self.script.len() - 1)]
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        self.given.push(inputs.clone());
        Ok(self.outputs())
    }
}

fn host(config: &HostConfig, script: &[Outputs]) -> Host<Scripted> {
    let script = [script, &[Outputs::default()]].concat();
    Host::new(
        Scripted {
            script,
            given: Vec::new(),
        },
        config,
        1,
    )
}

/// A scripted host whose first 64 KiB are open to a QP. The commands are never answered.
fn host_with_region(config: &HostConfig, script: &[Outputs]) -> Host<Scripted> {
    let mut host = host(config, script);
    for (register, data) in [
        (map::REGION_LENGTH, 1 << 16),
        (map::REGION_REMOTE_WRITE, 1),
        (map::COMMAND, Operation::RegionSet as u32),
        (map::COMMAND, Operation::QpInit as u32),
    ] {
        host.poke(register.at, data, 0xf);
    }
    host
}

fn run(host: &mut Host<Scripted>) -> Result<Vec<Observation>, Error> {
    (0..100).try_for_each(|_| host.step())?;
    Ok(std::iter::from_fn(|| host.poll()).collect())
}

fn outputs_with(change: impl FnOnce(&mut Outputs)) -> Outputs {
    let mut outputs = Outputs::default();
    change(&mut outputs);
    outputs
}

fn stalling(stall: Stall) -> HostConfig {
    HostConfig {
        stalls: Stalls::all(stall),
        ..HostConfig::default()
    }
}

fn write(address: u64, length: u16, bytes: &[u8]) -> Outputs {
    outputs_with(|it| {
        it.write_request = Some(MemoryRequest { address, length });
        it.write_data = Some(Beat::new(bytes, true));
    })
}

#[test]
fn a_frame_arrives_in_beats_with_gaps_and_garbage() {
    let mut host = host(
        &stalling(Stall {
            chance: 0.5,
            ..Stall::default()
        }),
        &[],
    );
    let bytes: Vec<u8> = (0..650).map(|n| n as u8).collect();
    host.deliver(Frame {
        plane: 2,
        bad: true,
        bytes: bytes.clone(),
    });
    run(&mut host).unwrap();

    let given = &host.engine().given;
    let beats: Vec<_> = given.iter().filter_map(|inputs| inputs.rx).collect();
    let joined: Vec<u8> = beats
        .iter()
        .flat_map(|rx| rx.beat.bytes())
        .copied()
        .collect();
    assert_eq!(joined, bytes);
    assert!(
        given[..beats.len()]
            .iter()
            .any(|inputs| inputs.rx.is_none())
    );
    let last = beats[10];
    assert!(last.beat.last && last.bad && last.plane == 2);
    assert_ne!(last.beat.data[10..64], [0; 54]);
}

#[test]
fn a_read_waits_its_latency_and_flags_the_beat_that_fails() {
    let request = MemoryRequest {
        address: 3,
        length: 130,
    };
    let config = HostConfig {
        read_latency: 20,
        ..HostConfig::default()
    };
    let mut host = host_with_region(
        &config,
        &[outputs_with(|it| it.read_request = Some(request))],
    );
    host.memory_mut().write(3, &[9; 130]);
    host.memory_mut().fail_reads(70..71);
    run(&mut host).unwrap();

    let beats = host
        .engine()
        .given
        .iter()
        .enumerate()
        .filter_map(|(cycle, inputs)| {
            let read = inputs.read_data?;
            Some((cycle, read.beat.bytes().to_vec(), read.error))
        });
    let expected = [
        (20, vec![9; 64], false),
        (21, vec![9; 64], true),
        (22, vec![9; 2], false),
    ];
    assert_eq!(beats.collect::<Vec<_>>(), expected);
}

#[test]
fn a_write_lands_with_its_response_unless_it_fails() {
    let config = HostConfig {
        write_latency: 30,
        ..HostConfig::default()
    };
    let mut host = host_with_region(&config, &[write(8, 2, &[1, 2]), write(10, 2, &[3, 4])]);
    host.memory_mut().write(8, &[0; 4]);
    host.memory_mut().fail_writes(11..12);
    let seen = run(&mut host)
        .unwrap()
        .into_iter()
        .map(|it| (it.cycle, it.activity));
    let expected = [
        (
            30,
            Activity::Written {
                address: 8,
                bytes: vec![1, 2],
            },
        ),
        (
            31,
            Activity::WriteFailed {
                address: 10,
                length: 2,
            },
        ),
    ];
    assert_eq!(seen.collect::<Vec<_>>(), expected);

    let errors = [30, 31].map(|cycle| host.engine().given[cycle].write_response.unwrap().error);
    assert_eq!(errors, [false, true]);
    let mut bytes = [0; 4];
    host.memory().read(8, &mut bytes);
    assert_eq!(bytes, [1, 2, 0, 0]);
}

#[test]
fn a_sink_may_wait_for_valid_and_the_offer_must_hold() {
    let ready_after_valid = stalling(Stall {
        after_valid: true,
        ..Stall::default()
    });
    let offer = outputs_with(|it| it.completion = Some(Completion::default()));
    let mut holding = host(
        &ready_after_valid,
        &[Outputs::default(), offer.clone(), offer.clone()],
    );
    let activity = Activity::Completion(Completion::default());
    assert_eq!(
        run(&mut holding),
        Ok(vec![Observation { cycle: 1, activity }])
    );
    let ready = holding.engine().given[..4]
        .iter()
        .map(|it| it.completion_ready);
    assert_eq!(ready.collect::<Vec<_>>(), [false, false, true, false]);

    let error = run(&mut host(&ready_after_valid, &[offer])).unwrap_err();
    assert_eq!(
        error.to_string(),
        "port completion: valid or data changed in a stall"
    );
}

#[test]
fn a_nic_that_breaks_a_ports_rules_is_stopped() {
    let tx = |length, last| {
        let beat = Beat::new(&vec![0; length], last);
        outputs_with(|it| it.tx = Some(TxBeat { beat, plane: 0 }))
    };
    let cases = [
        (tx(64, false), "port tx: a frame has a gap or changes plane"),
        (tx(4, false), "port tx: tkeep is 0xf with tlast false"),
        (tx(0, true), "port tx: tkeep is 0x0 with tlast true"),
        (
            write(0, 0, &[1]),
            "port write_request: a request for 0 bytes",
        ),
        (
            write(0, 3, &[1, 2]),
            "port write_data: 2 bytes for a request of 3",
        ),
        (
            outputs_with(|it| it.b = Some(Default::default())),
            "port b: a response to no write",
        ),
    ];
    for (outputs, expected) in cases {
        let error = run(&mut host(&HostConfig::default(), &[outputs])).unwrap_err();
        assert_eq!(error.to_string(), expected);
    }
}

#[test]
fn a_silent_register_port_is_a_failure_and_no_hang() {
    let error = host(&HostConfig::default(), &[]).check_sizes().unwrap_err();
    assert!(error.to_string().contains("no answer"), "{error}");
}
