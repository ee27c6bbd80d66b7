//! Which NICs a flow joins: its `pattern`, `from`, `to`, `nics` and `rails`.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use mrc_fabric::Size;
use mrc_text::{Error, Probability};

use super::bounds::{MAX_BUSY_NICS, check_connections};
use super::keys::KeyChecker;
use super::permutation::{derangement, with_local_share};
use crate::file::flow::{Flow, Pattern};
use crate::file::values::NicRange;

/// Two NICs that a flow joins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NicPair {
    pub from: usize,
    pub to: usize,
}

impl Flow {
    /// The pairs of NICs that the flow joins, in a network whose NICs each have `qps` QPs.
    pub fn pairs(
        &self,
        size: Size,
        qps: usize,
        keys: &KeyChecker<'_>,
    ) -> Result<Vec<NicPair>, Error> {
        let names_ends = matches!(self.pattern, Pattern::Pairs | Pattern::Incast);
        let (count, is_permutation) = (size.nics(), self.pattern == Pattern::Permutation);
        let is_ring = self.pattern == Pattern::RingAllReduce;
        for (key, is_given, fits) in [
            ("from", !self.from.0.is_empty(), names_ends),
            ("to", !self.to.0.is_empty(), names_ends),
            ("both_ways", self.both_ways, names_ends || is_permutation),
            ("nics", !self.nics.0.is_empty(), !names_ends),
            ("rails", self.rails.is_some(), !names_ends),
            ("local", self.local.is_some(), is_permutation),
            ("shuffle", self.shuffle.is_some(), is_permutation),
            ("slices", self.slices.is_some(), is_ring),
            ("until", self.until.is_some(), !is_ring),
            ("signal_every", self.signal_every != 1, !is_ring),
            ("fault", self.fault.is_some(), !is_ring),
            ("write_imm", self.write_imm != Probability::NEVER, !is_ring),
        ] {
            keys.require(fits || !is_given, key, "has no meaning for this `pattern`")?;
        }
        if names_ends {
            return self.named_pairs(count, keys);
        }
        let nics = match &self.nics.0[..] {
            [] => list(&[NicRange::ALL], count, "nics", keys)?,
            ranges => list(ranges, count, "nics", keys)?,
        };
        keys.require(nics.len() > 1, "nics", "needs at least 2 NICs")?;
        let rails = self.split_into_rails(&nics, keys)?;
        if self.pattern == Pattern::AllToAll {
            let peers = rails[0].len() - 1;
            let cause = format_args!("needs {peers} QPs on each NIC, which has {qps}");
            keys.require(peers <= qps, "pattern", cause)?;
            check_connections(nics.len() * peers / 2, "pattern", keys)?;
        }
        let (mut pairs, random) = (Vec::new(), &mut Rng::with_seed(self.shuffle.unwrap_or(1)));
        for nics in &rails {
            let among = self.pairs_among(nics, size, random);
            pairs.extend(among.map_err(|cause| keys.error("local", cause))?);
        }
        Ok(pairs)
    }

    /// The rails that have any of these NICs. All have equally many.
    fn split_into_rails(
        &self,
        nics: &[usize],
        keys: &KeyChecker<'_>,
    ) -> Result<Vec<Vec<usize>>, Error> {
        keys.within("rails", self.rails, 1..=MAX_BUSY_NICS)?;
        let mut rails: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &nic in nics {
            rails.entry(self.rail_of(nic)).or_default().push(nic);
        }
        let first = self.rail_of(nics[0]);
        let count = rails[&first].len();
        for (rail, own) in rails.iter().map(|(rail, nics)| (rail, nics.len())) {
            let cause = format_args!("leaves one NIC alone on rail {rail}");
            keys.require(own > 1, "rails", cause)?;
            let cause = format_args!("puts {count} NICs on rail {first}, but {own} on rail {rail}");
            keys.require(own == count, "rails", cause)?;
        }
        Ok(rails.into_values().collect())
    }

    pub fn rail_of(&self, nic: usize) -> usize {
        nic % self.rails.unwrap_or(1)
    }

    /// The pairs on one rail. An error gives the cause for which `local` cannot be met.
    fn pairs_among(
        &self,
        nics: &[usize],
        size: Size,
        random: &mut Rng,
    ) -> Result<Vec<NicPair>, String> {
        let pair = |(&from, &to): (&usize, &usize)| NicPair { from, to };
        let peers = match (self.pattern, self.local) {
            (Pattern::AllToAll, _) => {
                let later = |(index, from)| nics[index + 1..].iter().map(move |to| (from, to));
                let all = nics.iter().enumerate().flat_map(later);
                return Ok(all.map(pair).collect());
            }
            (Pattern::Permutation, None) => derangement(nics, random),
            (Pattern::Permutation, Some(share)) => with_local_share(nics, share, size, random)?,
            _ => [&nics[1..], &nics[..1]].concat(),
        };
        Ok(nics.iter().zip(&peers).map(pair).collect())
    }

    fn named_pairs(&self, count: usize, keys: &KeyChecker<'_>) -> Result<Vec<NicPair>, Error> {
        let mut senders = list(&self.from.0, count, "from", keys)?;
        let mut receivers = list(&self.to.0, count, "to", keys)?;
        if self.pattern == Pattern::Incast {
            keys.require(
                receivers.len() == 1,
                "to",
                "must name the one NIC that receives",
            )?;
            keys.require(
                !senders.is_empty(),
                "from",
                "is missing; name the NICs that send",
            )?;
            receivers = receivers.repeat(senders.len());
        }
        if senders.is_empty() {
            senders.push(0);
        }
        if receivers.is_empty() {
            keys.require(count == 2, "to", "is missing; name the NICs that receive")?;
            receivers.extend(senders.iter().map(|sender| 1 - sender));
        }
        let (named, needed) = (receivers.len(), senders.len());
        let cause = format_args!("names {named} NICs, and `from` {needed}; they go in pairs");
        keys.require(named == needed, "to", cause)?;
        let pair = |(from, to)| {
            keys.require(
                from != to,
                "to",
                format_args!("has NIC {to} write to itself"),
            )?;
            Ok(NicPair { from, to })
        };
        senders.into_iter().zip(receivers).map(pair).collect()
    }
}

impl NicRange {
    /// Refuses a NIC that a network of `count` lacks.
    pub fn check(self, count: usize, key: &str, keys: &KeyChecker<'_>) -> Result<(), Error> {
        keys.within(key, self.last, 0..=count - 1)
    }
}

/// The NICs that a key names, in its order.
fn list(
    ranges: &[NicRange],
    count: usize,
    key: &str,
    keys: &KeyChecker<'_>,
) -> Result<Vec<usize>, Error> {
    let (mut nics, mut seen) = (Vec::new(), HashSet::new());
    for range in ranges {
        range.check(count, key, keys)?;
        let numbers = range.first..range.last.map_or(count, |last| last + 1);
        let cause = format_args!("names more than the {MAX_BUSY_NICS} NICs that may have work");
        keys.require(nics.len() + numbers.len() <= MAX_BUSY_NICS, key, cause)?;
        for nic in numbers {
            keys.require(seen.insert(nic), key, format_args!("repeats NIC {nic}"))?;
            nics.push(nic);
        }
    }
    Ok(nics)
}
