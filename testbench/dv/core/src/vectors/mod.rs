//! The conformance vectors, as steps that a bench pulls.

mod run;
mod summary;

use std::path::Path;
use std::time::Duration;

use mrc_vectors::{Outcome, Profile, Suite, Vector};

use crate::behaviour::Behaviour;
use crate::error::refuse;
use crate::{Error, Record, bench};
use run::{Next, VectorRun};
use summary::Summary;

pub(crate) struct Vectors {
    profile: Profile,
    seed: u64,
    waiting: std::vec::IntoIter<Vector>,
    run: Option<Box<VectorRun>>,
    summary: Summary,
    /// The latest time that the bench has given.
    now: Duration,
}

impl Behaviour for Vectors {
    fn open(settings: &Record) -> Result<Self, Error> {
        let (file, select, seed) = settings.read(|fields| {
            let (file, select) = (fields.get("profile")?, fields.or("select", "")?);
            Ok((file, select, fields.or("seed", 1)?))
        })?;
        let load = |file: &str| mrc_vectors::load_profile_for_vectors(Path::new(file));
        let profile = file.map(load).transpose()?.unwrap_or_default();
        let words = select.split(',').map(str::trim);
        let suite = Suite::select(&words.filter(|it| !it.is_empty()).collect::<Vec<_>>());
        if !suite.broken.is_empty() {
            let causes: Vec<String> = suite.broken.iter().map(ToString::to_string).collect();
            refuse!("{}", causes.join("\n"));
        }
        Ok(Self {
            profile,
            seed,
            summary: Summary::new(suite.vectors.len(), suite.notes),
            waiting: suite.vectors.into_iter(),
            run: None,
            now: Duration::ZERO,
        })
    }

    fn accepted_kinds(&self) -> Vec<&'static str> {
        bench::record_kinds()
    }

    fn push(&mut self, record: &Record) -> Result<(), Error> {
        let bench = self.run.as_mut().map(|run| &mut run.bench);
        bench::push(bench, record, &mut self.now)
    }

    fn pull(&mut self) -> Result<Option<Record>, Error> {
        (self.run.as_ref()).map_or(Ok(()), |run| run.bench.check_between_steps())?;
        let run = match self.run.take() {
            Some(run) => run,
            None => match self.waiting.next() {
                Some(vector) => VectorRun::new(&vector, &self.profile, self.seed, self.now).into(),
                None => return Ok(None),
            },
        };
        Ok(Some(match run.resume(self.now) {
            Next::Step(step, run) => {
                self.run = Some(run);
                step
            }
            Next::End(outcome, violations) => self.conclude(outcome, &violations),
        }))
    }

    fn report(&self) -> Result<Record, Error> {
        Ok(self.summary.report())
    }
}

impl Vectors {
    fn conclude(&mut self, mut outcome: Outcome, violations: &[mrc_checker::Finding]) -> Record {
        let violations = Vec::from_iter(violations.iter().map(|it| (it.rule.id(), it.to_string())));
        let rule = outcome.apply_checker_and_waivers(&violations, &self.profile);
        let record = Record::new("outcome")
            .with("name", outcome.name.as_str())
            .with("verdict", outcome.verdict.to_string())
            .with_some("rule", rule.as_deref())
            .with("text", outcome.to_string());
        self.summary.add(outcome, rule);
        record
    }
}
