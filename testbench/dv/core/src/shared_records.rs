//! The records that several components share: work requests, completions and frames.

use mrc_verbs::{Completion, QpEvent, Queue, Status, Work, Write};

use crate::fields::Fields;
use crate::{Error, Record};

/// The `post_write` or `post_receive` record for `work`.
pub(crate) fn work_record(qpn: u32, work: &Work) -> Record {
    let record = |kind, wr_id| Record::new(kind).with("qpn", qpn).with("wr_id", wr_id);
    match work {
        Work::Receive { wr_id } => record("post_receive", *wr_id),
        Work::Write(write) => record("post_write", write.wr_id)
            .with("local_address", write.local_address)
            .with("lkey", write.lkey)
            .with("length", write.length)
            .with("remote_address", write.remote_address)
            .with("rkey", write.rkey)
            .with_some("immediate", write.immediate),
    }
}

/// The work of a `post_write` or a `post_receive`.
pub(crate) fn read_work(kind: &str, fields: &mut Fields<'_>) -> Result<Work, Error> {
    let wr_id = fields.require("wr_id")?;
    if kind == "post_receive" {
        return Ok(Work::Receive { wr_id });
    }
    Ok(Work::Write(Write {
        wr_id,
        local_address: fields.or("local_address", 0)?,
        lkey: fields.or("lkey", 0)?,
        length: fields.require("length")?,
        remote_address: fields.require("remote_address")?,
        rkey: fields.require("rkey")?,
        immediate: fields.get("immediate")?,
        signalled: fields.or("signalled", true)?,
    }))
}

/// Reads a `completion`. Its `length` and `immediate` mean something only for a receive that
/// succeeded, so a bench may pass on whatever its design's pins hold.
pub(crate) fn read_completion(fields: &mut Fields<'_>) -> Result<Completion, Error> {
    let (is_receive, status) = (
        fields.require("receive")?,
        Status(fields.require("status")?),
    );
    let has_immediate = is_receive && status == Status::SUCCESS;
    let mut word = |name| match has_immediate {
        true => fields.require(name),
        false => fields.or(name, 0),
    };
    let (byte_len, immediate) = (word("length")?, word("immediate")?);
    Ok(Completion {
        queue: if is_receive {
            Queue::Receive
        } else {
            Queue::Send
        },
        wr_id: fields.require("wr_id")?,
        status,
        byte_len,
        immediate: has_immediate.then_some(immediate),
    })
}

/// The `event` of a `qp_event`.
pub(crate) fn read_qp_event(fields: &mut Fields<'_>) -> Result<QpEvent, Error> {
    match fields.require::<u8>("event")? {
        1 => Ok(QpEvent::Fatal),
        2 => Ok(QpEvent::InvalidRequest),
        3 => Ok(QpEvent::AccessError),
        _ => Err(fields.mismatch("event", "from 1 to 3")),
    }
}

/// The frame of a `sent` or `received` record: its plane, its bytes, and whether its FCS is bad.
pub(crate) fn read_frame<'a>(fields: &mut Fields<'a>) -> Result<(u8, &'a [u8], bool), Error> {
    let (plane, data) = (fields.or("plane", 0)?, fields.require("data")?);
    Ok((plane, data, fields.or("bad", false)?))
}

/// A record's `pmtu`, in bytes.
pub(crate) fn read_pmtu(fields: &mut Fields<'_>) -> Result<Option<u32>, Error> {
    match fields.get::<u32>("pmtu")? {
        pmtu @ (None | Some(256 | 512 | 1024 | 2048 | 4096)) => Ok(pmtu),
        _ => Err(fields.mismatch("pmtu", "256, 512, 1024, 2048 or 4096")),
    }
}
