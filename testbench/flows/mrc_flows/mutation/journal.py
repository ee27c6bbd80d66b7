"""Results that outlive an interrupted run."""

import json
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Journal:
    """A line of JSON for each piece of work that is done."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        # What follows the last newline was cut short.
        whole = path.read_bytes().rpartition(b"\n")
        with path.open("r+b") as file:
            file.truncate(len(whole[0] + whole[1]))
        self.done: dict[str, Any] = dict(map(json.loads, whole[0].splitlines()))

    def once(self, key: str, work: Callable[[], Any]) -> Any:
        if key not in self.done:
            result = work()
            with self.lock, self.path.open("a", encoding="utf-8") as file:
                file.write(json.dumps([key, result]) + "\n")
                self.done[key] = result
        return self.done[key]
