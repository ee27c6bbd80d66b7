//! Lays one table of a file over another: a `config` table, a variant, or a flow's own `qp`.

use mrc_text::{Entry, Error, Node, Table, Value};

use crate::preset::Preset;

/// The keys of `[network]` that mean nothing in a pair, or else in any other topology.
pub fn inapplicable_keys(is_pair: bool) -> &'static [&'static str] {
    match is_pair {
        true => &["link_delay"],
        false => &["paths", "base_rtt", "skew"],
    }
}

pub fn child<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    node.table().ok()?.get(key)
}

pub fn child_mut<'a>(node: &'a mut Node, key: &str) -> Option<&'a mut Node> {
    let Value::Table(Table { entries }) = &mut node.value else {
        return None;
    };
    let entry = entries.iter_mut().find(|entry| entry.is(key))?;
    Some(&mut entry.node)
}

/// Tables merge key by key; anything else in `over` replaces what is in `base`.
pub fn merge(base: &mut Node, over: &Node) {
    let (Value::Table(table), Value::Table(changes)) = (&mut base.value, &over.value) else {
        return base.clone_from(over);
    };
    for change in changes.iter() {
        match table.entries.iter_mut().find(|entry| entry.is(&change.key)) {
            Some(entry) => {
                if entry.is("network") {
                    clear_old_topology(&mut entry.node, &change.node);
                }
                merge(&mut entry.node, &change.node);
            }
            None => table.entries.push(change.clone()),
        }
    }
}

/// If `over` has a `topology` of another kind, takes out the old one and its keys.
fn clear_old_topology(network: &mut Node, over: &Node) {
    let (Value::Table(table), Some(new)) = (&mut network.value, child(over, "topology")) else {
        return;
    };
    let stale = inapplicable_keys(new.one_of(&["pair"]).is_ok());
    table.entries.retain(|entry| match entry.is("topology") {
        true => share_a_key(&entry.node, new),
        false => !stale.iter().any(|key| entry.is(key)),
    });
}

fn share_a_key(a: &Node, b: &Node) -> bool {
    (a.table()).is_ok_and(|table| table.iter().any(|entry| child(b, &entry.key).is_some()))
}

pub fn apply_config(root: &mut Node, preset: Preset) -> Result<(), Error> {
    let Some(configs) = child(root, "config").cloned() else {
        return Ok(());
    };
    configs
        .table()?
        .check_keys(&Preset::ALL.map(Preset::name))?;
    for config in configs.table()?.iter() {
        if let Some(nested) = child(&config.node, "config") {
            return Err(nested.error("a `config` table cannot hold another"));
        }
        if config.is(preset.name()) {
            merge(root, &config.node);
        }
    }
    Ok(())
}

/// Gives each flow a `qp` table: the top-level one, with the flow's own keys over it.
pub fn share_qp_settings(root: &mut Node) {
    let Some(shared) = child(root, "qp").cloned() else {
        return;
    };
    let Some(Value::Array(flows)) = child_mut(root, "flow").map(|node| &mut node.value) else {
        return;
    };
    for flow in flows {
        if let Some(own) = child_mut(flow, "qp") {
            let changes = std::mem::replace(own, shared.clone());
            merge(own, &changes);
        } else if let Value::Table(table) = &mut flow.value {
            table.entries.push(Entry {
                key: "qp".into(),
                place: shared.place.clone(),
                node: shared.clone(),
            });
        }
    }
}

pub fn without(root: &Node, keys: &[&str]) -> Node {
    let mut root = root.clone();
    if let Value::Table(Table { entries }) = &mut root.value {
        entries.retain(|entry| !keys.iter().any(|key| entry.is(key)));
    }
    root
}
