//! Work requests and completions as records. Every component spells them alike.

use mrc_checker::HostEvent;
use mrc_vectors::{Completion, Queue, Status, Work, Write};

use crate::fields::Fields;
use crate::{Error, Record};

const SUCCESS: Status = Status(0);

/// A `post_write` or a `post_receive`.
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

/// The work of a `post_write` or a `post_receive`, and whether it is signalled.
pub(crate) fn read_work(kind: &str, fields: &mut Fields<'_>) -> Result<(Work, bool), Error> {
    let wr_id = fields.need("wr_id")?;
    if kind == "post_receive" {
        return Ok((Work::Receive { wr_id }, true));
    }
    let write = Write {
        wr_id,
        local_address: fields.or("local_address", 0)?,
        lkey: fields.or("lkey", 0)?,
        length: fields.need("length")?,
        remote_address: fields.need("remote_address")?,
        rkey: fields.need("rkey")?,
        immediate: fields.get("immediate")?,
    };
    Ok((Work::Write(write), fields.or("signalled", true)?))
}

/// `length` and `immediate` mean something only for a receive that succeeded, so a bench may pass
/// on whatever its design's pins hold.
pub(crate) fn read_completion(fields: &mut Fields<'_>) -> Result<Completion, Error> {
    let (is_receive, status) = (fields.need("receive")?, Status(fields.need("status")?));
    let has_immediate = is_receive && status == SUCCESS;
    let mut word = |name| match has_immediate {
        true => fields.need(name),
        false => fields.or(name, 0),
    };
    let (byte_len, immediate) = (word("length")?, word("immediate")?);
    Ok(Completion {
        queue: if is_receive {
            Queue::Receive
        } else {
            Queue::Send
        },
        wr_id: fields.need("wr_id")?,
        status,
        byte_len,
        immediate: has_immediate.then_some(immediate),
    })
}

/// A post, in the rule checker's terms.
pub(crate) fn posted(work: &Work, signalled: bool) -> HostEvent {
    match *work {
        Work::Receive { wr_id } => HostEvent::ReceivePosted { wr_id },
        Work::Write(ref write) => HostEvent::WritePosted(mrc_checker::Write {
            wr_id: write.wr_id,
            signalled,
            length: write.length,
            remote_address: write.remote_address,
            rkey: write.rkey,
            immediate: write.immediate,
        }),
    }
}

/// A completion, in the rule checker's terms. It has none for a receive that was flushed.
pub(crate) fn completed(done: &Completion) -> Option<HostEvent> {
    let wr_id = done.wr_id;
    Some(match done.queue {
        Queue::Send => HostEvent::WriteCompleted {
            wr_id,
            status: done.status.0,
        },
        Queue::Receive => HostEvent::ReceiveCompleted {
            wr_id,
            length: done.byte_len,
            immediate: done.immediate?,
        },
    })
}
