"""How Yosys reads the NIC or one of its modules, and how a flat netlist's names map to blocks."""

import re
from pathlib import Path

from ..project import CONFIGS, RTL, STATE_PORTS, CannotRun

NIC = "mrc_nic"

# The block that is charged with cells that are in no instance, or have lost their names.
TOP = "(top)"


def source_of(module: str) -> Path:
    for path in RTL.glob("*/*.sv"):
        if path.stem == module:
            return path
    raise CannotRun(f"no folder of {RTL} has a {module}.sv")


def normalized(name: str) -> str:
    """A spelling in which the NIC's BEAT_BYTES and a block's BeatBytes are equal."""
    return name.replace("_", "").lower()


def parameters(module: str, preset: str, overrides: list[str]) -> dict[str, int]:
    """The value of each of a module's parameters that a preset or an override sets."""
    choice = CONFIGS.index(preset)
    defaults = re.findall(r"(\w+) *= PRESET == 0 \? (\d+) : (\d+)", source_of(NIC).read_text())
    values = {normalized(name): int(sizes[choice]) for name, *sizes in defaults}
    names = re.findall(r"\bparameter int +(\w+)", source_of(module).read_text())
    known = {*values, *map(normalized, names)}
    for override in overrides:
        name, _, value = override.partition("=")
        if normalized(name) not in known or not value.isdecimal():
            sizes = ", ".join(size for size, *_ in defaults)
            raise CannotRun(f"'{override}' is not NAME=NUMBER with one of {sizes}")
        values[normalized(name)] = int(value)
    return {name: values[normalized(name)] for name in names if normalized(name) in values}


def read_command(module: str, sizes: dict[str, int], rtl: str = "", first: str = "") -> list[str]:
    """The Yosys commands that read a module from the folder `rtl`, after the file `first`."""
    folders = sorted({path.parent.name for path in RTL.glob("*/*.sv")})
    read = [f"read_slang --top {module} --libext .sv", first]
    read += [f"-y {rtl}{folder}" for folder in folders]
    read += [f"-G {name}={value}" for name, value in sizes.items()]
    read += [rtl + source_of(module).relative_to(RTL).as_posix()]
    # As in a chip, the state trace ports are left open.
    open_ports = " ".join(f"{module}/w:{port}_trace_o" for port in STATE_PORTS)
    return [" ".join(read), f"delete -output {open_ports}"]


def block_of(name: str, levels: int) -> str:
    """The first `levels` instances in a hierarchical name."""
    instances = re.findall(r"\bu_(\w+)(?:\[\d+\])?(?=\.|$)", name)
    return ".".join(instances[:levels]) or TOP
