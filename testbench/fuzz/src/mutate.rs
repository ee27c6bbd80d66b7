//! Mutates a case that reached new coverage into a new case.

use fastrand::Rng;
use mrc_text::Duration;
use toml::{Table, Value};

use crate::parts::{Part, parts};

const MAX_PSN: i64 = 0xff_ffff;
const MAX_EDITS: usize = 6;
/// With more tables than this a case only loses them, or its descendants would grow ever slower.
const MAX_TABLES: usize = 32;

/// How long a fault that had no end lasts in a mutated case, and how often it repeats.
const MAX_FAULT: Duration = Duration::from_ns(30_000);
const MAX_REPEATS: i64 = 4;

/// Keys of a user's file that would no longer be true of a mutated case.
const NOT_INHERITED: [&str; 5] = ["description", "expect", "during", "variant", "config"];

/// `parent` with the seed and a few parts of `donor`, and without a few of its own.
pub fn splice(parent: &Table, donor: &Table, random: &mut Rng) -> Table {
    let mut child = parent.clone();
    child.retain(|key, _| !NOT_INHERITED.contains(&key));
    child.extend(donor.get("seed").map(|seed| ("seed".into(), seed.clone())));
    if random.u8(..4) == 0 {
        start_near_wrap(&mut child, random);
    }
    // Few edits are the likelier, as each may undo what made the parent rare.
    for _ in 0..random.usize(..=MAX_EDITS).min(random.usize(..=MAX_EDITS)) {
        let is_table = random.bool();
        let of_kind = |keys| {
            let is_match = |part: &Part| part.is_independent() && part.key().is_none() == is_table;
            Vec::from_iter(parts(keys).into_iter().filter(is_match))
        };
        let (own, offered) = (of_kind(&child), of_kind(donor));
        let edited = match random.u8(..3) == 0 || (is_table && own.len() > MAX_TABLES) {
            true => random.choice(own).and_then(|part| part.without(&child)),
            false => (random.choice(offered)).and_then(|part| part.with(&child, part.get(donor)?)),
        };
        if let Some(edited) = edited {
            child = edited;
            end_faults(&mut child);
        }
    }
    child
}

/// Ends each fault of the network that a user's file leaves on for good. An edit may have made it
/// one that no NIC survives.
fn end_faults(keys: &mut Table) {
    let lists = keys.get_mut("network").and_then(Value::as_table_mut);
    let rules = (lists
        .into_iter()
        .flatten()
        .filter_map(|it| it.1.as_array_mut()))
    .flat_map(|list| list.iter_mut().filter_map(Value::as_table_mut));
    for rule in rules {
        if rule.contains_key("every") {
            rule.entry("times").or_insert(MAX_REPEATS.into());
        } else if !rule.contains_key("until") {
            let at = rule.get("at").and_then(Value::as_str);
            let Duration(at) = at.and_then(|it| it.parse().ok()).unwrap_or(Duration(0));
            rule.insert("until".into(), format!("{}ps", at + MAX_FAULT.ps()).into());
        }
    }
}

/// Has each flow cross the PSN wrap within its first 256 packets, and mostly much sooner.
fn start_near_wrap(keys: &mut Table, random: &mut Rng) {
    let flows = keys.get_mut("flow").and_then(Value::as_array_mut);
    for flow in flows.into_iter().flatten().filter_map(Value::as_table_mut) {
        if let Value::Table(qp) = flow.entry("qp").or_insert(Table::new().into()) {
            let first_psn = MAX_PSN - (random.i64(0..256) >> random.u32(..8));
            qp.insert("first_psn".into(), first_psn.into());
        }
    }
}

#[test]
fn an_edit_leaves_no_fault_without_an_end() {
    let parent = "network.path = [{ trim = '15%', at = '1us' }, { until = '1us', every = '2us' }]";
    let donor = "network.path = [{ trim = '100%', until = '2us' }]";
    let [parent, donor] = [parent, donor].map(|it| it.parse::<Table>().unwrap());
    let children = (0..200).map(|seed| splice(&parent, &donor, &mut Rng::with_seed(seed)));
    let edited = Vec::from_iter(children.filter(|it| *it != parent).map(|it| it.to_string()));
    assert!((edited.iter()).any(|it| it.contains("100%") && it.contains("31000000ps")));
    for rule in edited.iter().flat_map(|it| it.split("[[").skip(1)) {
        assert!(
            rule.contains("until") && (rule.contains("times") || !rule.contains("every")),
            "{rule}"
        );
    }
}
