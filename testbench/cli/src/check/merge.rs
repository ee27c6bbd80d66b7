//! Reads several captures as one, in order of time.

use std::path::{Path, PathBuf};

use mrc_capture::{Reader, Record};

pub struct Merge {
    /// Each file, and its next frame.
    files: Vec<(Reader<'static>, Option<Record>)>,
    faults: Vec<String>,
}

impl Merge {
    pub fn open(paths: &[PathBuf]) -> Result<Self, Box<dyn std::error::Error>> {
        if paths.iter().filter(|path| *path == Path::new("-")).count() > 1 {
            return Err("standard input can be read only once; give `-` once".into());
        }
        let mut merge = Self {
            files: Vec::new(),
            faults: Vec::new(),
        };
        for (index, path) in paths.iter().enumerate() {
            merge.files.push((Reader::open(path)?, None));
            merge.advance(index);
        }
        Ok(merge)
    }

    /// What ended files early, a line for each.
    pub fn faults(&self) -> Option<String> {
        (!self.faults.is_empty()).then(|| self.faults.join("\n"))
    }

    /// Takes a file's next frame, and reads the one after it.
    fn advance(&mut self, index: usize) -> Option<Record> {
        let (reader, next) = &mut self.files[index];
        let after = reader.next().and_then(|read| {
            read.map_err(|fault| self.faults.push(fault.to_string()))
                .ok()
        });
        std::mem::replace(next, after)
    }
}

impl Iterator for Merge {
    /// A frame, and the index of its file.
    type Item = (usize, Record);

    fn next(&mut self) -> Option<Self::Item> {
        let heads = self.files.iter().enumerate();
        let (_, index) = heads
            .filter_map(|(index, (_, next))| Some((next.as_ref()?.time, index)))
            .min()?;
        Some((index, self.advance(index)?))
    }
}
