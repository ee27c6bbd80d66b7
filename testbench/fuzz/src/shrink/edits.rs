//! The changes that may make a case smaller.
//!
//! Each list of edits runs backwards through the file, so that a removal moves no part that is
//! still to come.

use toml::{Table, Value};

use crate::parts::{Part, parts, prune};

/// A change to a case's keys. It gives `None` if it no longer applies.
pub type Edit = Box<dyn Fn(&Table) -> Option<Table>>;

/// The keys that say how much work there is, and when.
const AMOUNTS: [&str; 8] = [
    "qps", "count", "until", "lasts", "at", "size", "depth", "fault_at",
];
/// The numbers of messages that are tried in place of a flow's `until`.
const COUNTS: [i64; 3] = [1, 4, 16];

fn select(keys: &Table, is_meant: impl Fn(&Part) -> bool) -> Vec<Part> {
    parts(keys).into_iter().rev().filter(is_meant).collect()
}

fn removal(parts: &[Part]) -> Edit {
    let parts = parts.to_vec();
    Box::new(move |keys| {
        let remove = |keys: Table, part: &Part| part.without(&keys).unwrap_or(keys);
        Some(parts.iter().fold(keys.clone(), remove))
    })
}

fn one_by_one(parts: &[Part]) -> Vec<Edit> {
    parts.chunks(1).map(removal).collect()
}

/// One edit for the parts of each table or list that has several.
fn by_holder(parts: &[Part]) -> Vec<Edit> {
    let holders = parts.chunk_by(Part::is_beside);
    holders.filter(|it| it.len() > 1).map(removal).collect()
}

/// The tables of every list but the flows.
fn tables(keys: &Table) -> Vec<Part> {
    select(keys, |it| it.key().is_none() && it.holder() != Some("flow"))
}

fn settings(keys: &Table) -> Vec<Part> {
    select(keys, |it| it.key().is_some() && it.is_independent())
}

/// Drops all the hostile peers, all the actions, or all the faults of one kind.
pub fn drop_lists(keys: &Table) -> Vec<Edit> {
    let mut tables = tables(keys);
    // A peer needs a phase, and its phases would part it from the next peer.
    tables.retain(|it| it.holder() != Some("phase"));
    tables.chunk_by(Part::is_beside).map(removal).collect()
}

/// Drops one peer, phase, action or fault.
pub fn drop_tables(keys: &Table) -> Vec<Edit> {
    one_by_one(&tables(keys))
}

/// Drops one flow, with the actions that name it.
pub fn drop_flows(keys: &Table) -> Vec<Edit> {
    let flows = keys.get("flow").and_then(Value::as_array);
    let edit = |index| Box::new(move |keys: &Table| without_flow(keys, index)) as Edit;
    (0..flows.map_or(0, Vec::len)).rev().map(edit).collect()
}

fn without_flow(keys: &Table, index: usize) -> Option<Table> {
    let mut keys = keys.clone();
    let flows = keys.get_mut("flow")?.as_array_mut()?;
    (index < flows.len()).then(|| flows.remove(index))?;
    if let Some(Value::Array(actions)) = keys.get_mut("action") {
        actions.retain_mut(|action| match action.get_mut("flow") {
            Some(Value::Integer(flow)) if *flow == index as i64 => false,
            Some(Value::Integer(flow)) => {
                *flow -= i64::from(*flow > index as i64);
                true
            }
            _ => true,
        });
    }
    prune(&mut keys);
    Some(keys)
}

pub fn drop_settings_by_table(keys: &Table) -> Vec<Edit> {
    by_holder(&settings(keys))
}

pub fn drop_settings(keys: &Table) -> Vec<Edit> {
    one_by_one(&settings(keys))
}

/// Drops the keys without which a correct NIC might fail. A flow keeps its end, or it would become
/// a stream that runs far past the failure.
pub fn drop_safeguards(keys: &Table) -> Vec<Edit> {
    let parts = select(keys, |part| match (part.holder(), part.key()) {
        (None, Some("format" | "seed")) | (Some("flow"), Some("count" | "until")) => false,
        _ => !part.is_independent(),
    });
    (by_holder(&parts).into_iter().chain(one_by_one(&parts))).collect()
}

pub fn drop_seed(keys: &Table) -> Vec<Edit> {
    one_by_one(&select(keys, |part| part.key() == Some("seed")))
}

/// Moves the QP settings of an only flow into `[qp]`, so that they are all in one place.
pub fn share_qp_settings(_: &Table) -> Vec<Edit> {
    vec![Box::new(|keys| {
        let mut keys = keys.clone();
        let [Value::Table(flow)] = &mut keys.get_mut("flow")?.as_array_mut()?[..] else {
            return None;
        };
        let own = flow.get("qp")?.as_table()?.clone();
        flow.retain(|key, _| key != "qp");
        keys.get_mut("qp")?.as_table_mut()?.extend(own);
        Some(keys)
    })]
}

/// Has a flow post a few messages, in place of posting until a time.
pub fn count_messages(keys: &Table) -> Vec<Edit> {
    let edit = |part: Part, count: i64| -> Edit {
        Box::new(move |keys| {
            let mut flow = part.get(keys)?.as_table()?.clone();
            flow.get("until").filter(|_| !flow.contains_key("count"))?;
            flow.retain(|key, _| key != "until");
            flow.insert("count".into(), count.into());
            part.replaced(keys, flow.into())
        })
    };
    let flows = select(keys, |it| it.key().is_none() && it.holder() == Some("flow"));
    let edits = (flows.iter()).flat_map(|flow| COUNTS.map(|count| edit(flow.clone(), count)));
    edits.collect()
}

/// Halves each amount, and each list of values.
pub fn halve(keys: &Table) -> Vec<Edit> {
    let mut edits = Vec::<Edit>::new();
    for part in select(keys, |part| part.key().is_some()) {
        let is_amount = part.key().is_some_and(|key| AMOUNTS.contains(&key));
        let halves = match part.get(keys) {
            Some(Value::Array(list)) if list.len() > 1 => {
                let (front, back) = list.split_at(list.len() / 2);
                vec![back.to_vec().into(), front.to_vec().into()]
            }
            Some(value) if is_amount => Vec::from_iter(halved(&value)),
            _ => Vec::new(),
        };
        for half in halves {
            let part = part.clone();
            edits.push(Box::new(move |keys| part.replaced(keys, half.clone())));
        }
    }
    edits
}

/// Halves a number, or the last one in an amount such as `"0..6000"` or `"900ns"`.
fn halved(value: &Value) -> Option<Value> {
    match value {
        Value::Integer(number) => Some((number / 2).into()),
        Value::String(text) => {
            let rest = text.trim_end_matches(|letter: char| !letter.is_ascii_digit());
            let start = rest.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let number: u64 = rest[start.len()..].parse().ok()?;
            Some(format!("{start}{}{}", number / 2, &text[rest.len()..]).into())
        }
        _ => None,
    }
}

#[test]
fn actions_follow_their_flow_when_another_is_dropped() {
    let keys = |text: &str| text.parse::<Table>().unwrap();
    let before = keys(
        "flow = [{ qps = 1 }, { qps = 2 }, { qps = 3 }]
         action = [{ flow = 0 }, { flow = 1 }, { flow = 2 }, { nic = 1 }]",
    );
    let after = keys(
        "flow = [{ qps = 1 }, { qps = 3 }]
         action = [{ flow = 0 }, { flow = 1 }, { nic = 1 }]",
    );
    assert_eq!(without_flow(&before, 1), Some(after));
}
