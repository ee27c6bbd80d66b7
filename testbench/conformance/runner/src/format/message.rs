//! Whole messages: those that the device is asked to send, and those that the peer sends.

use mrc_text::{Error, Node, Place};
use serde::Deserialize;

use super::expr::{Expr, Scope};
use super::field::{Derived, Field};
use super::row::{COUNT, Key, QP, Row};

/// A `post` step.
#[derive(Clone, Debug)]
pub(crate) struct Post {
    pub wr_id: Option<u64>,
    /// The message to write; `None` for a receive.
    pub write: Option<Message>,
    pub va: Option<u64>,
    pub rkey: Option<u32>,
}

/// A `[[peer.write]]` table.
#[derive(Clone, Debug)]
pub(crate) struct PeerWrite {
    pub place: Place,
    pub qp: u8,
    pub count: Option<Expr>,
    pub message: Message,
    pub first_psn: Option<Expr>,
    pub region: Destination,
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub offset: Option<Expr>,
    pub length: Expr,
    pub immediate: Option<u32>,
}

/// The region of the device's memory that a peer's write goes to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Destination {
    #[default]
    Target,
    ReadOnly,
}

const LENGTH: Key = ("length", "Bytes in the message.");
const OFFSET: Key = (
    "offset",
    "Its place in its region; by default, after the last message.",
);
const IMMEDIATE: Key = ("immediate", "Makes it a WriteIMM.");
const WR_ID: Key = (
    "wr_id",
    "Comes back in the completion; by default, a count from 1.",
);

impl Message {
    fn take(row: &mut Row, scope: &Scope) -> Result<Self, Error> {
        let length = row.read("length", |node| scope.number(node))?;
        Ok(Self {
            offset: row.read("offset", |node| scope.number(node))?,
            length: length.ok_or_else(|| row.missing("length", "\"4KiB\""))?,
            immediate: row.read("immediate", |node| node.read())?,
        })
    }
}

impl Post {
    pub(super) const KEYS: &[Key] = &[
        WR_ID,
        LENGTH,
        OFFSET,
        IMMEDIATE,
        ("va", "Where the peer is to place it."),
        ("rkey", "The peer's key for that address."),
    ];

    pub(super) fn read(what: &Node, row: &mut Row, scope: &Scope) -> Result<Self, Error> {
        let mut post = Self {
            wr_id: row.read("wr_id", |node| node.read())?,
            write: None,
            va: None,
            rkey: None,
        };
        if what.one_of(&["write", "receive"])? == "receive" {
            return row.allow(&[WR_ID]).map(|()| post);
        }
        row.allow(Self::KEYS)?;
        post.write = Some(Message::take(row, scope)?);
        post.va = row.read("va", |node| node.read())?;
        post.rkey = row.read("rkey", |node| node.read())?;
        Ok(post)
    }
}

impl PeerWrite {
    pub(super) const KEYS: &[Key] = &[
        LENGTH,
        OFFSET,
        IMMEDIATE,
        ("first_psn", "Its first PSN; by default, the next one."),
        ("region", "\"target\", the default, or \"read_only\"."),
        QP,
        COUNT,
    ];

    pub(super) fn read(mut row: Row, scope: &Scope) -> Result<Self, Error> {
        row.allow(Self::KEYS)?;
        let psn = Field::Derived(Derived::AckPsn);
        Ok(Self {
            qp: row.read("qp", |node| scope.qp(node))?.unwrap_or(0),
            count: row.read("count", |node| scope.number(node))?,
            message: Message::take(&mut row, scope)?,
            first_psn: row.read("first_psn", |node| scope.value(psn, node))?,
            region: row.read("region", |node| node.read())?.unwrap_or_default(),
            place: row.place,
        })
    }
}
