//! Chooses one of the planted bugs at run time, and records what each vector saw of the NIC.
//!
//! `make planted` adds this module to its copy of `mrc-registers`.

use std::cell::{Cell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

static CHOSEN: LazyLock<String> = LazyLock::new(|| std::env::var("MRC_BUG").unwrap_or_default());

thread_local! {
    static REACHED: Cell<bool> = const { Cell::new(false) };
    static OUTPUTS: RefCell<DefaultHasher> = RefCell::default();
}

/// Whether `bug` is the chosen one.
pub fn is_chosen(bug: &str) -> bool {
    let is_chosen = *CHOSEN == bug;
    if is_chosen {
        REACHED.set(true);
    }
    is_chosen
}

/// Adds an output of the NIC to the digest of the running vector.
pub fn observe(output: impl Hash) {
    OUTPUTS.with_borrow_mut(|digest| output.hash(digest));
}

/// Logs whether the vector reached the chosen bug, and the digest of the NIC's outputs.
pub fn finish(vector: &str) {
    let (reached, digest) = (REACHED.take(), OUTPUTS.take().finish());
    eprintln!("planted: {vector} {reached} {digest:x}");
}
