//! The Python package `mrc_dv`, which wraps `mrc-dv-core`. `docs/reference/library.md` is the
//! reference. The crate is internal: maturin builds it, with the feature `extension`, and without
//! that it is empty.
//!
//! <!-- test: run -->
//! ```python
//! import mrc_dv
//!
//! frame = mrc_dv.build("ACK", {"bth.psn": 41})
//! assert mrc_dv.decode(frame)["bth.psn"] == 41
//! ```

#![forbid(unsafe_code)]

#[cfg(feature = "extension")]
mod convert;
#[cfg(feature = "extension")]
mod module;
