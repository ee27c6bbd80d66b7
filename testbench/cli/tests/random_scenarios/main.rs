//! Random work, faults and actions, in lockstep. Without the feature `rtl` the model runs alone.

mod rules;

use mrc_bench::{Options, Preset, Scenario};
use mrc_lockstep::EngineKind;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const ENVELOPES: &[&str] = &["ipv4", "ipv6", "srv6", "srv6-srh", "srv6-srh-copy"];
const SPRAYS: &[&str] = &["score", "skip-once", "blind"];
const FAULTS: &[&str] = &[
    "loss",
    "feedback_loss",
    "trim",
    "duplicate",
    "corrupt",
    "corrupt_silently",
];
const FLOW_FAULTS: &[&str] = &[
    "bad-rkey",
    "remote-bounds",
    "read-only",
    "write-error",
    "bad-lkey",
    "local-bounds",
    "too-long",
    "read-error",
];
const IMMEDIATE_FAULTS: &[&str] = &["no-receive", "too-many-immediates", "immediates-off"];
const CHANNELS: &[&str] = &[
    "tx",
    "rx",
    "work",
    "result",
    "completion",
    "event",
    "read_request",
    "read_data",
    "write_request",
    "write_data",
    "write_response",
    "registers",
];

prop_compose! {
    fn qp()(
        envelope in select(ENVELOPES), pmtu in 8..=12, spray in select(SPRAYS),
        [timestamps, service_time, dynamic_mpr, trim_nack] in any::<[bool; 4]>(),
        window in 1..=4, cwnd in 0..200_000, max_wimm in 1..=32, threshold in 0..32_768,
        before_wrap in 0..100, generated: bool, rows in 1..4, scout in 0..3, auto_penalty: bool,
    ) -> String {
        let profile = match (generated, envelope) {
            (false, _) => "explicit",
            (true, "ipv4") => "automatic",
            (true, _) => "generated",
        };
        format!(
            "envelope = '{envelope}'\npmtu = {}\nspray = '{spray}'\ntimestamps = {timestamps}\n\
             service_time = {service_time}\ndynamic_mpr = {dynamic_mpr}\ntrim_nack = {trim_nack}\n\
             window = {}\ncwnd = {cwnd}\nmax_wimm = {max_wimm}\nsack_threshold = {threshold}\n\
             first_psn = {}\nprofile = '{profile}'\nactive_rows = {rows}\nscout_period = '{scout}us'\n\
             auto_penalty = {auto_penalty}\n",
            1 << pmtu, 128 * window, 0xff_ffff - before_wrap,
        )
    }
}

prop_compose! {
    fn flow()(
        from in 0..2, both_ways: bool, qps in 1..4, most in 0..6000, write_imm in 0..=100,
        count in 1..10, signal_every in 1..4, qp in qp(),
    ) -> String {
        format!(
            "[[flow]]\nfrom = {from}\nboth_ways = {both_ways}\nqps = {qps}\nsize = '0..{most}'\n\
             align = 1\nwrite_imm = '{write_imm}%'\ncount = {count}\n\
             signal_every = {signal_every}\n[flow.qp]\n{qp}"
        )
    }
}

/// A flow whose QPs fail, or none.
fn doomed_flow() -> impl Strategy<Value = String> {
    let fault = prop_oneof![
        8 => (select(FLOW_FAULTS), 0..6).prop_map(|(fault, at)| {
            format!("fault = '{fault}'\nfault_at = {at}\nwrite_imm = '50%'\n")
        }),
        3 => (select(IMMEDIATE_FAULTS), 0..6).prop_map(|(fault, at)| {
            format!("fault = '{fault}'\nfault_at = {at}\n")
        }),
        2 => Just("fault = 'retries'\nqp = { linear_retries = 0, exponential_retries = 0 }\n".into()),
    ];
    let flow = (fault, 0..2, 1..4, any::<[bool; 2]>()).prop_map(|(fault, from, every, flags)| {
        let [both_ways, reconnect] = flags;
        format!(
            "[[flow]]\n{fault}from = {from}\nboth_ways = {both_ways}\nreconnect = {reconnect}\n\
             signal_every = {every}\ndepth = 4\nsize = '0..6000'\ncount = 10\n"
        )
    });
    prop_oneof![Just(String::new()), flow]
}

/// An action on the flow that is there for them, with whatever undoes it.
fn action() -> impl Strategy<Value = String> {
    let lasting = |deed: String| (deed, None);
    let undone = |deed: String, undo: &str| (deed, Some(undo.to_owned()));
    let deed = prop_oneof![
        (0..8).prop_map(move |ev| undone(
            format!("do.deny_evs = [{ev}]"),
            &format!("do.allow_evs = [{ev}]")
        )),
        vec(0..4, 1..6).prop_map(move |planes| undone(
            format!("do.deny_ports = {planes:?}"),
            "do.deny_ports = []"
        )),
        select(&["no-bitmap", "no-resource"][..])
            .prop_map(move |busy| undone(format!("do.busy = '{busy}'"), "do.busy = 'no'")),
        (1..128)
            .prop_map(move |penalty| undone(format!("do.penalty = {penalty}"), "do.penalty = 0")),
        vec(0..8, 1..4).prop_map(move |evs| lasting(format!("do.probe_evs = {evs:?}"))),
        (1..=4).prop_map(move |window| lasting(format!("do.window = {}", 128 * window))),
        Just(lasting("do = 'error'".into())),
        Just(lasting("do = 'reset'".into())),
    ];
    (deed, 0..2, 0..6000, 1..3000).prop_map(|((deed, undo), nic, at, lasts)| {
        let table = |at, deed: &String| {
            let flow = if deed.contains("ports") {
                ""
            } else {
                "flow = 0\n"
            };
            let nic = if deed.contains("reset") {
                String::new()
            } else {
                format!("nic = {nic}\n")
            };
            format!("[[action]]\nat = '{at}ns'\n{flow}{nic}{deed}\n")
        };
        table(at, &deed) + &undo.map_or_else(String::new, |undo| table(at + lasts, &undo))
    })
}

fn fault() -> impl Strategy<Value = String> {
    prop_oneof![
        3 => (select(FAULTS), 1..10).prop_map(|(fault, chance)| {
            format!("[[network.path]]\n{fault} = '{chance}%'\n")
        }),
        1 => (0..4, 1..9).prop_map(|(plane, until)| {
            format!("[[network.path]]\nplanes = [{plane}]\nfailed = true\nuntil = '{until}us'\n")
        }),
        1 => (0..2, 0..4, 1..9).prop_map(|(nic, plane, at)| {
            format!("[[network.port_down]]\nnic = {nic}\nplane = {plane}\nat = '{at}us'\n")
                + "until = '10us'\n"
        }),
        1 => (1..9).prop_map(|queue| {
            format!("[[network.path]]\npaths = [0]\nrate = '5Gbps'\nqueue = '{queue}KiB'\n")
        }),
        3 => (select(CHANNELS), 0..70, any::<bool>()).prop_map(|(channel, chance, shy)| {
            format!("[[host.stall]]\nchannels = ['{channel}']\nchance = '{chance}%'\n")
                + &format!("after_valid = {shy}\npause_chance = '0.2%'\nlongest_pause = '300ns'\n")
        }),
    ]
}

prop_compose! {
    fn scenario()(
        flows in vec(flow(), 1..4), faults in vec(fault(), 0..6), skew in 0..1000,
        decapsulate: bool, latency in 0..800,
        doomed in doomed_flow(), actions in vec(action(), 0..5), status_period in 0..4,
    ) -> String {
        format!(
            "format = 1\n\
             [network]\nbase_rtt = '500ns'\npaths = 2\nskew = '{skew}ns'\ndecapsulate = {decapsulate}\n\
             [host]\nread_latency = '{latency}ns'\n\
             [qp]\ntimeout = 2\nfast_loss_age = '2us'\nfast_loss_gap = 2\nprobe_period = '3us'\n\
             min_active = 4\n[nic]\nport_status_period = '{status_period}us'\n\
             [[flow]]\nboth_ways = true\nreconnect = true\nsize = '0..3000'\nwrite_imm = '30%'\n\
             depth = 4\nsignal_every = 2\ncount = 16\nqp.dynamic_mpr = true\n{}{doomed}{}{}",
            flows.concat(), faults.concat(), actions.concat(),
        )
    }
}

proptest! {
    // PROPTEST_CASES runs more.
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::with_cases(16)
    })]

    #[test]
    fn every_write_arrives_or_fails_for_a_cause(text in scenario(), config in select(&Preset::ALL[..]), seed: u64) {
        let engine = if cfg!(feature = "rtl") { EngineKind::Lockstep } else { EngineKind::Model };
        let scenario = Scenario::parse("random.toml", text.as_bytes(), config).unwrap();
        let run = scenario.run(&Options { engine, seed, ..Options::default() }).unwrap();
        if let Some(failure) = run.failure {
            prop_assert!(false, "{failure}\n\nwhere random.toml is:\n\n{text}");
        }
        prop_assert!(run.counters.get("host.messages") > Some(0));
    }
}
