//! The source file's contents, checked, with a group added for each set of counters.

use std::collections::HashMap;
use std::error::Error;

use serde::Deserialize;

/// The first line of each generated file.
pub const NOTICE: &str =
    "Generated from the TOML in rtl/registers by `make registers`. Do not edit.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    format: u32,
    pub address_bits: u32,
    #[serde(rename = "group")]
    pub groups: Vec<Group>,
    pub codes: Vec<Codes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Size,
    Status,
    Command,
    Setting,
    Operand,
    Counter,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub kind: Kind,
    pub doc: String,
    pub registers: Vec<Register>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Register {
    pub name: String,
    pub at: u32,
    pub bits: u32,
    #[serde(default)]
    pub reset: u32,
    pub codes: Option<String>,
    pub doc: String,
    /// Empty if the register is one number.
    #[serde(default, rename = "fields")]
    pub named_fields: Vec<Field>,
}

/// Some bits of a register, from bit `low` up.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub name: String,
    pub low: u32,
    pub bits: u32,
    pub codes: Option<String>,
    pub doc: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Codes {
    pub name: String,
    pub bits: u32,
    pub doc: String,
    pub counters: Option<Counters>,
    pub values: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counters {
    prefix: String,
    pub at: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Value {
    pub name: String,
    pub value: u32,
    pub doc: String,
}

/// One word of a register: its address, and the register's bits `high` to `low`.
pub struct Word {
    pub at: u32,
    pub high: u32,
    pub low: u32,
}

impl Field {
    /// The only field of a word.
    pub fn whole(bits: u32, codes: Option<String>, doc: String) -> Self {
        Self {
            name: "value".into(),
            low: 0,
            bits,
            codes,
            doc,
        }
    }

    pub fn high(&self) -> u32 {
        self.low + self.bits - 1
    }
}

impl Register {
    pub fn fields(&self) -> Vec<Field> {
        match self.named_fields.is_empty() {
            true => vec![Field::whole(
                self.bits,
                self.codes.clone(),
                self.doc.clone(),
            )],
            false => self.named_fields.clone(),
        }
    }

    fn check_fields(&self) -> Result<(), String> {
        let mut free = 0;
        for field in &self.named_fields {
            if field.bits == 0 || field.low < free || field.high() >= self.bits || self.bits > 32 {
                return Err(format!(
                    "{}.{} must lie above the field before it, in a register of one word",
                    self.name, field.name
                ));
            }
            free = field.high() + 1;
        }
        Ok(())
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        (0..self.bits).step_by(32).map(|low| Word {
            at: self.at + low / 8,
            high: (low + 32).min(self.bits) - 1,
            low,
        })
    }
}

impl Codes {
    fn counter_group(&self) -> Option<Group> {
        let Counters { prefix, at } = self.counters.as_ref()?;
        let counter = |value: &Value| Register {
            name: format!("{prefix}_{}", value.name),
            at: at + 4 * value.value,
            bits: 32,
            reset: 0,
            codes: None,
            doc: value.doc.clone(),
            named_fields: Vec::new(),
        };
        Some(Group {
            kind: Kind::Counter,
            doc: self.doc.clone(),
            registers: self.values.iter().map(counter).collect(),
        })
    }
}

impl Map {
    pub fn parse(text: &str) -> Result<Self, Box<dyn Error>> {
        let mut map: Self = toml::from_str(text)?;
        if map.format != 1 {
            return Err(format!("format {} is not 1", map.format).into());
        }
        map.groups
            .extend(map.codes.iter().filter_map(Codes::counter_group));
        map.check_addresses()?;
        map.registers().try_for_each(|(_, it)| it.check_fields())?;
        Ok(map)
    }

    pub fn registers(&self) -> impl Iterator<Item = (Kind, &Register)> {
        self.groups
            .iter()
            .flat_map(|group| group.registers.iter().map(|r| (group.kind, r)))
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Register> {
        self.registers()
            .filter(move |(k, _)| *k == kind)
            .map(|(_, register)| register)
    }

    fn check_addresses(&self) -> Result<(), String> {
        let mut owners = HashMap::new();
        for (_, register) in self.registers() {
            let name = &register.name;
            for Word { at, .. } in register.words() {
                if at % 4 != 0 || at >> self.address_bits != 0 {
                    return Err(format!(
                        "{name} is at {at:#05x}, which is no word of the map"
                    ));
                }
                if let Some(other) = owners.insert(at, name) {
                    return Err(format!("{name} and {other} are both at {at:#05x}"));
                }
            }
        }
        Ok(())
    }
}
