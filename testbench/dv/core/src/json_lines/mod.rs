//! A component's records as JSON Lines, for `mrc serve`. `docs/reference/serve.md` has the format.
//!
//! ```
//! use mrc_dv_core::{Component, Record, json_lines::Session};
//!
//! let mut session = Session::new(Component::open(&Record::new("reorder_buffer"))?);
//! let mut requests = r#"{"op": "push", "kind": "packet", "fields": {"psn": 0}}"#.as_bytes();
//! assert_eq!(session.answer(&mut requests)?.unwrap(), r#"{"line":1,"status":"ok"}"#);
//! assert_eq!(session.answer(&mut requests)?, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod request;
mod strict;
mod values;

use std::io::{self, BufRead, Read};
use std::mem;

use serde_json::{Value as Json, json};

use crate::error::refuse;
use crate::{Component, Error, Record, Value, frame};
use request::Request;

/// The most bytes before a line feed. The largest region that a vector may have fits, in hex.
pub const MAX_LINE_BYTES: usize = 160 << 20;

/// A message may quote a whole line, so a longer one loses its middle.
const MAX_MESSAGE_CHARS: usize = 2000;

/// A component that is served: each line gets one reply, and one that is refused changes nothing.
pub struct Session {
    component: Component,
    lines: u64,
    /// The last line was refused for its length, and its end is still to come.
    is_in_long_line: bool,
    first_refusal: Option<String>,
}

/// What a whole session has shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The report has passed, or the component judges nothing.
    Passed,
    /// The report has not passed, for this reason.
    Failed(String),
    /// There is no verdict, since a line was refused or the report failed. This is the first error.
    Refused(String),
}

impl Session {
    /// A session in which no line has been read.
    pub fn new(component: Component) -> Self {
        Self {
            component,
            lines: 0,
            is_in_long_line: false,
            first_refusal: None,
        }
    }

    /// Carries out the next line of `input`, and returns the reply: ASCII, with no line feed.
    /// `None` is the end of the input.
    pub fn answer(&mut self, input: &mut impl BufRead) -> io::Result<Option<String>> {
        if mem::take(&mut self.is_in_long_line) {
            input.skip_until(b'\n')?;
        }
        let mut line = Vec::new();
        let mut limited = input.take(MAX_LINE_BYTES as u64 + 1);
        if limited.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        self.lines += 1;
        let line = line.strip_suffix(b"\n").unwrap_or(&line);
        self.is_in_long_line = line.len() > MAX_LINE_BYTES;
        let reply = self.carry_out(line);
        let mut reply = reply.unwrap_or_else(|error| self.reply_to_error(error));
        if let Json::Object(members) = &mut reply {
            members.shift_insert(0, "line".into(), self.lines.into());
        }
        Ok(Some(values::ascii(&reply)))
    }

    /// Ends the session, and takes the component's report, which saves its files.
    pub fn finish(self) -> Ending {
        match (self.component.verdict(), self.first_refusal) {
            (_, Some(refusal)) => Ending::Refused(refusal),
            (Err(error), _) => Ending::Refused(error.to_string()),
            (Ok(Some(report)), _) if report.number("passed") != Ok(1) => {
                Ending::Failed(report.text("text").unwrap_or_default().into())
            }
            (Ok(_), _) => Ending::Passed,
        }
    }

    fn carry_out(&mut self, line: &[u8]) -> Result<Json, Error> {
        if self.is_in_long_line {
            refuse!("the line is over the limit of {} MiB", MAX_LINE_BYTES >> 20);
        }
        let with_record = |record: Record| json!({ "status": "ok", "kind": record.kind(), "fields": values::fields(&record) });
        Ok(match Request::parse(line)? {
            Request::Blank => json!({ "status": "blank" }),
            Request::Push(record) => {
                self.component.push(&record)?;
                json!({ "status": "ok" })
            }
            Request::Pull => match self.component.pull()? {
                Some(record) => with_record(record),
                None => json!({ "status": "none" }),
            },
            Request::Report => with_record(self.component.report()?),
            Request::Build(record) => {
                let data = values::to_json(&Value::Bytes(frame::build(&record)?));
                json!({ "status": "ok", "data": data })
            }
            Request::Decode(bytes) => with_record(frame::decode(&bytes)?),
        })
    }

    fn reply_to_error(&mut self, error: Error) -> Json {
        let message = shortened(error.to_string());
        if let Error::Violation { rule, .. } = error {
            return json!({ "status": "violation", "rule": rule, "message": message });
        }
        let refusal = || format!("line {}: {message}", self.lines);
        self.first_refusal.get_or_insert_with(refusal);
        json!({ "status": "error", "message": message })
    }
}

fn shortened(mut message: String) -> String {
    let starts = || message.char_indices().map(|(at, _)| at);
    let half = MAX_MESSAGE_CHARS / 2;
    if let (Some(from), Some(to)) = (starts().nth(half), starts().nth_back(half))
        && from < to
    {
        message.replace_range(from..to, " ... ");
    }
    message
}
