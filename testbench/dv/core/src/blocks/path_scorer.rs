//! The path scorer: the state that each event leaves an EV in.

use mrc_protocol::path_scorer::{self as model, ProbeId, Score, Settings};
use mrc_protocol::profile::{EvLayout, MAX_PLANES, Profile};
use mrc_protocol::sprayer::{Planes, Search, Sprayer};
use mrc_protocol::{Ev, Set, Time};
use mrc_registers::EvState::{self, AssumedBad, Denied, Good, Skip};
use mrc_registers::SprayMode;
use mrc_wire::{Entropy, PathMark};

use super::block::{Block, Expected, Role};
use super::findings::Level::{Must, Should};
use super::findings::Mismatches;
use super::sprayer::{MAX_EVS_PER_PLANE, STATES};
use crate::fields::{Fields, name_of};
use crate::{Error, Record};

const MAX_EVS: usize = MAX_PLANES * MAX_EVS_PER_PLANE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Event {
    Clean,
    Marked,
    Trimmed,
    TrimmedLastHop,
    Lost,
    AlwaysSkip,
    ProbeClean,
    ProbeMarked,
    Turn,
    Deny,
    Allow,
}

const EVENTS: [(&str, Event); 11] = [
    ("clean", Event::Clean),
    ("marked", Event::Marked),
    ("trimmed", Event::Trimmed),
    ("trimmed_last_hop", Event::TrimmedLastHop),
    ("lost", Event::Lost),
    ("always_skip", Event::AlwaysSkip),
    ("probe_clean", Event::ProbeClean),
    ("probe_marked", Event::ProbeMarked),
    ("turn", Event::Turn),
    ("deny", Event::Deny),
    ("allow", Event::Allow),
];

pub(crate) struct PathScorer {
    model: model::PathScorer,
    profile: Profile,
    min_active: usize,
    /// What the design last said of each EV.
    states: Vec<EvState>,
    /// What the controller last said, as of the latest output.
    is_denied: Vec<bool>,
}

impl Block for PathScorer {
    const INPUTS: &[&str] = &["event"];
    const OUTPUTS: &[(&str, &str)] = &[("ev_state", "EV-11")];
    type Context = (usize, Event);

    fn new(settings: &mut Fields<'_>, _: Role) -> Result<Self, Error> {
        let evs = settings
            .within("ev_count", 1..=MAX_EVS as u16)?
            .unwrap_or(16);
        let min_active = settings.or("min_active_evs", 0)?;
        let modes = [
            ("score", SprayMode::Score),
            ("skip_once", SprayMode::SkipOnce),
        ];
        let model = model::PathScorer::new(Settings {
            mode: settings.choice("mode", &modes)?.unwrap_or(SprayMode::Score),
            min_active,
            ..Settings::default()
        });
        Ok(Self {
            model,
            profile: profile_of(evs),
            min_active: min_active.into(),
            states: vec![Good; evs.into()],
            is_denied: vec![false; evs.into()],
        })
    }

    fn handle_input(&mut self, input: &Record) -> Result<Vec<Expected<(usize, Event)>>, Error> {
        let (index, event) = input.read(|fields| {
            let ev = fields.index("ev", self.states.len())?;
            Ok((ev, fields.require_choice("what", &EVENTS)?))
        })?;
        let ev = Ev(index as u8);
        self.predict(ev, event);
        let predicted = Record::new("ev_state").with("ev", ev.0).with(
            "state",
            name_of(&STATES, self.model.state(&self.profile, ev)),
        );
        let context = (index, event);
        Ok(vec![Expected { predicted, context }])
    }

    fn matches(output: &Record, expected: &Expected<(usize, Event)>) -> Result<bool, Error> {
        Ok(output.number("ev")? == expected.context.0 as u128)
    }

    fn judge(
        &mut self,
        output: &Record,
        expected: &Expected<(usize, Event)>,
    ) -> Result<Mismatches, Error> {
        let (ev, event) = expected.context;
        let after = output.read(|fields| {
            fields.require::<u16>("ev")?;
            fields.require_choice("state", &STATES)
        })?;
        let is_at_minimum = self.is_at_min_active();
        let before = std::mem::replace(&mut self.states[ev], after);
        if matches!(event, Event::Deny | Event::Allow) {
            self.is_denied[ev] = event == Event::Deny;
        }

        // A skip may end by itself (EV-6), so little is sure of an EV that was in SKIP.
        let (level, rule, allowed): (_, _, &[EvState]) = match (before, event) {
            _ if self.is_denied[ev] => (Must, "EV-10", &[Denied]),
            _ if after == Denied => (Must, "EV-10", &[Good, Skip, AssumedBad]),
            (Good | Skip, Event::AlwaysSkip) if is_at_minimum => return Ok(Mismatches::default()),
            (_, Event::AlwaysSkip) => (Must, "EV-7", &[AssumedBad]),
            (Good | Skip, Event::Marked | Event::Trimmed) => (Should, "EV-5", &[Skip, AssumedBad]),
            (Good, Event::TrimmedLastHop) => (Should, "EV-5", &[Good]),
            (Good, Event::Clean | Event::ProbeClean) => (Should, "EV-4", &[Good]),
            (AssumedBad, Event::ProbeClean) => (Should, "EV-9", &[Good]),
            (AssumedBad, Event::ProbeMarked) => (Should, "EV-9", &[Skip]),
            _ => return Ok(Mismatches::default()),
        };
        let mut mismatches = Mismatches::default();
        if !allowed.contains(&after) {
            let name = |state| name_of(&STATES, state);
            let allowed: Vec<_> = allowed.iter().copied().map(name).collect();
            let (before, allowed, after) = (name(before), allowed.join(" or "), name(after));
            mismatches.add(
                level,
                rule,
                format!("it was {before}; expected {allowed}; saw {after}"),
            );
        }
        Ok(mismatches)
    }
}

impl PathScorer {
    fn is_at_min_active(&self) -> bool {
        let in_use = self.states.iter().filter(|it| matches!(it, Good | Skip));
        in_use.count() <= self.min_active
    }

    fn predict(&mut self, ev: Ev, event: Event) {
        let probe = |mark| Score::ProbeReply(ProbeId(ev.0.into()), Entropy::default(), mark);
        let score = match event {
            Event::Clean => Score::Clean(ev),
            Event::Marked => Score::Marked(ev),
            Event::Trimmed => Score::Trimmed(ev),
            Event::Lost | Event::AlwaysSkip => Score::Lost(ev),
            Event::ProbeClean => probe(PathMark::None),
            Event::ProbeMarked => probe(PathMark::SkipOnce),
            Event::TrimmedLastHop => return,
            Event::Turn => return self.give_turn(ev),
            Event::Deny | Event::Allow => return self.profile.set_denied(ev, event == Event::Deny),
        };
        (self.model).handle(score, &self.profile, Time(0));
    }

    /// The model's EVs take their turns through a sprayer, so this asks one that has no other.
    fn give_turn(&mut self, ev: Ev) {
        let mut alone = self.profile.clone();
        for other in (0..=u8::MAX).map(Ev).filter(|&other| other != ev) {
            alone.set_denied(other, true);
        }
        let up = Set(1 << (usize::from(ev.0) % MAX_PLANES));
        let (search, planes) = (&mut Search::default(), Planes { up, open: up });
        Sprayer::new(1).pick(search, None, planes, &alone, &mut self.model);
    }
}

fn profile_of(evs: u16) -> Profile {
    let mut profile = Profile::new(EvLayout::new(MAX_PLANES, MAX_EVS));
    profile.resize(evs);
    profile
}
