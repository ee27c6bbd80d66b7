//! The JSON Schema of steps and peer writes, for editors. It lists the keys; only the parser checks
//! their values.

use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::field::{Field, Subject};
use super::host::{ActionKind, HostStep};
use super::message::{PeerWrite, Post};
use super::row::{COUNT, Key, QP};
use super::step::{EXPECT_KEYS, EXPECT_NONE_KEYS, INJECT_KEYS};
use crate::Level;

type Properties = Map<String, Value>;

pub(super) fn peer_writes(generator: &mut SchemaGenerator) -> Schema {
    repeatable("PeerWrite", described(PeerWrite::KEYS), generator)
}

pub(super) fn steps(generator: &mut SchemaGenerator) -> Schema {
    let reference = define("Fields", closed(fields(|_| true)), generator);
    let rules = json!({
        "type": "object",
        "propertyNames": { "pattern": "^[A-Za-z]+-[0-9]+$" },
        "additionalProperties": reference,
    });
    let rules = define("Rules", rules, generator);
    let mut keys = described(
        &[
            Post::KEYS,
            HostStep::KEYS,
            INJECT_KEYS,
            EXPECT_KEYS,
            EXPECT_NONE_KEYS,
            &[QP, COUNT],
        ]
        .concat(),
    );
    let names = |subjects: &[Subject]| subjects.iter().map(|it| it.name()).collect();
    let verbs: [(_, Vec<_>, _); 5] = [
        ("post", vec!["write", "receive"], "Posts a work request."),
        (
            "host",
            ActionKind::ALL.iter().map(|kind| kind.name()).collect(),
            "Acts as the controller, the driver or the cabling.",
        ),
        ("inject", names(Subject::INJECTABLE), "Delivers a frame."),
        (
            "expect",
            names(Subject::ALL),
            "Waits for an event, and checks it.",
        ),
        ("expect_none", names(Subject::events()), "Forbids an event."),
    ];
    for (verb, choices, description) in verbs {
        let list = json!({ "type": "array", "items": { "enum": choices } });
        let choices = json!([{ "enum": choices }, list]);
        keys.insert(
            verb.into(),
            json!({ "description": description, "anyOf": choices }),
        );
    }
    keys.extend(described(&[(
        "wait",
        "Lets time pass, and forgets unclaimed events.",
    )]));
    keys.extend(["match", "in_flight", "sack"].map(|key| (key.into(), reference.clone())));
    keys.extend(Level::ALL.map(|level| (level.name().into(), rules.clone())));
    for (name, _) in fields(Field::is_settable) {
        let shared = json!({ "$ref": format!("#/definitions/Fields/properties/{name}") });
        keys.insert(name, shared);
    }
    repeatable("Step", keys, generator)
}

/// A list of tables with these keys, each of which may also come under `each`.
fn repeatable(name: &str, mut keys: Properties, generator: &mut SchemaGenerator) -> Schema {
    keys.insert(
        "each".into(),
        json!({ "$ref": format!("#/definitions/{name}") }),
    );
    keys.insert("repeat".into(), json!({ "type": "integer", "minimum": 1 }));
    json_schema!({ "type": "array", "items": define(name, closed(keys), generator) })
}

fn define(name: &str, schema: Value, generator: &mut SchemaGenerator) -> Value {
    generator.definitions_mut().insert(name.into(), schema);
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn closed(properties: Properties) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn described(keys: &[Key]) -> Properties {
    let property = |(name, text): &Key| ((*name).into(), json!({ "description": text }));
    keys.iter().map(property).collect()
}

/// The chosen fields, with those of each header in a table of their own.
fn fields(is_chosen: fn(Field) -> bool) -> Properties {
    let mut top = Properties::new();
    for field in Field::all().filter(|field| is_chosen(*field)) {
        match field.name().split_once('.') {
            Some((header, name)) => {
                let header = top.entry(header).or_insert(closed(Properties::new()));
                header["properties"][name] = json!(true);
            }
            None => _ = top.insert(field.name().into(), json!(true)),
        }
    }
    top
}
