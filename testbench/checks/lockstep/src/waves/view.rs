//! The GTKWave save file that opens a waveform on one block, at one cycle.

use std::fmt::{self, Formatter};

use mrc_sim::PINS_SCOPE;

use super::hierarchy::{Kind, Node};

/// A cycle is 1 ns in a waveform, and GTKWave counts picoseconds.
const CYCLE_PS: u64 = 1000;
/// The cycles that are in sight before the marker.
const CYCLES_BEFORE: u64 = 8;
/// GTKWave's zoom at which a cycle has room for a PSN.
const ZOOM: f32 = -11.3;

/// GTKWave's flags for the lines that follow them.
const BINARY: &str = "@28";
const DECIMAL: &str = "@24";
const HEX: &str = "@22";
const NAMED: &str = "@100000028";
const OPEN_GROUP: [&str; 2] = ["@800200", "@1000200"];
const CLOSED_GROUP: [&str; 2] = ["@c00200", "@1401200"];

/// What a viewer shows first. `Display` gives the file.
pub(super) struct View<'a> {
    pub top: &'a Node,
    /// The block or instance whose signals follow the pins.
    pub block: Option<&'a str>,
    /// The outputs that differ first, each with a mask of the bits that do.
    pub differing: &'a [(String, Vec<u8>)],
    pub first_cycle: u64,
    /// The cycle of the marker.
    pub cycle: u64,
}

/// An output's name, and its pin on the model and on the RTL.
type Pair<'a> = (&'a str, [&'a Node; 2]);

impl fmt::Display for View<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let start = self.cycle.saturating_sub(CYCLES_BEFORE);
        writeln!(f, "[timestart] {}", start.max(self.first_cycle) * CYCLE_PS)?;
        writeln!(f, "[size] 1600 900\n[sst_width] 240\n[signals_width] 380")?;
        writeln!(f, "*{ZOOM} {}", self.cycle * CYCLE_PS)?;
        let find = |name| self.top.find(name).into_iter().next();
        let block = self.block.and_then(find).or_else(|| find("mrc_nic"));
        if let Some((path, _)) = &block {
            let ends = path.match_indices('.').map(|(end, _)| end);
            for end in ends.chain([path.len()]) {
                writeln!(f, "[treeopen] {}.", &path[..end])?;
            }
        }
        let pins = find(PINS_SCOPE).map_or(&[][..], |(_, node)| &node.children);
        for pin in pins
            .iter()
            .filter(|it| ["cycle", "differs"].contains(&it.stem()))
        {
            write_signal(f, PINS_SCOPE, pin)?;
        }
        for (name, sides) in pairs(pins) {
            if let Some((_, mask)) = self.differing.iter().find(|(it, _)| it == name) {
                write_group(f, name, OPEN_GROUP, |f| write_pair(f, sides, Some(mask)))?;
            }
        }
        write_group(f, "all_outputs", CLOSED_GROUP, |f| {
            pairs(pins).try_for_each(|(name, sides)| match sides[0].kind {
                Kind::Aggregate => {
                    write_group(f, name, CLOSED_GROUP, |f| write_pair(f, sides, None))
                }
                _ => write_pair(f, sides, None),
            })
        })?;
        let Some((path, block)) = block else {
            return Ok(());
        };
        write_group(f, &block.name, OPEN_GROUP, |f| {
            (block.children.iter()).try_for_each(|child| write_signal(f, &path, child))
        })
    }
}

fn pairs(pins: &[Node]) -> impl Iterator<Item = Pair<'_>> {
    pins.iter().filter_map(|model| {
        let name = model.stem().strip_suffix("_model")?;
        let is_twin = |pin: &&Node| pin.stem().strip_suffix("_rtl") == Some(name);
        Some((name, [model, pins.iter().find(is_twin)?]))
    })
}

/// Lists each field of the model's pin just above the RTL's: all, or those with a bit in `mask`.
fn write_pair(f: &mut Formatter<'_>, sides: [&Node; 2], mask: Option<&[u8]>) -> fmt::Result {
    if sides[0].children.is_empty() {
        return (sides.iter()).try_for_each(|it| write_signal(f, PINS_SCOPE, it));
    }
    let [model, rtl] = sides.map(|side| leaves(PINS_SCOPE, side));
    let mut low = sides[0].bits() as usize;
    for (in_model, in_rtl) in model.iter().zip(&rtl) {
        let mut bits = low - in_model.1.bits() as usize..low;
        low = bits.start;
        if mask.is_some_and(|mask| bits.all(|bit| mask[bit / 8] >> (bit % 8) & 1 == 0)) {
            continue;
        }
        for (side, (scope, field)) in [("model", in_model), ("rtl", in_rtl)] {
            // GTKWave shows only the last part of a name, which is the same on both sides.
            write_aliased(f, &format!("+{{{}_{side}}} ", field.stem()), scope, field)?;
        }
    }
    Ok(())
}

/// The innermost fields of `node`, which is in `scope`, each with its own scope.
fn leaves<'a>(scope: &str, node: &'a Node) -> Vec<(String, &'a Node)> {
    let path = format!("{scope}.{}", node.name);
    match node.kind {
        Kind::Aggregate => (node.children.iter().flat_map(|it| leaves(&path, it))).collect(),
        _ => vec![(scope.to_owned(), node)],
    }
}

fn write_signal(f: &mut Formatter<'_>, scope: &str, node: &Node) -> fmt::Result {
    write_aliased(f, "", scope, node)
}

fn write_aliased(f: &mut Formatter<'_>, alias: &str, scope: &str, node: &Node) -> fmt::Result {
    let path = format!("{scope}.{}", node.name);
    let flags = match node.kind {
        Kind::Instance => return Ok(()),
        Kind::Aggregate => {
            return write_group(f, &node.name, CLOSED_GROUP, |f| {
                (node.children.iter()).try_for_each(|field| write_signal(f, &path, field))
            });
        }
        Kind::Enum(_) => NAMED,
        Kind::Bits(1) => BINARY,
        Kind::Bits(bits) if bits <= 32 || node.stem() == "cycle" => DECIMAL,
        Kind::Bits(_) => HEX,
    };
    writeln!(f, "{flags}\n{alias}{path}")
}

fn write_group(
    f: &mut Formatter<'_>,
    name: &str,
    [begin, end]: [&str; 2],
    members: impl FnOnce(&mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    writeln!(f, "{begin}\n-{name}")?;
    members(f)?;
    writeln!(f, "{end}\n-{name}")
}
