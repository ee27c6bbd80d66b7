//! Picks the EV, and so the path, for each packet (MRC 9.3.1, 8.3, EV-1, EV-12, EV-14).
//!
//! Data visits every plane once a round, and every EV of a plane once a pass, each time in a new
//! random order. So load is even, and two QPs do not fall into step. One call tries one plane and
//! one EV; a [`Search`] remembers what the earlier calls for that packet found.

use crate::path_scorer::PathScorer;
use crate::profile::{EvLayout, EvSet, Profile};
use crate::random::Random;
use crate::state_trace::{EvStateTrace, SprayerStateTrace};
use crate::{Ev, Plane, Set};

/// A packet passes over no more EVs than this, so that it leaves even if all are congested.
const MAX_SKIPS: u8 = 8;

/// The state of the NIC's ports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Planes {
    /// The planes whose link is up.
    pub up: Set,
    /// The planes that are up and have room for a frame.
    pub open: Set,
}

impl Planes {
    /// The state of the ports as it would be if every plane but `plane` were down.
    pub fn only(self, plane: Plane) -> Self {
        let only = Set(1 << plane.0);
        Self {
            up: self.up & only,
            open: self.open & only,
        }
    }

    /// Whether `plane` is up, but has no room for now.
    pub fn must_wait_for(self, plane: Plane) -> bool {
        (self.up - self.open).has(plane.0)
    }
}

/// The search for one packet's EV.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Search {
    /// The planes found to have no EV for the packet.
    exhausted: Set,
    skips: u8,
    /// An EV or a plane was left out only because the packet avoids it.
    avoided: bool,
    /// The avoided EV is all there is, so it will do.
    allow_avoided: bool,
    /// Only planes that are shut are left, so they will do.
    last_resort: bool,
}

impl Search {
    /// Whether another try would get anywhere, or must wait for a port to drain.
    pub fn can_proceed(&self, planes: Planes) -> bool {
        !self.candidates(planes).is_empty() || self.has_tried_all(planes)
    }

    fn candidates(&self, planes: Planes) -> Set {
        planes.open - self.exhausted
    }

    fn has_tried_all(&self, planes: Planes) -> bool {
        (planes.up - self.exhausted).is_empty()
    }

    fn is_excluded(&self, plane: Plane, scorer: &PathScorer) -> bool {
        !self.last_resort && scorer.shut_planes().has(plane.0)
    }

    /// The last resort once all planes are tried: the peer's word (MRC 7.4.8, EP-6), or the QP's
    /// own verdict, may be out of date.
    fn try_shut_planes(&mut self, scorer: &PathScorer) -> Pick {
        if self.last_resort || scorer.shut_planes().is_empty() {
            return Pick::NoPath;
        }
        (self.last_resort, self.exhausted) = (true, Set::default());
        Pick::Again
    }

    fn exhaust(&mut self, plane: Plane) -> Pick {
        self.exhausted.set(plane.0, true);
        Pick::Again
    }
}

/// The result of one try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// Send the packet on this EV.
    Use(Ev),
    /// This EV skips its turn. Try again.
    Skipped(Ev),
    /// The plane tried had no EV for the packet. Try again.
    Again,
    /// No plane that is up has an EV for the packet.
    NoPath,
}

/// Chooses a candidate that has not had its turn; once all have, a new round begins.
fn take_turn(visited: &mut Set, candidates: Set, key: u8) -> Option<u8> {
    if !candidates.is_empty() && (candidates - *visited).is_empty() {
        *visited = Set::default();
    }
    let chosen = (candidates - *visited).choose(key)?;
    visited.set(chosen, true);
    Some(chosen)
}

/// The rotation of one QP's data over its EVs.
#[derive(Clone, Debug)]
pub struct Sprayer {
    random: Random,
    visited_planes: Set,
    visited: EvSet,
}

impl Sprayer {
    /// A rotation whose order depends only on `seed`.
    pub fn new(seed: u32) -> Self {
        Self {
            random: Random::new(seed),
            visited_planes: Set::default(),
            visited: EvSet::default(),
        }
    }

    /// The state of the QP that has this rotation and `scorer`.
    pub fn state_trace(&self, scorer: &PathScorer) -> SprayerStateTrace {
        SprayerStateTrace {
            random: self.random.state(),
            planes_visited: self.visited_planes.0 as u8,
            ..scorer.state_trace()
        }
    }

    /// What the QP that has this rotation and `scorer` knows of `ev`.
    pub fn ev_trace(&self, scorer: &PathScorer, layout: EvLayout, ev: Ev) -> EvStateTrace {
        EvStateTrace {
            rows_visited: self.visited.rows(layout.plane(ev)).0,
            ..scorer.ev_trace(layout, ev)
        }
    }

    /// One try at an EV for a data packet, which takes `avoid` only if there is no other (MRC
    /// 7.4.4, NACK-7).
    pub fn pick(
        &mut self,
        search: &mut Search,
        avoid: Option<Ev>,
        planes: Planes,
        profile: &Profile,
        scorer: &mut PathScorer,
    ) -> Pick {
        if search.has_tried_all(planes) {
            if !search.avoided || search.allow_avoided {
                return search.try_shut_planes(scorer);
            }
            search.allow_avoided = true;
            search.exhausted = Set::default();
            return Pick::Again;
        }

        let layout = profile.layout();
        let (plane_key, row_key) = self.random.keys(layout);
        let plane = take_turn(
            &mut self.visited_planes,
            search.candidates(planes),
            plane_key,
        );
        let Some(plane) = plane.map(Plane) else {
            return Pick::Again;
        };

        if search.is_excluded(plane, scorer) {
            return search.exhaust(plane);
        }
        let mut rows = scorer.active(profile, plane);
        if let Some(ev) = avoid.filter(|&ev| layout.plane(ev) == plane && !search.allow_avoided) {
            // If the whole plane has failed, a resend there would be lost too.
            if scorer.has_better_plane(plane, planes.up) {
                search.avoided = true;
                return search.exhaust(plane);
            }
            search.avoided |= rows.has(layout.row(ev));
            rows.set(layout.row(ev), false);
        }
        let Some(row) = take_turn(self.visited.rows_mut(plane), rows, row_key) else {
            return search.exhaust(plane);
        };

        let ev = layout.ev(plane, row);
        if scorer.must_skip(ev) && search.skips < MAX_SKIPS {
            scorer.skip_turn(ev, search.skips == 0);
            search.skips += 1;
            return Pick::Skipped(ev);
        }
        scorer.take_turn(ev, plane);
        Pick::Use(ev)
    }
}

/// Where a frame other than data wants to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steering {
    /// On this plane if possible: the request came that way, so it has just been seen to work.
    Prefer(Plane),
    /// On this EV, whatever its state.
    Fixed(Ev),
}

impl Steering {
    /// The part of `planes` that the frame can take.
    pub fn narrow(self, planes: Planes, layout: EvLayout) -> Planes {
        match self {
            Self::Prefer(_) => planes,
            Self::Fixed(ev) => planes.only(layout.plane(ev)),
        }
    }
}

/// One try for a reply, which leaves the rotation of data alone. It prefers a proven path (MRC
/// 7.5.2.1, EV-20), and takes a bad EV rather than none.
pub fn pick_for_reply(
    search: &mut Search,
    steering: Steering,
    planes: Planes,
    profile: &Profile,
    scorer: &PathScorer,
    random: &mut Random,
) -> Pick {
    let layout = profile.layout();
    let planes = steering.narrow(planes, layout);
    if search.has_tried_all(planes) {
        return search.try_shut_planes(scorer);
    }
    let (plane_key, row_key) = random.keys(layout);
    let preferred = match steering {
        Steering::Prefer(plane) => plane,
        Steering::Fixed(ev) if profile.has(ev) => return Pick::Use(ev),
        Steering::Fixed(ev) => return search.exhaust(layout.plane(ev)),
    };

    let open = search.candidates(planes);
    let proven = open & scorer.reverse.planes();
    let candidates = if proven.is_empty() { open } else { proven };
    let preferred = candidates.has(preferred.0).then_some(preferred);
    let Some(plane) = preferred.or_else(|| candidates.choose(plane_key).map(Plane)) else {
        return Pick::Again;
    };

    let usable = scorer.usable(profile, plane);
    let row = (scorer.reverse.row(plane).filter(|&row| usable.has(row)))
        .or_else(|| usable.choose(row_key))
        .or_else(|| profile.allowed(plane).choose(row_key));
    match row.filter(|_| !search.is_excluded(plane, scorer)) {
        Some(row) => Pick::Use(layout.ev(plane, row)),
        None => search.exhaust(plane),
    }
}
