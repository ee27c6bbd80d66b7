//! The format and the runner, tried on a toy NIC that can be given flaws.

mod built_in;
mod flaws;
mod host;
mod legal_nics;
mod profiles;
mod reading;
mod requirements;
mod running;
mod scale;
mod suites;
mod toy;

use mrc_vectors::{Outcome, Suite, Vector};
use toy::Toy;

/// Reads a vector from what follows its four opening lines.
fn parse(body: &str) -> Result<Vector, mrc_text::Error> {
    let text = format!("format = 1\nname = \"test\"\nrole = \"both\"\n\n{body}");
    Vector::parse("test.toml", text.as_bytes())
}

fn run_built_in(name: &str, mut toy: Toy) -> Outcome {
    Suite::select(&[name]).vectors[0].run(&mut toy, 1)
}
