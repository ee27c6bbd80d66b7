//! `mrc cosim --replay`: the verdict of the NIC's parser on each frame of a capture.

use std::collections::VecDeque;
use std::error::Error;
use std::io::{self, Write};
use std::net::IpAddr;
use std::path::Path;

use mrc_capture::{Reader, Record};
use mrc_host::{Activity, Frame, Host, HostConfig, Settings};
use mrc_lockstep::{AnyEngine, BuildError, FailurePoint, Origin, Report, WaveRecorder, Waves};
use mrc_model::Engine;
use mrc_model::ports::RxParserTrace;
use mrc_registers::{Code, EventKind, RxVerdict};
use mrc_wire::{ALTERNATE_PORT, Opcode, ROCE_PORT};
use serde::Serialize;

use crate::outcome::{Outcome, Verdict};
use crate::output::{self, BAD, FAINT, GOOD, Output, grouped};
use crate::target::{TargetArgs, path_word};
use crate::terminal::shown;

/// The number of frames that are searched for the addresses to give the NIC.
const FRAMES_READ_AHEAD: usize = 1000;
/// The cycles to run after the last frame: far more than the parser needs after a frame's last
/// beat.
const DRAIN_CYCLES: u32 = 1000;
/// The cycles before a failure that its waveform has: a NIC with no QP remembers little.
const WAVE_CYCLES: u64 = 2000;

/// One frame of the capture.
#[derive(Serialize)]
struct Row {
    frame: u64,
    #[serde(flatten)]
    result: FrameResult,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FrameResult {
    Parsed {
        verdict: &'static str,
        #[serde(flatten)]
        packet: Option<Packet>,
    },
    Skipped {
        skipped: String,
    },
}

/// What the trace gives once the parser has found a BTH.
#[derive(Serialize)]
struct Packet {
    opcode: u8,
    qpn: u32,
    psn: u32,
    icrc_ok: bool,
    trimmed: bool,
}

#[derive(Serialize)]
struct Failure {
    message: String,
    replay: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    lockstep: Option<Report>,
}

#[derive(Serialize)]
struct Summary {
    passed: bool,
    cycles: u64,
    frames: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<Failure>,
}

/// A NIC with no QP, that takes frames back to back.
struct Replayer {
    host: Host<AnyEngine>,
    /// The numbers of the frames that have entered and have no verdict yet.
    in_parser: VecDeque<u64>,
    rows: Vec<Row>,
}

/// One playing of a capture.
struct Played {
    rows: Vec<Row>,
    cycles: u64,
    failure: Option<Failure>,
    /// Why the end of the capture could not be read.
    unreadable: Option<Box<dyn Error>>,
}

pub fn run(capture: &Path, args: &TargetArgs, waves: &Waves, output: &mut Output) -> Outcome {
    args.check_out()?;
    args.prepare()?;
    let stem = args.out.join("replay");
    let mut recorder = WaveRecorder::new(waves, &stem);
    let Played {
        rows,
        cycles,
        mut failure,
        unreadable,
    } = play(capture, args, Some(&stem), &mut recorder)?;
    let report = failure.as_mut().and_then(|it| it.lockstep.as_mut());
    let point = report.as_ref().map(|report| FailurePoint {
        nics: vec![0],
        cycle: report.cycle,
        cycles: report.cycle.saturating_sub(WAVE_CYCLES)..report.cycle + WAVE_CYCLES,
        block: report.block(),
    });
    let mut files = recorder.save(point.as_ref());
    if let Some((report, point)) = report.zip(point) {
        // A pipe cannot be read again.
        if capture.is_file() {
            files.add_replay(waves, &stem, &point, |recorder| {
                let again = play(capture, args, None, recorder).map(drop);
                again.map_err(|error| BuildError::Rtl(error.to_string()))
            });
        }
        report.add_waves(&mut files);
    }
    (files.requested.iter()).for_each(|it| output::note(format_args!("wrote {}", shown(&it.path))));
    files.notes.iter().for_each(output::remark);
    let unreadable = unreadable.or(files.errors.pop().map(Into::into));
    let summary = Summary {
        passed: failure.is_none() && unreadable.is_none(),
        cycles,
        frames: rows,
        failures: failure.into_iter().collect(),
    };
    match output.wants_json() {
        true => output.json_line(&summary)?,
        false => summary.write_text(output)?,
    }
    unreadable.map_or(
        Ok(Verdict {
            passed: summary.passed,
        }),
        Err,
    )
}

/// Plays the capture on an engine from `recorder`. A failure's own capture goes to `files`.
fn play(
    capture: &Path,
    args: &TargetArgs,
    files: Option<&Path>,
    recorder: &mut WaveRecorder,
) -> Result<Played, Box<dyn Error>> {
    let target = args.target();
    let mut unreadable = None;
    let mut records = Reader::open(capture)?
        .map_while(|record| record.map_err(|error| unreadable = Some(error)).ok())
        .fuse();
    let first: Vec<Record> = records.by_ref().take(FRAMES_READ_AHEAD).collect();
    let engine = recorder.engine(0, target.engine, &target.config, target.seed)?;
    let mut replayer = Replayer {
        host: Host::new(engine, &HostConfig::default(), target.seed),
        in_parser: VecDeque::new(),
        rows: Vec::new(),
    };
    let played = replayer.play(&settings_for(&first), first.into_iter().chain(records));

    let Replayer { host, mut rows, .. } = replayer;
    rows.sort_by_key(|row| row.frame);
    let replay = args.command(&["cosim", "--replay", &path_word(capture)]);
    let lockstep = host.engine().report(&Origin {
        nic: "nic0",
        replay: &replay,
        files,
    });
    Ok(Played {
        rows,
        cycles: host.cycle(),
        failure: played.err().map(|message| Failure {
            message,
            replay,
            lockstep,
        }),
        unreadable: unreadable.map(Into::into),
    })
}

/// Makes the NIC the receiver of the first MRC frame of each IP version.
fn settings_for(records: &[Record]) -> Settings {
    let mut settings = Settings::default();
    for record in records.iter().rev() {
        let is_mrc_port = |port| [ROCE_PORT, ALTERNATE_PORT].contains(&port);
        let bytes = record.ethernet.as_deref().unwrap_or_default();
        if let Ok(frame) = mrc_wire::Frame::parse_if(bytes, is_mrc_port) {
            match frame.headers.ip.dst() {
                IpAddr::V4(address) => settings.ipv4 = address,
                IpAddr::V6(address) => settings.ipv6 = address,
            }
        }
    }
    settings
}

impl Replayer {
    fn play(
        &mut self,
        settings: &Settings,
        records: impl Iterator<Item = Record>,
    ) -> Result<(), String> {
        self.host.enable(settings);
        self.host.check_sizes().map_err(|error| error.to_string())?;
        let mut has_fed = false;
        for Record {
            number: frame,
            ethernet,
            ..
        } in records
        {
            has_fed |= ethernet.is_ok();
            match ethernet.map_err(|reason| reason.to_string()) {
                Ok(bytes) => self.feed(frame, bytes)?,
                Err(skipped) => self.rows.push(Row {
                    frame,
                    result: FrameResult::Skipped { skipped },
                }),
            }
        }
        for _ in 0..DRAIN_CYCLES {
            self.step()?;
        }
        match self.in_parser.front() {
            Some(frame) => Err(format!("the parser gave no verdict on frame {frame}")),
            None if has_fed => Ok(()),
            None => Err("the capture has no Ethernet frame, so nothing was checked".into()),
        }
    }

    fn feed(&mut self, frame: u64, bytes: Vec<u8>) -> Result<(), String> {
        let plane = ((frame - 1) % self.host.engine().config().planes as u64) as u8;
        self.host.deliver(Frame {
            plane,
            bad: false,
            bytes,
        });
        while self.host.frames_waiting() > 0 {
            self.step()?;
        }
        self.in_parser.push_back(frame);
        Ok(())
    }

    fn step(&mut self) -> Result<(), String> {
        self.host.step().map_err(|error| error.to_string())?;
        while let Some(observation) = self.host.poll() {
            match &observation.activity {
                Activity::Sent(frame) if is_endpoint_response(frame) => {
                    self.host.return_credits(1 << frame.plane);
                }
                Activity::Event(event) if event.kind == EventKind::EndpointResponse as u8 => {}
                _ => {
                    return Err(format!(
                        "a NIC with no QP should only serve endpoint operations, but: {observation:?}"
                    ));
                }
            }
        }
        if let Some(trace) = self.host.engine().outputs().trace.rx_parser {
            let frame =
                (self.in_parser.pop_front()).ok_or("the parser gave a verdict on no frame")?;
            self.rows.push(Row {
                frame,
                result: result(&trace)?,
            });
        }
        Ok(())
    }
}

fn is_endpoint_response(frame: &Frame) -> bool {
    mrc_wire::Frame::parse(&frame.bytes)
        .is_ok_and(|it| it.headers.bth.opcode == Opcode::ENDPOINT_RESPONSE)
}

fn result(trace: &RxParserTrace) -> Result<FrameResult, String> {
    use RxVerdict::{BadFrame, Disabled, NotMrc, Oversize};
    let RxParserTrace {
        verdict,
        opcode,
        qpn,
        psn,
        icrc_ok,
        trimmed,
    } = *trace;
    let verdict = RxVerdict::from_code(verdict)
        .ok_or_else(|| format!("the parser gave the unknown verdict {verdict}"))?;
    let has_bth = !matches!(verdict, Disabled | BadFrame | Oversize | NotMrc);
    Ok(FrameResult::Parsed {
        verdict: verdict.name(),
        packet: has_bth.then_some(Packet {
            opcode,
            qpn,
            psn,
            icrc_ok,
            trimmed,
        }),
    })
}

impl Summary {
    fn write_text(&self, output: &mut Output) -> io::Result<()> {
        for Row { frame, result } in &self.frames {
            write!(output, "{frame:>5}  ")?;
            match result {
                FrameResult::Skipped { skipped } => {
                    writeln!(output, "{FAINT}skipped: {skipped}{FAINT:#}")?
                }
                FrameResult::Parsed {
                    verdict,
                    packet: None,
                } => writeln!(output, "{verdict}")?,
                FrameResult::Parsed {
                    verdict,
                    packet: Some(packet),
                } => {
                    let (opcode, qpn, psn) = (Opcode(packet.opcode), packet.qpn, packet.psn);
                    let icrc = match (packet.icrc_ok, packet.trimmed) {
                        (_, true) => "trimmed",
                        (true, false) => "icrc=ok",
                        (false, false) => "icrc=bad",
                    };
                    writeln!(output, "{verdict:<12}  {opcode} qp={qpn} psn={psn} {icrc}")?;
                }
            }
        }
        for Failure {
            message,
            replay,
            lockstep,
        } in &self.failures
        {
            match lockstep {
                Some(report) => writeln!(output, "{report}")?,
                None => writeln!(output, "{message}\n  replay    {replay}")?,
            }
        }
        let (style, word) = if self.passed {
            (GOOD, "passed")
        } else {
            (BAD, "failed")
        };
        let (frames, cycles) = (grouped(self.frames.len() as u64), grouped(self.cycles));
        writeln!(
            output,
            "{style}replay {word}{style:#}: {frames} frames, {cycles} cycles"
        )
    }
}
