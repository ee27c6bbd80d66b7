//! The reorder buffer: which PSNs have arrived, and when immediates are released.

use std::collections::HashMap;

use mrc_protocol::reorder_buffer::{self as model, Arrival, Stop};
use mrc_wire::{Bth, Opcode, Psn, Qpn};

use super::block::{Block, Expected, Role};
use super::findings::Level::{Must, Should};
use super::findings::Mismatches;
use crate::error::refuse;
use crate::fields::{Fields, name_of};
use crate::{Error, Record};

const MPR_UNIT: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Accepted,
    Duplicate,
    BeyondWindow,
    NoSlot,
}

const VERDICTS: [(&str, Verdict); 4] = [
    ("accepted", Verdict::Accepted),
    ("duplicate", Verdict::Duplicate),
    ("beyond_window", Verdict::BeyondWindow),
    ("no_slot", Verdict::NoSlot),
];

pub(crate) enum Context {
    Arrival(&'static str),
    Release,
    /// The buffer as it was when the SACK was asked for.
    Sack(Box<model::ReorderBuffer>),
}

pub(crate) struct ReorderBuffer {
    model: model::ReorderBuffer,
    window: u32,
    /// The first PSN, until the cumulative PSN has reached it.
    pending_first_psn: Option<Psn>,
    /// The immediates that await release. The model's own stash may be smaller than a design's.
    stash: HashMap<Psn, Record>,
    slots: usize,
    /// The latest packet, if it was accepted and no SACK has followed it.
    unsacked: Option<Psn>,
}

impl Block for ReorderBuffer {
    const INPUTS: &[&str] = &["packet", "sack_request"];
    const OUTPUTS: &[(&str, &str)] = &[
        ("arrival", "RSP-3"),
        ("release", "RSP-12"),
        ("sack", "SACK-7"),
    ];
    type Context = Context;

    fn new(settings: &mut Fields<'_>, _: Role) -> Result<Self, Error> {
        let window = MPR_UNIT * settings.within("mpr", 1..=255)?.unwrap_or(1);
        let first_psn = settings.or("first_psn", Psn::new(0))?;
        let mut model = model::ReorderBuffer::new(window.next_power_of_two() as usize);
        model.start(first_psn, settings.or("first_msn", 1)?, window);
        Ok(Self {
            model,
            window,
            pending_first_psn: Some(first_psn),
            stash: HashMap::new(),
            slots: settings.or::<u16>("max_wimm_dest", 32)?.into(),
            unsacked: None,
        })
    }

    fn handle_input(&mut self, input: &Record) -> Result<Vec<Expected<Context>>, Error> {
        if input.kind() == "sack_request" {
            return input.read(|_| Ok(())).map(|()| vec![self.sack()]);
        }
        let (psn, last, immediate, length) = input.read(|fields| {
            let immediate: Option<u32> = fields.get("immediate")?;
            let last = fields.or("last", immediate.is_some())?;
            Ok((
                fields.require::<Psn>("psn")?,
                last,
                immediate,
                fields.get::<u32>("length")?,
            ))
        })?;
        if immediate.is_some() && !last {
            refuse!("only the `last` packet of a message has an `immediate`");
        }
        let release = immediate.map(|immediate| {
            let release = Record::new("release").with("psn", psn.get());
            release
                .with("immediate", immediate)
                .with_some("length", length)
        });
        Ok(self.receive(psn, last, release))
    }

    fn judge(
        &mut self,
        output: &Record,
        expected: &Expected<Context>,
    ) -> Result<Mismatches, Error> {
        let (mut mismatches, predicted) = (Mismatches::default(), &expected.predicted);
        if output.fields().len() == 0 {
            refuse!("`{}` has no field to check", output.kind());
        }
        output.read(|fields| {
            let numbers: &[_] = match &expected.context {
                Context::Arrival(wanted) => {
                    judge_verdict(fields, wanted, &mut mismatches)?;
                    &[
                        ("cack_psn", Must, "RSP-5"),
                        ("ooo_count", Must, "SACK-11"),
                        ("msn", Should, "RSP-19"),
                    ]
                }
                Context::Release => &[
                    ("psn", Must, "RSP-12"),
                    ("immediate", Must, "RSP-12"),
                    ("length", Must, "RSP-16"),
                ],
                Context::Sack(_) => &[("cack_psn", Must, "RSP-5"), ("ooo_count", Must, "SACK-11")],
            };
            (numbers.iter()).try_for_each(|&it| mismatches.compare(fields, predicted, it))?;
            match &expected.context {
                Context::Sack(buffer) => self.judge_bitmap(fields, buffer, &mut mismatches),
                _ => Ok(()),
            }
        })?;
        Ok(mismatches)
    }
}

impl ReorderBuffer {
    fn receive(&mut self, psn: Psn, last: bool, release: Option<Record>) -> Vec<Expected<Context>> {
        if let Some(previous) = self.unsacked.take() {
            self.model.defer_sack(previous);
        }
        let verdict = match self.model.classify(psn) {
            Arrival::Duplicate => Verdict::Duplicate,
            Arrival::BeyondWindow => Verdict::BeyondWindow,
            _ if release.is_some() && self.stash.len() >= self.slots => Verdict::NoSlot,
            _ => Verdict::Accepted,
        };
        let before = self.model.cack_psn();
        if verdict == Verdict::Accepted {
            let opcode = Opcode::write(false, last, false);
            (self.model).receive(&Bth::new(opcode, Qpn::default(), psn), None);
            while self.model.advance().0 == Stop::GroupEnd {}
            self.stash.extend(release.map(|release| (psn, release)));
            self.unsacked = Some(psn);
        }
        let (cack, verdict) = (self.model.cack_psn(), name_of(&VERDICTS, verdict));
        let arrival = Record::new("arrival")
            .with("verdict", verdict)
            .with("cack_psn", cack.get())
            .with("ooo_count", self.model.rx_ooo_count())
            .with("msn", self.model.msn() & 0xFF_FFFF);
        let passed = (1..=cack.since(before)).map(|step| before + step);
        let releases = passed.filter_map(|psn| self.stash.remove(&psn));
        let expected = [(arrival, Context::Arrival(verdict))].into_iter();
        expected
            .chain(releases.map(|release| (release, Context::Release)))
            .map(|(predicted, context)| Expected { predicted, context })
            .collect()
    }

    fn sack(&mut self) -> Expected<Context> {
        self.unsacked = None;
        let (cack, window) = (self.model.cack_psn(), self.model.sack());
        let predicted = Record::new("sack")
            .with("cack_psn", cack.get())
            .with("ooo_count", self.model.rx_ooo_count())
            .with("sack_offset", window.sack_base.since(cack))
            .with("sack_bitmap", window.bitmap);
        let context = Context::Sack(self.model.clone().into());
        Expected { predicted, context }
    }

    /// A bitmap may start anywhere in the window, and must be truthful there.
    fn judge_bitmap(
        &mut self,
        fields: &mut Fields<'_>,
        buffer: &model::ReorderBuffer,
        mismatches: &mut Mismatches,
    ) -> Result<(), Error> {
        let offset = fields.require::<u16>("sack_offset")?.cast_signed();
        let (bitmap, highest) = (
            fields.require::<u64>("sack_bitmap")?,
            self.window - u64::BITS,
        );
        if !(0..=highest as i32).contains(&offset.into()) {
            let message = format!("expected sack_offset from 0 to {highest}; saw {offset}");
            if offset > 0 {
                mismatches.add(Must, "SACK-6", message);
                return Ok(());
            }
            // The pseudocode of MRC 7.5.2.2 gives an offset below 0, although its note forbids one.
            mismatches.add(Should, "SACK-6", message);
        }
        // No packet has the PSN before the first, so its bit may go either way.
        self.pending_first_psn =
            (self.pending_first_psn).filter(|&first| first == buffer.cack_psn() + 1);
        // Nor is anything said of the bits below the cumulative PSN.
        let is_unconstrained = |psn: Psn| {
            Some(psn + 1) == self.pending_first_psn || psn.offset_from(buffer.cack_psn()) < 0
        };
        let base = buffer.cack_psn().offset(offset.into());
        for (bit, psn) in (0..u64::BITS).map(|bit| (bit, base + bit)) {
            let has_arrived = buffer.classify(psn) == Arrival::Duplicate;
            if has_arrived != (bitmap >> bit & 1 == 1) && !is_unconstrained(psn) {
                let (state, has) = [("clear", "has not"), ("set", "has")][usize::from(has_arrived)];
                let wanted =
                    format!("bit {bit} of sack_bitmap {state}, as PSN {psn} {has} arrived");
                mismatches.add(
                    Must,
                    "SACK-7",
                    format!("expected {wanted}; saw {bitmap:#x}"),
                );
                break;
            }
        }
        Ok(())
    }
}

fn judge_verdict(
    fields: &mut Fields<'_>,
    wanted: &str,
    mismatches: &mut Mismatches,
) -> Result<(), Error> {
    let seen = fields.choice("verdict", &VERDICTS)?;
    if let Some(seen) = seen
        .map(|it| name_of(&VERDICTS, it))
        .filter(|&it| it != wanted)
    {
        let rule = match (wanted, seen) {
            ("duplicate", _) => "RSP-6",
            ("no_slot", _) => "RSP-14",
            (_, "no_slot") => "RSP-13",
            _ => "RSP-3",
        };
        mismatches.add(Must, rule, format!("expected {wanted}; saw {seen}"));
    }
    Ok(())
}
