//! `mrc bench`, as a user runs it. No test asserts a speed.

use std::process::{Command, Output};

use serde_json::Value;

fn bench(words: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command.arg("bench").args(words).output().unwrap()
}

#[test]
fn each_engine_runs_traffic_at_line_rate_in_each_round() {
    let engines = match cfg!(feature = "rtl") {
        true => "model,verilator_bare,lockstep",
        false => "model",
    };
    let output = bench(&["--json", "--only", engines, "--cycles=10000", "--rounds=2"]);
    assert_eq!(output.status.code(), Some(0));
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    for engine in engines.split(',') {
        let speed = |value: &Value| value.as_u64().unwrap();
        let [first, second] = [0, 1].map(|round| speed(&summary["rounds"][engine][round]));
        assert_eq!(
            speed(&summary["cycles_per_s"][engine]),
            (first + second) / 2
        );
    }
    if cfg!(feature = "rtl") {
        let speed = |engine: &str, round: usize| summary["rounds"][engine][round].as_f64().unwrap();
        let [first, second] = [0, 1].map(|it| speed("model", it) / speed("verilator_bare", it));
        let name = "model/verilator_bare";
        let ratio = summary["ratios"][name].as_f64().unwrap();
        assert!((ratio - (first + second) / 2.0).abs() < 1e-9);
        let quartile = |which: usize| summary["ratio_quartiles"][name][which].as_f64().unwrap();
        assert!((quartile(1) - quartile(0) - (first - second).abs() / 2.0).abs() < 1e-9);
    }
    let traffic = |key: &str| summary["traffic"][key].as_f64().unwrap();
    assert!(traffic("tx_gbps") > 750.0 && traffic("rx_gbps") > 750.0);
    assert!(traffic("trims") > 0.0);
}

#[test]
fn what_cannot_run_is_refused_with_its_cause() {
    let cases: [(&[&str], &str); 4] = [
        (&["--only=lockstpe"], "lockstep"),
        (&["--only=model", "--qps=65"], "from 1 to 64 QPs"),
        (&["--only=model", "--cycles=9000000"], "to 500000 cycles"),
        (&["--only=cocotb", "--config=fpga100"], "asic800"),
    ];
    for (words, cause) in cases {
        let output = bench(words);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{words:?}");
        assert!(complaint.contains(cause), "{complaint}");
    }
}
