//! Rewrites the C++ that runs on every cycle, so that it runs faster and does the same.
//!
//! A cycle runs more code than the processor can cache, so its time follows the bytes that it runs.

use std::collections::{BTreeMap, HashMap, HashSet};

/// How later and earlier Verilators name a member of the design.
const MEMBER_PREFIXES: [&str; 2] = ["vlSelfRef.", "vlSelf->"];

/// How the names of a function's arguments, variables and result begin, where a call is inlined.
const TEMPORARY: &str = "__Vfunc_";

/// Words in the conditions that nearly always hold: assertions are on, and reset is over.
const USUALLY_TRUE: [&str; 4] = [
    "assertCtlGet(",
    "assertOn",
    "(vlSelfRef.rst_ni) {",
    "(vlSelf->rst_ni) {",
];

/// Tells the C++ compiler that each `if` in a file is seldom taken.
///
/// Most guard work for a `valid` that is low, so it pays to move that work out of line and leave
/// the rest in one straight run.
pub fn hint_branches(source: &str) -> String {
    let mut text = String::from(
        "#define EXPECT_IF(value, ...) if (__builtin_expect(!!(__VA_ARGS__), value))\n",
    );
    for line in source.split_inclusive('\n') {
        match line.split_once(" if (") {
            Some((before, after)) if matches!(before.trim(), "" | "} else") => {
                let expected = u8::from(USUALLY_TRUE.iter().any(|it| line.contains(it)));
                text += &format!("{before} EXPECT_IF({expected}, {after}");
            }
            _ => text += line,
        }
    }
    text
}

/// Makes each temporary that just one function of `sources` uses a local of that function, so that
/// the C++ compiler can keep it in a register.
///
/// Verilator does that itself for clocked logic. Those of combinational logic stay members, which
/// `headers` declare, only because a copy of that logic runs once at time 0. A temporary stays a
/// member if any of `readers` names it, or if it is read before it is written: it may then stand
/// for a signal, and carry a value from one cycle to the next.
pub fn localize(sources: &[String], headers: &[String], readers: &[String]) -> Vec<String> {
    let declarations = headers.iter().flat_map(|header| header.lines());
    let mut types: HashMap<_, _> = declarations.filter_map(declaration).collect();
    let mut seen = HashSet::new();
    for reader in readers {
        members(reader).for_each(|(.., name)| _ = types.remove(name));
    }
    for function in sources.iter().flat_map(|source| functions(source)) {
        for (name, start) in first_uses(function) {
            let before = function[..start].trim_end();
            let is_assigned = before.ends_with([';', '{', '}']) || before.ends_with("// Body");
            if !seen.insert(name) || !is_assigned {
                types.remove(name);
            }
        }
    }
    let rewrite = |source: &String| {
        functions(source)
            .map(|it| with_locals(it, &types))
            .collect()
    };
    sources.iter().map(rewrite).collect()
}

/// `function`, with a local in place of each member that has one of the `types`.
fn with_locals(function: &str, types: &HashMap<&str, &str>) -> String {
    let Some((head, body)) = function.split_once(") {\n") else {
        return function.to_owned();
    };
    let mut text = format!("{head}) {{\n");
    for name in first_uses(body).into_keys() {
        text.extend(
            types
                .get(name)
                .map(|kind| format!("    {kind} {name}{{}};\n")),
        );
    }
    let mut copied = 0;
    for (start, prefix, name) in members(body).filter(|(.., name)| types.contains_key(name)) {
        text.extend([&body[copied..start], name]);
        copied = start + prefix.len() + name.len();
    }
    text + &body[copied..]
}

/// Each function of a file, with whatever comes before it.
fn functions(source: &str) -> impl Iterator<Item = &str> {
    source.split_inclusive("\n}\n")
}

/// The name and type in a line such as `CData/*0:0*/ __Vfunc_later__7__Vfuncout;`.
fn declaration(line: &str) -> Option<(&str, &str)> {
    let (kind, name) = line.trim().strip_suffix(';')?.rsplit_once(' ')?;
    name.starts_with(TEMPORARY).then_some((name, kind))
}

/// Each temporary in `text`, and where its first use starts.
fn first_uses(text: &str) -> BTreeMap<&str, usize> {
    let mut uses = BTreeMap::new();
    for (start, _, name) in members(text) {
        uses.entry(name).or_insert(start);
    }
    uses
}

/// Each use of a temporary as a member: where it starts, its prefix and its name.
fn members(text: &str) -> impl Iterator<Item = (usize, &str, &str)> {
    text.match_indices(TEMPORARY).filter_map(|(at, _)| {
        let (before, rest) = text.split_at(at);
        let prefix = MEMBER_PREFIXES
            .into_iter()
            .find(|it| before.ends_with(it))?;
        let name = rest
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()?;
        Some((at - prefix.len(), prefix, name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_temporary_becomes_a_local_only_if_its_value_goes_nowhere_else() {
        let names = ["own", "own2", "traced", "held"];
        let header = names.map(|it| format!("IData __Vfunc_{it};\n")).concat() + "IData count;";
        let rest = "
            vlSelf->count = vlSelf->__Vfunc_held;
            vlSelf->__Vfunc_own2 = 2;
            vlSelf->__Vfunc_traced = 3;
            vlSelf->__Vfunc_held = 4;\n}\n";
        let one = format!("void one() {{\n    vlSelf->__Vfunc_own = 1;{rest}");
        let two = "void two() {\n    vlSelfRef.__Vfunc_own2 = 5;\n}\n";
        let reader = "show(vlSelfRef.__Vfunc_traced);".into();
        let local = "void one() {\n    IData __Vfunc_own{};\n    __Vfunc_own = 1;";
        assert_eq!(
            localize(&[one + two], &[header], &[reader]),
            [format!("{local}{rest}{two}")]
        );
    }

    #[test]
    fn each_branch_is_hinted_and_no_message_is_touched() {
        let source = "  if (vlSelf->rst_ni) {\n  } else if (valid) {\n  print(\"as if (not)\");\n";
        let hinted = hint_branches(source);
        let expected = [
            "  EXPECT_IF(1, vlSelf->rst_ni) {",
            "  } else EXPECT_IF(0, valid) {",
            "  print(\"as if (not)\");",
        ];
        assert!(hinted.lines().skip(1).eq(expected), "{hinted}");
    }
}
