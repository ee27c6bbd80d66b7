//! The fuzz targets' checks, on their seeds and on each input that once failed.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use mrc_capture::Reader;
use mrc_parser_fuzz::{TARGETS, Target};
use mrc_wire::{Frame, Opcode};

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn target(name: &str) -> &'static Target {
    let named = TARGETS.iter().find(|target| target.name == name);
    named.unwrap_or_else(|| panic!("there is no target {name}"))
}

#[test]
fn each_parser_accepts_its_seeds_and_refuses_a_truncated_one() {
    for Target { name, check, seeds } in TARGETS {
        let seeds = seeds();
        for (index, seed) in seeds.iter().enumerate() {
            assert!(check(seed), "{name} refuses seed {index}");
        }
        assert!(!check(&seeds[0][..7]), "{name} accepts a stump");
    }
}

#[test]
fn a_boundary_value_is_read_or_refused() {
    for target in ["scenario", "vector", "profile", "requirements"].map(target) {
        let verdicts = target
            .boundary_inputs()
            .into_iter()
            .map(|input| (target.check)(&input));
        assert_eq!(verdicts.collect::<BTreeSet<_>>(), [false, true].into());
    }
}

#[test]
fn the_seed_frames_have_every_opcode() {
    let seeds = (target("frame").seeds)();
    let opcode = |bytes: &Vec<u8>| Frame::parse(bytes).unwrap().headers.bth.opcode;
    let seen: Vec<_> = seeds.iter().map(opcode).collect();
    for opcode in Opcode::ALL {
        assert!(seen.contains(opcode), "no {opcode}");
    }
}

/// A seed whose tag or tunnel is mistyped would be accepted, and lead the fuzzer nowhere.
#[test]
fn each_seed_capture_is_opened_down_to_its_mrc_frames() {
    for (index, seed) in (target("capture").seeds)().iter().enumerate() {
        for record in Reader::new("seed", seed.as_slice()).unwrap() {
            let frame = record.unwrap().ethernet.unwrap();
            assert!(Frame::parse(&frame).is_ok(), "seed {index}");
        }
    }
}

/// A file's name is its target's, a dot, and what it showed.
#[test]
fn inputs_that_once_failed_pass() {
    let found = files_in("tests/found");
    assert!(!found.is_empty());
    for path in found {
        println!("{}", path.display());
        let name = path.file_name().unwrap().to_str().unwrap();
        (target(name.split('.').next().unwrap()).check)(&fs::read(&path).unwrap());
    }
}

#[test]
fn each_target_has_a_program() {
    let stem = |path: &PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let programs: BTreeSet<_> = files_in("fuzz/targets").iter().map(stem).collect();
    assert_eq!(
        programs,
        TARGETS.map(|target| target.name.to_owned()).into()
    );
}
