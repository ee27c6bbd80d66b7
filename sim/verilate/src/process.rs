//! Runs other programs, several at a time.

use std::process::Command;
use std::sync::Mutex;
use std::{env, iter, thread};

use crate::Result;

/// Runs a program to its end, and returns what it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{program} failed ({}):\n{complaint}", output.status).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// How many programs to run at once: as many as cargo allows, or else one for each processor.
pub fn jobs() -> usize {
    let allowed = env::var("NUM_JOBS").ok().and_then(|it| it.parse().ok());
    (allowed.or_else(|| thread::available_parallelism().ok())).map_or(1, usize::from)
}

/// Does `work` on each item, starting them in order, and returns the results in that order.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let waiting = Mutex::new(items.iter().enumerate());
    let worker = || {
        iter::from_fn(|| waiting.lock().ok()?.next())
            .map(|(number, item)| Ok((number, work(item)?)))
            .collect::<Result<Vec<_>>>()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs()).map(|_| scope.spawn(worker)).collect();
        let mut results = Vec::new();
        for worker in workers {
            results.extend(worker.join().map_err(|_| "a build job panicked")??);
        }
        results.sort_by_key(|&(number, _)| number);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    })
}
