from pathlib import Path

from mrc_flows.lint.elaboration import failures

SETS = {"both": ["rtl/files.f", "rtl/top.sv"]}


def lint(root: Path, leaf: str) -> list[str]:
    (root / "rtl").mkdir(parents=True, exist_ok=True)
    (root / "rtl/files.f").write_text("leaf.sv\n")
    (root / "rtl/leaf.sv").write_text(f"module leaf; {leaf} endmodule\n")
    (root / "rtl/top.sv").write_text("module top; leaf leaf (); endmodule\n")
    return list(failures(root, SETS))


def test_a_sound_set_passes_in_a_folder_with_a_space(tmp_path: Path) -> None:
    assert lint(tmp_path / "my work", "") == []


def test_a_time_unit_in_only_one_file_fails(tmp_path: Path) -> None:
    (failure,) = lint(tmp_path, "timeunit 1ns;")
    assert "`both` does not elaborate" in failure
    assert "time scale" in failure


def test_a_source_in_no_set_fails(tmp_path: Path) -> None:
    (tmp_path / "sim").mkdir()
    (tmp_path / "sim/stray.sv").write_text("module stray; endmodule\n")
    (failure,) = lint(tmp_path, "")
    assert "stray.sv is in no file set" in failure
