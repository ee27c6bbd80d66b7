//! Sizes that the run decides, and the features that a stored profile does not have.

use mrc_vectors::{Outcome, Verdict};

use crate::parse;
use crate::toy::Toy;

const CHECK: &str = "{ expect_none = 'write', rule = 'must.REQ-5' }";

fn run(text: &str) -> Outcome {
    parse(text).unwrap().run(&mut Toy::new(), 1)
}

#[test]
fn each_play_of_a_counted_step_is_checked_and_acknowledged() {
    let stream = |va: &str| {
        run(&format!(
            "[[step]]\npost = 'write'\nlength = '64KiB'\nva = 0\n\n\
            [[step]]\nexpect = 'write'\ncount = '2*qp.window'\nacknowledge = '0ns'\n\
            match.bth.psn = '+index'\narrives = 'must.REQ-5'\nmust.REQ-3.reth.va = '{va}'"
        ))
    };
    let outcome = stream("index*qp.pmtu");
    assert_eq!(outcome.verdict, Verdict::Pass, "{outcome}");
    let counts = outcome.rules.iter().map(|it| (it.held, it.not_exercised));
    assert_eq!(counts.collect::<Vec<_>>(), [(256, 0); 2]);
    // Only the last packet's address differs from this.
    assert_eq!(stream("index*qp.pmtu + index/255").verdict, Verdict::Fail);
}

#[test]
fn a_count_out_of_range_fails_with_its_cause() {
    let outcome = run(&format!("step = [{{ wait = '0ns', count = 0 }}, {CHECK}]"));
    assert!(
        outcome
            .to_string()
            .ends_with("`count` takes 1 to 65536, not 0"),
        "{outcome}"
    );
}

#[test]
fn a_device_that_lacks_a_feature_skips_the_vector() {
    for (header, reason) in [
        ("qps = 2", "it needs 2 QPs, and the device has 1"),
        (
            "region_size = '1MiB'",
            "it needs regions of more than 256 KiB",
        ),
        ("qp = { nscc = true, cwnd = 4096 }", "it needs NSCC"),
    ] {
        let outcome = run(&format!("{header}\nstep = [{CHECK}]"));
        assert_eq!(outcome.verdict, Verdict::Skipped);
        assert_eq!(outcome.reason.unwrap(), reason);
    }
}

#[test]
fn a_bad_size_or_qp_is_refused() {
    for (header, step, hint) in [
        ("qp.mpr = 256", CHECK, "from 1 to 255, or \"max\""),
        ("qp.evs = 'all'", CHECK, "from 1 to 65535, or \"max\""),
        ("qp.nscc = true", CHECK, "with `qp.cwnd`"),
        ("region_size = '1GiB'", CHECK, "from 256KiB to 64MiB"),
        ("qps = 0", CHECK, "from 1 to 16"),
        ("", "{ wait = '0ns', qp = 1 }", "the vector has no QP 1"),
        ("qps = 2", "{ host = 'accept', qp = 1 }", "acts on QP 0"),
        (
            "",
            "{ expect = 'ack', acknowledge = '0ns' }",
            "only a `write`",
        ),
    ] {
        let error = parse(&format!("{header}\nstep = [{step}]")).unwrap_err();
        assert!(error.to_string().contains(hint), "{error}");
    }
}
