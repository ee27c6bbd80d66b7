"""Turns RTL and its properties into a circuit with Yosys, and checks it with ABC."""

import json
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..project import CannotRun
from ..tools import output_of
from .proofs import Proof

# A guard against hangs, far above what any run of a tool takes.
TIMEOUT_SECONDS = 1800


class Counterexample(NamedTuple):
    assertion: str
    cycle: int


class Circuit:
    """One proof's design as an AIGER file, with a bad state for each property.

    `work` must hold a copy of rtl/, and takes every file that is made.
    """

    def __init__(self, yosys: Path, proof: Proof, work: Path) -> None:
        self.yosys, self.work = yosys, work
        self.abc = yosys.resolve().with_name("yosys-abc")
        self.elaborate(proof)
        paths = json.loads((work / "all.json").read_text())["asserts"]
        names = [".".join(part.lstrip("\\") for part in path) for path in paths]
        listed = (work / "covers.txt").read_text().split()
        self.covers = sorted(line.partition("/")[2] for line in listed)
        self.assertions = sorted(set(names) - set(self.covers))

        # After the header come a line for each latch, output, bad state and constraint.
        header, body = (work / "all.aig").read_bytes().split(b"\n", 1)
        self.sizes = [int(size) for size in header.split()[1:]]
        _, _, latches, outputs, _, bad, constraints, _, _ = self.sizes
        *lines, self.gates = body.split(b"\n", latches + outputs + bad + constraints)
        literals = [int(line) for line in lines[latches + outputs :]]
        self.latches = lines[:latches]
        self.bad = dict(zip(names, literals[:bad]))
        self.constraints = literals[bad:]

    def call(self, *command: str | Path) -> str:
        return output_of(*command, cwd=self.work, stderr=subprocess.STDOUT, timeout=TIMEOUT_SECONDS)

    def elaborate(self, proof: Proof) -> None:
        read = [
            f"read_slang -j 1 --top {proof.top} -D PROOF_TOP={proof.top}",
            *(f"-G {name}={value}" for name, value in proof.sizes.items()),
            *(f"--blackboxed-module {module}" for module in proof.black_boxes),
            "-F rtl/mrc_nic.f rtl/formal/properties/mrc_power_up.sva",
            *(f"rtl/{file}" for file in proof.files),
        ]
        script = [
            " ".join(read),
            "async2sync; chformal -lower; opt_clean; chformal -early",
            "cutpoint -blackbox",
            *(f"select -assert-any w:{wire}; cutpoint w:{wire}" for wire in proof.cut_points),
            "tee -q -o covers.txt select -list t:$cover",
            "techmap -map rtl/formal/cover_as_assert.v",
            "delete -output; opt_clean; opt_reduce; memory_collect; memory_map -formal",
            # Before any optimisation, so that none picks a value for what is undefined.
            "formalff -clk2ff -ff2anyinit; setundef -undriven -anyseq",
            "opt_expr -keepdc; opt_merge -keepdc t:$assert %n; opt_clean",
            "write_rtlil all.il",
            "simplemap; aigmap; techmap; setundef -undriven -anyseq",
            "formalff -anyinit2ff -fine; simplemap; aigmap",
            "write_aiger -I -B -zinit -no-startoffset -ywmap all.json all.aig",
        ]
        self.call(self.yosys, "-Q", "-l", "yosys.log", "-p", "; ".join(script))

    def run_abc(self, goals: Sequence[str], given: Iterable[str], commands: str) -> str:
        """Runs ABC on a circuit whose only bad states are those of `goals`."""
        bad = [self.bad[name] for name in goals]
        constraints = [*self.constraints, *(self.bad[name] ^ 1 for name in given)]
        variables, inputs, latches, _, gates, *_ = self.sizes
        sizes = [variables, inputs, latches, 0, gates, len(bad), len(constraints)]
        lines = [
            b"aig " + b" ".join(b"%d" % size for size in sizes),
            *self.latches,
            *(b"%d" % literal for literal in bad + constraints),
            self.gates,
        ]
        (self.work / "goals.aig").write_bytes(b"\n".join(lines))
        script = f"read_aiger goals.aig; fold; scleanup; {commands}"
        log = self.call(self.abc, "-c", script)
        with (self.work / "abc.log").open("a") as file:
            file.write(f"Goals: {' '.join(goals)}\n{log}\n")
        return log

    def proves(self, goals: Sequence[str], given: Sequence[str], k: int) -> bool:
        """Whether the goals hold in every run, by k-induction, or by PDR if k is 0."""
        if k == 0:
            return "Property proved." in self.run_abc(goals, given, "pdr")
        step = self.run_abc(goals, given, f"orpos; ind -F {k + 1}")
        holds = "Networks are equivalent" in step
        return holds and not self.search(goals, given, k + 1)

    def search(
        self, goals: Sequence[str], given: Iterable[str], cycles: int, start: int = 0
    ) -> Counterexample | None:
        """The shortest run from reset that breaks a goal from cycle `start` on."""
        search = f"bmc3 -g -S {start} -F {cycles}"
        log = self.run_abc(goals, given, f"{search}; write_cex -a trace.aiw")
        if found := re.search(r"Output (\d+) .* was asserted in frame (\d+)", log):
            return Counterexample(goals[int(found[1])], int(found[2]))
        if not re.search(f"No output asserted in {cycles} frames|Explored all", log):
            raise CannotRun(f"ABC ended its search early:\n{log}")
        return None

    def waveform(self) -> Path:
        """Writes the run that `search` last found as a VCD file."""
        script = "read_rtlil all.il; sim -r trace.yw -hdlname -vcd trace.vcd"
        witness = self.abc.with_name("yosys-witness")
        self.call(witness, "aiw2yw", "trace.aiw", "all.json", "trace.yw")
        self.call(self.yosys, "-q", "-p", script)
        return self.work / "trace.vcd"
