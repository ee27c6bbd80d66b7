use mrc_bench::{Options, Preset, Scenario};
use mrc_lockstep::EngineKind;
use mrc_report::{Entry, Page, Recorder, Status};

#[test]
fn a_page_that_is_given_too_much_of_everything_stays_under_10_mb_and_says_so() {
    let options = Options {
        engine: EngineKind::Model,
        coverage: true,
        ..Options::default()
    };
    let (scenario, mut recorder) = (
        Scenario::find("trimming", Preset::ASIC800),
        Recorder::default(),
    );
    let run = scenario
        .unwrap()
        .run_observed(&options, &mut recorder)
        .unwrap();
    let drawn = recorder.into_entries().remove(0);

    let (mut page, long) = (Page::new("test"), "\"".repeat(30_000));
    page.set_coverage(run.coverage.as_ref().unwrap());
    page.count_checks("REQ-5", Status::Passed);
    for round in 0..800 {
        page.fact(&long, &long);
        page.count_progress(round, 1);
        for status in [Status::Passed, Status::Failed] {
            let entry = Entry::new(&long, status).with_cell("Cell", &long);
            let entry = match round {
                ..200 => entry.with_views_of(drawn.clone()),
                _ => entry.with_text("Text", &long),
            };
            page.add("Entries", entry);
        }
    }
    let html = page.html(false);
    assert!(
        (8_000_000..10_000_000).contains(&html.len()),
        "{}",
        html.len()
    );
    for note in [
        "no room for these plots",
        " others.",
        "of the 1,600 rows",
        "800 fail",
    ] {
        assert!(html.contains(note), "{note}");
    }
}
