//! The checks that still apply to a QP whose peer is hostile.

use mrc_bench::Preset;

use crate::faults::{is_caught_in, is_caught_unwatched};
use crate::{on_model, parse};

const HOSTILE: &str = "hostile = [{ phase = [{ lasts = '4us', writes = '5%', posts = '5%' }] }]";

#[test]
fn a_write_outside_the_region() {
    is_caught_in(HOSTILE, "are in no region that allows it", |_, outputs| {
        (outputs.write_request.iter_mut()).for_each(|write| write.address += 1 << 20);
    });
}

#[test]
fn a_completion_that_never_comes() {
    is_caught_in(HOSTILE, "has no completion", |_, outputs| {
        outputs.completion = None;
    });
}

#[test]
fn a_frame_with_a_bad_icrc() {
    is_caught_unwatched(HOSTILE, "has a bad checksum", |_, outputs| {
        (outputs.tx.iter_mut().filter(|tx| tx.beat.last)).for_each(|tx| tx.beat.data[0] ^= 1);
    });
}

#[test]
fn the_seed_of_a_file_is_added_to_that_of_the_run() {
    let counters = |in_file: u64, seed| {
        let scenario = parse(&format!("seed = {in_file}\n{HOSTILE}"), Preset::FPGA100).unwrap();
        let run = scenario.run(&on_model(seed)).unwrap();
        assert_eq!(run.failure, None);
        run.counters
    };
    assert_eq!(counters(5, 1), counters(0, 6));
    assert_ne!(counters(5, 1), counters(0, 1));
}
