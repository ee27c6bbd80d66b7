"""Runs two collectives on each fabric, and rewrites the table of docs/reference/fabrics.md."""

import argparse
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from .output import write_whole
from .project import ROOT, CannotRun
from .tools import mrc

SCENARIOS = ROOT / "mrc-out" / "fabrics"
PAGE = ROOT / "docs" / "reference" / "fabrics.md"
TABLE = re.compile(r"^\| Fabric \| Switches \|.*\n(?:\|.*\n)*", re.MULTILINE)
SHARE = "99.5%"


class Fabric(NamedTuple):
    """A row of the table. Each field but `name` is a piece of a scenario's TOML."""

    name: str
    topology: str
    settings: str = ""
    flow_keys: str = ""
    ring_keys: str = ""


def clos(uplinks: str) -> str:
    return f"clos = {{ leaves = 8, nics_per_leaf = 4, {uplinks} }}"


FAR_APART = [f"{leaf * 256}..{leaf * 256 + 3}" for leaf in range(0, 512, 73)]
FABRICS = [
    Fabric("Clos", clos("spines = 4")),
    Fabric("Oversubscribed 4:1", clos("spines = 1")),
    Fabric("Oversubscribed 8:1", clos('spines = 1, uplink_rate = "50Gbps"')),
    Fabric(
        "Rail-optimised",
        "rail_optimised = { rails = 8, pods = 1, servers_per_pod = 4, spines = 4 }",
        ring_keys="rails = 8",
    ),
    Fabric(
        "Dragonfly+",
        "dragonfly_plus = { groups = 4, leaves_per_group = 2, spines_per_group = 4, "
        "nics_per_leaf = 4, global_links = 2 }",
    ),
    Fabric(
        "Random graph",
        "random_graph = { leaves = 8, nics_per_leaf = 4, degree = 4, seed = 1, detour = 1 }",
    ),
    Fabric(
        "Optical circuits",
        "optical_circuits = { leaves = 8, nics_per_leaf = 4, circuit_switches = 4, "
        'every = "200us", dark = "10us" }',
        settings='qp.timeout = 4\nqp.fast_loss_age = "8us"\nqp.probe_period = "8us"\n'
        'qp.scout_period = "4us"\nqp.min_active = 0\nqp.nscc = false',
    ),
    Fabric(
        "Central controller",
        clos("spines = 4"),
        settings='controller = { every = "4us", delay = "1us" }',
    ),
    Fabric(
        "Clos of 131,072",
        "clos = { leaves = 512, nics_per_leaf = 256, spines = 256 }",
        flow_keys=f"nics = {json.dumps(FAR_APART)}",
    ),
]


def write_scenarios(fabric: Fabric) -> list[Path]:
    collectives = {
        "all-reduce": f'pattern = "ring-all-reduce"\nsize = "16MiB"\nslices = 8\n{fabric.ring_keys}',
        "all-to-all": 'pattern = "all-to-all"\nsize = "256KiB"\ncount = 1',
    }
    stem = "-".join(re.findall(r"\w+", fabric.name.lower()))
    paths = []
    for name, flow in collectives.items():
        lines = [
            "format = 1",
            f"network.topology.{fabric.topology}",
            'network.link_delay = "250ns"',
            'qp.envelope = "srv6-srh"',
            fabric.settings,
            "\n[[flow]]",
            flow,
            fabric.flow_keys,
            f'shares = ["{SHARE}"]',
        ]
        paths.append(SCENARIOS / f"{stem}-{name}.toml")
        paths[-1].write_text("".join(f"{line.rstrip()}\n" for line in lines if line))
    return paths


def figures(run: dict[str, Any]) -> list[str]:
    flow = run["flows"][0]
    goodput = flow["total_gbps"] / run["nics"]
    return [f"{it:,.0f}" for it in (goodput, flow["finished_us"][SHARE], flow["slowest_us"])]


def measure(fabric: Fabric) -> list[str]:
    all_reduce, all_to_all = mrc("cosim", *write_scenarios(fabric), "--engine", "model")["runs"]
    parts = [f"{all_reduce['plane'][part]:,}" for part in ("switches", "links")]
    return [fabric.name, *parts, *figures(all_reduce), *figures(all_to_all)]


def run(_: argparse.Namespace) -> list[str]:
    if not TABLE.search(PAGE.read_text(encoding="utf-8")):
        raise CannotRun(f"{PAGE} has no table that begins `| Fabric | Switches |`")
    SCENARIOS.mkdir(parents=True, exist_ok=True)
    heading = ["Fabric", "Switches", "Links"]
    for collective in ("All-reduce", "All-to-all"):
        heading += [f"{collective}: Gb/s", f"{SHARE}, µs", "Slowest, µs"]
    table = f"| {' | '.join(heading)} |\n|---{'|--:' * (len(heading) - 1)}|\n"
    print(table, end="")
    for fabric in FABRICS:
        row = f"| {' | '.join(measure(fabric))} |\n"
        print(row, end="", flush=True)
        table += row
    write_whole(PAGE, TABLE.sub(table, PAGE.read_text(encoding="utf-8")))
    return []
