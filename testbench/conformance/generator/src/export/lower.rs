//! Translates a vector into the lines of its exported script.

use std::ops::Range;
use std::time::Duration;

use mrc_vectors::outline::{self, Condition, Obstacle, Operand, Outline, Step};
use mrc_vectors::{Vector, Work};
use mrc_wire::Frame;

use super::null_device::NullDevice;
use super::options::{FORMAT, Options, unsupported};
use super::script::{Action, Arrival, Bytes, Check, Code, Line, Pattern, Script, Watch, Window};
use super::{known_keys, ranges, settings};
use crate::document::Document;

/// The kinds of event, numbered from 1.
const EVENTS: &str = "write ack nak sack nack probe frame completion qp_event memory_write \
    endpoint_request endpoint_response";

pub(super) fn script(vector: &Vector, options: &Options) -> Result<Script, Obstacle> {
    let mut device = NullDevice::new(&options.profile);
    let outline = vector.outline(&mut device, options.seed)?;
    known_keys::check(&Document::of(vector))?;

    let mut actions = vec![Action::Vector {
        format: FORMAT,
        name: vector.name().to_owned(),
        summary: vector.summary().to_owned(),
    }];
    actions.extend(set_up(&outline, &device, options));
    actions.extend(inconclusive_events(&outline)?.map(Action::InconclusiveOn));
    let unplaced = |action| Line { action, line: None };
    let mut lines: Vec<Line> = actions.into_iter().map(unplaced).collect();
    for (line, step) in outline.steps {
        let gap = match step {
            Step::Inject { gap, .. } => gap.map(|gap| Action::Pause { ns: ns(gap) }),
            _ => None,
        };
        let line = Some(line);
        let actions = [action(step)?].into_iter().chain(gap);
        lines.extend(actions.map(|action| Line { action, line }));
    }
    Ok(Script(lines))
}

fn set_up(outline: &Outline, device: &NullDevice, options: &Options) -> Vec<Action> {
    let settings = settings::of(&outline.qp, &options.profile);
    let paths = outline.connection.paths.iter().zip(0..);
    let evs = paths.map(|(path, index)| Action::Ev {
        denied: outline.qp.denied_evs.contains(&index),
        plane: path.plane,
        udp_sport: path.udp_sport,
        flow_label: path.flow_label,
        outer_dst: path.outer_dst,
        segment: path.segment,
    });
    let regions = device.regions.iter().map(|region| Action::Region {
        address: region.address.into(),
        length: region.length,
        key: region.key,
        remote_write: region.remote_write,
    });
    let touched = outline.steps.iter().filter_map(|(_, step)| touched(step));
    let fills = device.contents(touched.collect()).into_iter();
    let fills = fills.map(|(address, bytes)| Action::Fill {
        address: address.into(),
        hex: Bytes(bytes),
    });
    let actions = [Action::SetUp { settings }].into_iter();
    actions.chain(evs).chain(regions).chain(fills).collect()
}

/// The memory that a step has the device read, or might have it write. The rest is not exported.
fn touched(step: &Step) -> Option<Range<u64>> {
    let (address, length) = match step {
        Step::Post(Work::Write(write), _) => (write.local_address, write.length.into()),
        Step::Inject { bytes, .. } => {
            let frame = Frame::parse(bytes).ok()?;
            let address = frame.get("reth.va")?.as_integer()?;
            (address as u64, frame.payload()?.len() as u64)
        }
        _ => return None,
    };
    Some(address..address.saturating_add(length))
}

/// The events that a device may legally produce and that a fixed script cannot follow.
fn inconclusive_events(outline: &Outline) -> Result<impl Iterator<Item = Pattern>, Obstacle> {
    let number = |&reason: &u8| Operand::Number(reason.into());
    let reasons = outline.inconclusive_on.iter();
    let shortage = outline::Test {
        field: "neth.nack_reason",
        range: 0..=255,
        wraps: false,
        any_of: (reasons.map(|it| Condition::Between(number(it), number(it)))).collect(),
    };
    let nack = (!shortage.any_of.is_empty()).then(|| pattern("nack", &[shortage]));
    let probe = outline.answers_probes.then(|| pattern("probe", &[]));
    Ok(nack.transpose()?.into_iter().chain(probe.transpose()?))
}

fn action(step: Step) -> Result<Action, Obstacle> {
    Ok(match step {
        Step::Post(Work::Receive { wr_id }, _) => Action::PostReceive {
            wr_id: wr_id.into(),
        },
        Step::Post(Work::Write(write), Some(first_psn)) => Action::PostWrite {
            wr_id: write.wr_id.into(),
            local_address: write.local_address.into(),
            lkey: write.lkey,
            length: write.length,
            remote_address: write.remote_address.into(),
            rkey: write.rkey,
            immediate: write.immediate,
            first_psn,
        },
        Step::Post(..) => return unsupported("this kind of work request"),
        Step::Inject {
            plane,
            bytes,
            capture,
            arrival,
            gap: _,
        } => Action::Inject {
            plane,
            hex: Bytes(bytes),
            capture,
            arrival: arrival.map(|(psn, sound)| Arrival { psn, sound }),
        },
        Step::Wait(time) => Action::Wait { ns: ns(time) },
        Step::Expect {
            expectation: wanted,
            repetition,
            capture,
            checks: list,
        } => Action::Expect {
            watch: watch(wanted)?,
            repetition,
            capture,
            checks: checks(list)?,
        },
        Step::ExpectNone(unwanted) => Action::ExpectNone(watch(unwanted)?),
        Step::Inspect(stretch, list) => Action::Inspect {
            window: window(stretch),
            checks: checks(list)?,
        },
    })
}

fn pattern(event: &str, matches: &[outline::Test]) -> Result<Pattern, Obstacle> {
    let Some(event) = Code::among(EVENTS, 1, event) else {
        return unsupported(format_args!("the event `{event}`"));
    };
    let matches = matches.iter().map(ranges::test).collect::<Result<_, _>>()?;
    Ok(Pattern { event, matches })
}

fn watch(watch: outline::Expectation) -> Result<Watch, Obstacle> {
    Ok(Watch {
        pattern: pattern(watch.subject, &watch.matches)?,
        window: window(watch.window),
        rule: watch.rule,
    })
}

fn window(window: outline::Window) -> Window {
    Window {
        from: window.from,
        ns: ns(window.length),
    }
}

fn checks(checks: Vec<outline::Check>) -> Result<Vec<Check>, Obstacle> {
    let check = |check: outline::Check| {
        Ok(Check {
            test: ranges::test(&check.test)?,
            rule: check.rule,
            line: check.line,
        })
    };
    checks.into_iter().map(check).collect()
}

/// A time in nanoseconds, capped at what a JSON reader keeps exactly: 104 days.
fn ns(time: Duration) -> u64 {
    time.as_nanos().min((1 << 53) - 1) as u64
}
