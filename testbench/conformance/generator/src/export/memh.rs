//! A script as tables for `$readmemh`. `testbench/sv/mrc_export_pkg.sv` has a struct for each row.

use std::collections::HashMap;
use std::net::Ipv6Addr;

use mrc_vectors::{Level, Rule};

use super::FORMAT;
use super::script::{Action, Check, Pattern, Predicate, Script, Test, Watch, Window, bits};

/// "MRCV", which marks the first row of `setup.memh`.
const SIGNATURE: u128 = 0x4D52_4356;
const BYTES_PER_LINE: usize = 32;

/// One row: each value with its hex digits.
macro_rules! row {
    ($($value:expr => $digits:literal),* $(,)?) => {
        [$(format!("{:01$x}", $value, $digits)),*].join("_")
    };
}

#[derive(Clone, Copy, Default)]
enum Op {
    #[default]
    Post = 1,
    Inject,
    Pause,
    Wait,
    Expect,
    ExpectNone,
    Inspect,
    InconclusiveOn,
}

#[derive(Default)]
struct StepRow {
    op: Op,
    event: u8,
    level: u8,
    /// Whether the previous row is an earlier repetition of the same step.
    again: bool,
    label: usize,
    /// The first of the step's `count` rows in `work`, `rx` or `tests`.
    first: usize,
    count: usize,
    capture: usize,
    from: usize,
    ns: u64,
    arrival: u8,
    psn: u32,
}

#[derive(Default)]
struct Table {
    text: String,
    /// How many words `$readmemh` finds in `text`.
    words: usize,
}

impl Table {
    /// Appends a word, and gives its index.
    fn push(&mut self, word: String, comment: &str) -> usize {
        self.text += &word;
        if !comment.is_empty() {
            self.text += &format!(" // {comment}");
        }
        self.text.push('\n');
        self.words += 1;
        self.words - 1
    }

    /// Appends bytes, a word each, and gives the index of the first.
    fn push_bytes(&mut self, bytes: &[u8]) -> usize {
        for line in bytes.chunks(BYTES_PER_LINE) {
            let words: Vec<_> = line.iter().map(|byte| hex::encode([*byte])).collect();
            self.text += &(words.join(" ") + "\n");
        }
        self.words += bytes.len();
        self.words - bytes.len()
    }
}

/// Numbers texts from 1, in the order that they first come.
#[derive(Default)]
struct StringTable(HashMap<String, usize>);

impl StringTable {
    fn of(&mut self, text: &str) -> usize {
        let next = self.0.len() + 1;
        *self.0.entry(text.to_owned()).or_insert(next)
    }

    fn of_optional(&mut self, text: &Option<String>) -> usize {
        text.as_ref().map_or(0, |text| self.of(text))
    }

    fn lines(self) -> String {
        let mut texts: Vec<_> = self.0.into_iter().collect();
        texts.sort_by_key(|(_, number)| *number);
        texts.into_iter().map(|(text, _)| text + "\n").collect()
    }
}

#[derive(Default)]
struct Tables {
    beat_bytes: usize,
    settings: Vec<(&'static str, u128)>,
    evs: Table,
    regions: Table,
    memory: Table,
    work: Table,
    rx: Table,
    steps: Table,
    tests: Table,
    data: Table,
    labels: StringTable,
    captures: StringTable,
}

pub(super) fn tables(script: &Script, beat_bytes: usize) -> Vec<(&'static str, Vec<u8>)> {
    let mut tables = Tables {
        beat_bytes,
        ..Tables::default()
    };
    for line in &script.0 {
        let place = line.line.map(|line| format!("line {line}: "));
        tables.add(&line.action, &place.unwrap_or_default());
    }
    tables.finish()
}

impl Tables {
    fn finish(self) -> Vec<(&'static str, Vec<u8>)> {
        let tables = [
            ("evs.memh", self.evs),
            ("regions.memh", self.regions),
            ("memory.memh", self.memory),
            ("work.memh", self.work),
            ("rx.memh", self.rx),
            ("steps.memh", self.steps),
            ("tests.memh", self.tests),
            ("data.memh", self.data),
        ];
        let front = [
            ("format", (SIGNATURE << 32) | u128::from(FORMAT)),
            ("beat_bytes", self.beat_bytes as u128),
        ];
        // With these counts a reader can tell a file that was cut short.
        let counts = tables.iter().map(|(file, it)| (*file, it.words as u128));
        let mut setup = Table::default();
        for (name, value) in front.into_iter().chain(counts).chain(self.settings) {
            setup.push(row![value => 32], name);
        }
        let tables = [("setup.memh", setup)].into_iter().chain(tables);
        let texts = tables.map(|(file, table)| (file, table.text));
        let texts = texts.chain([("labels.txt", self.labels.lines())]);
        texts
            .map(|(file, text)| (file, text.into_bytes()))
            .collect()
    }

    fn add(&mut self, action: &Action, place: &str) {
        let Some((mut step, words)) = self.step(action, place) else {
            return self.set_up(action);
        };
        let label = format!("{place}{words}");
        step.label = self.labels.of(&label);
        let row = row![
            step.op as u8 => 2, step.event => 2, step.level => 1, u8::from(step.again) => 1,
            step.label => 8, step.first => 8, step.count => 8, step.capture => 8, step.from => 8,
            step.ns => 16, step.arrival => 1, step.psn => 6,
        ];
        self.steps.push(row, &label);
    }

    fn set_up(&mut self, action: &Action) {
        let address = |address: &Option<Ipv6Addr>| address.map_or(0, Ipv6Addr::to_bits);
        match action {
            Action::SetUp { settings } => {
                let words = settings.iter().filter_map(|it| Some((it.0, bits(&it.1)?)));
                self.settings.extend(words);
            }
            Action::Ev {
                denied,
                plane,
                udp_sport,
                flow_label,
                outer_dst,
                segment,
            } => {
                let row = row![
                    u8::from(*denied) => 1, plane => 2, udp_sport => 4, flow_label => 4,
                    address(outer_dst) => 32, address(segment) => 32,
                ];
                self.evs.push(row, "");
            }
            Action::Region {
                address,
                length,
                key,
                remote_write,
            } => {
                let row =
                    row![address.0 => 16, length => 8, key => 8, u8::from(*remote_write) => 1];
                self.regions.push(row, "");
            }
            Action::Fill { address, hex } => {
                self.memory.text += &format!("@{:x}\n", address.0);
                self.memory.push_bytes(&hex.0);
            }
            _ => {}
        }
    }

    /// The row of an action that is a step, and the words for its label.
    fn step(&mut self, action: &Action, place: &str) -> Option<(StepRow, String)> {
        let mut step = StepRow::default();
        let (op, words) = match action {
            Action::Vector { .. }
            | Action::SetUp { .. }
            | Action::Ev { .. }
            | Action::Region { .. }
            | Action::Fill { .. } => return None,
            Action::PostWrite {
                wr_id,
                local_address,
                lkey,
                length,
                remote_address,
                rkey,
                immediate,
                first_psn,
            } => {
                let row = row![
                    u8::from(immediate.is_some()) => 1, wr_id.0 => 16, local_address.0 => 16,
                    lkey => 8, length => 8, remote_address.0 => 16, rkey => 8,
                    immediate.unwrap_or(0) => 8, first_psn => 6,
                ];
                (step.first, step.count) = (self.work.push(row, ""), 1);
                (Op::Post, "post write".into())
            }
            Action::PostReceive { wr_id } => {
                let row = row![2 => 1, wr_id.0 => 16, 0 => 16, 0 => 8, 0 => 8, 0 => 16, 0 => 8, 0 => 8, 0 => 6];
                (step.first, step.count) = (self.work.push(row, ""), 1);
                (Op::Post, "post receive".into())
            }
            Action::Inject {
                plane,
                hex,
                capture,
                arrival,
            } => {
                step.first = self.rx.words;
                step.count = self.beats(*plane, &hex.0);
                step.capture = self.captures.of_optional(capture);
                step.arrival = arrival.map_or(0, |it| 1 + u8::from(it.sound));
                step.psn = arrival.map_or(0, |it| it.psn);
                (Op::Inject, "inject".into())
            }
            Action::Pause { ns } => {
                step.ns = *ns;
                (Op::Pause, "gap".into())
            }
            Action::Wait { ns } => {
                step.ns = *ns;
                (Op::Wait, "wait".into())
            }
            Action::InconclusiveOn(pattern) => {
                self.pattern(&mut step, pattern, place);
                let words = format!("the device legally sent a {}", pattern.event.name);
                (Op::InconclusiveOn, words)
            }
            Action::Expect {
                watch,
                repetition,
                capture,
                checks,
            } => {
                let words = self.watch(&mut step, watch, place, "expect");
                self.checks(&mut step, checks);
                step.again = *repetition > 1;
                step.capture = self.captures.of_optional(capture);
                (Op::Expect, words)
            }
            Action::ExpectNone(watch) => (
                Op::ExpectNone,
                self.watch(&mut step, watch, place, "expect no"),
            ),
            Action::Inspect { window, checks } => {
                step.first = self.tests.words;
                self.window(&mut step, window);
                self.checks(&mut step, checks);
                (Op::Inspect, "expect memory".into())
            }
        };
        Some((StepRow { op, ..step }, words))
    }

    /// Appends a frame to `rx`, and returns its count of beats. Lane 0 is first on the wire.
    fn beats(&mut self, plane: u8, frame: &[u8]) -> usize {
        let (width, count) = (self.beat_bytes, frame.len().div_ceil(self.beat_bytes));
        for (index, bytes) in frame.chunks(width).enumerate() {
            let (mut data, mut keep) = (vec![0; width], vec![0u8; width.div_ceil(8)]);
            data[..bytes.len()].copy_from_slice(bytes);
            (0..bytes.len()).for_each(|lane| keep[lane / 8] |= 1 << (lane % 8));
            data.reverse();
            keep.reverse();
            let sideband = row![u8::from(index + 1 == count) => 1, plane => 2];
            let row = [sideband, hex::encode(keep), hex::encode(data)];
            self.rx.push(row.join("_"), "");
        }
        count
    }

    fn watch(&mut self, step: &mut StepRow, watch: &Watch, place: &str, verb: &str) -> String {
        self.pattern(step, &watch.pattern, place);
        self.window(step, &watch.window);
        step.level = level(&watch.rule);
        format!("{}: {verb} {}", watch.rule, watch.pattern.event.name)
    }

    fn window(&mut self, step: &mut StepRow, window: &Window) {
        (step.from, step.ns) = (self.captures.of_optional(&window.from), window.ns);
    }

    fn pattern(&mut self, step: &mut StepRow, pattern: &Pattern, place: &str) {
        (step.event, step.first) = (pattern.event.number, self.tests.words);
        for test in &pattern.matches {
            self.test(test, 0, &format!("{place}match {}", test.field));
            step.count += test.any_of.len();
        }
    }

    fn checks(&mut self, step: &mut StepRow, checks: &[Check]) {
        for Check { rule, line, test } in checks {
            let label = format!("line {line}: {rule}: {}", test.field);
            self.test(test, level(rule), &label);
            step.count += test.any_of.len();
        }
    }

    fn test(&mut self, test: &Test, level: u8, label: &str) {
        let (place, number) = (test.place, self.labels.of(label));
        for (index, predicate) in test.any_of.iter().enumerate() {
            let mut data =
                |bytes: &[u8]| (self.data.push_bytes(bytes) as u128) << 32 | bytes.len() as u128;
            let (kind, base, low, high) = match predicate {
                Predicate::InRange { low, high, base } => {
                    (1, self.captures.of_optional(base), low.0, high.0)
                }
                Predicate::Present => (2, 0, 0, 0),
                Predicate::Absent => (3, 0, 0, 0),
                Predicate::Bytes { hex } => (4, 0, 0, data(&hex.0)),
                Predicate::SameBytes { base } => (5, self.captures.of(base), 0, 0),
                Predicate::PostedPayload => (6, 0, 0, 0),
                Predicate::TruthfulBitmap => (7, 0, 0, 0),
                Predicate::Bitmap { first_psn, bits } => (8, 0, (*first_psn).into(), bits.0),
                Predicate::Stored { address, hex } => (9, 0, address.0, data(&hex.0)),
            };
            let row = row![
                level => 1, u8::from(index + 1 < test.any_of.len()) => 1, kind => 2, number => 8,
                place.source.number => 2, place.offset => 2, place.size => 2, place.mask.0 => 32,
                base => 8, low => 32, high => 32,
            ];
            self.tests.push(row, label);
        }
    }
}

/// The code of a rule's level. Code 0 is for a test that only selects an event.
fn level(rule: &Rule) -> u8 {
    match rule.level {
        Level::Must => 1,
        Level::Should => 2,
        Level::Ours => 3,
    }
}
