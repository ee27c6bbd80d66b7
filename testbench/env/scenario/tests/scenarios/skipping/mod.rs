//! The model skips quiet cycles and lets idle blocks sleep, and nothing shows that it did.

mod twin;

use mrc_bench::{Options, Preset, Run, Scenario};
use mrc_lockstep::AnyEngine;
use mrc_model::Nic;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{on_model, parse};
use twin::{Stepped, Twinned};

const CLOS: &str = "topology.clos = { leaves = 2, nics_per_leaf = 1, spines = 2 }";

/// Each channel that a scenario can stall.
fn channels() -> Vec<String> {
    let schema = include_str!("../../../../../scenarios/scenario.schema.json");
    let schema: serde_json::Value = serde_json::from_str(schema).unwrap();
    serde_json::from_value(schema["definitions"]["Channel"]["enum"].clone()).unwrap()
}

/// The run, and every frame at each NIC's ports with its time.
fn record(text: &str, preset: Preset, seed: u64, skips: bool) -> (Run, Vec<Vec<u8>>) {
    let scenario = parse(text, preset).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let options = Options {
        out: Some(folder.path().to_owned()),
        capture: true,
        ..on_model(seed)
    };
    let engine = |()| match skips {
        true => AnyEngine::unwatched(Twinned::new(&preset.config())),
        false => AnyEngine::unwatched(Stepped(Nic::new(&preset.config()).unwrap())),
    };
    let mut run = scenario.run_on([(); 2].map(engine), &options);
    let mut paths = std::mem::take(&mut run.captures);
    if let Some(mrc_bench::Failure::Check { captures, .. }) = &mut run.failure {
        paths.append(captures);
    }
    assert_eq!(paths.len(), 2);
    let frames = paths.iter().map(|path| std::fs::read(path).unwrap());
    (run, frames.collect())
}

prop_compose! {
    /// A small congestion window leaves a QP blocked while it waits.
    fn flow()(
        from in 0..2, both_ways: bool, qps in 1..5, (most, count) in prop_oneof![3 => (0..30_000, 1..4), 1 => (0..600, 1..80)],

        at in 0..80_000, cwnd in select(&[4200, 100_000][..]), timeout in 2..8, scout in 0..40,
        probe in 1..80, age in 0..12,
    ) -> String {
        let to = 1 - from;
        format!(
            "[[flow]]\nfrom = {from}\nto = {to}\nboth_ways = {both_ways}\nqps = {qps}\nsize = '0..{most}'\n\
             count = {count}\nat = '{at}ns'\nwrite_imm = '30%'\nreconnect = true\n\
             [flow.qp]\ncwnd = {cwnd}\ntimeout = {timeout}\nscout_period = '{scout}us'\n\
             probe_period = '{probe}us'\nfast_loss_age = '{age}us'\n"
        )
    }
}

fn trouble() -> impl Strategy<Value = String> {
    let span =
        || (0..80, 1..40).prop_map(|(at, us)| format!("at = '{at}us'\nuntil = '{}us'\n", at + us));
    prop_oneof![
        (
            select(&["loss", "feedback_loss", "trim"][..]),
            5..60,
            span()
        )
            .prop_map(|(fault, chance, span)| format!(
                "[[network.path]]\n{fault} = '{chance}%'\n{span}"
            )),
        span().prop_map(|span| format!("[[network.path]]\nfailed = true\n{span}")),
        (0..2, 0..4, span()).prop_map(|(nic, plane, span)| {
            format!("[[network.port_down]]\nnic = {nic}\nplane = {plane}\n{span}")
        }),
        (select(channels()), 0..70, any::<bool>(), 1..3000).prop_map(
            |(channel, chance, shy, ns)| {
                format!("[[host.stall]]\nchannels = ['{channel}']\nchance = '{chance}%'\n")
                    + &format!(
                        "after_valid = {shy}\npause_chance = '5%'\nlongest_pause = '{ns}ns'\n"
                    )
            }
        ),
        (
            0..90_000,
            select(&["do = 'reset'", "do.probe_evs = [1]", "do = 'error'"][..])
        )
            .prop_map(|(at, deed)| format!("[[action]]\nat = '{at}ns'\nflow = 0\n{deed}\n")),
    ]
}

prop_compose! {
    /// Slow links keep a NIC waiting for credits, and slow memory for answers.
    fn scenario()(
        flows in vec(flow(), 1..4), troubles in vec(trouble(), 0..5), round_trip in 500..6000,
        rate in select(&[2, 25][..]), [read, write] in [0..3000, 0..3000], status in 0..12,
        watchdog in select(&[9, 1000, 1000, 1000][..]), is_pair: bool,
    ) -> String {
        let topology = match is_pair {
            true => format!("base_rtt = '{round_trip}ns'\npaths = 2"),
            false => format!("{CLOS}\nlink_delay = '{}ns'", round_trip / 8),
        };
        format!(
            "watchdog = '{watchdog}us'\nlockstep = 'all'\n\
             [network]\n{topology}\nrate = '{rate}Gbps'\n\
             [host]\nread_latency = '{read}ns'\nwrite_latency = '{write}ns'\n\
             [nic]\nport_status_period = '{status}us'\n{}{}",
            flows.concat(), troubles.concat(),
        )
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::with_cases(48)
    })]

    #[test]
    fn skipping_gives_the_run_that_stepping_gives(
        text in scenario(), preset in select(&Preset::ALL[..]), seed: u64,
    ) {
        let [skipped, stepped] = [true, false].map(|skips| record(&text, preset, seed, skips));
        prop_assert_eq!(skipped.0, stepped.0, "{}", text);
        prop_assert!(skipped.1 == stepped.1, "the frames or their times differ in:\n{text}");
    }
}

#[test]
fn no_pin_shows_it_in_the_quick_scenarios() {
    for name in Scenario::quick_names() {
        let preset = Preset::ASIC800;
        let scenario = Scenario::find(name, preset).unwrap();
        let twinned = |_| AnyEngine::unwatched(Twinned::new(&preset.config()));
        let engines: Vec<_> = scenario.nics().map(twinned).collect();
        let run = scenario.run_on(engines, &on_model(1));
        let failure = run.failure.map(|it| it.to_string()).unwrap_or_default();
        assert!(!failure.contains("its twin"), "{name}: {failure}");
    }
}

/// Old packets are looked at again and again, and where that has got to dates each timeout.
#[test]
fn timer_scans_resume_where_stepping_would_have_them() {
    for (qps, age) in [(1, 5), (1, 9), (3, 7), (6, 13)] {
        let text = format!(
            "network.path = [{{ failed = true, until = '100us' }}]
            qp = {{ pmtu = 256, timeout = 7, fast_loss_age = '{age}us' }}
            flow = [{{ qps = {qps}, size = '40KiB', count = 1 }}]"
        );
        let [skipped, stepped] = [true, false].map(|it| record(&text, Preset::ASIC800, 1, it));
        assert!(skipped.0.counters.get("nic.requester_timeout") > Some(0));
        assert!(skipped == stepped, "the runs differ in:\n{text}");
    }
}

/// Stepping through this would take minutes.
#[test]
fn a_timeout_of_a_second_is_waited_out() {
    for (preset, topology) in Preset::ALL
        .into_iter()
        .flat_map(|it| [(it, ""), (it, CLOS)])
    {
        let body = format!(
            "host.stall = [{{ chance = '10%', pause_chance = '0.1%', longest_pause = '1us' }}]
            flow = [{{ from = 0, to = 1, qps = 4, size = '256KiB', count = 1, qp.timeout = 20 }}]
            [network]
            {topology}
            path = [{{ failed = true, until = '100us' }}]"
        );
        let run = parse(&body, preset).unwrap().run(&on_model(1)).unwrap();
        assert_eq!(run.failure, None);
        assert_eq!(run.counters.get("host.messages"), Some(4));
        assert!(run.counters.get("nic.requester_timeout") > Some(0));
        let seconds = run.cycles / 2 * u64::from(preset.config().cycle_ps) / 10_u64.pow(12);
        assert_eq!(seconds, 1, "{body}");
    }
}
