//! The instances and signals in an FST file.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader};
use std::mem;
use std::path::Path;

use fst_reader::{FstHierarchyEntry, FstReader, FstScopeType};

/// What every instance's name starts with, in this RTL.
const INSTANCE_PREFIX: &str = "u_";

/// An instance, a signal or a field.
pub(super) struct Node {
    /// The name as GTKWave spells it, with the bits of a bus: `psn[23:0]`.
    pub name: String,
    pub kind: Kind,
    pub children: Vec<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// An instance of a module, or a named block.
    Instance,
    /// A struct or an array.
    Aggregate,
    /// A number of this many bits.
    Bits(u32),
    /// An enum of this many bits.
    Enum(u32),
}

impl Node {
    /// Reads a file's hierarchy, below a root that has no name.
    pub fn read(path: &Path) -> io::Result<Self> {
        let reader = FstReader::open(BufReader::new(File::open(path)?));
        let mut node = Self::new(String::new(), Kind::Instance);
        let (mut parents, mut is_enum) = (Vec::new(), false);
        let add = |entry| match entry {
            FstHierarchyEntry::Scope { tpe, name, .. } => {
                let kind = match tpe {
                    FstScopeType::Module => Kind::Instance,
                    _ => Kind::Aggregate,
                };
                parents.push(mem::replace(&mut node, Self::new(name, kind)));
            }
            FstHierarchyEntry::UpScope => {
                if let Some(parent) = parents.pop() {
                    let child = mem::replace(&mut node, parent);
                    node.children.push(child);
                }
            }
            FstHierarchyEntry::EnumTableRef { .. } => is_enum = true,
            FstHierarchyEntry::Var { name, length, .. } => {
                let kind = match mem::take(&mut is_enum) {
                    true => Kind::Enum(length),
                    false => Kind::Bits(length),
                };
                node.children.push(Self::new(name.replace(' ', ""), kind));
            }
            _ => {}
        };
        (reader.and_then(|mut reader| reader.read_hierarchy(add))).map_err(io::Error::other)?;
        // A writer may leave its last scopes open.
        while let Some(mut parent) = parents.pop() {
            parent.children.push(node);
            node = parent;
        }
        Ok(node)
    }

    fn new(name: String, kind: Kind) -> Self {
        let children = Vec::new();
        Self {
            name,
            kind,
            children,
        }
    }

    /// The width of a signal, or of all the fields of a struct.
    pub fn bits(&self) -> u32 {
        match self.kind {
            Kind::Bits(bits) | Kind::Enum(bits) => bits,
            Kind::Instance | Kind::Aggregate => self.children.iter().map(Self::bits).sum(),
        }
    }

    /// The name without the bits of a bus.
    pub fn stem(&self) -> &str {
        self.name.split('[').next().unwrap_or_default()
    }

    /// The instances whose paths end in `name`, each with its path, the outermost first.
    pub fn find(&self, name: &str) -> Vec<(String, &Self)> {
        let wanted = Vec::from_iter(name.split('.').map(short));
        let mut found = self.instances();
        found.retain(|(path, _)| Vec::from_iter(path.split('.').map(short)).ends_with(&wanted));
        found
    }

    /// The name of each instance of a module, without its prefix.
    pub fn instance_names(&self) -> BTreeSet<&str> {
        let instances = self.instances().into_iter();
        (instances.filter_map(|(_, node)| node.name.strip_prefix(INSTANCE_PREFIX))).collect()
    }

    /// Every instance below this one, with its path, the outermost first.
    fn instances(&self) -> Vec<(String, &Self)> {
        let (mut all, mut next) = (vec![(String::new(), self)], 0);
        while let Some((path, node)) = all.get(next).cloned() {
            let inner = node.children.iter().filter(|it| it.kind == Kind::Instance);
            let dot = if path.is_empty() { "" } else { "." };
            all.extend(inner.map(|child| (format!("{path}{dot}{}", child.name), child)));
            next += 1;
        }
        all.split_off(1)
    }
}

fn short(name: &str) -> &str {
    name.strip_prefix(INSTANCE_PREFIX).unwrap_or(name)
}
