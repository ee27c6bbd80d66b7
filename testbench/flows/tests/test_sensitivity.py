from pathlib import Path

import pytest

from mrc_flows.lint.sensitivity import findings
from mrc_flows.slang import Design

DESIGN = """\
module leaf (input logic a);
endmodule

module top (input logic clk, a, credit, output logic y);
  localparam logic Mask = 1'b1;
  function automatic logic hidden(logic x); return x && credit; endfunction
  function automatic logic nested(logic x); return !hidden(x); endfunction
  function automatic logic dotted(logic x); return x && top.credit; endfunction
  function automatic logic honest(logic x); logic z = x & Mask; return z; endfunction
  function logic honest_static(logic x); honest_static = x; endfunction
  task automatic hidden_task(output logic z); z = credit; endtask
  @
endmodule
"""

EXPOSED = [
    "assign y = F(a);",
    "wire w = F(a);",
    "logic v = F(a);",
    "leaf u (.a(F(a)));",
    "always @* y = F(a);",
    "always @(a or clk) y = F(a);",
    "initial wait (F(a)) y = 1;",
    "initial @(posedge F(a)) y = 1;",
    "assert property (@(posedge clk) F(a));",
    "for (genvar i = 0; i < 2; i++) begin : gen wire w = honest(F(a)); end",
]


def lint(folder: Path, item: str) -> list[str]:
    (folder / "top.sv").write_text(DESIGN.replace("@", item))
    return findings(Design(folder / "top.sv"))


@pytest.mark.parametrize("item", EXPOSED)
@pytest.mark.parametrize("function", ["hidden", "nested", "dotted"])
def test_a_hidden_input_is_named_with_its_call(tmp_path: Path, item: str, function: str) -> None:
    (finding,) = lint(tmp_path, item.replace("F", function))
    assert "top.sv:12: " in finding
    assert f"calls `{function}`, which reads credit;" in finding


@pytest.mark.parametrize("item", EXPOSED)
@pytest.mark.parametrize("function", ["honest", "honest_static"])
def test_arguments_locals_and_constants_pass(tmp_path: Path, item: str, function: str) -> None:
    assert lint(tmp_path, item.replace("F", function)) == []


@pytest.mark.parametrize(
    "block", ["always_comb", "always_ff @(posedge clk)", "always @(posedge clk)", "initial"]
)
def test_a_block_on_which_simulators_agree_passes(tmp_path: Path, block: str) -> None:
    assert lint(tmp_path, f"{block} y = nested(a);") == []


def test_always_comb_does_not_see_into_a_task(tmp_path: Path) -> None:
    (finding,) = lint(tmp_path, "always_comb hidden_task(y);")
    assert "calls `hidden_task`, which reads credit;" in finding


def test_an_object_may_be_made_from_a_signal(tmp_path: Path) -> None:
    item = "class c; logic v; function new(); v = credit; endfunction endclass c made = new();"
    assert lint(tmp_path, item) == []
