//! Standard output and standard error, as every subcommand uses them.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use anstyle::AnsiColor;
use serde::Serialize;

use crate::terminal::{Style, printable};

/// The style of a verdict that passed. Styles are dropped in a pipe, and under `NO_COLOR`.
pub const GOOD: Style = Style(AnsiColor::Green.on_default());
/// The style of a warning or a note.
pub const NOTABLE: Style = Style(AnsiColor::Yellow.on_default());
/// The style of a failure.
pub const BAD: Style = Style(AnsiColor::Red.on_default().bold());
/// The style of a heading.
pub const STRONG: Style = Style(anstyle::Style::new().bold());
/// The style of minor details.
pub const FAINT: Style = Style(anstyle::Style::new().dimmed());

/// Buffered standard output: flush it to show progress.
///
/// When the reader closes the pipe, further output is dropped without an error, so the exit
/// status still gives the verdict.
pub struct Output {
    stream: BufWriter<Box<dyn Write + Send>>,
    json: bool,
    closed: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let stream: Box<dyn Write + Send> = match json {
            true => Box::new(io::stdout()),
            false => Box::new(AutoStream::auto(io::stdout())),
        };
        Self {
            stream: BufWriter::new(stream),
            json,
            closed: false,
        }
    }

    /// Whether `--json` was given.
    pub fn wants_json(&self) -> bool {
        self.json
    }

    /// Whether the reader has gone, so that work done only for its output can stop.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Writes `value` as one line of JSON.
    pub fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut *self, value)?;
        writeln!(self)
    }

    fn attempt(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        if self.closed {
            return Ok(());
        }
        match action(&mut self.stream) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.closed = true,
            Err(error) => {
                let message = format!("cannot write to standard output: {error}");
                return Err(io::Error::new(error.kind(), message));
            }
            Ok(()) => {}
        }
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|stream| write_printable(stream, bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|stream| stream.flush())
    }
}

/// Standard error, for notes and the log.
pub struct Stderr;

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        write_printable(&mut anstream::stderr(), bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_printable(stream: &mut dyn Write, bytes: &[u8]) -> io::Result<()> {
    stream.write_all(printable(&String::from_utf8_lossy(bytes)).as_bytes())
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn note(line: impl Display) {
    _ = Stderr.write_all(format!("{line}\n").as_bytes());
}

/// Writes a line to standard error, after `note:`.
pub fn remark(line: impl Display) {
    let line = mrc_text::one_line(line);
    note(format_args!("{NOTABLE}note:{NOTABLE:#} {line}"));
}

/// A number with commas: `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A count with its noun, as in `1 case` and `2 cases`.
pub fn counted(count: u64, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(count))
}

/// A job's verdict, as in `fuzz passed`, in its colour.
pub fn verdict(job: &str, passed: bool) -> String {
    match passed {
        true => format!("{GOOD}{job} passed{GOOD:#}"),
        false => format!("{BAD}{job} failed{BAD:#}"),
    }
}
