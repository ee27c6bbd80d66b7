//! Internal: reads the TOML files that users write, and writes output files whole.
//!
//! [`parse`] turns a file into a tree of [`Node`]s, each of which knows its [`Place`].
//! Walk the tree, or hand any part of it to serde with [`Node::read`]; [`load`] does both
//! steps at once. Letter case never matters in keys, enum names or units, and an unknown
//! key is always an error.
//!
//! ```
//! use mrc_text::{Bytes, Duration, Format};
//!
//! #[derive(serde::Deserialize)]
//! struct Job {
//!     format: Format,
//!     size: Bytes,
//!     limit: Duration,
//! }
//!
//! let job: Job = mrc_text::load("job.toml", b"format = 1\nSize = '32kib'\nlimit = '2us'")?;
//! assert_eq!((job.size, job.limit), (Bytes(32_768), Duration(2_000_000)));
//! # Ok::<(), mrc_text::Error>(())
//! ```
//!
//! serde's `flatten`, `untagged` and `tag` buffer their input, which loses places and the
//! freedom of letter case. Prefer plain structs and enums.

mod deserialize;
mod document;
mod encoding;
mod error;
mod names;
mod node;
mod output;
mod quantity;
mod quote;
mod setting;
mod source;
mod syntax;
mod units;

pub use document::{Format, MAX_FILE_BYTES, load, parse, read_file};
pub use error::{Error, Place};
pub use names::{nearest, suggest};
pub use node::{Entry, Node, Table, Value};
pub use output::{clear_output, write_whole, write_whole_with};
pub use quantity::{Bytes, Count, Duration, Probability, Rate};
pub use quote::{one_line, shell_word};
pub use setting::Setting;
pub use source::{Source, built_in_word, shadowing_note};
