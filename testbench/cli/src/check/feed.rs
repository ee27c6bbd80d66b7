//! Feeds captures to the checker until they end, or a signal comes.
//!
//! A read from a silent pipe cannot be broken off, so the reading has a thread of its own.

use std::error::Error;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use mrc_capture::Record;
use mrc_checker::{CapturedFrame, Checker, Direction, FrameId};
use mrc_report::Traffic;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::coverage::CaptureCoverage;
use super::merge::Merge;

use crate::terminal::shown;

const SIGNAL_POLL: Duration = Duration::from_millis(50);

/// The checker and the report's traffic summary, as fed so far.
pub struct Progress {
    pub checker: Checker,
    pub traffic: Option<Traffic>,
    pub coverage: Option<CaptureCoverage>,
    /// Why some input was not read to its end.
    pub error: Option<String>,
    /// A signal ended the reading.
    pub stopped: bool,
}

/// Feeds every frame of `paths` to the checker. Fails only if a capture cannot be opened.
pub fn feed(paths: &[PathBuf], progress: Progress) -> Result<Progress, Box<dyn Error>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    let shared = Arc::new(Mutex::new(Some(progress)));
    let (done, outcome) = mpsc::channel();
    let (paths, reader_end) = (paths.to_vec(), shared.clone());
    std::thread::spawn(move || done.send(read(&paths, &reader_end)));
    while !stop.load(Ordering::Relaxed) {
        match outcome.recv_timeout(SIGNAL_POLL) {
            Err(mpsc::RecvTimeoutError::Timeout) => continue,
            outcome => outcome??,
        }
        break;
    }
    let progress = shared.lock().ok().and_then(|mut progress| progress.take());
    Ok(Progress {
        stopped: stop.load(Ordering::Relaxed),
        ..progress.ok_or("the checker failed")?
    })
}

/// Reads until the captures end or `shared` is taken away.
fn read(paths: &[PathBuf], shared: &Mutex<Option<Progress>>) -> Result<(), String> {
    let mut merge = Merge::open(paths)?;
    loop {
        let next = merge.next();
        let mut guard = shared.lock().map_err(|poison| poison.to_string())?;
        let Some(progress) = guard.as_mut() else {
            return Ok(());
        };
        let Some((index, record)) = next else {
            progress.error = merge.faults();
            return Ok(());
        };
        let captured = captured(&record, (paths.len() > 1).then_some(index as u16 + 1));
        if let Some(coverage) = &mut progress.coverage {
            coverage.frame(&captured, record.interface.as_deref());
        }
        if let Err(why) = record.ethernet {
            progress.checker.skip(captured.id, why);
        } else if let Err(limit) = progress.checker.frame(&captured) {
            let (file, frame) = (shown(&paths[index]), record.number);
            progress.error = Some(format!(
                "{file}: frame {frame}: {limit}; pick some with --qp"
            ));
            return Ok(());
        } else if let Some(traffic) = &mut progress.traffic {
            traffic.frame(&captured, &progress.checker);
        }
    }
}

fn captured(record: &Record, file: Option<u16>) -> CapturedFrame<'_> {
    CapturedFrame {
        id: FrameId {
            frame: record.number,
            file,
        },
        time: record.time.unwrap_or_default(),
        direction: record.direction.map(|direction| match direction {
            mrc_capture::Direction::In => Direction::In,
            mrc_capture::Direction::Out => Direction::Out,
        }),
        bytes: record.ethernet.as_deref().unwrap_or_default(),
        uncaptured: record.uncaptured,
        bad_fcs: record.bad_fcs,
    }
}
