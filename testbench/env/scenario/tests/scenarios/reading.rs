//! Reading scenario files: the schema, the built-in ones, and errors.

use std::collections::BTreeSet;
use std::path::Path;

use mrc_bench::{Preset, Scenario};

use crate::parse;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/built-in");

#[test]
fn the_committed_schema_is_current() {
    let path = Path::new(FOLDER).join("../scenario.schema.json");
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        mrc_text::write_whole(&path, mrc_bench::schema()).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace('\r', "");
    assert!(
        committed == mrc_bench::schema(),
        "run this test with UPDATE_SCHEMA=1"
    );
}

#[test]
fn each_file_in_the_folder_is_built_in() {
    let files = std::fs::read_dir(FOLDER).unwrap().filter_map(|entry| {
        let name = entry.unwrap().file_name().into_string().unwrap();
        name.strip_suffix(".toml").map(str::to_owned)
    });
    let built_in = (Scenario::built_in_names().chain(Scenario::large_names())).map(str::to_owned);
    assert_eq!(files.collect::<BTreeSet<_>>(), built_in.collect());
}

#[test]
fn the_examples_in_the_manual_are_scenarios() {
    let manual = include_str!("../../../../../docs/reference/scenarios.md").replace('\r', "");
    let examples: Vec<_> = manual.split("```toml\n").skip(1).collect();
    assert!(!examples.is_empty());
    for (example, preset) in examples
        .iter()
        .flat_map(|it| Preset::ALL.map(|preset| (it, preset)))
    {
        let (text, _) = example.split_once("```").unwrap();
        Scenario::parse("manual", text.as_bytes(), preset).unwrap();
    }
}

#[test]
fn repeated_names_are_kept_apart() {
    let scenarios = Scenario::find_all(["clean", "CLEAN", "clean"], Preset::ASIC800).unwrap();
    let names: Vec<_> = scenarios.iter().map(Scenario::name).collect();
    assert_eq!(names, ["clean", "clean-2", "clean-3"]);
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let bodies = [
        "",
        "flow = [{ cuont = 1 }]",
        "flow = [{ count = 0 }]",
        "flow = [{ from = 2 }]",
        "flow = [{ qps = 0 }]",
        "flow = [{ qps = 10 }, { qps = 7 }]",
        "flow = [{ qps = 'all' }, { qps = 'all' }]",
        "flow = [{ size = [] }]",
        "flow = [{ size = -1 }]",
        "flow = [{ size = [1, '9..2'] }]",
        "flow = [{ size = '2GiB' }]",
        "flow = [{ size = '1GiB', count = 2000 }]",
        "flow = [{ align = 0 }]",
        "flow = [{ depth = 65 }]",
        "flow = [{ depth = 2, signal_every = 3 }]",
        "flow = [{ at = '2us', until = '1us' }]",
        "flow = [{ qp.pmtu = 1500 }]",
        "flow = [{ qp.envelope = 'srv' }]",
        "flow = [{}]\nqp.window = 1024",
        "flow = [{}]\nqp.window = 200",
        "flow = [{}]\nqp.first_psn = 0x100_0000",
        "flow = [{}]\nqp.evs = 65",
        "flow = [{qp.evs=1}, {qp.evs=2}, {qp.evs=3}, {qp.evs=4}, {qp.evs=5}]",
        "flow = [{}]\nnetwork.planes = 8",
        "flow = [{}]\nnetwork.path = [{ planes = [4] }]",
        "flow = [{}]\nnetwork.mac_frames = 2",
        "flow = [{}]\nmeasure = '1h'",
        "flow = [{}]\nhost.stall = [{ chance = '100%' }]",
        "flow = [{}]\nhost.stall = [{ pause_chance = '1%' }]",
        "flow = [{}]\nhost.stall = [{ channels = ['write_dta'] }]",
        "flow = [{}]\nexpect.goodput = '90Gbps'",
        "flow = [{ count = 1 }]\nexpect.goodput = '>= 90%'",
        "flow = [{}]\nexpect.nic.requester_resent = 0",
        "flow = [{}]\nexpect.nic.requester_resend = '<= network.trims'",
        "flow = [{}]\nexpect.nic.requester_resend = '=> 1'",
        "flow = [{}]\nconfig.fpga200.watchdog = '1ms'",
        "flow = [{}]\nconfig.asic800.watchdg = '1ms'",
        "flow = [{}]\nconfig.fpga100.qp.timeout = 25",
        "flow = [{}]\nconfig.asic800.config.fpga100 = {}",
        "flow = [{}]\nnic.cycles_per_tick = 8",
        "flow = [{}]\naction = [{ until = '1us', do = 'reset' }]",
        "flow = [{}]\naction = [{ do.write = { qp_cwmd = 1 } }]",
        "flow = [{}]\naction = [{ do.write = { command = 1 } }]",
        "hostile = [{}]",
        "hostile = [{ phase = [{ writes = '1%' }] }]",
        "hostile = [{ phase = [{ lasts = '1us' }] }, {}]",
        "hostile = [{ phase = [{ lasts = '1us' }] }]\naction = [{ do = 'reset' }]",
        "hostile = [{ phase = [{ lasts = '1us' }] }]\nflow = [{ qps = 'all' }]",
    ];
    let errors = bodies.map(|body| parse(body, Preset::FPGA100).expect_err(body).to_string());
    insta::assert_snapshot!(errors.join("\n\n"));
}
