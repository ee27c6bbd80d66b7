"""Reads the catalogue of bugs for the model, which is in catalogue/HALF/AREA.toml.

A `[[bug]]` has a `name`, a `level`, a `section` of MRC, a `text`, and the `rules` that rightly name
it, which are fixed before it is first run. `miss` says why the suite does not find it.

Each of its `edits` has a `file`, and either `before` or `after` with `insert`, or `old` with `new`.
In the added Rust, `BUG` is true only while this bug is the chosen one, and `OLD` is the `old` text.
"""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..project import ROOT, CannotRun
from .edits import Edit

CATALOGUE = Path(__file__).with_name("catalogue")

# Sighted bugs were written with the vectors at hand, and blind ones from the specification alone.
HALVES = ("sighted", "blind")
LEVELS = ("must", "should")

# The vectors and the rule checker use mrc-wire too, so a bug there would blind them.
EDITABLE = ("golden-model/protocol/", "golden-model/pipeline/")

REQUIRED = {"name": str, "level": str, "section": str, "text": str, "rules": list, "edits": list}
EDIT_FORMS = {"before": "insert", "after": "insert", "old": "new"}
SWITCH = re.compile(r"\bBUG\b")


@dataclass(frozen=True)
class Bug:
    name: str
    half: str
    level: str
    section: str
    text: str
    # Without the letters of clauses.
    rules: list[str]
    miss: str | None
    edits: list[Edit]


def read_catalogue(folder: Path = CATALOGUE) -> dict[str, Bug]:
    known, bugs = known_rules(), dict[str, Bug]()
    for half in HALVES:
        for path in sorted(folder.glob(f"{half}/*.toml")):
            document = read_toml(path)
            if set(document) != {"bug"} or not isinstance(document["bug"], list):
                raise CannotRun(f"{path}: it must hold [[bug]] tables, and nothing else")
            for number, entry in enumerate(document["bug"], 1):
                bug = read_bug(entry, half, known, f"{path}: bug {number}")
                if bugs.setdefault(bug.name, bug) is not bug:
                    raise CannotRun(f"{path}: another bug is also named {bug.name}")
    return bugs


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise CannotRun(f"{path}: {error}") from error


def known_rules() -> dict[str, str]:
    """The id of each requirement and of each clause, with the id of the requirement."""
    requirements = read_toml(ROOT / "vectors/requirements.toml")["requirement"]
    return {
        it["id"] + letter: it["id"] for it in requirements for letter in ["", *it.get("clause", ())]
    }


def read_bug(entry: dict[str, Any], half: str, known: dict[str, str], place: str) -> Bug:
    for key, kind in REQUIRED.items():
        if not entry.get(key) or not isinstance(entry[key], kind):
            raise CannotRun(f"{place}: it needs `{key}`, a {kind.__name__} with something in it")
    name = entry["name"]
    if unknown := set(entry) - {*REQUIRED, "miss"}:
        raise CannotRun(f"{place}: `{min(unknown)}` is not a key of a bug")
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", name) or name in HALVES:
        raise CannotRun(f"{place}: its name must be lower-case words with hyphens, and no half's")
    if entry["level"] not in LEVELS:
        raise CannotRun(f"{place}: its level is not {' or '.join(LEVELS)}")
    if unknown := set(entry["rules"]) - set(known):
        raise CannotRun(f"{place}: {min(unknown)} is not in vectors/requirements.toml")
    edits = [read_edit(edit, name, place) for edit in entry["edits"]]
    if not any(switch_of(name) in edit.text for edit in edits):
        raise CannotRun(f"{place}: none of its edits has `BUG`")
    rules = sorted({known[rule] for rule in entry["rules"]})
    level, section, text = entry["level"], entry["section"], entry["text"]
    return Bug(name, half, level, section, text, rules, entry.get("miss"), edits)


def read_edit(entry: Any, name: str, place: str) -> Edit:
    for anchor, text in EDIT_FORMS.items():
        if isinstance(entry, dict) and set(entry) == {"file", anchor, text}:
            file = entry["file"]
            if not file.startswith(EDITABLE) or ".." in file or not (ROOT / file).is_file():
                raise CannotRun(f"{place}: {file} is no file of {' or '.join(EDITABLE)}")
            return Edit(name, file, entry[anchor], anchor, SWITCH.sub(switch_of(name), entry[text]))
    raise CannotRun(
        f"{place}: an edit has `file`, and `before` or `after` with `insert`, or `old` with `new`"
    )


def switch_of(name: str) -> str:
    return f'mrc_registers::planted::is_chosen("{name}")'
