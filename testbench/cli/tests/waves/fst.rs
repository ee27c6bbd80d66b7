//! An FST file, as a reader that shares no code with its writer sees it.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use fst_reader::{FstFilter, FstHierarchyEntry, FstReader, FstSignalHandle, FstSignalValue};

/// The file counts tenths of a nanosecond, and a cycle is drawn as one nanosecond.
const TICKS_PER_CYCLE: u64 = 10;

pub struct Fst {
    reader: FstReader<BufReader<File>>,
    /// Each signal's handle and enum table, by its full name without the bits of a bus.
    signals: HashMap<String, (usize, Option<u64>)>,
    /// The names in each enum table, by their bits.
    enums: HashMap<u64, HashMap<String, String>>,
}

impl Fst {
    pub fn open(path: &Path) -> Self {
        let mut reader = FstReader::open(BufReader::new(File::open(path).unwrap())).unwrap();
        assert_eq!(reader.get_header().timescale_exponent, -10);
        let (mut signals, mut enums) = (HashMap::new(), HashMap::new());
        let (mut scopes, mut table) = (Vec::new(), None);
        let add = |entry| match entry {
            FstHierarchyEntry::Scope { name, .. } => scopes.push(name),
            FstHierarchyEntry::UpScope => _ = scopes.pop(),
            FstHierarchyEntry::EnumTable {
                handle, mapping, ..
            } => _ = enums.insert(handle, HashMap::from_iter(mapping)),
            FstHierarchyEntry::EnumTableRef { handle } => table = Some(handle),
            FstHierarchyEntry::Var { name, handle, .. } => {
                let name = format!("{}.{}", scopes.join("."), name.split(' ').next().unwrap());
                signals.insert(name, (handle.get_index(), table.take()));
            }
            _ => {}
        };
        reader.read_hierarchy(add).unwrap();
        Self {
            reader,
            signals,
            enums,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.signals.contains_key(name)
    }

    /// The first cycle and the last.
    pub fn cycles(&self) -> (u64, u64) {
        let header = self.reader.get_header();
        (
            header.start_time / TICKS_PER_CYCLE,
            header.end_time / TICKS_PER_CYCLE,
        )
    }

    /// Each cycle in which a signal changes, with its bits.
    pub fn changes(&mut self, name: &str) -> Vec<(u64, String)> {
        let (handle, _) = *(self.signals.get(name)).unwrap_or_else(|| panic!("no {name}"));
        let filter = FstFilter::filter_signals(vec![FstSignalHandle::from_index(handle)]);
        let mut changes = Vec::new();
        let add = |time, _, value: FstSignalValue<'_>| {
            if let FstSignalValue::String(bits) = value {
                changes.push((time / TICKS_PER_CYCLE, String::from_utf8_lossy(bits).into()));
            }
            Ok::<(), ()>(())
        };
        self.reader.read_signals(&filter, add).unwrap();
        changes
    }

    pub fn number(&mut self, name: &str, cycle: u64) -> u128 {
        u128::from_str_radix(&self.bits(name, cycle), 2).unwrap()
    }

    /// The name that an enum has in `cycle`.
    pub fn label(&mut self, name: &str, cycle: u64) -> String {
        let bits = self.bits(name, cycle);
        self.enums[&self.signals[name].1.unwrap()][&bits].clone()
    }

    fn bits(&mut self, name: &str, cycle: u64) -> String {
        let mut changes = self.changes(name).into_iter();
        changes.rfind(|(at, _)| *at <= cycle).unwrap().1
    }
}
