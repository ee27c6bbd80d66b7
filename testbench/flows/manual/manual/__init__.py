"""Tests the manual's examples, commands and links. docs/contributing.md lists the marks."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
BUILT = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release"


class Wrong(Exception):
    """The manual says something that is not so."""
