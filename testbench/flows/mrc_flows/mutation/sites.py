"""Finds every possible mutant of an elaborated design, with the slang compiler.

A selector chosen at run time cannot change what elaboration fixes, so sizes, bit ranges, loop
limits and the functions that compute parameters are left alone. So is the logic of the state trace
ports, which is no part of a chip, and whose mutants any run would catch and name.
"""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..instrumented import digest
from ..slang import Design, ast, descendants
from . import blocks
from .mutant import ALWAYS, Mutant, one_line

SWAPS = {
    "Add": "-",
    "Subtract": "+",
    "Multiply": "+",
    "LogicalAnd": "||",
    "LogicalOr": "&&",
    "BinaryAnd": "|",
    "BinaryOr": "&",
    "BinaryXor": "|",
    "Equality": "!=",
    "Inequality": "==",
    "LessThan": "<=",
    "LessThanEqual": "<",
    "GreaterThan": ">=",
    "GreaterThanEqual": ">",
    "LogicalShiftLeft": ">>",
    "LogicalShiftRight": "<<",
    "ArithmeticShiftRight": "<<",
}
NEGATIONS = {"LogicalNot": "!", "BitwiseNot": "~"}

# A signal whose name starts so drives nothing: it only keeps the linter quiet.
LINT_SINK = "unused"

# Parts of the names of the modules and signals that only show state.
TRACER = "_tracer"
STATE_TRACE = "_state_trace_"

# An assignment pattern takes its type from its place, so it cannot be an operand.
PATTERN = "'{"


def find(rtl: Path, file_list: str, top: str, parameters: Sequence[str]) -> list[Mutant]:
    design = Design("-F", rtl / file_list, "--top", top, *(f"-G{it}" for it in parameters))
    finder = Finder(rtl.resolve(), design.sources)
    finder.note_constant_functions(design.root)
    finder.scope(design.root.topInstances)
    return list(finder.with_ids())


def is_constant(expression: Any) -> bool:
    constant = True

    def visit(node: Any) -> Any:
        nonlocal constant
        if isinstance(node, ast.CallExpression):
            if node.subroutineName == "$bits":
                return ast.VisitAction.Skip
            constant &= node.isSystemCall
        elif isinstance(node, ast.NamedValueExpression):
            constant &= isinstance(node.symbol, ast.ParameterSymbol | ast.EnumValueSymbol)
        return ast.VisitAction.Advance

    expression.visit(visit)
    return constant


def without_implicit_casts(expression: Any) -> Any:
    while isinstance(expression, ast.ConversionExpression) and expression.isImplicit:
        expression = expression.operand
    return expression


def operands(node: Any) -> list[Any]:
    """The parts of an expression that a selector may stand in."""
    match node:
        case ast.BinaryExpression():
            return [node.left, node.right]
        case ast.UnaryExpression() | ast.ConversionExpression():
            return [node.operand]
        case ast.ConditionalExpression():
            return [node.left, node.right]
        case ast.ConcatenationExpression():
            return list(node.operands)
        case ast.ReplicationExpression():
            return operands(node.concat)
        case ast.InsideExpression():
            return [node.left]
        case ast.CallExpression():
            return list(node.arguments)
        case ast.StructuredAssignmentPatternExpression():
            return [setter.expr for setter in node.memberSetters]
        case ast.SimpleAssignmentPatternExpression():
            return list(node.elements)
        case ast.MemberAccessExpression():
            return operands(node.value)
        case ast.ElementSelectExpression() | ast.RangeSelectExpression():
            is_element = isinstance(node, ast.ElementSelectExpression)
            index = node.selector if is_element else node.left
            return operands(node.value) + ([] if is_constant(index) else [index])
    return []


@cache
def source_of(path: Path) -> bytes:
    return path.read_bytes()


class Finder:
    """Walks the logic that the top module really has. A module's instances share its mutants."""

    def __init__(self, rtl: Path, sources: Any) -> None:
        self.rtl = rtl
        self.sources = sources
        # Each mutant, with the blocks that it is in.
        self.mutants: defaultdict[Mutant, set[str]] = defaultdict(set)
        # The blocks that the logic being walked is in.
        self.blocks: frozenset[str] = frozenset()
        self.is_in_block = False
        self.functions_done: set[Any] = set()
        self.constant_functions: set[Any] = set()

    def with_ids(self) -> Iterator[Mutant]:
        repeats: Counter[str] = Counter()
        for mutant in sorted(self.mutants):
            line = source_of(self.rtl / mutant.file).splitlines()[mutant.line - 1]
            key = digest(mutant.file, one_line(line), mutant.original, mutant.replacement)
            repeats[key] += 1
            owners = tuple(sorted(self.mutants[mutant]))
            yield dataclasses.replace(mutant, id=digest(key, repeats[key])[:8], blocks=owners)

    def note_constant_functions(self, root: Any) -> None:
        waiting = [symbol.initializer for symbol in descendants(root, ast.ParameterSymbol)]
        while waiting:
            if (node := waiting.pop()) is not None:
                calls = descendants(node, ast.CallExpression)
                waiting += [call.subroutine for call in calls if self.is_first_call(call)]
        self.constant_functions = {function for function, _ in self.functions_done}

    def is_first_call(self, call: Any) -> bool:
        """Whether a function has yet to be walked for the present blocks."""
        if call.isSystemCall:
            return False
        location = call.subroutine.location
        function = (location.buffer.id, location.offset)
        key = (function, self.blocks)
        is_first = key not in self.functions_done and function not in self.constant_functions
        self.functions_done.add(key)
        return is_first

    def scope(self, members: Any) -> None:
        for member in members:
            match member:
                case ast.InstanceSymbol() if not member.body.name.endswith(TRACER):
                    self.instance(member)
                case ast.GenerateBlockArraySymbol():
                    self.scope(member.entries)
                case ast.GenerateBlockSymbol() if not member.isUninstantiated:
                    self.scope(member)
                case ast.ContinuousAssignSymbol():
                    self.continuous(member.assignment)
                case ast.ProceduralBlockSymbol() if STATE_TRACE not in self.text(member.body):
                    self.statement(member.body)

    def instance(self, instance: Any) -> None:
        for connection in instance.portConnections:
            is_input = connection.port.direction == ast.ArgumentDirection.In
            if is_input and connection.expression is not None:
                self.expression(connection.expression)
        outside = (self.blocks, self.is_in_block)
        if instance.body.name in blocks.MODULES:
            self.blocks, self.is_in_block = frozenset([blocks.MODULES[instance.body.name]]), True
        elif not self.is_in_block:
            # Wiring joins the blocks within it. A buffer has none, and lies between its neighbours.
            modules = (inner.body.name for inner in descendants(instance, ast.InstanceSymbol))
            within = frozenset(blocks.MODULES[name] for name in modules if name in blocks.MODULES)
            self.blocks = within or self.blocks
        self.scope(instance.body)
        self.blocks, self.is_in_block = outside

    def continuous(self, assignment: Any) -> None:
        if self.text(assignment.left).startswith(LINT_SINK):
            return
        value = without_implicit_casts(assignment.right)
        text = self.text(value)
        if value.type.isIntegral and PATTERN not in text and not is_constant(value):
            self.add(value, "assignment", "'0", f"({text}) != '0")
        self.expression(value)

    def statement(self, node: Any) -> None:
        children = []
        match node:
            case ast.StatementList():
                children = node.list
            case ast.BlockStatement() | ast.ForLoopStatement():
                children = [node.body]
            case ast.TimedStatement():
                children = [node.stmt]
            case ast.ConditionalStatement():
                self.condition(node.conditions[0].expr)
                children = [node.ifTrue, node.ifFalse]
            case ast.CaseStatement():
                self.expression(node.expr)
                children = [item.stmt for item in node.items] + [node.defaultCase]
            case ast.ReturnStatement() if node.expr is not None:
                self.expression(node.expr)
            case ast.VariableDeclStatement() if node.symbol.initializer is not None:
                if not node.symbol.name.startswith(LINT_SINK):
                    self.expression(node.symbol.initializer)
            case ast.ExpressionStatement() if isinstance(node.expr, ast.AssignmentExpression):
                self.procedural(node)
        for child in children:
            self.statement(child)

    def procedural(self, statement: Any) -> None:
        assignment = statement.expr
        target = self.text(assignment.left)
        if target.startswith(LINT_SINK):
            return
        value = without_implicit_casts(assignment.right)
        if assignment.isCompound:
            value = value.right
        text = self.text(value)
        # To read the target of a blocking assignment first would make a loop.
        comparable = assignment.isNonBlocking and value.type.isIntegral and PATTERN not in text
        self.add(statement, "assignment", "", f"{target} != ({text})" if comparable else ALWAYS)
        self.expression(value)

    def condition(self, node: Any) -> None:
        node = without_implicit_casts(node)
        if not is_constant(node):
            text = self.text(node)
            self.add(node, "condition", "1'b1", f"!({text})")
            self.add(node, "condition", "1'b0", f"|({text})")
            if not (isinstance(node, ast.UnaryExpression) and node.op.name in NEGATIONS):
                self.add(node, "condition", f"!({text})", ALWAYS)
        self.expression(node)

    def expression(self, node: Any) -> None:
        node = without_implicit_casts(node)
        text = self.text(node)
        if node.type.isIntegral and PATTERN not in text and is_constant(node):
            self.add(node, "constant", self.other_constant(node), ALWAYS)
            return
        match node:
            case ast.BinaryExpression() if node.op.name in SWAPS:
                left, right = self.operand(node.left), self.operand(node.right)
                swapped = f"{left} {SWAPS[node.op.name]} {right}"
                self.add(node, "operator", swapped, f"({swapped}) != ({text})")
            case ast.UnaryExpression() if node.op.name in NEGATIONS:
                self.add(node, "operator", NEGATIONS[node.op.name] + f"({text})", ALWAYS)
            case ast.ConditionalExpression():
                self.condition(node.conditions[0].expr)
            case ast.CallExpression() if self.is_first_call(node):
                self.statement(node.subroutine.body)
        for operand in operands(node):
            self.expression(operand)

    def other_constant(self, node: Any) -> str:
        text = self.text(node)
        if text in ("'0", "'1"):
            return "'1" if text == "'0" else "'0"
        if isinstance(node, ast.NamedValueExpression) and node.type.isEnum:
            names = [member.name for member in node.type.canonicalType]
            if node.symbol.name in names and len(names) > 1:
                return str(names[(names.index(node.symbol.name) + 1) % len(names)])
        # The 1 keeps the width and sign of the whole.
        return self.operand(node) + (" ^ 2'sd1" if node.type.isSigned else " ^ 1'b1")

    def operand(self, node: Any) -> str:
        node = without_implicit_casts(node)
        loose = ast.BinaryExpression | ast.ConditionalExpression | ast.InsideExpression
        return f"({self.text(node)})" if isinstance(node, loose) else self.text(node)

    def span(self, node: Any) -> tuple[Path, int, int]:
        start, end = node.sourceRange.start, node.sourceRange.end
        return (resolved(str(self.sources.getFullPath(start.buffer))), start.offset, end.offset)

    def text(self, node: Any) -> str:
        path, start, end = self.span(node)
        return one_line(source_of(path)[start:end])

    def add(self, node: Any, kind: str, replacement: str, differs: str) -> None:
        path, start, end = self.span(node)
        file = path.relative_to(self.rtl).as_posix()
        line = self.sources.getLineNumber(node.sourceRange.start)
        mutant = Mutant(file, start, end, kind, replacement, differs, self.text(node), line)
        self.mutants[mutant] |= {blocks.FILES[file]} if file in blocks.FILES else self.blocks


@cache
def resolved(path: str) -> Path:
    return Path(path).resolve()
