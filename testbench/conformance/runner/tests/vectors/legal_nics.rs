//! NICs that are unlike this project's and break no MUST. None may be accused of one.

use mrc_vectors::{Capability, EntropyHalves, Profile, Suite, Verdict};

use crate::run_built_in;
use crate::toy::Choice::{self, *};
use crate::toy::Toy;

/// A NIC's name, its choices, and how its profile differs.
type LegalNic = (&'static str, &'static [Choice], fn(&mut Profile));

#[rustfmt::skip]
const NICS: &[LegalNic] = &[
    ("batches", &[SendsInBatches], |_| {}),
    ("stop and wait", &[SendsOneMessageAtATime, AlwaysAsksForAnAck], |_| {}),
    ("long SKIP", &[NeverSendsOnSkip], |_| {}),
    ("long SKIP, one EV", &[NeverSendsOnSkip], |it| (it.max_evs, it.planes) = (1, 1)),
    ("long SKIP, four EVs", &[NeverSendsOnSkip], |it| it.max_evs = 4),
    ("random EVs", &[PicksEvsAtRandom], |_| {}),
    ("no back-off", &[NeverBacksOff], |_| {}),
    ("early back-off", &[BacksOffSooner], |_| {}),
    ("one timer", &[HasOneTimer], |_| {}),
    ("needs SACKs", &[NeedsSacks], |_| {}),
    ("obeys every NACK", &[ObeysStaleNacks, ResendsInAnotherClass], |_| {}),
    ("unreduced SRH", &[SendsUnreducedSrh], |_| {}),
    ("32 WriteIMM slots", &[KeepsEveryWimmSlot], |_| {}),
    ("64 WriteIMM slots", &[KeepsEveryWimmSlot], |it| it.max_wimm = 64),
    ("places in order", &[PlacesInOrder], |_| {}),
    ("counts probes", &[CountsProbes], |_| {}),
    ("counts duplicates", &[CountsDuplicates], |_| {}),
    ("NAKs at once", &[NaksAtOnce], |_| {}),
    ("NAKs with the cumulative PSN", &[NaksAtOnce, NaksWithCumulativePsn], |_| {}),
    ("NACKs beyond the window", &[NacksBeyondTheWindow, TreatsTrimsAlike], |_| {}),
    ("no trim NACKs or timestamps", &[SendsNoTimestamps], |it| it.trim_nack = false),
    ("SACKs stubs", &[SacksStubs], |it| it.trim_nack = false),
    ("many replies", &[SacksEveryPacket, AcksEveryMessage], |_| {}),
    ("few replies", &[SacksOnlyWhenItMust, StartsBitmapAtTheHole], |_| {}),
    ("sprays replies", &[SpraysReplies], |_| {}),
    ("other reply fields", &[NamesItselfAsSource, AlwaysStatesItsWindow], |_| {}),
    ("masks service time", &[MasksServiceTime], |_| {}),
    ("two ports, from 0", &[], |it| {
        (it.planes, it.ports_from_zero) = (2, true);
        it.capabilities.push(Capability::EndpointResponses);
    }),
    ("software NIC", &[SendsInBatches, NeverSendsOnSkip, NaksAtOnce, HasOneTimer], |it| {
        (it.fixed_first_msn, it.fixed_first_rqmsn) = (Some(1), Some(1));
        (it.udp_ports, it.entropy) = (vec![4971], Some(EntropyHalves::PortLow));
    }),
];

/// The vectors that a NIC must pass, so that it is not cleared by being left unjudged.
const MIN_PASSED: usize = 190;

fn new_toy(&(_, choices, adjust): &LegalNic) -> Toy {
    let mut toy = Toy::new().of_another_maker();
    toy.choices = choices;
    adjust(&mut toy.profile);
    toy
}

#[test]
fn no_legal_nic_fails_a_vector_or_draws_a_violation() {
    let (vectors, mut accusations) = (Suite::built_in().vectors, Vec::new());
    for (nic, seed) in NICS.iter().zip(1..) {
        let (name, mut passed, mut frames) = (nic.0, 0, 0);
        for vector in &vectors {
            let mut toy = new_toy(nic);
            let outcome = vector.run(&mut toy, seed);
            match outcome.verdict {
                Verdict::Skipped => continue,
                Verdict::Fail => accusations.push(format!("{name}: {outcome}")),
                _ => passed += usize::from(outcome.passed()),
            }
            let report = toy.check_rules();
            frames += report.frames_checked;
            accusations.extend(report.violations.iter().map(|it| {
                format!(
                    "{name}: {}: checker: {}: {}",
                    vector.name(),
                    it.rule,
                    it.message
                )
            }));
        }
        println!("{name}: {passed} vectors passed, {frames} frames checked");
        assert!(passed >= MIN_PASSED && frames > 0, "{name} went unjudged");
    }
    assert!(accusations.is_empty(), "{}", accusations.join("\n"));
}

#[test]
fn only_another_makers_device_may_wait_for_an_ack_between_writes() {
    let verdict = |ours| {
        let mut toy = Toy::new();
        (toy.choices, toy.profile.ours) = (&[SendsOneMessageAtATime], ours);
        run_built_in("completion/acks-out-of-order", toy).verdict
    };
    assert_eq!(
        [false, true].map(verdict),
        [Verdict::Inconclusive, Verdict::Fail]
    );
}

#[test]
fn a_device_that_waits_for_acks_is_still_judged_on_its_paths() {
    for vector in ["entropy/bad-path-is-left", "entropy/two-bad-paths"] {
        let mut toy = Toy::new().of_another_maker();
        toy.choices = &[SendsOneMessageAtATime];
        assert_eq!(run_built_in(vector, toy).verdict, Verdict::Pass, "{vector}");
    }
}
