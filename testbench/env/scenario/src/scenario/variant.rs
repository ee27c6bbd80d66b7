//! Variants: the same scenario with a few keys changed, run first so that limits can refer to them.

use mrc_text::{Error, Node};

use super::Scenario;
use crate::file::expect::IDEAL;
use crate::file::layers::{child, merge, without};
use crate::plan::bounds::{MAX_NAME_LENGTH, is_plain_name};

const MAX_VARIANTS: usize = 16;

impl Scenario {
    /// Reads the variants of this scenario, whose file is `root`.
    pub(super) fn read_variants(&self, root: &Node) -> Result<Vec<(String, Self)>, Error> {
        let Some(variants) = child(root, "variant") else {
            return Ok(Vec::new());
        };
        if variants.table()?.entries.len() > MAX_VARIANTS {
            return Err(variants.error(format!("there are more than {MAX_VARIANTS} variants")));
        }
        let shared = without(root, &["variant", "config", "expect"]);
        let read = |variant: &mrc_text::Entry| {
            // The name becomes part of the names of captures.
            let name = variant.key.to_ascii_lowercase();
            if !is_plain_name(&name) {
                return Err(variant.place.error(format!(
                    "a variant's name is 1 to {MAX_NAME_LENGTH} letters, digits, `-` and `_`"
                )));
            }
            if name == IDEAL {
                let cause = format!("`{IDEAL}` is a flow's ideal time; rename this variant");
                return Err(variant.place.error(cause));
            }
            for key in ["variant", "config"] {
                if let Some(nested) = child(&variant.node, key) {
                    return Err(nested.error(format!("a variant cannot hold a `{key}` table")));
                }
            }
            let mut changed = shared.clone();
            merge(&mut changed, &variant.node);
            Ok((name, self.read_variant(changed)?))
        };
        variants.table()?.iter().map(read).collect()
    }

    /// The variants, each with its key, and named as in `slow-links.blind`.
    pub(super) fn variants(&self) -> impl Iterator<Item = (&str, Self)> {
        self.variants.iter().map(|(key, variant)| {
            let mut variant = variant.clone();
            variant.name = format!("{}.{key}", self.name);
            (key.as_str(), variant)
        })
    }

    /// The name of each run that the scenario gives: its own, then its variants'.
    pub fn run_names(&self) -> impl Iterator<Item = String> {
        let variants = self.variants().map(|(_, variant)| variant.name);
        std::iter::once(self.name.clone()).chain(variants)
    }

    /// Refuses a limit that refers to a variant, or to a goodput, that there is not.
    pub(super) fn check_references(&self, root: &Node) -> Result<(), Error> {
        for (key, name) in self.plan.file.expect.references() {
            let error = |cause| Err(root.locate(&format!("expect.{key}")).error(cause));
            match self.variants.iter().find(|(known, _)| known == name) {
                None if self.variants.is_empty() => {
                    return error(format!("unknown variant `{name}`; there is none here"));
                }
                None => {
                    let known = self.variants.iter().map(|(known, _)| known.as_str());
                    let advice = mrc_text::suggest(name, known);
                    return error(format!("unknown variant `{name}`; {advice}"));
                }
                Some((_, variant))
                    if key == "goodput" && variant.plan.measured_cycles().is_none() =>
                {
                    return error(format!("variant `{name}` has no stream, so no goodput"));
                }
                Some((_, variant)) => {
                    let ["flow", flow, figure, ..] = Vec::from_iter(key.split('.'))[..] else {
                        continue;
                    };
                    let Some(found) = variant.plan.flow_named(flow) else {
                        return error(format!("variant `{name}` has no flow `{flow}`"));
                    };
                    if found.is_stream() && matches!(figure, "slowest" | "finished") {
                        return error(format!(
                            "flow `{flow}` is a stream in variant `{name}`, so it never finishes"
                        ));
                    }
                }
            }
        }
        Ok(())
    }
}
