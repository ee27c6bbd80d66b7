"""The pyuvm frame item and its constraints, which need no simulator."""

from collections import Counter
from random import Random
from typing import Any

import pytest
from mrc_dv import UsageError, build, decode
from mrc_dv.pyuvm import Constraints, MrcFrameItem


def draw(count: int, constraints: Constraints, seed: int = 1, **more: Any) -> list[MrcFrameItem]:
    random, items = Random(seed), [MrcFrameItem() for _ in range(count)]
    for item in items:
        item.randomize(random, constraints, **more)
    return items


def test_by_default_it_is_a_whole_frame_of_any_opcode() -> None:
    frames = [decode(item.data) for item in draw(300, {})]
    assert len({frame.kind for frame in frames}) == 12
    assert all(frame.icrc_ok for frame in frames)
    only = [frame for frame in frames if "ONLY" in frame.kind]
    assert all(frame["reth.dmalen"] == frame["payload.len"] for frame in only)


def test_the_seed_decides_the_frames() -> None:
    assert draw(20, {}) == draw(20, {}) != draw(20, {}, seed=2)


def test_each_kind_of_constraint_is_kept() -> None:
    constraints = {
        "kind": "WRITE_ONLY",
        "plane": [1, 3],
        "reth.rkey": lambda fields: fields["bth.dqp"] + 1,
        "bth.dqp": range(10, 20, 5),
        "bth.psn": {0: 9, range(100, 200): 1, 7: 0},
        "reth.va": range(1 << 64),
        "payload.hex": b"abc",
    }
    items = draw(200, constraints)
    assert {(it.plane, it["bth.dqp"], it["reth.rkey"], it["reth.dmalen"]) for it in items} == {
        (plane, qp, qp + 1, 3) for plane in (1, 3) for qp in (10, 15)
    }
    hundreds = Counter(item["bth.psn"] and item["bth.psn"] // 100 + 1 for item in items)
    assert set(hundreds) == {0, 2} and hundreds[0] > 4 * hundreds[2]
    assert max(item["reth.va"] for item in items) >> 63


def test_a_condition_holds_for_the_fields_together() -> None:
    items = draw(50, {}, where=lambda fields: (fields["bth.psn"] + fields["udp.sport"]) % 4 == 0)
    assert all((item["bth.psn"] + item["udp.sport"]) % 4 == 0 for item in items)
    with pytest.raises(UsageError, match="`where` refused 1000 draws"):
        draw(1, {}, where=lambda _: False)


@pytest.mark.parametrize(
    ("constraints", "cause"),
    [
        ({"bth.psn": range(5, 5)}, "allows no value"),
        ({"bth.psn": {1: 0}}, "allows no value"),
        ({"bth.psn": {1, 2}}, "is a set"),
        ({"bth.psn": lambda fields: fields["bth.psn"]}, "depends on itself"),
        ({"bth.psn": lambda fields: fields["bth.dqp"]}, "has none of its own"),
        ({"bth.pns": 1}, "did you mean `bth.psn`"),
        ({"bth.psn": 1 << 24}, "24-bit"),
    ],
)
def test_a_wrong_constraint_is_explained(constraints: Constraints, cause: str) -> None:
    with pytest.raises(UsageError, match=cause):
        draw(1, constraints)


def test_bytes_stay_as_they_are_until_a_field_is_set() -> None:
    item = MrcFrameItem()
    item.data = padded = build("ACK", {"bth.psn": 5}) + bytes(3)
    assert (item.kind, item["bth.psn"], item.data) == ("ACK", 5, padded)
    copy = item.clone()
    copy["bth.psn"] = 6
    assert copy.data == build("ACK", {"bth.psn": 6}) and item.data == padded


def test_a_frame_need_not_be_mrc() -> None:
    item = MrcFrameItem()
    item.data = bytes(60)
    assert item.kind is None and str(item) == "plane 0: 60 bytes that are not MRC"
