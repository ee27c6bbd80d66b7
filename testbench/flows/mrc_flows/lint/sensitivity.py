"""Finds calls in the SystemVerilog whose result depends on the simulator.

A function may read a signal that is not its argument. An event-driven simulator then does not
evaluate an `assign` that calls it when that signal changes, though Verilator and synthesis do.
Only `always_comb` and `always_latch` look inside a function, and not even they look inside a task
(IEEE 1800 9.2.2.2).
"""

import argparse
import os
from collections.abc import Iterator
from typing import Any

from ..project import ROOT
from ..slang import Design, ast, descendants
from .elaboration import FILE_SETS, elaborate

COMBINATIONAL = ("AlwaysComb", "AlwaysLatch")


def run(_: argparse.Namespace) -> list[str]:
    # Between them, the benches instantiate the NIC in both configurations.
    benches = [files for name, files in FILE_SETS.items() if name not in ("rtl", "checks", "nic")]
    return sorted({found for files in benches for found in findings(elaborate(ROOT, files))})


def findings(design: Design) -> list[str]:
    found = set()
    for context, call in exposed_calls(design.root):
        if signals := hidden_inputs(call.subroutine):
            start = call.sourceRange.start
            file = os.path.relpath(design.sources.getFullPath(start.buffer))
            found.add(
                f"{file}:{design.sources.getLineNumber(start)}: {context} calls "
                f"`{call.subroutineName}`, which reads {', '.join(signals)}; pass each as an argument"
            )
    return sorted(found)


def exposed_calls(root: Any) -> Iterator[tuple[str, Any]]:
    """Each call that is sensitive to its arguments alone, with a name for where it stands."""
    kinds = ast.Symbol | ast.WaitStatement | ast.SignalEventControl
    for node in descendants(root, kinds | ast.ConcurrentAssertionStatement):
        context, parts = "", [node]
        match node:
            case ast.ContinuousAssignSymbol():
                context = "a continuous assignment"
            case ast.InstanceSymbol():
                context, parts = "a port connection", [it.expression for it in node.portConnections]
            # Nobody expects an object to be made anew when a signal changes.
            case ast.ValueSymbol() if is_signal(node) and not node.type.isClass:
                context, parts = "a declaration", [node.initializer]
            case ast.WaitStatement():
                context, parts = "a `wait`", [node.cond]
            case ast.SignalEventControl():
                context = "an event control"
            case ast.ConcurrentAssertionStatement():
                # An assertion samples the arguments before the clock edge, but no other signal.
                context = "an assertion"
            case ast.ProceduralBlockSymbol() if is_level_sensitive(node):
                context = "an `always` with no clock"
            case ast.ProceduralBlockSymbol() if node.procedureKind.name in COMBINATIONAL:
                tasks = (it for it in calls(node) if it.subroutineKind == ast.SubroutineKind.Task)
                yield from (("a block that cannot see into tasks", call) for call in tasks)
        if context:
            yield from ((context, call) for it in parts if it is not None for call in calls(it))


def is_level_sensitive(block: Any) -> bool:
    """Whether a block is `always @*`, or `always @(a or b)`."""
    if block.procedureKind.name != "Always" or not isinstance(block.body, ast.TimedStatement):
        return False
    timing = block.body.timing
    events = descendants(timing, ast.SignalEventControl)
    return isinstance(timing, ast.ImplicitEventControl) or any(
        event.edge == ast.EdgeKind.None_ and not event.expr.type.isEvent for event in events
    )


def is_signal(symbol: Any) -> bool:
    if isinstance(symbol, ast.VariableSymbol):
        is_constant = bool(symbol.flags & ast.VariableFlags.Const)
        return symbol.lifetime == ast.VariableLifetime.Static and not is_constant
    return isinstance(symbol, ast.NetSymbol | ast.ModportPortSymbol)


def calls(node: Any) -> list[Any]:
    return [call for call in descendants(node, ast.CallExpression) if not call.isSystemCall]


def hidden_inputs(function: Any) -> list[str]:
    """The signals from outside that a function uses, itself or through those that it calls."""
    names, reached = set(), [function]
    for routine in reached:
        own = descendants(routine, ast.ValueSymbol)
        used = (it.symbol for it in descendants(routine, ast.ValueExpressionBase))
        names |= {it.name for it in used if is_signal(it) and it not in own}
        reached += {call.subroutine for call in calls(routine)} - set(reached)
    return sorted(names)
