//! Makes new conformance vectors, and exports vectors for other testbenches.
//!
//! `docs/export.md` describes both. Nothing here runs a NIC, and the same seed gives the same bytes.

#![forbid(unsafe_code)]

mod document;
pub mod export;
pub mod generate;
