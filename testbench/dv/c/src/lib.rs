//! `libmrc_dv`, the C interface to [`mrc_dv_core`], for users' benches. Its header is
//! `include/mrc_dv.h`, and `docs/reference/library.md` is the reference. Each parameter has a type
//! that DPI-C can pass.
//!
//! <!-- test: run -->
//! ```c
//! #include <stdio.h>
//! #include "mrc_dv.h"
//!
//! int main(void) {
//!   mrc_dv_record *settings, *step;
//!   mrc_dv_component *vectors;
//!   const char *text;
//!
//!   mrc_dv_record_new("vectors", &settings);
//!   if (mrc_dv_open(settings, &vectors) != MRC_DV_OK) return 1;
//!   if (mrc_dv_pull(vectors, &step) != MRC_DV_OK) return 1;
//!   mrc_dv_record_text(step, &text);
//!   puts(text);  // reset name="both/..."
//!
//!   mrc_dv_record_free(step);
//!   mrc_dv_record_free(settings);
//!   mrc_dv_close(vectors);
//!   return 0;
//! }
//! ```
//!
//! # Safety
//!
//! A handle must be null, or live and from this library. A string must be null, or end in a NUL.
//! Any other pointer must be null, or valid for its type and its stated length.

#![allow(unsafe_code, reason = "this is the boundary")]
#![allow(clippy::missing_safety_doc, reason = "one rule holds for all")]

mod boundary;
mod component;
mod fields;
mod record;

pub use boundary::{Status, mrc_dv_message, mrc_dv_version};
pub use component::*;
pub use fields::*;
pub use record::*;
