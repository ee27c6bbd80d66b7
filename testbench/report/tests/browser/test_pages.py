"""What each command's page shows, once a browser has laid it out."""

import json

from conftest import Reader
from playwright.sync_api import Page

MODEL = ("--engine", "model")

# Markup that, unescaped, adds an element or an attribute: in text, an attribute, a title or SVG.
HOSTILE = "\"'><img src=x id=planted><script>console.log(1)<\\script><b id=planted>&lt;]]>-->"

STALLED = """
format = 1
watchdog = "20us"
network.path = [{ failed = true, at = "3us" }]
flow = [{ size = "64KiB", count = 20 }]
"""

WRONG_VECTOR = """
format = 1
name = "mine/wrong"
summary = "It expects a PSN that was never sent."
role = "responder"
peer.write = [{ length = "2KiB" }]

[[step]]
inject = "write"
each.bth.psn = "+0..+1"
each.bth.ackreq = [0, 1]

[[step]]
expect = "sack"
arrives = "must.SACK-3"
match.seth.cack_psn = "+9"
"""


def sections(page: Page) -> list[str]:
    return [it.get_attribute("id") or "" for it in page.locator("section").all()]


def figures(page: Page) -> list[str]:
    shown = page.locator("figure:visible").all()
    return [(it.get_attribute("class") or "").split()[0] for it in shown]


def text(page: Page, selector: str) -> str:
    return " ".join(page.locator(selector).all_text_contents())


def is_drawn(page: Page, selector: str) -> bool:
    box = page.locator(selector).first.bounding_box()
    return box is not None and box["width"] > 5 and box["height"] > 3


def clipped_labels(page: Page) -> list[str]:
    """The text that reaches outside its figure."""
    script = """() => [...document.querySelectorAll('figure > svg text')].filter(label => {
        const box = label.getBoundingClientRect();
        const frame = label.closest('figure').getBoundingClientRect();
        return box.width > 0 && (box.left < frame.left - 3 || box.right > frame.right + 3);
    }).map(label => label.textContent)"""
    return list(page.evaluate(script))


def test_a_scenario_has_its_plots_with_units(reader: Reader) -> None:
    page = reader.report("cosim", "trimming", "--coverage", *MODEL)
    assert page.title() == "mrc cosim: passed"
    assert sections(page) == ["verdicts", "details", "requirements", "bins"]
    assert figures(page) == ["goodput", "window", "queue", "psn", "close-up", "evs"]
    for figure, unit in [("goodput", "Gb/s"), ("window", "KiB"), ("queue", "KiB"), ("psn", "PSN")]:
        labels = text(page, f"figure.{figure} > svg text")
        assert unit in labels and "time from the start of work (µs)" in labels
    for mark in ["sent", "acked", "trim", "resent"]:
        assert is_drawn(page, f"figure.psn > svg .{mark}")
    assert clipped_labels(page) == []


def test_the_heat_map_shows_bad_and_denied_evs(reader: Reader) -> None:
    for scenario, state in [("path-failure", "bad"), ("denial", "denied")]:
        page = reader.report("cosim", scenario, *MODEL)
        assert is_drawn(page, f"figure.evs > svg .{state}")


def test_a_failure_comes_first_with_a_ladder(reader: Reader) -> None:
    stalled = reader.write("stalled.toml", STALLED)
    page = reader.report("cosim", "clean", stalled, *MODEL, status=1)
    assert page.title() == "mrc cosim: failed"
    assert sections(page)[0] == "failures"
    assert "watchdog: no progress" in text(page, "#failures pre")
    assert figures(page)[0] == "ladder"
    assert "the bench stopped the run" in text(page, ".ladder")
    assert page.locator("#verdicts tbody th").all_inner_texts() == ["stalled", "clean"]
    assert clipped_labels(page) == []


def test_a_row_leads_to_its_plots(reader: Reader) -> None:
    page = reader.report("cosim", "clean", "trimming", *MODEL)
    assert not page.locator("#entry-2 figure.psn").is_visible()
    page.get_by_role("link", name="trimming").click()
    page.locator("#entry-2 figure.psn").wait_for(timeout=5000)


def test_a_narrow_window_needs_no_scrolling_sideways(reader: Reader) -> None:
    page = reader.report("cosim", "trimming", "--coverage", *MODEL)
    page.set_viewport_size({"width": 480, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 480


def test_a_capture_has_plots_and_a_violation_has_a_ladder(reader: Reader) -> None:
    reader.mrc("cosim", "trimming", "--capture", *MODEL)
    capture = "mrc-out/trimming.nic0.pcapng"
    page = reader.report("check", capture)
    assert sections(page) == ["verdicts", "details", "requirements"]
    assert figures(page) == ["goodput", "window", "psn", "close-up"]

    profile = reader.write("profile.toml", "format = 1\nqp.pmtu = 1024\n")
    page = reader.report("check", capture, "--profile", profile, status=1)
    assert figures(page)[0] == "ladder"
    assert is_drawn(page, ".ladder .culprit")
    rule = page.locator("#failures summary b").first.inner_text()
    assert rule in page.locator(".areas .chip.fail").all_inner_texts()
    assert clipped_labels(page) == []


def test_vectors_give_requirement_coverage_whole_or_merged(reader: Reader) -> None:
    words = ("vectors", "run", "sack", reader.write("wrong.toml", WRONG_VECTOR), *MODEL)
    page = reader.report(*words, status=1)
    assert sections(page)[:2] == ["failures", "verdicts"]
    assert "must.SACK-3 was broken" in text(page, ".ladder")
    assert page.locator(".areas .chip.fail").all_inner_texts() == ["SACK-3"]
    assert "SACK-2" in page.locator(".areas .chip.pass").all_inner_texts()

    reader.mrc(*words, "--shard", "1/1", status=1)
    merged = reader.report("merge", "mrc-out/vectors.json", status=1)
    for part in ["#verdicts", "#requirements"]:
        assert text(merged, part) == text(page, part)


def test_a_campaign_shows_its_coverage_and_its_failures(reader: Reader) -> None:
    page = reader.report("fuzz", "--cases", "6", *MODEL)
    assert sections(page) == ["verdicts", "requirements", "bins"]
    assert figures(page) == ["progress"]

    (reader.folder / "corpus/asic800").mkdir(parents=True)
    reader.write("corpus/asic800/stalled.toml", STALLED)
    words = ("fuzz", "--cases", "1", "--corpus", "corpus", "--shrink-time", "1s", *MODEL)
    page = reader.report(*words, status=1)
    assert figures(page)[0] == "ladder"
    assert "format = 1" in text(page, "#failures pre")


def test_users_text_stays_text(reader: Reader) -> None:
    closing = "</title></pre></text></svg></style>" + HOSTILE.replace("\\", "/")
    quoted = json.dumps(closing)
    scenario = f"""
        format = 1
        description = {quoted}
        flow = [{{ count = 2 }}]
        expect.host.messages = 99
    """
    reader.mrc("cosim", "clean", "--capture", *MODEL)
    (reader.folder / "mrc-out/clean.nic0.pcapng").rename(reader.folder / HOSTILE)
    vector = reader.write(f"{HOSTILE}.vector.toml", WRONG_VECTOR)
    unreadable = reader.write("unreadable.toml", "<img id=planted src=x>")
    runs = [
        (("cosim", reader.write(f"{HOSTILE}.toml", scenario), *MODEL), 1, [HOSTILE, closing]),
        (("check", HOSTILE), 0, [HOSTILE]),
        (("vectors", "run", vector, unreadable, *MODEL), 2, [HOSTILE, "<img id=planted src=x>"]),
    ]
    for words, status, expected in runs:
        page = reader.report(*words, status=status, guarded=False)
        assert page.locator("#planted, script, img").count() == 0
        for name in expected:
            assert name in text(page, "body")
