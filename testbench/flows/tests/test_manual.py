"""Each way in which a page can be wrong is found, and the same page put right passes."""

import tempfile
from pathlib import Path

import pytest

from mrc_flows.manual.faults import faults_of
from mrc_flows.manual.links import check_listed
from mrc_flows.manual.page import Page
from mrc_flows.project import ROOT, CheckFailed


def block(mark: str, language: str, text: str) -> str:
    return f"<!-- test: {mark} -->\n```{language}\n{text}\n```\n"


def faults(text: str, name: str = "page.md") -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_text(text)
        return "\n".join(fault for _, fault in faults_of(Page.read(path)))


SCENARIO = "format = 1\nflow = [{ count = 1 }]\nexpect.host.messages = "
SAVED = block("save a.txt", "text", "hello")

# A page with a hole; what is right there; what is wrong; the complaint.
CASES = [
    ("@```sh\ntrue\n```", "<!-- test: run -->\n", "", "needs a mark"),
    ("Words.\n\n@true\n", "", "    ", "needs a mark"),
    (block("diagram", "@", "a - b"), "text", "sh", "is no mark"),
    (block("covered by make @", "text", "ok"), "breaks", "brakes", "no target"),
    (block("covered by make test", "sh", "mrc @"), "cosim all", "cosim --all", "is refused"),
    (block("@", "sh", "true"), "not run: it is slow", "not run:", "is no mark"),
    (block("@", "sh", "true"), "run", "do true", "is no mark"),
    ("<!-- test: @ -->\n\nWords.", "do true", "run", "no block follows"),
    ("<!-- test: do @ -->", "true", "false", "exited with 1"),
    (block("run", "@", "true"), "sh", "text", "can be run"),
    (block("run", "sh", "@ | cat\ntrue"), "true", "false", "exited with 1"),
    (block("run, exit 2", "console", "$ true\n$ exit @"), "2", "0", "exited with 0, not 2"),
    (block("run", "console", "$ seq 12\n1\n...\n@"), "1...", "11", "does not print"),
    (block("run", "console", "$ echo a   b\n@"), "a b", "", "does not print"),
    (block("run", "console", "@true"), "$ ", "", "starts with"),
    (block("run", "python", "import mrc_dv\nassert @"), "True", "False", "AssertionError"),
    (block("run", "c", "int main(void) { return @; }"), "0", "3", "exited with 3"),
    (SAVED + block("run", "sh", "@"), "grep hello a.txt", "true", "no command uses"),
    (
        SAVED + block("@ a.txt", "text", "again") + block("run", "sh", "grep hello a.txt"),
        "append",
        "save",
        "exited with 1",
    ),
    (block("scenario", "toml", SCENARIO + "@"), "1", "2", "exited with 1"),
    (block("part of a scenario", "toml", "network.@ = 4"), "planes", "plains", "unknown key"),
    (block("excerpt Cargo.toml", "toml", "[workspace]\n@"), "...", "[lib]", "not have these"),
    (block("excerpt Cargo.toml", "diff", "-@\n+new"), "[workspace]", "old", "not have these"),
    (block("not run: slow", "sh", "make @ ARGS=x"), "signoff", "sign-off", "no target"),
    (block("not run: slow", "sh", "time mrc fuzz --time @ | cat"), "1h", "soon", "is refused"),
    (block("not run: slow", "console", "$ mrc cosim @\nok"), "large", "larger", "is refused"),
    ("`mrc decode @`", "--brief", "--short", "is refused"),
    ("`rtl/@`", "*.f", "missing.sv", "has no rtl/missing.sv"),
    ("[here](@)", "page.md", "other.md", "no file"),
    ("## A `[b]` c\n[here](#@)", "a-b-c", "a-c", "no heading"),
]


@pytest.mark.parametrize(("page", "right", "wrong", "complaint"), CASES)
def test_each_kind_is_found(page: str, right: str, wrong: str, complaint: str) -> None:
    assert faults(page.replace("@", right)) == ""
    assert complaint in faults(page.replace("@", wrong))


def test_a_front_page_needs_an_example_that_runs() -> None:
    page = "//! ```@\n//! assert!(true);\n//! ```\n"
    assert faults(page.replace("@", ""), "lib.rs") == ""
    assert "no example" in faults(page.replace("@", "no_run"), "lib.rs")
    assert "no example" in faults(page.replace("@", ""), "main.rs")


def test_a_page_must_be_in_a_table_of_the_readme() -> None:
    readme = Page.read(ROOT / "README.md")
    check_listed(Page(ROOT / "docs/reference/scenarios.md"), readme)
    with pytest.raises(CheckFailed):
        check_listed(Page(ROOT / "docs/unlisted.md"), readme)
