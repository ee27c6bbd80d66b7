//! Variants, and the limits on message rates and on failed paths.

use mrc_bench::{Failure, Preset, Run};

use crate::{on_model, parse};

fn run(body: &str) -> Run {
    let scenario = parse(body, Preset::FPGA100).unwrap();
    scenario.run(&on_model(1)).unwrap()
}

fn unmet_limits(run: &Run) -> Vec<&str> {
    match &run.failure {
        Some(Failure::Check { message, .. }) => message.lines().collect(),
        other => panic!("the bench should complain, but gave {other:?}"),
    }
}

#[test]
fn a_limit_may_be_a_share_of_a_variants_figure() {
    let run = run("flow = [{}]
        network.rate = '5Gbps'
        variant.Fast.network.rate = '10Gbps'
        expect.goodput = ['>= 49% of fast', '<= 51% OF FAST', '>= 52% of fast']
        expect.host.bytes = ['< 100% of fast', '>= 100% of fast']");
    assert_eq!(run.variants[0].name, "it.fast");
    let [goodput, bytes] = unmet_limits(&run)[..] else {
        panic!("{:?}", run.failure);
    };
    assert!(goodput.contains("expected >= 52% of fast, which is "));
    assert!(bytes.starts_with("host.bytes") && bytes.contains(">= 100% of fast"));
}

#[test]
fn a_variant_has_only_its_own_limits_and_its_failure_is_the_scenarios() {
    let run = run("flow = [{ count = 1 }]
        expect.host.messages = 1
        variant.good.flow = [{ count = 2 }]
        variant.bad.expect.host.immediates = 1");
    assert_eq!(unmet_limits(&run), ["its variant `bad` failed"]);
    let passed: Vec<_> = run.variants.iter().map(|run| run.passed).collect();
    assert_eq!(passed, [true, false]);
}

#[test]
fn the_message_rate_is_the_goodput_over_the_size() {
    let run = run("flow = [{ size = '4KiB' }]\nexpect.message_rate = ['> 2.5M/s', '>= 3000k/s']");
    let from_goodput = run.goodput_gbps.unwrap() * 1e9 / (8.0 * 4096.0);
    assert!((run.messages_per_s.unwrap() / from_goodput - 1.0).abs() < 0.02);
    let [complaint] = unmet_limits(&run)[..] else {
        panic!("{:?}", run.failure);
    };
    assert!(complaint.ends_with("messages a second; expected >= 3000000"));
}

#[test]
fn what_happens_in_the_warm_up_is_not_measured() {
    let body = "flow = [{}]\nnetwork.last_hop = [{ rate = '10Gbps', until = '200us' }]";
    let [early, late] = ["0us", "400us"].map(|time| run(&format!("{body}\nwarm_up = '{time}'")));
    assert!(early.goodput_gbps.unwrap() < 80.0 && late.goodput_gbps.unwrap() > 95.0);
}

const BLACK_PATH: &str = "flow = [{ until = '400us' }]
    network.paths = 2
    network.path = [{ planes = [0], paths = [1], failed = true, at = '20us', until = '200us' }]
    qp.min_active = 1
    expect = { path_left = '<= 8 round trips', path_back = '<= 100us' }";

#[test]
fn blind_spraying_never_leaves_a_failed_path() {
    assert_eq!(run(BLACK_PATH).failure, None);
    let blind = run(&format!("{BLACK_PATH}\nqp.spray = 'blind'"));
    assert!(blind.path_left_us.unwrap() > 140.0);
    assert!(unmet_limits(&blind)[0].starts_with("path_left is "));
}

#[test]
fn a_path_that_is_never_probed_never_comes_back() {
    let run = run(&format!("{BLACK_PATH}\nqp.probe_period = '10ms'"));
    assert_eq!(run.path_back_us, None);
    assert!(unmet_limits(&run)[0].starts_with("path_back is unknown"));
}

#[test]
fn a_failed_path_that_took_no_write_proves_nothing() {
    let run = run(&format!("{BLACK_PATH}\nqp.evs = 4"));
    assert!(unmet_limits(&run)[0].starts_with("path_left is unknown"));
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let bodies = [
        "expect.goodput = '>= 90% of other'",
        "expect.host.bytes = '>= 90% of othr'\nvariant.other = {}",
        "expect.goodput = '>= half of other'\nvariant.other = {}",
        "expect.goodput = '>= 90% of other'\nvariant.other.flow = [{ count = 1 }]",
        "variant.a.expect.goodput = '>= 90% of b'\nvariant.b = {}",
        "variant.'../up' = {}",
        "variant.a.variant.b = {}",
        "variant.a.config.fpga100 = {}",
        "variant.a.qp.pmtu = 1500",
        "expect.message_rate = '>= nanM/s'",
        "expect.path_left = '<= 5 round trips'",
        "expect.path_left = '<= 5'",
        "expect.path_back = '<= 1us'\nnetwork.path = [{ failed = true }]",
        "qp.nscc = true\nnetwork.base_rtt = '1ms'",
        "qp.cwnd = '16MiB'",
    ];
    let errors = bodies.map(|body| {
        let parsed = parse(&format!("flow = [{{}}]\n{body}"), Preset::FPGA100);
        parsed.expect_err(body).to_string()
    });
    insta::assert_snapshot!(errors.join("\n\n"));
}
