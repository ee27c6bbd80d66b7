//! Waveforms, made as a user makes them and read back.

#![cfg(feature = "rtl")]

mod fst;

use std::fs;
use std::process::Command;

use serde_json::Value as Json;
use tempfile::TempDir;

use fst::Fst;

const RESPONDER: &str = "TOP.mrc_nic.u_receive_path.u_responder";
const WRITES: &str = "format = 1\nflow = [{ count = 3, size = 100 }]\n";

/// A run of `mrc` in a folder of its own.
struct Ran {
    folder: TempDir,
    status: i32,
    stdout: String,
    stderr: String,
}

/// Runs `mrc`, with `text` in `case.toml`.
fn mrc(text: &str, words: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("case.toml"), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command.args(words.split(' ')).args(["--out", "out"]);
    command.env("MRC_LOG", "block::responder");
    let output = command.current_dir(folder.path()).output().unwrap();
    Ran {
        folder,
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Ran {
    fn files(&self) -> String {
        let listing = fs::read_dir(self.folder.path().join("out"));
        let entries = listing.into_iter().flatten();
        let mut names = Vec::from_iter(entries.map(|it| it.unwrap().file_name()));
        names.sort();
        names.join(" ".as_ref()).into_string().unwrap()
    }

    fn fst(&self, name: &str) -> Fst {
        Fst::open(&self.folder.path().join("out").join(name))
    }

    fn view(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join("out").join(name)).unwrap()
    }

    /// The cycle and the PSN of each request that the model's responder judged, from the log.
    fn requests(&self) -> Vec<(u64, u128)> {
        let number_after = |line: &str, start: &str| {
            let rest = line.split_once(start)?.1;
            rest.split(['}', ' ']).next()?.parse::<u64>().ok()
        };
        let request = |line| {
            let (cycle, psn) = (number_after(line, "cycle{n=")?, number_after(line, "psn=")?);
            Some((cycle, psn.into()))
        };
        self.stderr.lines().filter_map(request).collect()
    }
}

#[test]
fn an_inner_signal_has_the_models_value_in_the_right_cycle() {
    let ran = mrc(WRITES, "cosim case.toml --waves");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let all = "case.nic0.fst case.nic0.gtkw case.nic1.fst case.nic1.gtkw";
    assert_eq!(ran.files(), all);
    assert_eq!(ran.requests().len(), 3);

    let mut fst = ran.fst("case.nic1.fst");
    for (cycle, psn) in ran.requests() {
        // The trace port is a register, which the responder loads from these.
        assert_eq!(
            fst.number(&format!("{RESPONDER}.request.psn"), cycle - 1),
            psn
        );
        let verdict = fst.label(&format!("{RESPONDER}.verdict"), cycle - 1);
        assert!(["RequestVerdictInOrder", "RequestVerdictOutOfOrder"].contains(&&*verdict));
        assert_eq!(fst.number("pins.cycle", cycle), cycle.into());
        for port in [
            "TOP.mrc_nic.responder_trace_o",
            "pins.responder_trace_o_model",
            "pins.responder_trace_o_rtl",
        ] {
            let valid =
                [cycle - 1, cycle, cycle + 1].map(|at| fst.number(&format!("{port}.valid"), at));
            assert_eq!(
                (valid, fst.number(&format!("{port}.psn"), cycle)),
                ([0, 1, 0], psn)
            );
        }
    }
    assert_eq!(fst.changes("pins.differs"), [(0, "0".into())]);
    let sent = fst.changes("pins.m_axis_tx_tvalid_model");
    assert!(sent.len() > 2);
    assert_eq!(sent, fst.changes("TOP.mrc_nic.m_axis_tx_tvalid"));
}

#[test]
fn options_choose_the_nic_the_cycles_and_the_scope() {
    let words = "cosim case.toml --wave-nics 1 --wave-cycles 200..299 --wave-scope responder";
    let ran = mrc(WRITES, words);
    assert_eq!(ran.files(), "case.nic1.fst case.nic1.gtkw");
    let mut fst = ran.fst("case.nic1.fst");
    assert_eq!(fst.cycles(), (200, 299));
    assert_eq!(fst.number("pins.cycle", 250), 250);
    assert!(fst.has(&format!("{RESPONDER}.u_reorder_buffer.clk_i")));
    assert!(!fst.has("TOP.mrc_nic.u_send_path.u_requester.clk_i"));

    let view = ran.view("case.nic1.gtkw");
    assert!(view.contains(&format!("\n{RESPONDER}.request.psn[23:0]\n")));
    let signals = view
        .lines()
        .filter(|it| !it.starts_with(['@', '-', '[', '*']));
    for line in signals {
        let name = line.rsplit(' ').next().unwrap();
        let stem = name.rsplit_once('[').map_or(name, |(stem, _)| stem);
        assert!(fst.has(name) || fst.has(stem), "{name}");
    }
}

#[test]
fn a_missed_limit_leaves_waveforms_of_the_work_and_logs_it_once() {
    let unmet = format!("{WRITES}expect.host.messages = 4\n");
    let ran = mrc(&unmet, "cosim case.toml --json");
    assert_eq!((ran.status, ran.requests().len()), (1, 3));
    let json: Json = serde_json::from_str(&ran.stdout).unwrap();
    let failure = &json["failures"][0];
    assert_eq!(failure["waveforms"][1]["path"], "out/case.nic1.fst");
    assert_eq!(failure["captures"][1], "out/case.nic1.pcapng");
    let (cycle, psn) = ran.requests()[0];
    let mut fst = ran.fst("case.nic1.fst");
    assert_eq!(
        fst.number(&format!("{RESPONDER}.request.psn"), cycle - 1),
        psn
    );

    let quick = mrc(&unmet, "cosim case.toml --no-waves");
    assert_eq!(quick.files(), "case.nic0.pcapng case.nic1.pcapng");
    let elsewhere = mrc(&unmet, "cosim case.toml --wave-cycles 0..9 --engine rtl");
    assert_eq!(elsewhere.fst("case.nic1.fst").cycles(), (0, 9));
    assert!(elsewhere.fst("case.nic1.last.fst").cycles().1 > cycle);
}

#[test]
fn only_the_first_failures_of_a_sweep_are_replayed() {
    let unmet = format!("{WRITES}expect.host.messages = 4\nlockstep = [0]\n");
    let ran = mrc(&unmet, "cosim case.toml --seed 1..9 --config fpga100");
    let has_waves = |seed| {
        ran.stdout
            .contains(&format!("seed-{seed}/case.nic0.fst, cycles"))
    };
    assert!((1..=8).all(has_waves) && !has_waves(9), "{}", ran.stdout);
}

#[test]
fn a_late_failure_has_only_the_cycles_around_it() {
    let late = "format = 1\nflow = [{ count = 1, size = 100, at = \"40us\" }]\n\
        expect.host.messages = 2\nlockstep = [1]\n";
    let ran = mrc(late, "cosim case.toml");
    assert_eq!(ran.files(), "case.nic1.fst case.nic1.gtkw case.nic1.pcapng");
    let ((first, last), (cycle, _)) = (ran.fst("case.nic1.fst").cycles(), ran.requests()[0]);
    assert!(0 < first && (first..last).contains(&cycle) && last - first < 20_000);
}

#[test]
fn a_vector_leaves_a_waveform_and_a_capture_if_asked_or_if_it_fails() {
    let vector = include_str!("../../../../vectors/trim/stub-draws-a-nack.toml");
    assert_eq!(mrc(vector, "vectors run case.toml").files(), "");
    let asked = mrc(vector, "vectors run case.toml --waves --capture");
    let wrong = vector.replacen("neth.cc_type = 2", "neth.cc_type = 3", 1);
    let failed = mrc(&wrong, "vectors run case.toml");
    assert_eq!((asked.status, failed.status), (0, 1));
    for ran in [asked, failed] {
        let files = ran.files();
        let [fst, view, capture] = Vec::from_iter(files.split(' '))[..] else {
            panic!("{files}");
        };
        assert!(
            [fst, view, capture]
                .iter()
                .all(|it| ran.stdout.contains(it))
        );
        assert!(ran.fst(fst).changes("pins.stub_trace_o_rtl.valid").len() >= 3);
        let frames = mrc_capture::Reader::open(&ran.folder.path().join("out").join(capture));
        let ways = Vec::from_iter(frames.unwrap().map(|it| it.unwrap().direction.unwrap()));
        assert_eq!(
            ways[..2],
            [mrc_capture::Direction::In, mrc_capture::Direction::Out]
        );
    }
}

#[test]
fn waves_that_cannot_be_had_are_refused_before_the_run() {
    for (words, cause) in [
        ("--waves --engine model", "use --engine lockstep"),
        ("--wave-nics 2", "NIC 2, which does not run on the RTL"),
        ("--wave-scope requestor", "did you mean `requester`?"),
        ("--wave-cycles 9..1", "comes before the first"),
    ] {
        let ran = mrc(WRITES, &format!("cosim case.toml {words}"));
        assert_eq!((ran.status, &*ran.stdout, &*ran.files()), (2, "", ""));
        assert!(ran.stderr.contains(cause), "{}", ran.stderr);
    }
}
