//! Each command that reads captures, on mirrored, tapped and compressed ones from standard input.

use std::fs::File;
use std::path::Path;
use std::process::Command;

const COMMANDS: [&[&str]; 3] = [
    &["check"],
    &["decode"],
    &["cosim", "--engine=model", "--replay"],
];

/// The exit status, and all that the command printed.
fn run(command: &[&str], capture: &str) -> (Option<i32>, String) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../support/capture/tests/captures");
    let output = Command::new(env!("CARGO_BIN_EXE_mrc"))
        .args(command)
        .arg("-")
        .env_remove("CLICOLOR_FORCE")
        .stdin(File::open(folder.join(capture)).unwrap())
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code(), text)
}

#[test]
fn each_wrapped_frame_is_read_and_passes() {
    for (capture, frames) in [
        ("mirror-gre-8949.pcap", 23),
        ("mirror-gre-6558.pcap", 23),
        ("mirror-vxlan.pcap", 23),
        ("arista-timestamp.pcap", 23),
        ("erf-ethernet.pcap", 23),
        ("run.pcapng.zst", 30),
        ("run.pcapng.lz4", 30),
    ] {
        let counts = [" frames checked\n", " MRC, 0 skipped", " frames"];
        for (command, count) in COMMANDS.into_iter().zip(counts) {
            let (status, text) = run(command, capture);
            assert_eq!(status, Some(0), "{capture}: {text}");
            assert!(text.contains(&format!("{frames}{count}")), "{text}");
        }
    }
}

#[test]
fn sflow_and_hex_dumps_are_refused_with_the_tool_that_reads_them() {
    for (capture, tool) in [("sflow.pcap", "sflowtool"), ("frames.hex", "text2pcap")] {
        for command in COMMANDS {
            let (status, text) = run(command, capture);
            assert_eq!(status, Some(2), "{capture}: {text}");
            assert!(
                text.contains(tool) && !text.contains("--udp-port"),
                "{text}"
            );
        }
    }
}
