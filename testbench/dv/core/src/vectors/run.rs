//! Runs one vector: gives the runner's requests to the bench, and the bench's replies to the runner.

use std::time::Duration;

use mrc_checker::Finding;
use mrc_vectors::{Fault, Outcome, Profile, Progress, Reply, Request, Vector};

use crate::Record;
use crate::bench::Bench;

/// What a vector gives when it is resumed: a step for the bench, or its outcome.
pub(super) enum Next {
    Step(Record, Box<VectorRun>),
    /// The vector's own outcome, and what the rule checker found meanwhile.
    End(Outcome, Vec<Finding>),
}

pub(super) struct VectorRun {
    name: String,
    progress: Progress,
    pub bench: Bench,
}

impl VectorRun {
    pub fn new(vector: &Vector, profile: &Profile, seed: u64, now: Duration) -> Self {
        let mut bench = Bench::new(profile);
        // Waivers are applied once, to the vector's findings and the checker's together.
        bench.monitor.checker.profile_mut().waiver.clear();
        Self {
            name: vector.name().to_owned(),
            progress: vector.start(profile.clone(), seed, now),
            bench,
        }
    }

    /// Runs the script until it needs the bench, or ends.
    pub fn resume(mut self: Box<Self>, now: Duration) -> Next {
        loop {
            let bench = &mut self.bench;
            let (request, paused) = match self.progress {
                Progress::Paused(request, paused) => (request, paused),
                Progress::Finished(outcome) => {
                    bench.monitor.checker.advance(now);
                    return Next::End(outcome, bench.monitor.checker.report().violations);
                }
            };
            let Some(reply) = known_reply(bench, &request, now) else {
                let reset = bench.begin_reset(&self.name);
                let step = reset.unwrap_or_else(|| bench.begin_step(request.clone(), now));
                self.progress = Progress::Paused(request, paused);
                return Next::Step(step, self);
            };
            self.progress = paused.resume(now, reply);
        }
    }
}

/// The reply to `request`, if it takes no further step.
fn known_reply(
    bench: &mut Bench,
    request: &Request,
    now: Duration,
) -> Option<Result<Reply, Fault>> {
    if let Some(fault) = bench.fault.take() {
        return Some(Err(fault));
    }
    match (bench.take_reply(), request) {
        (None, Request::Advance { deadline }) => {
            let oldest = bench.observations.pop_front().map(|(seen, _)| seen);
            (oldest.is_some() || now >= *deadline).then_some(Ok(Reply::Observed(oldest)))
        }
        (reply, _) => reply.map(Ok),
    }
}
