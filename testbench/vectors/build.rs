//! Cargo cannot see that `include_dir!` reads a folder, and would miss a new vector.

fn main() {
    println!("cargo::rerun-if-changed=../../vectors");
}
