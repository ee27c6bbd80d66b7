//! The sprayer: which EV each packet takes. EV e is on plane e modulo the planes.

use mrc_protocol::path_scorer::{PathScorer, Settings};
use mrc_protocol::profile::{EvLayout, Profile};
use mrc_protocol::sprayer::{self as model, Pick, Planes, Search};
use mrc_protocol::{Ev, Set};
use mrc_registers::EvState;

use super::block::{Block, Expected, Role};
use super::findings::Level::{Must, Should};
use super::findings::Mismatches;
use crate::error::refuse;
use crate::fields::Fields;
use crate::{Error, Record};

pub(super) const STATES: [(&str, EvState); 4] = [
    ("good", EvState::Good),
    ("skip", EvState::Skip),
    ("assumed_bad", EvState::AssumedBad),
    ("denied", EvState::Denied),
];

/// The most EVs that the model has on a plane.
pub(super) const MAX_EVS_PER_PLANE: usize = 32;
const MAX_EVS: u16 = 4096;
/// An EV that waits this many passes is not in the rotation. A fair random choice would keep it
/// waiting so long with a chance of e to the minus 64.
const STARVATION_PASSES: usize = 64;

/// The paths as they were when a packet asked for one.
#[derive(Clone)]
pub(crate) struct Paths {
    states: Vec<EvState>,
    is_up: Vec<bool>,
    avoid: Option<usize>,
}

impl Paths {
    fn plane(&self, ev: usize) -> usize {
        ev % self.is_up.len()
    }

    /// The EVs that are in this state, on a port that can send.
    fn open(&self, state: EvState) -> impl Iterator<Item = usize> {
        (0..self.states.len())
            .filter(move |&ev| self.states[ev] == state && self.is_up[self.plane(ev)])
    }

    /// Whether a GOOD EV could have been picked, other than the one to avoid.
    fn has_better(&self) -> bool {
        self.open(EvState::Good).any(|ev| Some(ev) != self.avoid)
    }
}

pub(crate) struct Sprayer {
    paths: Paths,
    /// A checker has none, and so is free of the model's limits.
    model: Option<model::Sprayer>,
    /// For each EV, the picks that have passed it over since its last.
    passed_over: Vec<usize>,
}

impl Block for Sprayer {
    const INPUTS: &[&str] = &["packet", "ev_state", "port_down", "port_up"];
    const OUTPUTS: &[(&str, &str)] = &[("pick", "EV-1")];
    type Context = Paths;

    fn new(settings: &mut Fields<'_>, role: Role) -> Result<Self, Error> {
        let planes = usize::from(settings.within("planes", 1..=u8::MAX)?.unwrap_or(1));
        let evs = usize::from(settings.within("ev_count", 1..=MAX_EVS)?.unwrap_or(16));
        let seed = settings.or("seed", 1)?;
        if role == Role::Predictor
            && !([1, 2, 4, 8].contains(&planes) && evs <= MAX_EVS_PER_PLANE * planes)
        {
            refuse!(
                "a predictor has 1, 2, 4 or 8 planes, with up to {MAX_EVS_PER_PLANE} EVs on each"
            );
        }
        let paths = Paths {
            states: vec![EvState::Good; evs],
            is_up: vec![true; planes],
            avoid: None,
        };
        Ok(Self {
            paths,
            model: (role == Role::Predictor).then(|| model::Sprayer::new(seed)),
            passed_over: vec![0; evs],
        })
    }

    fn handle_input(&mut self, input: &Record) -> Result<Vec<Expected<Paths>>, Error> {
        let (evs, planes) = (self.paths.states.len(), self.paths.is_up.len());
        match input.kind() {
            "packet" => {
                let avoid = input.read(|fields| fields.within("avoid", 0..=evs as u16 - 1))?;
                self.paths.avoid = avoid.map(usize::from);
                let ev = self.predict();
                let predicted = Record::new("pick")
                    .with_some("ev", ev.map(|ev| ev as u16))
                    .with_some("plane", ev.map(|ev| self.paths.plane(ev) as u8));
                let context = self.paths.clone();
                return Ok(vec![Expected { predicted, context }]);
            }
            "ev_state" => {
                let (ev, state) = input.read(|fields| {
                    Ok((
                        fields.index("ev", evs)?,
                        fields.require_choice("state", &STATES)?,
                    ))
                })?;
                self.paths.states[ev] = state;
            }
            kind => {
                let plane = input.read(|fields| fields.index("plane", planes))?;
                self.paths.is_up[plane] = kind == "port_up";
            }
        }
        Ok(Vec::new())
    }

    fn judge(&mut self, output: &Record, expected: &Expected<Paths>) -> Result<Mismatches, Error> {
        let (ev, plane) = output.read(|it| Ok((it.get::<u16>("ev")?, it.get::<u8>("plane")?)))?;
        let paths = &expected.context;
        Ok(
            match (ev.map(usize::from), paths.open(EvState::Good).next()) {
                (None, None) => Mismatches::default(),
                (None, Some(good)) => {
                    Mismatches::broken("EV-1", format!("no EV was picked, and EV {good} is GOOD"))
                }
                (Some(ev), _) if ev >= paths.states.len() => {
                    Mismatches::broken("EV-1", format!("the QP has no EV {ev}"))
                }
                (Some(ev), _) => {
                    let mut mismatches = judge_choice(paths, ev, plane.map(usize::from));
                    self.judge_rotation(paths, ev, &mut mismatches);
                    mismatches
                }
            },
        )
    }
}

impl Sprayer {
    /// The model's choice among the GOOD EVs, or for want of any, among those in SKIP.
    fn predict(&mut self) -> Option<usize> {
        let (model, paths) = (self.model.as_mut()?, &self.paths);
        let mut states = [EvState::Good, EvState::Skip].into_iter();
        let wanted = states.find(|&state| paths.open(state).next().is_some())?;
        let planes = paths.is_up.len();
        let mut profile = Profile::new(EvLayout::new(planes, MAX_EVS_PER_PLANE * planes));
        profile.resize(paths.states.len() as u16);
        for (ev, &state) in paths.states.iter().enumerate() {
            profile.set_denied(Ev(ev as u8), state != wanted);
        }
        let up = Set((paths.is_up.iter().rev()).fold(0, |set, &up| set << 1 | u32::from(up)));
        let (planes, avoid) = (Planes { up, open: up }, paths.avoid.map(|ev| Ev(ev as u8)));
        let (mut search, mut scorer) = (Search::default(), PathScorer::new(Settings::default()));
        loop {
            match model.pick(&mut search, avoid, planes, &profile, &mut scorer) {
                Pick::Use(ev) => return Some(ev.0.into()),
                Pick::NoPath => return None,
                Pick::Again | Pick::Skipped(_) => {}
            }
        }
    }

    fn judge_rotation(&mut self, paths: &Paths, picked: usize, mismatches: &mut Mismatches) {
        // A design that shares packets evenly among planes favours the EVs of a sparse one.
        let (evs, planes) = (paths.states.len(), paths.is_up.len());
        let limit = STARVATION_PASSES * evs.next_multiple_of(planes);
        for ev in paths
            .open(EvState::Good)
            .filter(|&ev| Some(ev) != paths.avoid)
        {
            self.passed_over[ev] += 1;
            if ev != picked && self.passed_over[ev] == limit {
                let message = format!("EV {ev} is GOOD, and {limit} picks have passed it over");
                mismatches.add(Must, "EV-1", message);
            }
        }
        self.passed_over[picked] = 0;
    }
}

fn judge_choice(paths: &Paths, ev: usize, plane: Option<usize>) -> Mismatches {
    let (mut mismatches, own_plane) = (Mismatches::default(), paths.plane(ev));
    let mut flag = |level, rule, fault| mismatches.add(level, rule, format!("EV {ev} {fault}"));
    match paths.states[ev] {
        EvState::Denied => flag(Must, "EV-10", "is denied".into()),
        EvState::AssumedBad => flag(Must, "EV-7", "is ASSUMED_BAD".into()),
        EvState::Skip if paths.has_better() => flag(Should, "EV-5", "is in SKIP".into()),
        _ => {}
    }
    if let Some(plane) = plane.filter(|&plane| plane != own_plane) {
        flag(
            Must,
            "EV-14",
            format!("is on plane {own_plane}, not {plane}"),
        );
    } else if !paths.is_up[own_plane] {
        flag(
            Must,
            "EV-14",
            format!("is on plane {own_plane}, which cannot send"),
        );
    }
    if paths.avoid == Some(ev) && paths.has_better() {
        flag(Should, "NACK-7", "is the one to avoid".into());
    }
    mismatches
}
