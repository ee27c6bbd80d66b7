//! A design on the project's network: the model, or a toy NIC with other choices or a flaw.

use mrc_dv_core::{Component, Record, frame};
use mrc_vectors::Profile;
use serde_json::Value as Json;

use crate::bench::{Bench, PROFILE};
use crate::device_bench::DeviceBench;
use crate::toy::{Choice, Flaw, Toy};
use crate::{open, passed, report_text};

const TOY: &str = "format = 1\nresponse_time = '2us'\nreorder_tolerance = 15\ndynamic_mpr = true\n";

/// Opens a `network`. `profile` is the text of its profile file.
fn network(settings: Record, profile: &str) -> Component {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("nic.toml");
    std::fs::write(&file, profile).unwrap();
    open(settings.with("profile", file.to_str().unwrap()))
}

/// `keys` are added to the toy's profile.
fn toy_bench(mut toy: Toy, keys: &str, settings: Record) -> DeviceBench<Toy> {
    let profile = format!("{TOY}{keys}");
    toy.profile = Profile::parse("nic.toml", profile.as_bytes()).unwrap();
    DeviceBench::new(network(settings, &profile), toy)
}

fn run_model(keys: &str, settings: Record) -> Record {
    let mut bench = Bench::new(network(settings, &format!("{PROFILE}{keys}")), |it| it);
    assert_eq!(bench.run().len(), 1, "there is one outcome");
    bench.vectors.report().unwrap()
}

fn text(report: &Record) -> &str {
    report.text("text").unwrap()
}

fn json(report: &Record) -> Json {
    serde_json::from_str(report.text("json").unwrap()).unwrap()
}

fn count(report: &Record, counter: &str) -> u64 {
    json(report)["run"]["counters"][counter].as_u64().unwrap()
}

#[track_caller]
fn assert_passed(report: &Record) {
    assert_eq!(report.number("passed"), Ok(1), "{}", text(report));
}

#[test]
fn random_work_meets_every_fault_and_is_soon_over() {
    for seed in 0..4_u8 {
        let report = run_model("", record!("network", seed = seed, config = "fpga100"));
        assert_passed(&report);
        assert_eq!(count(&report, "host.messages"), 192);
        for fault in [
            "lost_data",
            "lost_feedback",
            "trimmed",
            "marked",
            "duplicated",
        ] {
            assert!(
                count(&report, &format!("network.{fault}")) > 0,
                "no {fault}"
            );
        }
        assert!(count(&report, "nic.request_out_of_order") > 0);
        let ended = json(&report)["ended_ns"].as_u64().unwrap();
        assert!(ended < 250_000, "{}", text(&report));
    }
}

#[test]
fn a_seed_gives_one_run() {
    let run = |seed: u8| toy_bench(Toy::new(), "", record!("network", seed = seed)).run();
    assert_eq!(run(5), run(5));
    assert_ne!(json(&run(5))["run"], json(&run(9))["run"]);
}

#[test]
fn a_design_with_enough_qps_is_the_target_of_an_incast() {
    let settings = record!("network", scenario = "incast", duration_ns = 5000_u32);
    let report = run_model("max_qps = 8", settings.clone());
    assert_passed(&report);
    assert_eq!(json(&report)["nic"], 0);
    let transfers = &json(&report)["run"]["flows"][0]["transfers"];
    let is_served = |it: &&Json| it["bytes"].as_u64() > Some(0);
    assert_eq!(
        transfers
            .as_array()
            .unwrap()
            .iter()
            .filter(is_served)
            .count(),
        7
    );

    // With one QP it is one of the others, unless it is told to be the target.
    let toy = |settings| toy_bench(Toy::new(), "", settings).run();
    let (chosen, target) = (toy(settings.clone()), toy(settings.with("nic", 0_u8)));
    assert_passed(&chosen);
    assert_passed(&target);
    assert_ne!(json(&chosen)["nic"], 0);
    assert!(text(&target).contains("QPs of flow incast are left out: NIC 0 has 7"));
}

#[test]
fn the_designs_own_evs_reach_the_lossy_path() {
    for (keys, knows_its_paths) in [("planes = 4", true), ("planes = 1", false)] {
        let settings = record!(
            "network",
            scenario = "lossy-path",
            duration_ns = 150_000_u32
        );
        let mut bench = toy_bench(Toy::new(), keys, settings);
        bench.device.knows_its_paths = knows_its_paths;
        let report = bench.run();
        assert_passed(&report);
        assert!(count(&report, "network.lost_data") > 0);
        assert!(count(&report, "wire.paths") >= 16);
        assert_eq!(count(&report, "network.misrouted"), 0);
    }
}

#[test]
fn a_design_hears_of_its_own_port_only_if_its_bench_can_tell_it() {
    let run = |capability: &str| {
        let set = "network.port_down=[{ nic = 0, plane = 2, until = '30us' }]; network.path=[]";
        let profile = PROFILE.replace("\"timestamps\"", capability);
        let mut bench = Bench::new(network(record!("network", set = set), &profile), |it| it);
        bench.run();
        let report = bench.vectors.report().unwrap();
        assert_passed(&report);
        let is_noted = text(&report).contains("not told when its ports go down");
        (count(&report, "network.lost_to_port_down"), is_noted)
    };
    let (told, untold) = (run("'link-control'"), run("'timestamps'"));
    assert!(
        told.0 < untold.0 && !told.1 && untold.1,
        "{told:?} {untold:?}"
    );
}

#[test]
fn a_design_is_given_the_congestion_control_that_it_has() {
    let set_up = |capabilities| {
        let profile = format!("format = 1\ncapabilities = [{capabilities}]");
        let mut network = network(record!("network"), &profile);
        network.pull().unwrap();
        network.push(&record!("done", time_ns = 0_u8)).unwrap();
        let step = network.pull().unwrap().unwrap();
        ["cwnd", "nscc_initial_cwnd"].map(|name| step.number(name).is_ok_and(|it| it > 0))
    };
    assert_eq!(set_up(""), [false, false]);
    assert_eq!(set_up("'fixed-window'"), [true, false]);
    assert_eq!(set_up("'fixed-window', 'nscc'"), [false, true]);
}

#[test]
fn a_file_with_only_a_network_gets_random_work_across_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("my network.toml");
    let text = "\u{feff}format = 1\r\n[network]\r\n\
        topology.clos = { leaves = 2, nics_per_leaf = 2, spines = 2 }\r\n";
    std::fs::write(&file, text).unwrap();
    let settings = record!("network", scenario = file.to_str().unwrap(), nic = 2_u8);
    let report = toy_bench(Toy::new(), "planes = 2", settings).run();
    assert_passed(&report);
    assert_eq!(count(&report, "host.messages"), 192);
    assert!(count(&report, "wire.switches_3") > 0 && count(&report, "wire.switches_1") == 0);
}

#[test]
fn no_legal_nic_is_accused() {
    use Choice::*;
    let others = "udp_ports = [5000]\nentropy = 'port-low'\nfixed_first_rqmsn = 1\n\
        dscp = { trimmable = 10, trimmed = 20, trimmed_lasthop = 22, control = 40 }";
    #[rustfmt::skip]
    let nics: [(&[Choice], &str); 14] = [
        (&[], others),
        (&[], "planes = 3\nmax_evs = 3\nsend_queue = 2\nmax_wimm = 1"),
        (&[], "planes = 16\ncapabilities = ['large-regions']"),
        (&[], "memory_writes_visible = false"),
        (&[], "max_wimm = 0\nenvelopes = ['ipv4']"),
        (&[SendsInBatches, HasOneTimer], "planes = 4"),
        (&[SendsOneMessageAtATime, AlwaysAsksForAnAck], "planes = 4"),
        (&[NeverSendsOnSkip], "planes = 4"),
        (&[PicksEvsAtRandom, NeverBacksOff, SpraysReplies], "planes = 2"),
        (&[NeedsSacks, ObeysStaleNacks, ResendsInAnotherClass], "planes = 4"),
        (&[SendsUnreducedSrh], "envelopes = ['srv6-srh']"),
        (&[PlacesInOrder, CountsProbes, CountsDuplicates], "planes = 4"),
        (&[SacksOnlyWhenItMust, StartsBitmapAtTheHole], "planes = 4"),
        (&[SendsNoTimestamps, SacksEveryPacket, AcksEveryMessage], "trim_nack = false"),
    ];
    let mut accusations = Vec::new();
    for ((choices, keys), seed) in nics.into_iter().zip(0_u8..) {
        let mut bench = toy_bench(Toy::new(), keys, record!("network", seed = seed));
        bench.device.choices = choices;
        let report = bench.run();
        if report.number("passed") != Ok(1) || count(&report, "host.messages") != 192 {
            accusations.push(format!("{choices:?}, {keys}: {}", text(&report)));
        }
    }
    assert!(accusations.is_empty(), "{}", accusations.join("\n\n"));
}

#[test]
fn a_design_may_take_frames_far_more_slowly_than_they_come() {
    let mut bench = toy_bench(Toy::new(), "planes = 4", record!("network"));
    bench.ns_per_byte = 8.0;
    let report = bench.run();
    assert_passed(&report);
    assert!(count(&report, "design.longest_wait_ns") > 100_000);
}

#[test]
fn a_design_with_no_window_is_not_made_to_flood_its_own_ports() {
    let settings = record!(
        "network",
        scenario = "paper-failed-path",
        duration_ns = 20_000_u32
    );
    let report = toy_bench(Toy::new(), "", settings).run();
    assert_passed(&report);
    let resent = json(&report)["run"]["retransmissions"].as_u64().unwrap();
    assert!(
        resent < count(&report, "design.sent") / 4,
        "{}",
        text(&report)
    );
}

/// The rule that a run names, and its text.
fn failure(mut bench: DeviceBench<Toy>) -> (String, String) {
    let report = bench.run();
    assert_eq!(passed(&bench.component), report.find("rule").is_none());
    (
        report.text("rule").unwrap_or("no rule").into(),
        text(&report).into(),
    )
}

#[test]
fn each_flaw_fails_under_its_rule() {
    let hidden = "memory_writes_visible = false";
    let flaws = [
        (Flaw::ReadsOneByteLate, "", "scoreboard", "was sent"),
        (Flaw::PlacesOneByteLate, hidden, "scoreboard", "was sent"),
        (Flaw::ScribblesPastTheEnd, "", "scoreboard", "nic0"),
        (Flaw::ScribblesPastTheEnd, hidden, "scoreboard", "was sent"),
        (Flaw::CompletesOnSack, "", "REQ-11", ""),
        (Flaw::CompletesWriteImmEarly, "", "RSP-12", ""),
        (Flaw::ReversesBitmap, "", "SACK-7", ""),
        (Flaw::Sends("seth.m", 0), "", "SACK-10", ""),
    ];
    let mut missed = Vec::new();
    for (flaw, keys, wanted, words) in flaws {
        // Only a lost ACK shows that a SACK was taken for one.
        let set = match flaw {
            Flaw::CompletesOnSack => "network.path.0.feedback_loss=30%",
            _ => "",
        };
        let settings = record!("network", set = set);
        let (rule, text) = failure(toy_bench(Toy::with(flaw), keys, settings));
        if rule != wanted || !text.contains(&format!("{wanted}: ")) || !text.contains(words) {
            missed.push(format!("{flaw:?} gave {rule}, not {wanted}: {text}"));
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n\n"));
}

/// A sound toy, whose bench spoils the tenth record of one kind.
fn failure_at_tenth(kind: &'static str, spoil: fn(Record) -> Vec<Record>) -> (String, String) {
    // The rule checker would otherwise be first to see a wrong completion.
    let waivers = "waiver = [{ rule = 'RSP-12', reason = '' }, { rule = 'RSP-16', reason = '' }]";
    let (mut bench, mut seen) = (toy_bench(Toy::new(), waivers, record!("network")), 0);
    bench.bug = Box::new(move |record| {
        seen += u32::from(record.kind() == kind);
        match record.kind() == kind && seen == 10 {
            true => spoil(record),
            false => vec![record],
        }
    });
    failure(bench)
}

#[test]
fn the_scoreboard_holds_the_design_to_its_host_events() {
    type Spoil = fn(Record) -> Vec<Record>;
    let cases: [(&str, Spoil, &str); 7] = [
        ("memory_write", |_| vec![], "are not placed"),
        ("memory_write", |it| vec![it.clone(), it], "nic0: "),
        (
            "memory_write",
            |it| vec![it.with("address", 8_u8)],
            "a stray write",
        ),
        ("completion", |it| vec![it.with("wr_id", 1_u8)], "wr_id"),
        (
            "completion",
            |it| vec![it.with("status", 12_u8)],
            "RETRY_EXC_ERR",
        ),
        (
            "sent",
            |_| vec![record!("qp_event", event = 3_u8)],
            "reported QP_ACCESS_ERR",
        ),
        (
            "sent",
            |it| vec![it.with("plane", 1_u8)],
            "its profile has 1",
        ),
    ];
    for (kind, spoil, words) in cases {
        let (_, text) = failure_at_tenth(kind, spoil);
        assert!(text.contains(words), "no `{words}` in: {text}");
    }
    let fault = failure_at_tenth("sent", |_| vec![record!("fault", message = "X on a pin")]);
    assert!(fault.0 == "fault" && fault.1.contains("X on a pin"));
}

#[test]
fn a_write_that_the_bench_did_not_see_is_found_at_the_end() {
    for (address, place) in [
        (0x1_0003_FFFF, "0x100040fff"),
        (0x2_0000_0000, "0x200001000"),
    ] {
        let mut bench = toy_bench(Toy::new(), "planes = 4", record!("network"));
        // The toy moves each region up by a page.
        bench.stray_write = Some(address + 0x1000);
        let (rule, text) = failure(bench);
        assert!(
            rule == "scoreboard" && text.contains(&format!("at {place} has changed")),
            "{text}"
        );
    }
}

#[test]
fn the_watchdog_ends_a_run_that_is_stuck_and_says_what_the_network_dropped() {
    let settings = record!("network", scenario = "clean", set = "watchdog=300us");
    let mut bench = toy_bench(Toy::new(), "", settings);
    bench.bug = Box::new(|record| {
        let Ok(fields) = record.bytes("data").and_then(frame::decode) else {
            return vec![record];
        };
        vec![record.with("data", frame::build(&fields.with("eth.dst", 7_u8)).unwrap())]
    });
    let (rule, text) = failure(bench);
    assert_eq!(rule, "watchdog", "{text}");
    assert!(
        text.contains("frames were not from `mac` to `peer_mac`"),
        "{text}"
    );
}

#[test]
fn a_waived_rule_fails_nothing() {
    let waiver = "[[waiver]]\nrule = 'SACK-10'\nreason = 'Erratum 4'";
    let toy = Toy::with(Flaw::Sends("seth.m", 0));
    let report = toy_bench(toy, waiver, record!("network")).run();
    assert_passed(&report);
    assert!(text(&report).contains("waived SACK-10"));
}

#[test]
fn a_run_that_is_cut_short_has_not_passed() {
    let mut network = open(record!("network"));
    assert_eq!(network.pull().unwrap().unwrap().kind(), "reset");
    assert!(!passed(&network) && report_text(&network).contains("has not reached"));
}

#[test]
fn a_fuzz_case_runs_and_what_is_left_out_is_said() {
    let case = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/components/fuzz-case.toml"
    );
    let report = run_model("max_qps = 3", record!("network", scenario = case));
    assert_passed(&report);
    insta::assert_snapshot!(text(&report).rsplit_once('\n').unwrap().0);
}

#[test]
fn a_failure_leaves_a_page_results_and_a_capture_that_agree() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("new <folder>");
    let settings = record!("network", out = out.to_str().unwrap());
    let report = toy_bench(Toy::with(Flaw::ReversesBitmap), "", settings).run();
    let read = |name| std::fs::read_to_string(out.join(name)).unwrap();
    assert_eq!(read("results.json").trim(), report.text("json").unwrap());
    let page = read("report.html");
    assert!(page.contains("SACK-7") && page.contains("PSN against time"));
    assert!(!page.contains("<folder>"));

    let number = json(&report)["rules"]["violations"][0]["frame"]
        .as_u64()
        .unwrap();
    let mut frames = mrc_capture::Reader::open(&out.join("design.pcapng")).unwrap();
    let accused = frames.nth(number as usize - 1).unwrap().unwrap();
    assert_eq!(accused.direction, Some(mrc_capture::Direction::Out));
    assert_eq!(
        frame::decode(&accused.ethernet.unwrap()).unwrap().kind(),
        "SACK"
    );
}

/// Runs the toy in each scenario for a short while, with four planes or one.
fn accusations_in(scenarios: impl Iterator<Item = String>) -> String {
    let mut accusations = String::new();
    for (scenario, planes) in scenarios.zip([4, 1].into_iter().cycle()) {
        let settings = record!("network", scenario = &*scenario, duration_ns = 20_000_u32);
        let report = toy_bench(Toy::new(), &format!("planes = {planes}"), settings).run();
        if report.number("passed") != Ok(1) {
            accusations += &format!("{}\n\n", text(&report));
        }
    }
    accusations
}

#[test]
fn every_quick_scenario_passes_a_sound_design() {
    let accusations = accusations_in(mrc_bench::Scenario::quick_names().map(str::to_owned));
    assert!(accusations.is_empty(), "{accusations}");
}
