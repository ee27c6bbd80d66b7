"""What each mark does with the block below it."""

import re
import shlex
import sys

from ..project import ROOT, CheckFailed
from .commands import check_script
from .page import Block
from .scratch import Scratch, matches

COMPILE_C = (
    "${CC:-cc} -std=c99 -Wall -Wextra -Wpedantic -Werror -I testbench/dv/c/include example.c "
    "target/release/libmrc_dv.a -lm -ldl -lpthread -o example"
)


def check_block(block: Block, scratch: Scratch) -> None:
    mark, text = block.mark, block.text
    if mark is None:
        raise CheckFailed(
            "this block needs a mark that says how to test it: see docs/guide/contributing.md"
        )
    if text is None and mark.startswith("do "):
        scratch.run(mark.removeprefix("do "))
    elif text is None:
        raise CheckFailed("no block follows this mark")
    elif found := re.fullmatch(r"run(?:, exit (\d))?", mark):
        run(block.language, text, int(found[1] or 0), scratch)
    elif found := re.fullmatch(r"(save|append) ([\w.-]+)", mark):
        scratch.save(found[2], text, append=found[1] == "append")
    elif found := re.fullmatch(r"excerpt (\S+)", mark):
        check_excerpt(before_change(text) if block.language == "diff" else text, found[1])
    elif mark == "scenario":
        scratch.save("example.toml", text)
        scratch.run("mrc cosim example.toml --engine model")
        scratch.run("mrc cosim example.toml --config fpga100 --list")
    elif mark == "part of a scenario":
        scratch.save("example.toml", f"format = 1\nflow = [{{ to = 1, count = 1 }}]\n{text}")
        scratch.run("mrc cosim example.toml --engine model")
    elif found := re.fullmatch(r"covered by (make \S+)", mark):
        check_script(found[1])
        check_script(commands_of(block.language, text))
    elif re.fullmatch(r"not run: \S.*", mark) and block.language in ("sh", "console"):
        check_script(commands_of(block.language, text))
    elif (mark, block.language) != ("diagram", "text"):
        raise CheckFailed(f"`{mark}` is no mark for this block: see docs/guide/contributing.md")


def commands_of(language: str, text: str) -> str:
    if language == "console":
        return "\n".join(command for command, _ in session(text))
    return text if language == "sh" else ""


def run(language: str, text: str, status: int, scratch: Scratch) -> None:
    if language == "sh":
        scratch.run(text, status)
    elif language == "console":
        steps = session(text)
        for number, (command, shown) in enumerate(steps, 1):
            output = scratch.run(command, status if number == len(steps) else 0)
            if not matches(shown, output):
                raise CheckFailed(f"`{command}` does not print what is shown, but:\n{output}")
    elif language == "python":
        scratch.save("example.py", text)
        scratch.run(f"{shlex.quote(sys.executable)} example.py", status)
    elif language == "c":
        scratch.save("example.c", text)
        scratch.run(COMPILE_C)
        scratch.run("./example", status)
    else:
        raise CheckFailed(f"only sh, console, python and c can be run, not `{language}`")


def session(text: str) -> list[tuple[str, str]]:
    """Each command after a `$`, with the output below it."""
    before, *parts = re.split(r"^\$ ((?:.*\\\n)*.*)\n", text, flags=re.MULTILINE)
    if before or not parts:
        raise CheckFailed("a console block starts with `$ ` and a command")
    return list(zip(parts[::2], parts[1::2]))


def before_change(diff: str) -> str:
    kept = (line[1:] for line in diff.splitlines() if not line.startswith("+"))
    return "\n".join(kept)


def check_excerpt(text: str, path: str) -> None:
    if not (ROOT / path).is_file():
        raise CheckFailed(f"the repository has no {path}")
    if not text.strip() or not matches(f"...\n{text}\n...", (ROOT / path).read_text("utf-8")):
        raise CheckFailed(f"{path} does not have these lines")
