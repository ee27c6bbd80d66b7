"""The installed wheel. What each component does is tested in Rust; this is about Python."""

import doctest
import importlib.metadata
import subprocess
import sys
import threading
from pathlib import Path

import mrc_dv
import pytest
from mrc_dv import Component, Record, UsageError, Violation

ROOT = Path(__file__).resolve().parents[4]


def test_it_is_one_abi3_wheel_installed_outside_the_checkout():
    assert ROOT not in Path(mrc_dv.__file__).parents
    wheel = importlib.metadata.distribution("mrc-dv")
    assert "-abi3-" in wheel.read_text("WHEEL")
    assert wheel.version == mrc_dv.__version__


def test_it_needs_no_other_package_and_a_subpackage_names_its_extra():
    assert all("extra ==" in it for it in importlib.metadata.requires("mrc-dv"))
    script = "import sys; sys.modules.update(cocotb=None, pyuvm=None); import mrc_dv; print('ok');"
    for extra in ("cocotb", "pyuvm"):
        command = [sys.executable, "-c", f"{script} import mrc_dv.{extra}"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        assert run.stdout == "ok\n" and f"with its extra, [{extra}]" in run.stderr


def test_a_record_reads_as_attributes_and_as_a_mapping():
    record = Record("note", {"a.b": 2**128 - 1}, flag=True, name="x", data=b"\0", no=None)
    assert (record.kind, record.flag, record["a.b"]) == ("note", 1, 2**128 - 1)
    assert dict(record) == {"a.b": 2**128 - 1, "flag": 1, "name": "x", "data": b"\0"}
    assert "no" not in record and record.get("no", 5) == 5
    assert Record(record) == record != Record(record, flag=0)
    assert repr(Record("wait", until_ns=4)) == "<wait until_ns=4>"
    with pytest.raises(AttributeError, match="lacks `nam`; it has a.b, flag"):
        _ = record.nam
    with pytest.raises(KeyError):
        record["nam"]


def test_a_number_may_be_anything_with_an_index_as_cocotbs_values_are():
    class Signal:
        def __index__(self):
            return 1 << 100

    assert Record("packet", usid=Signal()).usid == 1 << 100


@pytest.mark.parametrize("value", [-1, 2**128, 1.5, [1]])
def test_a_value_that_no_field_can_hold_is_refused_by_name(value):
    with pytest.raises(UsageError, match="`psn` is "):
        Record("packet", psn=value)


def test_a_violation_is_an_assertion_with_its_rule_and_a_mistake_is_not():
    buffer = Component("reorder_buffer")
    with pytest.raises(UsageError, match="did you mean `packet`"):
        buffer.push("paket", psn=1)
    buffer.push("packet", psn=1)
    with pytest.raises(AssertionError, match="RSP-5") as caught:
        buffer.push("arrival", cack_psn=1)
    assert isinstance(caught.value, Violation) and caught.value.rule == "RSP-5"
    assert not buffer.report().passed


def test_frames_are_any_kind_of_bytes():
    frame = mrc_dv.build("WRITE_ONLY", {"payload.hex": bytearray(b"abc")})
    assert mrc_dv.decode(memoryview(frame))["payload.hex"] == b"abc"
    assert not mrc_dv.decode(mrc_dv.build(mrc_dv.decode(frame), icrc_ok=False)).icrc_ok
    with pytest.raises(UsageError, match="not MRC"):
        mrc_dv.decode(b"")
    with pytest.raises(TypeError):
        mrc_dv.decode(60)


def test_the_vectors_travel_in_the_wheel_and_a_profile_picks_among_them(tmp_path):
    profile = tmp_path / "my nic.toml"
    profile.write_text("format = 1\nenvelopes = []\n")
    vectors = Component("vectors", profile=profile)
    verdicts = [outcome.verdict for outcome in vectors]
    assert len(verdicts) > 280 and set(verdicts) == {"skipped"}
    assert not vectors.report().passed


def test_a_component_may_move_to_another_thread():
    vectors, steps = Component("vectors", select="trim"), []
    thread = threading.Thread(target=lambda: steps.append(vectors.pull()))
    thread.start()
    thread.join()
    assert steps[0].kind == "reset"


def test_the_docstrings_example_runs():
    assert doctest.testmod(mrc_dv) == (0, 3)
