//! Message latency, and what a run wastes.

use mrc_bench::{Failure, Monitor, NicEvent, Observer, Preset, Run, RunSetup, Snapshot, StopPoint};
use mrc_host::Activity;

use crate::{on_model, parse};

fn run(body: &str) -> Run {
    let scenario = parse(body, Preset::ASIC800).unwrap();
    scenario.run(&on_model(1)).unwrap()
}

fn count(run: &Run, name: &str) -> u64 {
    run.counters.get(name).unwrap()
}

/// Times each work request at the NICs' ports, and keeps every time.
#[derive(Default)]
struct Stopwatch {
    posted: std::collections::HashMap<u64, u64>,
    cycles: Vec<u64>,
}

impl Monitor for Stopwatch {
    fn begin(&mut self, _: RunSetup) {}

    fn nic_event(&mut self, _: usize, cycle: u64, event: NicEvent<'_>) {
        match event {
            NicEvent::Post(work) => _ = self.posted.insert(work.wr_id, cycle),
            NicEvent::Activity(Activity::Completion(done)) => {
                self.cycles.push(cycle - self.posted[&done.wr_id]);
            }
            _ => {}
        }
    }

    fn snapshot(&mut self, _: u64, _: &Snapshot<'_>) {}
}

impl Observer for Stopwatch {
    fn end(&mut self, _: &Run, _: Option<StopPoint>) {}
}

#[test]
fn latency_is_the_time_from_each_post_to_its_completion() {
    let body = "network.path = [{ loss = '1%' }]
        flow = [{ count = 400, size = '1..16KiB', depth = 8 }, { count = 200, from = 1, signal_every = 2 }]";
    let (scenario, mut watch) = (parse(body, Preset::ASIC800).unwrap(), Stopwatch::default());
    let run = scenario.run_observed(&on_model(1), &mut watch).unwrap();
    watch.cycles.sort_unstable();
    let latency = run.latency.unwrap();
    let figures = [latency.p50_us, latency.p99_us, latency.greatest_us];
    for (found, rank) in figures.into_iter().zip([250, 495, 500]) {
        let exact = watch.cycles[rank - 1] as f64 / 1000.0;
        assert!((exact..exact * 1.002).contains(&found), "{found}, {exact}");
    }
    let messages = run.flows.iter().map(|flow| flow.latency.unwrap().messages);
    assert_eq!(Vec::from_iter(messages), [400, 100]);
}

#[test]
fn each_limit_on_latency_that_is_not_met_is_named() {
    let run = run("
        flow = [{ name = 'a', count = 3, size = 64, depth = 1 }, { count = 1, fault = 'bad-lkey' }]
        [expect]
        latency = { p50 = '<= 1us', p99 = ['> 0.5 round trips', '<= 2 round trips'] }
        flow.a.latency.greatest = '<= 0.5 round trips'
        flow.1.latency.p99 = '<= 1s'");
    let Some(Failure::Check { message, .. }) = &run.failure else {
        panic!("{:?}", run.failure);
    };
    let starts = [
        "latency.p50 is ",
        "latency.p99 of flow 1 is ",
        "latency.greatest of flow a is ",
    ];
    assert_eq!(message.lines().count(), 3, "{message}");
    for (line, start) in message.lines().zip(starts) {
        assert!(line.starts_with(start), "{message}");
    }
}

#[test]
fn resends_of_lost_trimmed_and_corrupted_packets_are_no_waste() {
    for fault in ["data_loss", "trim", "corrupt", "corrupt_silently"] {
        let run = run(&format!(
            "network.path = [{{ from = 0, {fault} = '3%' }}]
            flow = [{{ count = 60 }}]
            qp = {{ timeout = 8, fast_loss_age = '60us' }}"
        ));
        assert!(run.retransmissions > 5, "{fault}");
        let duplicates = count(&run, "nic.request_duplicate");
        assert_eq!(count(&run, "waste.needless_resends"), duplicates, "{fault}");
        assert!(duplicates < run.retransmissions / 2, "{fault}");
    }
}

#[test]
fn a_copy_that_the_network_makes_is_no_needless_resend() {
    let run = run("network.path = [{ duplicate = '50%' }]\nflow = [{ count = 10 }]");
    assert!(count(&run, "nic.request_duplicate") > 10);
    assert_eq!(count(&run, "waste.needless_resends"), 0);
    assert!(run.waste.is_empty());
}

#[test]
fn a_needless_resend_is_of_a_late_packet_or_for_a_late_acknowledgement() {
    for (from, cause) in [(0, "on its way"), (1, "after it had arrived")] {
        let run = run(&format!(
            "network.path = [{{ from = {from}, delay = '100us' }}]
            flow = [{{ count = 4 }}]
            qp = {{ timeout = 5, spray = 'blind' }}"
        ));
        assert!(run.passed && run.retransmissions > 0);
        assert_eq!(count(&run, "waste.needless_resends"), run.retransmissions);
        assert!(run.waste[0].contains(cause), "{:?}", run.waste);
    }
}

#[test]
fn a_demoted_ev_is_healthy_only_if_no_fault_has_touched_its_path() {
    let with = |fault: &str| {
        run(&format!(
            "network.path = [{{ planes = [1], paths = [2], {fault} }}]
            flow = [{{ count = 300 }}]
            qp.fast_loss_age = '26us'"
        ))
    };
    let dead = with("failed = true");
    assert!(count(&dead, "host.ev_bad") > 0);
    assert_eq!(count(&dead, "waste.healthy_evs_demoted"), 0);

    let slow = with("from = 0, delay = '300us'");
    let demoted = count(&slow, "host.ev_bad");
    assert!(demoted > 0);
    assert_eq!(count(&slow, "waste.healthy_evs_demoted"), demoted);
    assert!(slow.waste.iter().any(|it| it.starts_with("healthy EVs")));
}

#[test]
fn frames_that_a_nic_drops_are_named() {
    let text = include_bytes!("../../../../scenarios/directed/crowded-receiver.toml");
    let scenario = mrc_bench::Scenario::parse("it.toml", text, Preset::FPGA100).unwrap();
    let run = scenario.run(&on_model(1)).unwrap();
    let dropped = count(&run, "nic.rx_overflow");
    assert!(dropped > 0 && count(&run, "waste.dropped_in_nic") >= dropped);
    let sentence = format!("frames dropped inside a NIC: {dropped} at a full receive queue");
    assert!(run.waste.iter().any(|it| it.starts_with(&sentence)));
}
