"""What can be known of a shell command without running it."""

import re
import shlex
import subprocess
from collections.abc import Iterator
from itertools import groupby, pairwise

from ..project import MRC, ROOT, CheckFailed
from .links import check_path

OPERATOR = re.compile(r"[|&;<>()]+")


def check_script(script: str) -> None:
    """Checks that a script's paths and make targets exist, and that `mrc` takes its arguments."""
    for words in commands(script):
        for word in words:
            check_path(word)
        if words[0] == "make":
            check_make(words[1:])
        elif arguments := arguments_of_mrc(words):
            check_mrc(arguments)


def commands(script: str) -> Iterator[list[str]]:
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError as error:
            raise CheckFailed(f"`{line}` is no command: {error}") from error
        groups = groupby(words, lambda word: OPERATOR.fullmatch(word) is None)
        yield from (list(group) for is_command, group in groups if is_command)


def arguments_of_mrc(words: list[str]) -> list[str]:
    """`mrc` may follow a wrapper, such as `time`. To cargo, git and cd it is just a name."""
    if words[0] not in ("cargo", "git", "cd"):
        for at, word in enumerate(words):
            if word == "mrc" or word.endswith("/mrc"):
                return words[at + 1 :]
    return []


def check_make(arguments: list[str]) -> None:
    rules = re.findall(r"^([\w -]+):(?!=)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for word in arguments:
        if "=" not in word and word not in " ".join(rules).split():
            raise CheckFailed(f"the Makefile has no target `{word}`")


def check_mrc(arguments: list[str]) -> None:
    # clap judges all that comes before --help.
    refuse_unless_accepted([*arguments, "--help"])
    if arguments[0] == "cosim":
        after = pairwise(arguments)
        is_name = re.compile(r"[a-z][a-z0-9-]*").fullmatch
        names = [word for before, word in after if is_name(word) and not before.startswith("-")]
        refuse_unless_accepted(["cosim", "--list", *names])


def refuse_unless_accepted(arguments: list[str]) -> None:
    run = subprocess.run([MRC, *arguments], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise CheckFailed(f"`mrc {shlex.join(arguments)}` is refused:\n{run.stderr}")
