"""Synthesizes the NIC, or one module, for UltraScale+ and reports size and logic depth.

The design is flattened first, so paths between blocks count. A latch, a loop or too deep a path
fails.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from ..output import table
from ..project import CONFIGS, RTL, CheckFailed
from ..tools import find_tool, output_of
from .netlist import Block, Netlist
from .sources import NIC, parameters, read_command

MAX_LUT_LEVELS = 12
COLUMNS = {
    "luts": "LUTs",
    "ram_luts": "RAM LUTs",
    "flip_flops": "Flip-flops",
    "block_ram": "RAMB18",
    "macros": "RAM macros",
    "carries": "CARRY4",
}


def synthesize(module: str, sizes: dict[str, int], macros: bool) -> Any:
    # Without DSP cells and shift registers, all logic is in the figures.
    synth = f"synth_xilinx -top {module} -family xcup -flatten -noiopad -noclkbuf"
    synth += " -nowidelut -nodsp -nosrl"
    # Under a type that Yosys does not know, the array of each mrc_ram is left whole.
    hide = ["chtype -map $mem_v2 macro c:*words_q"] if macros else []
    script = [
        *read_command(module, sizes),
        f"{synth} -run :map_memory",
        *hide,
        f"{synth} -run map_memory:map_luts",
        # The stock ABC9 script takes four times as long. ABC sees no path through a
        # carry chain or a LUT RAM, and without -t it would save area by letting the
        # logic on each side of one grow as deep as the deepest in the design.
        "abc -lut 6 -script +strash;dch;if,-K,6,-t",
        "chtype -map macro $mem_v2",
        "opt_clean",
        "delete t:$scopeinfo",
        "blackbox =A:whitebox",
    ]
    with tempfile.TemporaryDirectory() as folder:
        netlist = Path(folder, "netlist.json")
        command = ["-o", str(netlist), "-p", "; ".join(script)]
        output_of(find_tool("yosys"), *command, cwd=RTL, stderr=subprocess.STDOUT)
        return json.loads(netlist.read_text())["modules"][module]


def report(netlist: Netlist) -> list[str]:
    """Prints the figures and the deepest paths, and returns the faults."""
    blocks = dict(sorted(netlist.blocks.items()))
    deepest = max(blocks.values(), key=lambda block: block.depth, default=Block())
    cells = sum((block.cells for block in blocks.values()), Counter[str]())
    rows = [["Block", *COLUMNS.values(), "LUT levels", "+ chains"]]
    for name, block in [*blocks.items(), ("Total", Block(cells, deepest.depth))]:
        figures = [*(block.cells[column] for column in COLUMNS), *block.depth]
        rows.append([name, *(f"{figure:,}" for figure in figures)])
    print(table(rows))

    faults = []
    for name, block in blocks.items():
        too_deep = block.depth.luts > MAX_LUT_LEVELS
        if too_deep or block is deepest:
            print(f"\nLongest path into {name} (LUT levels + carry chains so far):")
            for depth, net in netlist.path_into(block):
                print(f"  {depth.luts:3} + {depth.carry_chains}  {net}")
        if too_deep:
            faults.append(f"{name} has {block.depth.luts} LUT levels, over {MAX_LUT_LEVELS}")
        if block.cells["latches"]:
            faults.append(f"{name} has {block.cells['latches']} bits of latch")
    return faults


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sizes", nargs="*", metavar="NAME=NUMBER", help="as QPS=1024")
    parser.add_argument("--config", choices=CONFIGS, default=CONFIGS[0])
    parser.add_argument("--module", default=NIC, help="as mrc_sprayer")
    parser.add_argument("--macros", action="store_true", help="leave RAMs unmapped")
    parser.add_argument("--levels", type=int, help="how many levels of hierarchy name a block")


def run(options: argparse.Namespace) -> list[str]:
    module = options.module
    levels = options.levels or (2 if module == NIC else 1)
    sizes = parameters(module, options.config, options.sizes)
    print(module, *(f"{name}={value}" for name, value in sizes.items()), flush=True)
    try:
        return report(Netlist(synthesize(module, sizes, options.macros), levels))
    except CheckFailed as failure:
        return [str(failure)]
