"""A pyuvm environment for an MRC NIC. The user writes an `Adapter` and a profile.

Every class is made through the factory, so an override replaces it.
"""

from .._extras import require

require("pyuvm")

from ..cocotb import Adapter, Fields, PerPlane, Stream
from .agent import MrcAgent, MrcDriver, MrcMonitor, MrcSequencer
from .constraints import Constraint, Constraints
from .env import MrcEnv
from .item import MrcFrameItem
from .sequences import MrcNetworkSequence, MrcRandomSequence, MrcSequence, MrcVectorsSequence
from .subscribers import MrcCoverage, MrcScoreboard
from .tests import MrcNetworkTest, MrcTest, MrcVectorsTest, MrcWritesTest
from .writes import Connection, MrcConnectSequence, MrcWritesSequence

__all__ = [
    "Adapter",
    "Connection",
    "Constraint",
    "Constraints",
    "Fields",
    "MrcAgent",
    "MrcConnectSequence",
    "MrcCoverage",
    "MrcDriver",
    "MrcEnv",
    "MrcFrameItem",
    "MrcMonitor",
    "MrcNetworkSequence",
    "MrcNetworkTest",
    "MrcRandomSequence",
    "MrcScoreboard",
    "MrcSequence",
    "MrcSequencer",
    "MrcTest",
    "MrcVectorsSequence",
    "MrcVectorsTest",
    "MrcWritesSequence",
    "MrcWritesTest",
    "PerPlane",
    "Stream",
]
