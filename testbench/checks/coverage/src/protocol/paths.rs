//! The EVs that one QP sends on, and what it hears of them.

use std::collections::BTreeMap;

use mrc_wire::Headers;

use crate::bins::Bins;
use crate::plan::protocol::Group;

/// A design may draw a new entropy for each packet, so only this many are followed.
const MAX_EVS: usize = 4096;

/// An EV, as a frame shows it (EV-2).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path {
    /// The UDP source port, the flow label and any SRv6 path, folded together.
    ev: u64,
    pub plane: u8,
}

impl Path {
    pub fn of(headers: &Headers, plane: u8) -> Self {
        let route = headers.srv6.map_or(0, |srv6| {
            let segment = srv6.routing.map_or(0, |it| it.segment.to_bits());
            srv6.outer.dst.to_bits() ^ segment.rotate_left(7)
        });
        let entropy = u64::from(headers.udp.sport) << 20 | u64::from(headers.ip.flow_label());
        let ev = entropy ^ ((route >> 64) as u64 ^ route as u64).rotate_left(36);
        Self { ev, plane }
    }
}

#[derive(Default)]
struct Ev {
    /// How many packets the QP had sent when the EV last carried one.
    used_at: usize,
    /// The last two pieces of bad news, the later first.
    news: [Option<&'static str>; 2],
    /// Bad news has come since the EV's last packet.
    is_suspect: bool,
    is_probed: bool,
    /// How often the EV has been used again after bad news.
    returns: usize,
}

#[derive(Default)]
pub struct Paths {
    evs: BTreeMap<Path, Ev>,
    packets: usize,
}

impl Paths {
    pub fn send(&mut self, path: Path, bins: &mut Bins<Group>) {
        self.packets += 1;
        let known = self.evs.len();
        if known == MAX_EVS && !self.evs.contains_key(&path) {
            return;
        }
        let ev = self.evs.entry(path).or_default();
        if let Some(news) = ev.news[0].filter(|_| ev.is_suspect) {
            // In a random order, an EV may come first in one pass and last in the next.
            let absence = match ev.is_probed {
                true => "probed",
                false if self.packets - ev.used_at >= 2 * known => "avoided",
                false => "next_turn",
            };
            ev.returns += 1;
            bins.hit(Group::EvReuse, (news, absence, ev.returns));
        }
        (ev.used_at, ev.is_suspect, ev.is_probed) = (self.packets, false, false);
    }

    pub fn probe(&mut self, path: Path) {
        if let Some(ev) = self.evs.get_mut(&path) {
            ev.is_probed = ev.is_suspect;
        }
    }

    pub fn blame(&mut self, path: Path, news: &'static str, bins: &mut Bins<Group>) {
        if let Some(ev) = self.evs.get_mut(&path) {
            ev.is_suspect = true;
            if let [Some(second), Some(first)] = ev.news {
                bins.hit(Group::EvSequence, (first, second, news));
            }
            ev.news = [Some(news), ev.news[0]];
        }
    }
}
