import pytest

from mrc_flows.breaks import BREAKS, Break
from mrc_flows.formal.bugs import BUGS, Bug
from mrc_flows.planted.rtl import with_bug
from mrc_flows.project import RTL

PLANTED: dict[str, Break | Bug] = {**BREAKS, **BUGS}


@pytest.mark.parametrize("name", PLANTED)
def test_each_planted_bug_still_fits_the_rtl(name: str) -> None:
    bug = PLANTED[name]
    assert with_bug(bug.file, bug.right, bug.wrong) != (RTL / bug.file).read_text()
