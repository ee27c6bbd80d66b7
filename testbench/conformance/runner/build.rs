//! Cargo cannot see that `include_dir!` reads a folder, and would miss a new vector.
//!
//! `vectors` is a link to the folder at the top of the repository, so that a package holds it.

fn main() {
    println!("cargo::rerun-if-changed=vectors");
}
