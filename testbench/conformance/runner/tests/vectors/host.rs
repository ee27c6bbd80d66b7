//! `host` steps, and the capabilities that they need.

use mrc_vectors::{Capability, Outcome, Verdict};

use crate::parse;
use crate::toy::Toy;

fn script(host: &str) -> String {
    format!("[[step]]\n{host}\n\n[[step]]\nexpect_none = 'write'\nrule = 'must.EV-10'")
}

fn run(host: &str, capabilities: &[Capability]) -> Outcome {
    let mut toy = Toy::new();
    toy.profile.capabilities = capabilities.to_vec();
    parse(&script(host)).unwrap().run(&mut toy, 1)
}

#[test]
fn a_device_without_the_capability_skips_the_vector() {
    let outcome = run("host = 'deny_ev'\nev = 1", &[Capability::PortDenial]);
    assert_eq!(outcome.verdict, Verdict::Skipped);
    assert_eq!(outcome.reason.unwrap(), "it needs a way to deny an EV");
}

#[test]
fn a_device_without_the_plane_skips_the_vector() {
    let outcome = run("host = 'port_down'\nplane = 4", &[Capability::LinkControl]);
    assert_eq!(outcome.verdict, Verdict::Skipped);
    assert_eq!(
        outcome.reason.unwrap(),
        "it needs 5 planes, and the device has 4"
    );
}

#[test]
fn an_action_that_cannot_be_done_fails_with_its_cause() {
    for (ev, cause) in [
        (16, "`ev` takes 0 to 15, not 16"),
        (15, "cannot do DenyEv(15)"),
    ] {
        let outcome = run(
            &format!("host = 'deny_ev'\nev = {ev}"),
            &[Capability::EvDenial],
        );
        assert_eq!(outcome.verdict, Verdict::Fail);
        assert!(outcome.to_string().ends_with(cause), "{outcome}");
    }
}

#[test]
fn a_bad_host_step_is_refused() {
    let cases = [
        ("host = 'deny_evs'", "deny_ev"),
        ("host = 'port_down'", "the key `plane` is missing"),
        ("host = 'accept'\nev = 1", "unknown key `ev`"),
        ("host = 'refuse'\nreason = 'TRIMMED'", "NO_RESOURCE"),
    ];
    for (host, hint) in cases {
        let error = parse(&script(host)).unwrap_err().to_string();
        assert!(error.contains(hint), "{error}");
    }
}
