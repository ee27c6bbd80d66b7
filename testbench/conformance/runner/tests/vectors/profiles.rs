//! How a vector adapts to the device's profile.

use mrc_vectors::{Capability, Outcome, Verdict};
use mrc_wire::Frame;

use crate::parse;
use crate::toy::Toy;

fn run(toy: &mut Toy, text: &str) -> Outcome {
    parse(text).unwrap().run(toy, 1)
}

fn last_injected(toy: &Toy, field: &str) -> i128 {
    let frame = Frame::parse(toy.received.last().unwrap()).unwrap();
    frame.get(field).unwrap().as_integer().unwrap()
}

fn toy_that_starts_at(msn: Option<u16>, rqmsn: Option<u16>) -> Toy {
    let mut toy = Toy::new();
    toy.profile.fixed_first_msn = msn;
    toy.profile.fixed_first_rqmsn = rqmsn;
    toy
}

const BOTH_WAYS: &str = "peer.write = [{ length = 8, immediate = 1 }]
[[step]]
post = 'write'
length = 8
immediate = 2
[[step]]
expect = 'write'
arrives = 'must.REQ-5'
must.REQ-6.meth.msn = 'qp.first_msn'
must.REQ-7.meth.rqmsn = 'qp.first_rqmsn'
[[step]]
inject = 'write'
bth.psn = '+0'";

#[test]
fn messages_are_numbered_from_where_the_device_starts() {
    for (msn, rqmsn, sent) in [(None, None, [1, 0]), (Some(7), Some(1), [7, 1])] {
        let mut toy = toy_that_starts_at(msn, rqmsn);
        let outcome = run(&mut toy, BOTH_WAYS);
        assert!(outcome.passed(), "{outcome}");
        let numbers = ["meth.msn", "meth.rqmsn"].map(|field| last_injected(&toy, field));
        assert_eq!(numbers, sent);
    }
}

#[test]
fn only_a_vector_that_chooses_another_first_number_is_skipped() {
    let choosing = |keys: &str| {
        let toy = &mut toy_that_starts_at(None, Some(1));
        run(toy, &format!("qp = {{ {keys} }}\n{BOTH_WAYS}"))
    };
    assert!(choosing("first_msn = 9, first_rqmsn = 1").passed());
    assert_eq!(
        choosing("first_rqmsn = 0").to_string(),
        "test: skipped\n  it needs a first RQMSN of 0, and the device's is fixed at 1"
    );
}

#[test]
fn a_device_need_not_find_a_loss_that_lies_within_its_reorder_tolerance() {
    let verdict = |tolerance| {
        let mut toy = Toy::new();
        toy.profile.reorder_tolerance = tolerance;
        crate::run_built_in("loss/holes-are-found-before-the-timeout", toy).verdict
    };
    assert_eq!([108, 109].map(verdict), [Verdict::Pass, Verdict::Skipped]);
}

#[test]
fn a_port_mask_follows_the_devices_numbering() {
    let text = "[[step]]
        inject = 'endpoint_request'
        erth.port_status_mask = 'all_planes - plane_0 - plane_2'
        [[step]]
        expect_none = 'nak'
        rule = 'must.EP-1'";
    for (ports_from_zero, mask) in [(false, 0b1_0100), (true, 0b1010)] {
        let mut toy = Toy::new();
        toy.profile.capabilities = vec![Capability::EndpointResponses];
        toy.profile.ports_from_zero = ports_from_zero;
        run(&mut toy, text);
        assert_eq!(last_injected(&toy, "erth.port_status_mask"), mask);
    }
}

#[test]
fn answering_endpoint_requests_is_apart_from_sending_them() {
    use Capability::{EndpointOperations, EndpointRequests, EndpointResponses};
    let steps = [
        "step = [{ inject = 'endpoint_request' }, { expect_none = 'nak', rule = 'must.EP-1' }]",
        "step = [{ expect = 'endpoint_request', arrives = 'must.EP-1' }]",
    ];
    for (capability, skipped) in [
        (EndpointResponses, [false, true]),
        (EndpointRequests, [true, false]),
        (EndpointOperations, [false, false]),
    ] {
        let is_skipped = |text| {
            let mut toy = Toy::new();
            toy.profile.capabilities = vec![capability];
            run(&mut toy, text).verdict == Verdict::Skipped
        };
        assert_eq!(steps.map(is_skipped), skipped, "{capability}");
    }
}
