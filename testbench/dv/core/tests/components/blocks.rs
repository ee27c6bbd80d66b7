//! Each block's checker accepts its predictor and other legal designs, and names each broken rule.

use fastrand::Rng;
use mrc_dv_core::{Component, Record, frame};

use crate::{broken_rule, open, passed, pull_all, report_text};

/// Gives both roles the same inputs, and the checker the predictions, late.
fn agree(settings: Record, mut input: impl FnMut(&mut Rng, &[Record]) -> Record) -> Vec<Record> {
    let mut predictor = open(settings.clone().with("role", "predictor"));
    let (mut checker, mut rng) = (open(settings), Rng::with_seed(1));
    let (mut outputs, mut judged) = (Vec::new(), 0);
    for step in (0..5000).rev() {
        let input = input(&mut rng, &outputs);
        predictor.push(&input).unwrap();
        checker.push(&input).unwrap();
        outputs.extend(pull_all(&mut predictor));
        if step % 8 == 0 {
            (outputs[judged..].iter()).for_each(|output| checker.push(output).unwrap());
            judged = outputs.len();
        }
    }
    let text = report_text(&checker);
    assert!(passed(&checker) && text.ends_with("warnings 0"), "{text}");
    outputs
}

/// The first rule that the report names after these records, whether as violation or warning.
fn verdict(settings: &Record, records: &[&[Record]]) -> String {
    let mut checker = open(settings.clone());
    let returned = (records.concat().iter()).find_map(|record| broken_rule(checker.push(record)));
    let text = report_text(&checker);
    assert!(returned.is_none_or(|rule| text.contains(&format!("violation {rule}:"))));
    text.split(':').next().unwrap().to_owned()
}

fn packet(psn: u32) -> Record {
    record!("packet", psn = psn & 0xFF_FFFF)
}

#[test]
fn the_reorder_buffer_agrees_with_itself_across_the_wrap() {
    let first = 0xFF_FF00_u32;
    let outputs = agree(
        record!("reorder_buffer", first_psn = first, mpr = 3_u8),
        |rng, so_far| {
            let cack = so_far
                .iter()
                .rev()
                .find_map(|it| it.number("cack_psn").ok());
            let reach = *rng.choice(&[3, 3, 8, 400]).unwrap();
            let packet = packet(cack.map_or(first, |cack| cack as u32) + rng.u32(..reach));
            match rng.u8(..8) {
                0 => record!("sack_request"),
                1 => packet.with("immediate", rng.u32(..)),
                _ => packet,
            }
        },
    );
    let released = outputs.iter().filter(|it| it.kind() == "release");
    let psns: Vec<u32> = released
        .map(|it| it.number("psn").unwrap() as u32)
        .collect();
    assert!(psns.len() > 100 && psns.is_sorted_by_key(|psn| psn.wrapping_sub(first) << 8));
}

#[test]
fn the_reorder_buffer_names_each_rule() {
    let settings = record!("reorder_buffer", first_psn = 10_u8, max_wimm_dest = 1_u8);
    let arrival = |verdict| record!("arrival", verdict = verdict);
    let held = [packet(12).with("immediate", 5_u8), arrival("accepted")];
    let after = |records: &[Record]| verdict(&settings, &[&held, records]);
    let sack = |offset: u16, bitmap: u64| {
        let sack = record!("sack", sack_offset = offset, sack_bitmap = bitmap);
        after(&[record!("sack_request"), sack])
    };
    for legal in [sack(0, 0b1001), sack(0, 0b1000), sack(3, 1), sack(64, 0)] {
        assert_eq!(legal, "PASSED");
    }
    let filled = [
        packet(10),
        arrival("accepted"),
        packet(11),
        arrival("accepted"),
    ];
    let release = |immediate: u8| record!("release", immediate = immediate);
    assert_eq!(
        verdict(&settings, &[&held, &filled, &[release(5)]]),
        "PASSED"
    );
    for (seen, wanted) in [
        (sack(0, 0b0001), "violation SACK-7"),
        (sack(1, 0b0101), "violation SACK-7"),
        (sack(65, 0), "violation SACK-6"),
        (sack(0xFFFF, 0b10011), "warning SACK-6"),
        (after(&[packet(12), arrival("accepted")]), "violation RSP-6"),
        (
            after(&[packet(138), arrival("accepted")]),
            "violation RSP-3",
        ),
        (
            after(&[packet(137), arrival("beyond_window")]),
            "violation RSP-3",
        ),
        (after(&[packet(11), arrival("no_slot")]), "violation RSP-13"),
        (
            after(&[packet(11).with("immediate", 1_u8), arrival("accepted")]),
            "violation RSP-14",
        ),
        (
            after(&[packet(10), record!("arrival", cack_psn = 12_u8)]),
            "violation RSP-5",
        ),
        (
            after(&[packet(11), record!("arrival", ooo_count = 1_u8)]),
            "violation SACK-11",
        ),
        (
            after(&[packet(10), record!("arrival", msn = 1_u8)]),
            "warning RSP-19",
        ),
        (after(&[release(5)]), "violation RSP-12"),
        (after(&filled), "violation RSP-12"),
        (
            verdict(&settings, &[&held, &filled, &[release(6)]]),
            "violation RSP-12",
        ),
    ] {
        assert_eq!(seen, wanted);
    }
}

#[test]
fn the_sprayer_agrees_with_itself_as_paths_come_and_go() {
    let states = ["good", "good", "skip", "assumed_bad", "denied"];
    let settings = record!("sprayer", planes = 2_u8, ev_count = 5_u8);
    let picks = agree(settings, |rng, _| match rng.u8(..12) {
        0 => record!(
            "ev_state",
            ev = rng.u8(..5),
            state = *rng.choice(&states).unwrap()
        ),
        1 => record!("port_down", plane = rng.u8(..2)),
        2 | 3 => record!("port_up", plane = rng.u8(..2)),
        4 => record!("packet", avoid = rng.u8(..5)),
        _ => record!("packet"),
    });
    assert!(picks.iter().any(|pick| pick.find("ev").is_none()));
}

fn pick(ev: u8) -> [Record; 2] {
    [record!("packet"), record!("pick", ev = ev)]
}

#[test]
fn the_sprayer_accepts_any_order_of_good_evs_that_leaves_none_out() {
    let settings = record!("sprayer", planes = 3_u8, ev_count = 100_u8);
    let run = |ev: &mut dyn FnMut(usize) -> u8| {
        let picks: Vec<Record> = (0..8000).flat_map(|index| pick(ev(index))).collect();
        verdict(&settings, &[&picks])
    };
    let mut rng = Rng::with_seed(1);
    assert_eq!(run(&mut |index| (index % 100) as u8), "PASSED");
    assert_eq!(run(&mut |_| rng.u8(..100)), "PASSED");
    assert_eq!(run(&mut |index| (index % 99) as u8), "violation EV-1");
}

#[test]
fn the_sprayer_names_each_rule() {
    let settings = record!("sprayer", planes = 2_u8, ev_count = 4_u8);
    let state = |state| [record!("ev_state", ev = 1_u8, state = state)];
    let (packet, avoiding) = ([record!("packet")], [record!("packet", avoid = 1_u8)]);
    let cases: [(&[&[Record]], _); 8] = [
        (&[&state("denied"), &pick(1)], "violation EV-10"),
        (&[&state("assumed_bad"), &pick(1)], "violation EV-7"),
        (&[&state("skip"), &pick(1)], "warning EV-5"),
        (
            &[&[record!("port_down", plane = 1_u8)], &pick(3)],
            "violation EV-14",
        ),
        (
            &[&packet, &[record!("pick", ev = 1_u8, plane = 0_u8)]],
            "violation EV-14",
        ),
        (&[&avoiding, &pick(1)[1..]], "warning NACK-7"),
        (&[&packet, &[record!("pick")]], "violation EV-1"),
        (&[&pick(4)], "violation EV-1"),
    ];
    for (records, wanted) in cases {
        assert_eq!(verdict(&settings, records), wanted);
    }
}

#[test]
fn the_path_scorer_agrees_with_itself_and_visits_each_state() {
    let events = "clean marked trimmed trimmed_last_hop lost always_skip probe_clean probe_marked \
        turn turn deny allow allow";
    let events: Vec<_> = events.split_whitespace().collect();
    for mode in ["score", "skip_once"] {
        let settings = record!(
            "path_scorer",
            ev_count = 9_u8,
            min_active_evs = 4_u8,
            mode = mode
        );
        let outputs = agree(settings, |rng, _| {
            record!(
                "event",
                ev = rng.u8(..9),
                what = *rng.choice(&events).unwrap()
            )
        });
        for state in ["good", "skip", "assumed_bad", "denied"] {
            assert!(outputs.iter().any(|it| it.text("state") == Ok(state)));
        }
    }
}

#[test]
fn a_marked_ev_sits_out_one_turn() {
    let mut scorer = open(record!("path_scorer", role = "predictor"));
    let states = ["marked", "turn", "turn"].map(|what| {
        (scorer.push(&record!("event", ev = 11_u8, what = what))).unwrap();
        pull_all(&mut scorer)[0].text("state").unwrap().to_owned()
    });
    assert_eq!(states, ["skip", "good", "good"]);
}

#[test]
fn the_path_scorer_names_each_rule() {
    let story = |steps: &[(&str, &str)]| {
        let records = steps.iter().flat_map(|&(what, state)| {
            [
                record!("event", ev = 2_u8, what = what),
                record!("ev_state", ev = 2_u8, state = state),
            ]
        });
        verdict(&record!("path_scorer"), &[&records.collect::<Vec<_>>()])
    };
    assert_eq!(
        story(&[("lost", "good"), ("marked", "assumed_bad")]),
        "PASSED"
    );
    assert_eq!(story(&[("always_skip", "skip")]), "violation EV-7");
    assert_eq!(
        story(&[("deny", "denied"), ("probe_clean", "good")]),
        "violation EV-10"
    );
    assert_eq!(
        story(&[("deny", "denied"), ("allow", "denied")]),
        "violation EV-10"
    );
    assert_eq!(story(&[("trimmed", "good")]), "warning EV-5");
    assert_eq!(story(&[("trimmed_last_hop", "skip")]), "warning EV-5");
    assert_eq!(story(&[("clean", "skip")]), "warning EV-4");
    assert_eq!(
        story(&[("lost", "assumed_bad"), ("probe_marked", "good")]),
        "warning EV-9"
    );
}

#[test]
fn an_ev_is_spared_only_at_the_floor() {
    let with_floor = |floor: u8| {
        let steps = [
            (0_u8, "lost", "assumed_bad"),
            (0, "deny", "denied"),
            (1, "always_skip", "good"),
        ];
        let records = steps.iter().flat_map(|&(ev, what, state)| {
            [
                record!("event", ev = ev, what = what),
                record!("ev_state", ev = ev, state = state),
            ]
        });
        let settings = record!("path_scorer", ev_count = 4_u8, min_active_evs = floor);
        verdict(&settings, &[&records.collect::<Vec<_>>()])
    };
    assert_eq!(with_floor(3), "PASSED");
    assert_eq!(with_floor(2), "violation EV-7");
}

#[test]
fn trim_nack_agrees_with_itself() {
    let outputs = agree(record!("trim_nack"), |rng, _| {
        let kind = *rng.choice(&["stub", "transmitted", "nacked"]).unwrap();
        let record = record!(
            kind,
            psn = rng.u8(..4),
            entropy = rng.u8(..2),
            rtx = rng.bool()
        );
        match kind {
            "stub" => record
                .with("udp_length", rng.u16(..))
                .with("last_hop", rng.bool()),
            _ => record,
        }
    });
    assert!(outputs.iter().any(|it| it.kind() == "resend"));
}

#[test]
fn trim_nack_names_each_rule() {
    let judge = |records: &[&[Record]]| verdict(&record!("trim_nack"), records);
    let stub = [record!(
        "stub",
        psn = 4_u8,
        entropy = 9_u8,
        udp_length = 300_u16
    )];
    let nack = |name, value: u16| {
        judge(&[
            &stub,
            &[record!("nack", psn = 4_u8, reason = 1_u8).with(name, value)],
        ])
    };
    assert_eq!(nack("udp_length", 300), "PASSED");
    assert_eq!(nack("udp_length", 28), "violation NACK-4");
    assert_eq!(nack("entropy", 8), "violation NACK-3");
    assert_eq!(nack("reason", 2), "violation TRIM-5");
    assert_eq!(judge(&[&stub]), "violation TRIM-5");

    let lost = ["transmitted", "nacked"].map(|kind| record!(kind, psn = 4_u8, entropy = 9_u8));
    let resend = |name, value: u8| [record!("resend", psn = 4_u8).with(name, value)];
    let (doubled, again) = (&lost[1..], resend("rtx", 1));
    assert_eq!(judge(&[&lost, doubled, &again]), "PASSED");
    assert_eq!(judge(&[&lost, doubled, &again, &again]), "PASSED");
    assert_eq!(judge(&[&lost, &again, &again]), "violation TRIM-7");
    assert_eq!(judge(&[&lost]), "violation TRIM-7");
    assert_eq!(judge(&[&lost, &resend("rtx", 0)]), "violation REQ-14");
    assert_eq!(judge(&[&lost, &resend("entropy", 9)]), "warning NACK-7");
    assert_eq!(
        judge(&[&lost, &[record!("acknowledged", psn = 4_u8)]]),
        "FAILED"
    );
}

#[test]
fn srv6_insertion_predicts_the_frame_and_names_each_rule() {
    let inner = record!("WRITE_ONLY").with("payload.len", 99_u8);
    let packet = [record!(
        "packet",
        data = frame::build(&inner).unwrap(),
        usid = "0:0:5::"
    )];
    let settings = record!("srv6_insert", usid_template = "fcbb:bb00::", srh = "copy");
    let wrapped = (inner.with("outer.dst", "fcbb:bb00:5::")).with("srh.segments", "fcbb:bb00:5::");

    let mut predictor: Component = open(settings.clone().with("role", "predictor"));
    predictor.push(&packet[0]).unwrap();
    let predicted = pull_all(&mut predictor).remove(0);
    assert_eq!(
        predicted.bytes("data").unwrap(),
        frame::build(&wrapped).unwrap()
    );

    let with = |name, value: &str| {
        let data = frame::build(&wrapped.clone().with(name, value)).unwrap();
        verdict(&settings, &[&packet, &[record!("frame", data = data)]])
    };
    assert_eq!(with("outer.src", "::9"), "PASSED");
    assert_eq!(with("outer.dst", "fcbb:bb00::"), "violation SR-1");
    assert_eq!(with("bth.psn", "1"), "violation SR-1");
    assert_eq!(with("srh.segments_left", "1"), "violation SR-4");
    assert_eq!(with("outer.dscp", "3"), "warning SR-10");
}
