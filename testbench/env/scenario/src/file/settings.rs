//! Lays the settings of `--set` over a scenario file.

use std::sync::LazyLock;

use mrc_text::{Entry, Error, Node, Place, Setting, Table, Value};
use serde_json::Value as Json;

use super::layers::{child, child_mut, merge, without};
use super::root::schema;

/// The file's JSON Schema, which says whether a key that the file leaves out is a list.
static SCHEMA: LazyLock<Json> =
    LazyLock::new(|| serde_json::from_str(&schema()).expect("the schema is JSON"));

type Steps = [(String, Place)];

/// Applies settings to a file to which its `config` table has been applied. Where two overlap, the
/// one with the longer key wins.
pub fn apply_settings(root: &mut Node, settings: &[Setting]) -> Result<(), Error> {
    let mut settings = Vec::from_iter(settings);
    settings.sort_by_key(|setting| setting.steps.len());
    for Setting { steps, node, .. } in settings {
        let (first, place) = &steps[0];
        if first.eq_ignore_ascii_case("config") {
            return Err((place.error("the `config` table has been applied already"))
                .with_fix("set the key itself, and choose the configuration with --config"));
        }
        let current = with_whole_variants(root);
        merge(root, &changes(Some(&current), &[&*SCHEMA], steps, node)?);
        if first.eq_ignore_ascii_case("qp") {
            set_in_flows(root, steps, node)?;
        }
    }
    Ok(())
}

/// Repeats a setting of `qp` in each flow's own `qp` table, which would otherwise hide it.
fn set_in_flows(root: &mut Node, steps: &Steps, value: &Node) -> Result<(), Error> {
    let Some(Value::Array(flows)) = child_mut(root, "flow").map(|node| &mut node.value) else {
        return Ok(());
    };
    for flow in flows.iter_mut().filter(|flow| child(flow, "qp").is_some()) {
        let changes = changes(Some(flow), &[&*SCHEMA], steps, value)?;
        merge(flow, &changes);
    }
    Ok(())
}

/// The file with each variant given the keys that it inherits, so that a setting can change one
/// item of an inherited list.
fn with_whole_variants(root: &Node) -> Node {
    let (mut whole, mut variants) = (root.clone(), Vec::new());
    let tables = child(root, "variant").and_then(|it| it.table().ok());
    for variant in tables.into_iter().flat_map(Table::iter) {
        let mut node = without(root, &["variant", "config", "expect"]);
        merge(&mut node, &variant.node);
        variants.push(table_of(&variant.key, &variant.place, node));
    }
    for variant in variants {
        merge(&mut whole, &table_of("variant", &root.place, variant));
    }
    whole
}

/// What to merge into `current` so that `value` is at the end of `steps`. `schemas` describe
/// `current`.
fn changes(
    current: Option<&Node>,
    schemas: &[&'static Json],
    steps: &Steps,
    value: &Node,
) -> Result<Node, Error> {
    let [(key, place), rest @ ..] = steps else {
        return Ok(value.clone());
    };
    let forms = Vec::from_iter(schemas.iter().flat_map(|&schema| forms_of(schema)));
    let item_schemas = Vec::from_iter(forms.iter().filter_map(|form| form.get("items")));
    if item_schemas.is_empty() {
        let schema_of_key = |form: &&'static Json| {
            let known = form["properties"].get(key.to_ascii_lowercase());
            known.or_else(|| form.get("additionalProperties"))
        };
        let schemas = Vec::from_iter(forms.iter().filter_map(schema_of_key));
        let inner = changes(current.and_then(|it| child(it, key)), &schemas, rest, value)?;
        return Ok(table_of(key, place, inner));
    }
    let mut items = match current {
        Some(node) => node.array().unwrap_or(std::slice::from_ref(node)).to_vec(),
        None => Vec::new(),
    };
    let (chosen, rest) = match choose_item(&items, steps)? {
        Some(index) => (index..index + 1, rest),
        None => (0..items.len().max(1), steps),
    };
    for index in chosen {
        let changes = changes(items.get(index), &item_schemas, rest, value)?;
        match items.get_mut(index) {
            Some(item) => merge(item, &changes),
            None => items.push(changes),
        }
    }
    let (place, value) = (place.clone(), Value::Array(items));
    Ok(Node { place, value })
}

/// The index of the item that the first step picks, by number or by `name`. The number after the
/// last adds an item. `None` if the step is a key of every item.
fn choose_item(items: &[Node], steps: &Steps) -> Result<Option<usize>, Error> {
    let (key, place) = &steps[0];
    if key.bytes().all(|letter| letter.is_ascii_digit()) {
        let count = items.len();
        let index = key.parse().ok().filter(|&index| index <= count);
        return index.map(Some).ok_or_else(|| {
            (place.error(format!("there is no item {key}: the list has {count}")))
                .with_fix(format!("count from 0; item {count} adds one"))
        });
    }
    let has_name = |item: &Node| {
        let name = child(item, "name").and_then(|name| name.string().ok());
        name.is_some_and(|name| name.eq_ignore_ascii_case(key))
    };
    Ok(items.iter().position(has_name).filter(|_| steps.len() > 1))
}

/// A schema, and each that it refers to or offers as a choice.
fn forms_of(schema: &'static Json) -> Vec<&'static Json> {
    let target = (schema["$ref"].as_str()).and_then(|it| SCHEMA.pointer(it.strip_prefix('#')?));
    let choices = ["allOf", "anyOf", "oneOf"].map(|key| schema[key].as_array());
    let others = choices.into_iter().flatten().flatten().chain(target);
    others.flat_map(forms_of).chain([schema]).collect()
}

fn table_of(key: &str, place: &Place, node: Node) -> Node {
    let (key, place) = (key.to_owned(), place.clone());
    Node {
        place: place.clone(),
        value: Value::Table(Table {
            entries: vec![Entry { key, place, node }],
        }),
    }
}
