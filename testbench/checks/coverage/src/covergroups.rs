//! The protocol's bins as SystemVerilog covergroups.

use std::fmt::Write;

use crate::plan::{Axis, Definition, Part, protocol::Group};

const COMMENT_COLUMNS: usize = 100;

const HEAD: &str = "\
// Generated from testbench/checks/coverage/src/plan/protocol.rs. Do not edit.
//
// The bins of the `coverage` component as covergroups, for your simulator's own database:
//
//   mrc_covergroups groups = new();
//   groups.sample_from(coverage);  // At any time, and at the end.
/* verilator lint_off TIMESCALEMOD */
package mrc_coverage_pkg;
  import mrc_dv_pkg::*;

  // Release 5.052 of Verilator ignores weights, and the `ignore_bins` of a cross. It also takes a
  // covergroup's own members for unused or hidden signals.
  /* verilator lint_off COVERIGN */
  /* verilator lint_off DECLFILENAME */
  /* verilator lint_off UNUSEDSIGNAL */
  /* verilator lint_off VARHIDDEN */
";

const SAMPLE_FROM: &str = "
    // Samples each hit that the component has counted since the last call.
    function void sample_from(mrc_component coverage);
      forever begin
        mrc_record hits = coverage.pull();
        if (hits == null) return;
        for (longint unsigned left = hits.get(\"count\"); left > 0; left--) sample_one(hits);
      end
    endfunction
  endclass

  /* verilator lint_on VARHIDDEN */
  /* verilator lint_on UNUSEDSIGNAL */
  /* verilator lint_on DECLFILENAME */
  /* verilator lint_on COVERIGN */

endpackage
";

/// The text of `mrc_coverage_pkg.sv`.
pub fn covergroups() -> String {
    let each = |text: fn(&Definition) -> String| String::from_iter(Group::ALL.iter().map(text));
    format!(
        "{HEAD}{}\n  class mrc_covergroups;\n{}\n    function new();\n{}    endfunction\n\n    \
         // Samples one hit of the bin that a `hits` record names.\n    \
         function void sample_one(mrc_record hits);\n      \
         string group_name = hits.get_text(\"group\");\n      \
         case (group_name)\n{}        \
         default: $fatal(1, \"mrc_dv: the library has a group %s; renew this file\", group_name);\n      \
         endcase\n    endfunction\n{SAMPLE_FROM}",
        each(covergroup),
        each(|it| format!("    mrc_{0}_cg {0}_cg;\n", it.name)),
        each(|it| format!("      {}_cg = new();\n", it.name)),
        each(case_item),
    )
}

fn covergroup(group: &Definition) -> String {
    let arguments = list(group, ", ", |axis| format!("int {}_index", axis.name()));
    let mut text = format!(
        "\n{}  covergroup mrc_{}_cg with function sample ({arguments});\n",
        comment(group.about),
        group.name
    );
    let is_cross = group.axes.len() > 1;
    for axis in group.axes {
        _ = writeln!(text, "    cp_{0}: coverpoint {0}_index {{", axis.name());
        if is_cross {
            text += "      option.weight = 0;\n      type_option.weight = 0;\n";
        }
        // A word may be a keyword, or begin with a digit.
        for (index, word) in axis.words().enumerate() {
            _ = writeln!(text, "      bins is_{word} = {{{index}}};");
        }
        text += "    }\n";
    }
    if is_cross {
        let points = list(group, ", ", |axis| format!("cp_{}", axis.name()));
        let rules = group.except.iter().enumerate().map(|(number, rule)| {
            format!(
                "      ignore_bins rule_{number} = {};\n",
                select(group, rule)
            )
        });
        _ = match String::from_iter(rules) {
            rules if rules.is_empty() => writeln!(text, "    plan: cross {points};"),
            rules => writeln!(text, "    plan: cross {points} {{\n{rules}    }}"),
        };
    }
    text + "  endgroup\n"
}

/// The select expression for the cells that a pattern names.
fn select(group: &Definition, pattern: &str) -> String {
    let named = (pattern.split('.').zip(group.axes)).filter(|&(choices, _)| choices != "*");
    let terms = named.map(|(choices, axis)| {
        let bins = (choices.split('|')).map(|it| format!("binsof (cp_{}.is_{it})", axis.name()));
        match Vec::from_iter(bins).as_slice() {
            [only] => only.clone(),
            bins => format!("({})", bins.join("\n          || ")),
        }
    });
    Vec::from_iter(terms).join("\n          && ")
}

fn case_item(group: &Definition) -> String {
    let values = list(group, ",", |axis| {
        format!("\n            int'(hits.get(\"{}\"))", axis.name())
    });
    format!("        \"{0}\": {0}_cg.sample({values});\n", group.name)
}

fn list(group: &Definition, between: &str, item: impl Fn(&Axis) -> String) -> String {
    Vec::from_iter(group.axes.iter().map(item)).join(between)
}

fn comment(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < COMMENT_COLUMNS => _ = write!(line, " {word}"),
            _ => lines.push(format!("  // {word}")),
        }
    }
    lines.join("\n") + "\n"
}
