"""Size and logic depth of a flat netlist, from the JSON that Yosys writes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..project import CheckFailed
from .sources import block_of

# A RAM that was left unmapped.
MACRO = "$mem_v2"

# What one cell adds to which column of the report. Block RAM is in units of 18 Kib.
RAM_COSTS = {
    "RAMB18E2": ("block_ram", 1),
    "RAMB36E2": ("block_ram", 2),
    "URAM288": ("block_ram", 16),
    "RAM32M16": ("ram_luts", 8),
    "RAM64M8": ("ram_luts", 8),
    "RAM32X16DR8": ("ram_luts", 8),
    "RAM64X8SW": ("ram_luts", 8),
    "RAM32M": ("ram_luts", 4),
    "RAM64M": ("ram_luts", 4),
    "RAM32X1S": ("ram_luts", 1),
    "RAM64X1S": ("ram_luts", 1),
    "RAM128X1S": ("ram_luts", 2),
    "RAM256X1S": ("ram_luts", 4),
    "RAM512X1S": ("ram_luts", 8),
    "RAM32X1D": ("ram_luts", 2),
    "RAM64X1D": ("ram_luts", 2),
    "RAM128X1D": ("ram_luts", 4),
    "RAM256X1D": ("ram_luts", 8),
}


class Depth(NamedTuple):
    """The logic on a path. Paths are ranked by LUTs first."""

    luts: int = 0
    carry_chains: int = 0


class Arc(NamedTuple):
    """A combinational timing arc through a cell."""

    source: int
    cost: Depth


@dataclass
class Block:
    """What one block is made of, and the end of the deepest path into it."""

    cells: Counter[str] = field(default_factory=Counter)
    depth: Depth = field(default_factory=Depth)
    last_net: int | None = None
    endpoint: str = ""


def cost_of(kind: str) -> tuple[str, int]:
    """The column that a kind of cell counts in, and by how much."""
    if kind in RAM_COSTS:
        return RAM_COSTS[kind]
    if kind == MACRO:
        return "macros", 1
    if kind in ("$lut", "INV"):
        return "luts", 1
    if kind == "CARRY4":
        return "carries", 1
    if kind.startswith("FD"):
        return "flip_flops", 1
    if kind.startswith("LD"):
        return "latches", 1
    raise CheckFailed(f"the netlist has a cell of the unknown kind {kind}")


def nets(cell: Any, direction: str) -> list[int]:
    """The nets on a cell's inputs or outputs. Yosys writes constants as strings."""
    return [
        net
        for port, bits in cell["connections"].items()
        if cell["port_directions"][port] == direction
        for net in bits
        if isinstance(net, int)
    ]


def read_address(ports: dict[str, Any], output: str) -> list[Any]:
    """The address that selects one output of a LUT RAM."""
    if output == "DPO":
        return [net for port in ports if port.startswith("DPRA") for net in ports[port]]
    if "ADDR" + output[-1] in ports:
        return list(ports["ADDR" + output[-1]])
    return [net for port in ports if re.fullmatch(r"A\d*", port) for net in ports[port]]


def arcs_of(cell: Any) -> Iterator[tuple[Any, list[Any], Depth]]:
    """Each combinational output of a cell, with inputs that reach it and at what cost."""
    ports = cell["connections"]
    column, _ = cost_of(cell["type"])
    if cell["type"] == "INV":
        yield ports["O"][0], ports["I"], Depth()
    elif column == "luts":
        # A LUT of one input is a buffer or an inverter, which the next cell absorbs.
        yield ports["Y"][0], ports["A"], Depth(luts=int(len(ports["A"]) > 1))
    elif column == "carries":
        for output in ("O", "CO"):
            for bit, net in enumerate(ports.get(output, [])):
                operands = ports["S"][: bit + 1] + ports["DI"][: bit + 1]
                yield net, operands + ports.get("CYINIT", []), Depth(carry_chains=1)
                yield net, ports.get("CI", []), Depth()
    elif column == "ram_luts":
        for output, bits in ports.items():
            if cell["port_directions"][output] == "output":
                for net in bits:
                    yield net, read_address(ports, output), Depth(luts=1)


def name_rank(name: str) -> tuple[bool, bool, int]:
    """Of a net's many names, the highest ranked is the one nearest to its driver."""
    signal = re.sub(r"\[\d+\]", "", name)
    is_input = re.search(r"_i($|\.)", signal) is not None
    return signal.endswith("_q"), not is_input, signal.count(".")


class Netlist:
    """One flat module, split into blocks by the first `levels` instance names.

    Mapping leaves a LUT no name, so it is charged to a block whose state it feeds.
    """

    def __init__(self, module: Any, levels: int) -> None:
        self.blocks: dict[str, Block] = defaultdict(Block)
        self._levels = levels
        self._names: dict[int, tuple[str, int]] = {}
        self._arcs: dict[int, list[Arc]] = defaultdict(list)
        self._depths: dict[int, Depth] = {}
        self._uncharged: dict[int, Any] = {}
        self._name_nets(module["netnames"])

        endpoints: list[tuple[str, list[int]]] = []
        for name, cell in module["cells"].items():
            for net, sources, cost in arcs_of(cell):
                self._arcs[net] += [Arc(s, cost) for s in sources if isinstance(s, int)]
            column, amount = cost_of(cell["type"])
            outputs = nets(cell, "output")
            if column in ("luts", "carries"):
                self._uncharged.update(dict.fromkeys(outputs, cell))
                continue
            is_ram = cell["type"] in (*RAM_COSTS, MACRO)
            state = name if is_ram else self.name_of(outputs[0])
            self._block_of(state).cells[column] += amount
            endpoints.append((state, nets(cell, "input")))
        for name, port in module["ports"].items():
            if port["direction"] == "output":
                bits = [net for net in port["bits"] if isinstance(net, int)]
                endpoints += [(self.name_of(net) or name, [net]) for net in bits]
        for state, inputs in sorted(endpoints):
            self._measure(state, inputs)

    def name_of(self, net: int) -> str:
        """A net's name in the RTL, or nothing if it has lost it."""
        return "{}[{}]".format(*self._names[net]) if net in self._names else ""

    def path_into(self, block: Block) -> list[tuple[Depth, str]]:
        """The named nets on a block's deepest path, from its start."""
        path = [(block.depth, block.endpoint or "an output")]
        net = block.last_net
        while net is not None:
            if net in self._names:
                path.append((self._depths[net], self.name_of(net)))
            arcs = self._arcs.get(net)
            net = max(arcs, key=self._depth_after).source if arcs else None
        return path[::-1]

    def _name_nets(self, netnames: Any) -> None:
        public = [name for name, wire in netnames.items() if not wire["hide_name"]]
        for name in sorted(public, key=name_rank):
            for bit, net in enumerate(netnames[name]["bits"]):
                if isinstance(net, int):
                    self._names[net] = name, bit

    def _block_of(self, name: str) -> Block:
        return self.blocks[block_of(name, self._levels)]

    def _measure(self, state: str, inputs: list[int]) -> None:
        block = self._block_of(state)
        for net in inputs:
            depth = self._depth_of(net)
            if depth > block.depth:
                block.depth, block.last_net, block.endpoint = depth, net, state
        waiting = list(inputs)
        while waiting:
            if cell := self._uncharged.get(waiting.pop()):
                block.cells[cost_of(cell["type"])[0]] += 1
                for net in nets(cell, "output"):
                    del self._uncharged[net]
                waiting += nets(cell, "input")

    def _depth_after(self, arc: Arc) -> Depth:
        luts, carry_chains = self._depths[arc.source]
        return Depth(luts + arc.cost.luts, carry_chains + arc.cost.carry_chains)

    def _depth_of(self, end: int) -> Depth:
        waiting = [end]
        entered: set[int] = set()
        while waiting:
            net = waiting[-1]
            if net in self._depths:
                waiting.pop()
                continue
            arcs = self._arcs.get(net, [])
            unknown = [arc.source for arc in arcs if arc.source not in self._depths]
            if not unknown:
                self._depths[net] = max(map(self._depth_after, arcs), default=Depth())
            elif net in entered:
                names = sorted(self.name_of(n) for n in entered - self._depths.keys())
                raise CheckFailed(f"a combinational loop is near {names[-1]}")
            entered.add(net)
            waiting += unknown
        return self._depths[end]
