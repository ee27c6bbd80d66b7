"""Maps the design to a library's cells with Yosys, and finds each block's area."""

import re
import subprocess
from collections import Counter
from pathlib import Path

from ..project import RTL
from ..synth.sources import block_of, read_command
from ..tools import find_tool, output_of
from .liberty import Cell

LOAD_FF = 2
# It maps for delay alone, since a script that recovers area turns comparators into ripple chains.
ABC_SCRIPT = """
&get -n; &st; &if -g -K 6 -F 0 -A 0 -r; &st; &if -g -K 6 -F 0 -A 0 -r; &st; &nf -R 0; &put
buffer -c -p -N 10; topo; stime -c; upsize -c; dnsize -c
"""


def yosys(script: list[str], cwd: Path) -> str:
    commands = "; ".join(script)
    return output_of(find_tool("yosys"), "-p", commands, cwd=cwd, stderr=subprocess.STDOUT)


def map_to_cells(module: str, sizes: dict[str, int], buffer: str, folder: Path) -> None:
    """Writes netlist.v and netlist.blif into a folder that has cells.lib and rams.lib."""
    (folder / "abc.script").write_text(ABC_SCRIPT)
    (folder / "abc.constraints").write_text(f"set_driving_cell {buffer}\nset_load {LOAD_FF}\n")
    # Yosys splits its commands at spaces, so it gets only short, relative names.
    (folder / "mrc_ram.sv").write_text(Path(__file__).with_name("mrc_ram.svh").read_text())
    (folder / "rtl").unlink(missing_ok=True)
    (folder / "rtl").symlink_to(RTL)
    script = [
        "read_liberty -lib rams.lib",
        *read_command(module, sizes, rtl="rtl/", first="mrc_ram.sv"),
        f"synth -top {module} -flatten -noshare -run :fine",
        "memory_map",
        # Not -full, which shares adders and so puts them behind their late selects.
        "opt -fine -mux_undef -mux_bool -undriven",
        "techmap -map +/techmap.v -map +/choices/han-carlson.v",
        "opt -fast",
        "rename -wire -suffix _reg t:$_*DFF*",
        "dfflibmap -liberty cells.lib",
        "abc -liberty cells.lib -constr abc.constraints -script abc.script",
        "delete t:$scopeinfo",
        "splitnets -ports",
        "opt_clean -purge",
        "write_verilog -noattr -noexpr -nohex -nodec netlist.v",
        "write_blif -cname -noalias netlist.blif",
    ]
    yosys(script, folder)


def ram_bits(module: str, sizes: dict[str, int]) -> int:
    """The bits in all of the module's instances of mrc_ram."""
    dump = yosys([*read_command(module, sizes), "dump m:*words_q"], RTL)
    shapes = re.findall(r"^ *memory (?:width (\d+) )?size (\d+)", dump, re.MULTILINE)
    return sum(int(width or 1) * int(words) for width, words in shapes)


def area_by_block(blif: str, cells: dict[str, Cell], levels: int) -> Counter[str]:
    """Mapping leaves a gate no name, so it is charged to a block whose state it feeds."""
    gates: dict[str, tuple[float, list[str]]] = {}
    endpoints: list[tuple[str, float, list[str]]] = []
    for kind, pins, name in re.findall(r"^\.subckt (\S+) (.*)\n\.cname (\S+)", blif, re.MULTILINE):
        cell, nets = cells[kind], dict(pin.split("=", 1) for pin in pins.split())
        inputs = [net for pin, net in nets.items() if pin not in cell.outputs]
        driven = [net for pin, net in nets.items() if pin in cell.outputs]
        if cell.holds_state:
            endpoints.append((name, cell.area, inputs))
        elif driven:
            gates[driven[0]] = cell.area, inputs
    ports = re.search(r"^\.outputs(.*)", blif, re.MULTILINE)
    areas = Counter[str]()
    for name, area, waiting in [*sorted(endpoints), ("", 0, ports[1].split() if ports else [])]:
        while waiting:
            gate_area, inputs = gates.pop(waiting.pop(), (0, []))
            area += gate_area
            waiting += inputs
        # A counter holds whole numbers, so areas are in millionths of the library's unit.
        areas[block_of(name, levels)] += round(area * 1e6)
    return areas
