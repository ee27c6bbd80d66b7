"""What the flow needs to know of a Liberty library, and a library for the pins of its RAMs."""

import gzip
import lzma
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..project import CannotRun

RAM_SETUP_PS = 100
RAM_ACCESS_PS = {"small_ram_output": 250, "large_ram_output": 450}
RAM_INPUT = "ram_input"


class Cell(NamedTuple):
    area: float
    outputs: frozenset[str]
    holds_state: bool


@dataclass
class Library:
    text: str
    cells: dict[str, Cell]

    def smallest(self, pattern: str, role: str) -> str:
        """The name of the least cell whose name matches, as libraries name their cells alike."""
        names = [name for name in self.cells if re.search(pattern, name, re.IGNORECASE)]
        if not names:
            raise CannotRun(f"the library has no cell named like a {role}; give --{role}")
        return min(names, key=lambda name: (self.cells[name].area, name))


def read_library(path: Path) -> Library:
    if not path.is_file():
        raise CannotRun(f"{path} is not a file")
    try:
        if path.suffix == ".xz":
            text = lzma.decompress(path.read_bytes()).decode("latin-1")
        elif path.suffix == ".gz":
            text = gzip.decompress(path.read_bytes()).decode("latin-1")
        else:
            text = path.read_text("latin-1")
    except (lzma.LZMAError, gzip.BadGzipFile, EOFError) as error:
        raise CannotRun(f"{path}: {error}") from error
    cells = parse_cells(text)
    if not any(cell.holds_state for cell in cells.values()):
        raise CannotRun(f"{path} has no flip-flop; give one Liberty file with all the cells")
    return Library(text, cells)


def groups(kind: str, text: str) -> list[tuple[str, str]]:
    """The name of each group of a kind, with the text from there to the next."""
    parts = re.split(rf'\b{kind}\s*\(\s*"?([^")\s]+)"?\s*\)\s*{{', text)
    return list(zip(parts[1::2], parts[2::2], strict=True))


def parse_cells(text: str) -> dict[str, Cell]:
    cells = {}
    for name, body in groups("cell", text):
        area = re.search(r'\barea\s*:\s*"?([\d.eE+-]+)', body)
        is_output = re.compile(r'\bdirection\s*:\s*"?output').search
        outputs = frozenset(pin for pin, rest in groups("pin", body) if is_output(rest))
        is_clocked = re.search(r'\bclock\s*:\s*"?true|\b(ff|latch)\s*\(', body) is not None
        cells[name] = Cell(float(area[1]) if area else 0, outputs, is_clocked)
    return cells


def ram_library() -> str:
    """Cells of no area, for the pins of mrc_ram.svh in this folder."""

    def cell(name: str, pin: str, kind: str, tables: tuple[str, str], ps: int) -> str:
        values = "".join(f'{table} (scalar) {{ values ("{ps}"); }}\n' for table in tables)
        if pin == "Q":
            slews = ("rise_transition", "fall_transition")
            values += "".join(f'{table} (scalar) {{ values ("30"); }}\n' for table in slews)
        direction = "output;" if pin == "Q" else "input; capacitance : 2;"
        return f"""cell ({name}) {{
            area : 0;
            pin (CLK) {{ direction : input; clock : true; capacitance : 2; }}
            pin ({pin}) {{
                direction : {direction}
                timing () {{ related_pin : "CLK"; timing_type : {kind};\n{values} }}
            }}
        }}\n"""

    setup = ("rise_constraint", "fall_constraint")
    cells = cell(RAM_INPUT, "D", "setup_rising", setup, RAM_SETUP_PS)
    for name, ps in RAM_ACCESS_PS.items():
        cells += cell(name, "Q", "rising_edge", ("cell_rise", "cell_fall"), ps)
    thresholds = "".join(
        f"{name}_{edge} : {percent};\n"
        for edge in ("rise", "fall")
        for name, percent in [
            ("input_threshold_pct", 50),
            ("output_threshold_pct", 50),
            ("slew_lower_threshold_pct", 10),
            ("slew_upper_threshold_pct", 90),
        ]
    )
    units = 'delay_model : table_lookup;\ntime_unit : "1ps";\ncapacitive_load_unit (1, ff);\n'
    return f"library (rams) {{\n{units}{thresholds}{cells}}}\n"
