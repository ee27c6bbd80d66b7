//! `mrc vectors list`: the name and summary of each vector.

use std::io::{self, Write};

use mrc_vectors::{Suite, Vector};
use serde_json::json;

use crate::output::{Output, STRONG};
use crate::terminal::joined_lines;

pub fn write(suite: &Suite, output: &mut Output) -> io::Result<()> {
    if output.wants_json() {
        let describe = |vector: &Vector| {
            json!({
                "name": vector.name(),
                "summary": vector.summary(),
                "role": vector.role(),
                "rules": vector.rules(),
            })
        };
        let vectors: Vec<_> = suite.vectors.iter().map(describe).collect();
        return output.json_line(&json!({ "vectors": vectors }));
    }
    let names = suite.vectors.iter().map(|vector| vector.name().len());
    let width = names.max().unwrap_or(0);
    for vector in &suite.vectors {
        let (name, summary) = (vector.name(), joined_lines(vector.summary()));
        writeln!(output, "{STRONG}{name:width$}{STRONG:#}  {summary}")?;
    }
    Ok(())
}
