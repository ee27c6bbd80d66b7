//! Makes new conformance vectors, and exports vectors for other testbenches. Internal to the
//! project: users run `mrc vectors generate` and `mrc vectors export`.
//!
//! `docs/reference/export.md` describes both. Nothing here runs a NIC, and the same seed gives the same bytes.
//!
//! ```
//! use mrc_generator::generate::{Axes, draw};
//! use mrc_vectors::Vector;
//!
//! let axes = Axes { pmtus: vec![1024], ..Axes::default() };
//! let drawn = draw(7, 0, &axes);
//! assert_eq!(drawn, draw(7, 0, &axes));
//!
//! let vector = Vector::parse("drawn.toml", drawn.text.as_bytes())?;
//! assert_eq!(vector.name(), drawn.name);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod document;
pub mod export;
pub mod generate;
