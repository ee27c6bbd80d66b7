"""The folder in which one page's examples run, in order."""

import os
import re
import signal
import subprocess
from pathlib import Path

from ..project import MRC, ROOT, CheckFailed

TIMEOUT_SECONDS = 300


class Scratch:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.unused: set[str] = set()
        for name in ("rtl", "testbench", "vectors"):
            (folder / name).symlink_to(ROOT / name)
        (folder / "target").mkdir()
        (folder / "target" / "release").symlink_to(MRC.parent)

    def save(self, name: str, text: str, append: bool = False) -> None:
        with (self.folder / name).open("a" if append else "w", encoding="utf-8") as file:
            file.write(text)
        self.unused.add(name)

    def run(self, script: str, status: int = 0) -> str:
        """Runs a shell script, and returns both streams of its output, as a terminal would show them."""
        self.unused -= {name for name in self.unused if name in script}
        path = f"{MRC.parent}{os.pathsep}{os.environ['PATH']}"
        with subprocess.Popen(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=self.folder,
            env={**os.environ, "PATH": path, "HOME": str(self.folder), "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        ) as shell:
            try:
                output, _ = shell.communicate(timeout=TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired as error:
                raise CheckFailed(f"`{script.strip()}` took over {TIMEOUT_SECONDS} s") from error
            finally:
                if shell.returncode is None:
                    os.killpg(shell.pid, signal.SIGKILL)
        if shell.returncode != status:
            ended = f"exited with {shell.returncode}, not {status}"
            raise CheckFailed(f"`{script.strip()}` {ended}:\n{output}")
        return output


def matches(shown: str, actual: str) -> bool:
    """`...` stands for any text within its line or, alone, for any lines. Blanks do not count."""

    def lines(text: str) -> list[str]:
        return [" ".join(line.split()) for line in text.splitlines() if line.strip()]

    def pattern(line: str) -> str:
        return (
            "(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        )

    whole = "".join(f"{line}\n" for line in lines(actual))
    return re.fullmatch("".join(map(pattern, lines(shown))), whole) is not None
