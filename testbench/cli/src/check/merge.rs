//! Reads several captures as one, in order of time.

use std::path::{Path, PathBuf};

use mrc_capture::{Reader, Record};

pub struct Merge {
    /// Each file, and its next frame.
    files: Vec<(Reader<'static>, Option<Record>)>,
    /// The file whose next frame is still to be read. A pipe may be slow to give it.
    taken: Option<usize>,
    faults: Vec<String>,
}

impl Merge {
    pub fn open(paths: &[PathBuf]) -> Result<Self, String> {
        if paths.iter().filter(|path| *path == Path::new("-")).count() > 1 {
            return Err("standard input can be read only once; give `-` once".into());
        }
        let mut merge = Self {
            files: Vec::new(),
            taken: None,
            faults: Vec::new(),
        };
        for (index, path) in paths.iter().enumerate() {
            merge
                .files
                .push((Reader::open(path).map_err(|fault| fault.to_string())?, None));
            merge.advance(index);
        }
        Ok(merge)
    }

    /// The errors that ended files early, a line for each.
    pub fn faults(&self) -> Option<String> {
        (!self.faults.is_empty()).then(|| self.faults.join("\n"))
    }

    /// Reads a file's next frame.
    fn advance(&mut self, index: usize) {
        let (reader, next) = &mut self.files[index];
        *next = reader.next().and_then(|read| {
            read.map_err(|fault| self.faults.push(fault.to_string()))
                .ok()
        });
    }
}

impl Iterator for Merge {
    /// A frame, and the index of its file.
    type Item = (usize, Record);

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(index) = self.taken.take() {
            self.advance(index);
        }
        let heads = self.files.iter().enumerate();
        let (_, index) = heads
            .filter_map(|(index, (_, next))| Some((next.as_ref()?.time, index)))
            .min()?;
        self.taken = Some(index);
        Some((index, self.files[index].1.take()?))
    }
}
