"""The environment around one design."""

from pyuvm import ConfigDB, uvm_analysis_port, uvm_env

from ..cocotb import Adapter
from ..cocotb.settings import plusarg
from .agent import MrcAgent
from .subscribers import MrcCoverage, MrcScoreboard


class MrcEnv(uvm_env):
    """Takes `adapter` from the ConfigDB, and `has_scoreboard`, which is true by default.

    The analysis port `host_ap` has a record for each thing that the host does or sees. With
    `+coverage=FILE`, it also samples coverage.
    """

    def build_phase(self) -> None:
        self.adapter: Adapter = self.cdb_get("adapter")
        self.cdb_set("rx", self.adapter.rx, "agent*")
        self.cdb_set("tx", self.adapter.tx, "agent*")
        self.agent: MrcAgent = MrcAgent.create("agent", self)
        self.host_ap = uvm_analysis_port("host_ap", self)
        self.scoreboard: MrcScoreboard | None = None
        if ConfigDB().get(self, "", "has_scoreboard", True):
            self.scoreboard = scoreboard = MrcScoreboard.create("scoreboard", self)
            scoreboard.profile = self.adapter.profile
        self.coverage: MrcCoverage | None = None
        if path := plusarg("coverage"):
            self.coverage = coverage = MrcCoverage.create("coverage", self)
            coverage.profile, coverage.path = self.adapter.profile, str(path)

    def connect_phase(self) -> None:
        self.adapter.listeners.append(self.host_ap.write)
        if self.agent.active():
            self.agent.sequencer.adapter = self.adapter
            self.host_ap.connect(self.agent.sequencer.analysis_export)
        for subscriber in (self.scoreboard, self.coverage):
            if subscriber is not None:
                for port in (self.agent.sent_ap, self.agent.received_ap, self.host_ap):
                    port.connect(subscriber.analysis_export)
