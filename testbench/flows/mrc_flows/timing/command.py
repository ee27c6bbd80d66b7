"""Maps the NIC, or one module, to a Liberty library, and reports its period, area and RAM.

Yosys maps and OpenSTA times, with an ideal clock and no wires. It fails if the period is longer
than the configuration's.
"""

import argparse
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from ..output import log, table, write_json
from ..project import CONFIGS, ROOT, RTL, TARGET, CannotRun
from ..synth.sources import NIC, block_of, parameters
from ..tools import find_tool, output_of
from .liberty import parse_cells, ram_library, read_library
from .mapping import area_by_block, map_to_cells, ram_bits

SCRIPT = Path(__file__).with_name("sta.tcl")
TARGET_PS = {"asic800": 1000, "fpga100": 4000}
OPEN_LIBRARIES = """give a cell library, as in `make timing LIBERTY=cells.lib`.
ASAP7 is an open one, at https://github.com/The-OpenROAD-Project/asap7; merge one corner's files."""


class TimedPath(NamedTuple):
    """The worst path into one endpoint, with the period that it needs."""

    period_ps: float
    start: str
    end: str


def pin_owner(pin: str) -> str:
    """The register or RAM that a pin belongs to, by its name in the RTL."""
    cell = pin.replace("\\", "").rsplit("/", 1)[0]
    return re.sub(r"\.gen_(in|out)put\[.*|_reg$", "", cell)


def time_paths(module: str, folder: Path) -> list[TimedPath]:
    """The worst path into each endpoint of the folder's netlist, the slowest first."""
    (folder / "constraints.sdc").write_text((RTL / "mrc_nic.sdc").read_text())
    listing = folder / "endpoints.txt"
    listing.unlink(missing_ok=True)
    command = [str(find_tool("sta")), "-no_splash", "-exit", str(SCRIPT)]
    variables = os.environ | {"MODULE": module}
    printed = output_of(*command, cwd=folder, env=variables, stderr=subprocess.STDOUT)
    # OpenSTA exits with 0 after an error.
    if "Error" in printed or not listing.exists():
        raise CannotRun(f"OpenSTA failed:\n{printed[-2000:]}")
    rows = (line.split() for line in listing.read_text().splitlines())
    paths = [TimedPath(float(ps), pin_owner(start), pin_owner(end)) for ps, start, end in rows]
    if not paths:
        raise CannotRun(f"{module} has no clocked path")
    return sorted(paths, reverse=True)


def ram_figures(module: str, sizes: dict[str, int]) -> dict[str, int]:
    bits = ram_bits(module, sizes)
    name = next((name for name in sizes if name.lower() == "qps"), None)
    if name is None:
        return {"ram_bits": bits, "ram_bits_per_qp": 0}
    # The count of QPs is a power of two from 2, so the step is from half of it, or to twice.
    qps, other = sizes[name], 2 * sizes[name] if sizes[name] < 4096 else sizes[name] // 2
    step = ram_bits(module, sizes | {name: other}) - bits
    return {"ram_bits": bits, "ram_bits_per_qp": round(step / (other - qps))}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sizes", nargs="*", metavar="NAME=NUMBER", help="as QPS=1024")
    liberty = os.environ.get("LIBERTY") or None
    parser.add_argument("--liberty", type=Path, default=liberty, help="may be in xz or gzip")
    parser.add_argument("--also", type=Path, help="another corner, to time the same netlist on")
    parser.add_argument("--config", choices=CONFIGS, default=CONFIGS[0])
    parser.add_argument("--module", default=NIC, help="as mrc_sprayer")
    parser.add_argument("--levels", type=int, help="how many levels of hierarchy name a block")
    parser.add_argument("--buffer", help="the cell that drives inputs; by default the least")
    parser.add_argument("--nand2", help="the cell that is one gate; by default the least")


def run(options: argparse.Namespace) -> list[str]:
    if options.liberty is None:
        raise CannotRun(OPEN_LIBRARIES)
    module, target = options.module, TARGET_PS[options.config]
    levels = options.levels or (2 if module == NIC else 1)
    sizes = parameters(module, options.config, options.sizes)
    name = options.config if module == NIC else f"{options.config}.{module}"
    result = ROOT / "mrc-out" / "timing" / f"{name}.json"
    result.unlink(missing_ok=True)
    library, corner = read_library(options.liberty), options.also and read_library(options.also)
    buffer = options.buffer or library.smallest(r"(^|_)buf+_?[xd]?\d", "buffer")
    nand2 = options.nand2 or library.smallest(r"(^|_)(nand2|nd2)_?[xd]?\d", "nand2")
    for cell in {buffer, nand2} - library.cells.keys():
        raise CannotRun(f"{options.liberty} has no cell {cell}")
    find_tool("sta")

    folder = TARGET / "timing" / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cells.lib").write_text(library.text, "latin-1")
    (folder / "rams.lib").write_text(ram_library())
    log(f"Mapping {module} in {folder}. The whole NIC takes some minutes.")
    map_to_cells(module, sizes, buffer, folder)
    other_corner = {}
    if corner:
        (folder / "cells.lib").write_text(corner.text, "latin-1")
        other_corner = {"also_period_ps": round(time_paths(module, folder)[0].period_ps)}
        (folder / "cells.lib").write_text(library.text, "latin-1")
    paths = time_paths(module, folder)

    cells = library.cells | parse_cells(ram_library())
    areas = area_by_block((folder / "netlist.blif").read_text(), cells, levels)
    kge = {block: area / 1e9 / cells[nand2].area for block, area in areas.items()}
    worst = {block_of(path.end, levels): path for path in reversed(paths)}
    blocks = {
        block: {
            "period_ps": round(path.period_ps),
            "kge": round(kge.get(block, 0), 1),
            "from": path.start,
            "to": path.end,
        }
        for block, path in sorted(worst.items())
    }
    figures = {
        "period_ps": round(paths[0].period_ps),
        **other_corner,
        "kge": round(sum(kge.values()), 1),
        **ram_figures(module, sizes),
        "endpoints": len(paths),
        "endpoints_missed": sum(round(path.period_ps) > target for path in paths),
    }
    source = {"module": module, "sizes": sizes, "library": options.liberty.name}
    write_json(result, source | figures | {"blocks": blocks})

    rows = [[block, *row.values()] for block, row in blocks.items()]
    print(table([["Block", "ps", "kGE", "Worst path from", "to"], *rows]), end="\n\n")
    print(table([name, f"{figure:,}"] for name, figure in figures.items()))
    print(f"\nWrote {result}. {folder} has endpoints.txt and worst-path.txt.")
    period = figures["period_ps"]
    return [f"the period is {period:,} ps, over {target:,}"] if period > target else []
