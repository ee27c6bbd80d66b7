//! Campaigns on the model, with and without a seeded fault.

mod coverage;
mod faulty;
mod properties;
mod rules;
mod seeded;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};

use mrc_bench::{Preset, Scenario};
use mrc_fuzz::{Campaign, Case, Findings, Runner, options};
use mrc_lockstep::{BuildError, EngineKind};

fn campaign(cases: u64) -> Campaign {
    Campaign {
        cases: Some(cases),
        jobs: NonZeroUsize::new(2).unwrap(),
        ..Campaign::new(Preset::FPGA100, 1)
    }
}

fn on_model(scenario: &Scenario) -> Result<mrc_bench::Run, BuildError> {
    scenario.run(&options(EngineKind::Model))
}

/// Runs a campaign. Returns its findings, and each case with whether it was kept.
fn run(campaign: &Campaign, runner: &Runner<'_>) -> (Findings, Vec<(Case, bool)>) {
    let mut cases = Vec::new();
    let findings = campaign.run::<BuildError>(runner, &false.into(), |step| {
        cases.push((step.case.clone(), step.is_kept));
        Ok(())
    });
    (findings.unwrap(), cases)
}

#[test]
fn a_case_that_is_stopped_for_its_length_is_neither_a_failure_nor_kept() {
    let short = |scenario: &Scenario| on_model(&scenario.clone().with_cycle_limit(1));
    let mut unfinished = 0;
    let findings = campaign(4).run::<BuildError>(&short, &false.into(), |step| {
        unfinished += u64::from(step.is_unfinished);
        Ok(())
    });
    let findings = findings.unwrap();
    assert_eq!(
        (unfinished, findings.kept, findings.groups.len()),
        (4, 0, 0)
    );
}

#[test]
fn a_seed_gives_the_same_cases_and_coverage_on_any_number_of_threads() {
    let on = |threads| {
        let jobs = NonZeroUsize::new(threads).unwrap();
        let (findings, cases) = run(
            &Campaign {
                jobs,
                ..campaign(40)
            },
            &on_model,
        );
        (findings.cycles, findings.coverage, cases)
    };
    let (alone, together) = (on(1), on(5));
    assert!(alone == together);
    let is_mutated = |&(number, (case, _)): &(u64, &(Case, bool))| {
        *case != Case::draw(Preset::FPGA100, 1, number)
    };
    assert!((0..).zip(&alone.2).filter(is_mutated).count() >= 5);
}

#[test]
fn shards_share_out_the_cases_and_the_corpus() {
    let corpus = Vec::from_iter((0..4).map(|number| Case::draw(Preset::FPGA100, 9, number)));
    let names = |shard: &str| {
        let (shard, corpus) = (shard.parse().unwrap(), corpus.clone());
        let (_, cases) = run(
            &Campaign {
                shard,
                corpus,
                ..campaign(7)
            },
            &on_model,
        );
        Vec::from_iter(cases.iter().map(|(case, _)| case.name().to_owned()))
    };
    let (mut joined, mut whole) = (["1/3", "2/3", "3/3"].map(names).concat(), names("1/1"));
    joined.sort();
    whole.sort();
    assert_eq!((joined.len(), joined), (11, whole));
}

#[test]
fn what_the_corpus_has_reached_is_not_kept_again() {
    let (first, cases) = run(&campaign(12), &on_model);
    let corpus = Vec::from_iter(
        cases
            .into_iter()
            .filter_map(|(case, kept)| kept.then_some(case)),
    );
    assert!(first.kept >= 3);
    let (second, _) = run(
        &Campaign {
            corpus,
            ..campaign(4)
        },
        &on_model,
    );
    assert_eq!((second.cases, second.kept), (first.kept + 4, 0));
}

#[test]
fn a_campaign_ends_at_its_cycles_or_when_it_is_told_to() {
    let by_cycles = Campaign {
        cycles: Some(100_000),
        ..campaign(1000)
    };
    let (findings, _) = run(&by_cycles, &on_model);
    let (shorter, _) = run(&campaign(findings.cases - 1), &on_model);
    assert!(shorter.cycles < 100_000 && 100_000 <= findings.cycles);

    let stop = AtomicBool::new(false);
    let findings = campaign(1000).run::<BuildError>(&on_model, &stop, |step| {
        stop.store(step.findings.cases == 3, Ordering::Relaxed);
        Ok(())
    });
    assert_eq!(findings.unwrap().cases, 3);
}

#[test]
fn every_counter_is_seen_to_rise_and_no_waived_bin_is_hit() {
    let mut unseen = BTreeSet::from_iter(
        mrc_host::counter_registers().map(|it| format!("nic.{}", it.name.to_lowercase())),
    );
    let stop = AtomicBool::new(false);
    let findings = campaign(1000).run::<BuildError>(&on_model, &stop, |step| {
        unseen.retain(|name| step.run.unwrap().counters.get(name) == Some(0));
        stop.store(unseen.is_empty(), Ordering::Relaxed);
        Ok(())
    });
    let Findings {
        groups, coverage, ..
    } = findings.unwrap();
    assert!(groups.is_empty(), "{groups:?}");
    assert_eq!(unseen, BTreeSet::new());
    for (bin, _) in coverage.waived() {
        assert_eq!(coverage.count(bin), Some(0), "{bin}");
    }
}
