//! A serde deserializer for the TOML tree. It ignores letter case, refuses unknown keys, and gives
//! each error a place.

use std::fmt::Display;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Expected, Unexpected, Visitor};

use crate::node::missing_key;
use crate::{Entry, Error, Node, Table, Value, names};

type Names = &'static [&'static str];

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message)
    }

    fn invalid_type(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        match found {
            Unexpected::Seq => Self::new(format!("expected {wanted}, found a list")),
            Unexpected::Map => Self::new(format!("expected {wanted}, found a table")),
            _ => Self::new(format!("expected {wanted}, found {found}")),
        }
    }

    fn invalid_value(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        Self::invalid_type(found, wanted)
    }

    fn unknown_variant(written: &str, known: Names) -> Self {
        names::unknown("name", written, known)
    }

    fn unknown_field(written: &str, known: Names) -> Self {
        names::unknown("key", written, known)
    }

    fn missing_field(key: &'static str) -> Self {
        missing_key(key)
    }
}

/// Integers are checked here so that the message gives the range, not a Rust type.
macro_rules! integers {
    ($($method:ident $visit:ident $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            let number = match self.value {
                Value::Integer(number) => <$type>::try_from(number).ok(),
                _ => None,
            };
            let wanted = || format!("an integer from {} to {}", <$type>::MIN, <$type>::MAX);
            visitor.$visit(number.ok_or_else(|| self.mismatch(&wanted()))?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &'de Node {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.value {
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Integer(number) => match (i64::try_from(*number), u64::try_from(*number)) {
                (Ok(signed), _) => visitor.visit_i64(signed),
                (_, Ok(unsigned)) => visitor.visit_u64(unsigned),
                _ => visitor.visit_i128(*number),
            },
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Boolean(truth) => visitor.visit_bool(*truth),
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::Table(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut items = Items(self.array()?.iter());
        let value = visitor.visit_seq(&mut items)?;
        match items.0.next() {
            Some(extra) => Err(extra.error("the list has too many items")),
            None => Ok(value),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(Keys::of(self, None)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(Keys::of(self, Some(fields))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let choice = match &self.value {
            Value::String(_) => Choice {
                name: self.one_of(variants)?,
                value: None,
            },
            Value::Table(Table { entries }) if !entries.is_empty() => {
                let resolve = |entry: &Entry| {
                    names::resolve("key", &entry.key, variants).map_err(|it| it.or_at(&entry.place))
                };
                let name = resolve(&entries[0])?;
                if let Some(second) = entries.get(1) {
                    let cause = format!("`{}` cannot go with `{name}`", resolve(second)?);
                    return Err(second.place.error(cause).with_fix("keep one of them"));
                }
                let value = Some(&entries[0].node);
                Choice { name, value }
            }
            _ => return Err(self.mismatch(&format!("one of {}", variants.join(", ")))),
        };
        visitor.visit_enum(choice)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    integers! {
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32, deserialize_u64 visit_u64 u64,
        deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32, deserialize_i64 visit_i64 i64
    }

    serde::forward_to_deserialize_any! {
        bool i128 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        tuple tuple_struct identifier ignored_any
    }
}

fn read_seed<'de, S: DeserializeSeed<'de>>(seed: S, node: &'de Node) -> Result<S::Value, Error> {
    seed.deserialize(node)
        .map_err(|error| error.or_at(&node.place))
}

struct Items<'de>(std::slice::Iter<'de, Node>);

impl<'de> de::SeqAccess<'de> for Items<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.0.next().map(|node| read_seed(seed, node)).transpose()
    }
}

struct Keys<'de> {
    entries: std::slice::Iter<'de, Entry>,
    /// The keys of a struct; a map takes any.
    known: Option<Names>,
    value: &'de Node,
}

impl<'de> Keys<'de> {
    fn of(node: &'de Node, known: Option<Names>) -> Result<Self, Error> {
        Ok(Self {
            entries: node.table()?.iter(),
            known,
            value: node,
        })
    }
}

impl<'de> de::MapAccess<'de> for Keys<'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some(entry) = self.entries.next() else {
            return Ok(None);
        };
        self.value = &entry.node;
        let key = match self.known {
            Some(known) => names::resolve("key", &entry.key, known)
                .and_then(|key| seed.deserialize(BorrowedStrDeserializer::new(key))),
            // A map's key may be an enum, whose letter case is as free as any other name's.
            None => seed.deserialize(MapKey(&entry.key)),
        };
        key.map(Some).map_err(|error| error.or_at(&entry.place))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        read_seed(seed, self.value)
    }
}

/// One of an enum's variants: a name in quotes, or a key with a value.
struct Choice<'de> {
    name: &'static str,
    value: Option<&'de Node>,
}

impl<'de> Choice<'de> {
    fn read<T>(self, read: impl FnOnce(&'de Node) -> Result<T, Error>) -> Result<T, Error> {
        let Some(node) = self.value else {
            let error = Error::new(format!("`{}` needs a value", self.name));
            return Err(error.with_fix(format!("write `{{ {} = ... }}`", self.name)));
        };
        read(node).map_err(|error| error.or_at(&node.place))
    }
}

impl<'de> de::EnumAccess<'de> for Choice<'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        let name = BorrowedStrDeserializer::<Error>::new(self.name);
        Ok((seed.deserialize(name)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Choice<'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.value.map_or(Ok(()), |node| {
            let error = node.error(format!("`{}` takes no value", self.name));
            Err(error.with_fix(format!("write just its name, in quotes: \"{}\"", self.name)))
        })
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        self.read(|node| seed.deserialize(node))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _len: usize, visitor: V) -> Result<V::Value, Error> {
        self.read(|node| node.deserialize_seq(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Error> {
        self.read(|node| node.deserialize_struct("", fields, visitor))
    }
}

struct MapKey<'de>(&'de str);

impl<'de> Deserializer<'de> for MapKey<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(BorrowedStrDeserializer::new(names::resolve(
            "key", self.0, variants,
        )?))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        option unit unit_struct newtype_struct seq tuple tuple_struct map struct identifier
        ignored_any
    }
}
