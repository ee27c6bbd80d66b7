use mrc_bench::{Check, Failure, Options, Preset, Run, Scenario};
use mrc_lockstep::EngineKind;
use mrc_model::{Config, Outputs};
use mrc_report::Recorder;

use crate::faulty::{self, Fault};
use crate::{between, curve, html, peak};

fn options() -> Options {
    Options {
        engine: EngineKind::Model,
        seed: 1,
        coverage: true,
        ..Options::default()
    }
}

fn parse(text: &str) -> Scenario {
    Scenario::parse("test.toml", text.as_bytes(), Preset::ASIC800).unwrap()
}

fn record(scenario: &Scenario) -> (Run, String) {
    let mut recorder = Recorder::default();
    let run = scenario.run_observed(&options(), &mut recorder).unwrap();
    (run, html(recorder.into_entries()))
}

#[test]
fn recording_changes_no_run_and_gives_the_same_page_each_time() {
    for name in ["trimming", "hostile-peer", "qp-reuse", "all-to-all"] {
        let scenario = Scenario::find(name, Preset::ASIC800).unwrap();
        let (run, page) = record(&scenario);
        assert_eq!(run, scenario.run(&options()).unwrap(), "{name}");
        assert!(page == record(&scenario).1, "{name}");
    }
}

#[test]
fn the_psn_plot_counts_what_the_nic_counts() {
    let text = r#"format = 1
        network.path = [{ trim = "5%" }]
        flow = [{ size = "64KiB", count = 200 }]"#;
    let (run, page) = record(&parse(text));
    let count = |label: &str| {
        let number = between(&page, &format!("</svg>{label} ("), ")");
        number.replace(',', "").parse().ok()
    };
    assert_eq!(count("sent"), run.counters.get("nic.requester_new"));
    assert_eq!(count("resent"), Some(run.retransmissions));
    assert_eq!(count("trim NACK"), run.counters.get("nic.nack_trimmed"));
    assert!(page.contains("Thinned to 1 in 4 “sent”"));
}

#[test]
fn the_goodput_curve_is_at_the_rate_that_the_bench_measures() {
    let (run, page) = record(&parse("format = 1\nflow = [{ size = \"1MiB\" }]"));
    let (drawn, measured) = (peak(&page, "goodput"), run.goodput_gbps.unwrap());
    assert!(
        (drawn / measured - 1.0).abs() < 0.06,
        "{drawn} and {measured}"
    );
}

#[test]
fn a_run_that_goes_on_after_its_data_has_the_same_plots() {
    let text = "format = 1
        network = { paths = 1, path = [{ rate = '10Gbps' }] }
        flow = [{ size = '64KiB', count = 8, at = '10us' }]";
    let late = "action = [{ at = '900us', nic = 0, do.deny_ports = [1] }]";
    let [short, long] = [text, &format!("{text}\n{late}")].map(|it| record(&parse(it)));
    assert!(long.0.cycles > 10 * short.0.cycles);
    let [short, long] = [short.1, long.1].map(|page| {
        let queued = curve(&page, "queue").into_iter().find(|it| it.1 > 1.0);
        (
            queued.unwrap().0,
            between(&page, "<figure class=\"evs", "</figure>").to_owned(),
        )
    });
    assert!(
        short.0 > 10.0 && (short.0 - long.0).abs() < 0.2,
        "{} {}",
        short.0,
        long.0
    );
    assert!(short.1 == long.1);
}

/// A long run in which nic1 has a fault, beside the model or alone.
fn record_fault(fault: Fault, has_model: bool) -> (Run, String) {
    let engine = |after| faulty::engine(&Config::ASIC800, fault, after, has_model);
    let engines = [u64::MAX, 9000].map(engine);
    // With no model, the properties are kept off the faulty NIC, or they would end the run at once.
    let watched = if has_model { "[0, 1]" } else { "[0]" };
    let flow = "flow = [{ size = '64KiB', count = 300 }]";
    let scenario = parse(&format!("format = 1\nlockstep = {watched}\n{flow}"));
    let mut recorder = Recorder::default();
    let run = scenario.run_observed_on(engines, &options(), &mut recorder);
    (run, html(recorder.into_entries()))
}

#[test]
fn the_ladder_of_a_mismatch_is_at_its_nic_and_around_its_cycle() {
    let fault = |it: &mut Outputs| it.trace.responder.iter_mut().for_each(|it| it.psn ^= 1);
    let (run, page) = record_fault(fault, true);
    let Some(Failure::Engine(report)) = run.failure else {
        panic!("{:?}", run.failure);
    };
    let ladder = between(&page, "<figure class=\"ladder", "</figure>");
    assert!(ladder.contains(">nic1<"));
    let (before, after) = ladder
        .split_once(&format!("cycle {}: the lockstep", report.cycle))
        .unwrap();
    let cycles = |part: &str| -> Vec<u64> {
        let cells = part.split("x=\"160\" y=\"17\">").skip(1);
        cells
            .map(|it| between(it, "", "<").parse().unwrap())
            .collect()
    };
    let (last, next) = (*cycles(before).last().unwrap(), cycles(after)[0]);
    assert!(
        last <= report.cycle && report.cycle < next && next - last < 200,
        "{last}, {next}"
    );
}

#[test]
fn the_ladder_of_a_violation_marks_its_frame_though_the_run_went_on() {
    // The DSCP of the outer IPv6 header, which no checksum covers.
    let fault = |outputs: &mut Outputs| {
        let firsts = outputs
            .tx
            .iter_mut()
            .filter(|it| it.beat.data[12..14] == [0x86, 0xDD]);
        firsts.for_each(|it| it.beat.data[14] ^= 1);
    };
    let (run, page) = record_fault(fault, false);
    assert!(
        matches!(
            run.failure,
            Some(Failure::Check {
                check: Check::Rule,
                ..
            })
        ),
        "{:?}",
        run.failure
    );
    let (rules, row) = (
        &run.rules[1],
        between(&page, "<rect class=\"culprit\"", "</g>"),
    );
    let frame = rules.violations[0].at.frame;
    assert!(rules.frames_checked > frame + 4096);
    assert!(
        row.contains(&format!(">{frame}<")) && row.contains("ACK qp="),
        "{row}"
    );
}
