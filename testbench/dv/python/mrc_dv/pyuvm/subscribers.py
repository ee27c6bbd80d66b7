"""What listens to the analysis ports."""

from collections.abc import Callable
from os import PathLike

from pyuvm import uvm_analysis_export, uvm_component, uvm_scoreboard

from .. import Component, Record, UsageError, Violation
from ..cocotb import conclude, now_ns, open_component
from .item import MrcFrameItem

# The fields of `set_up` that `connect` takes.
_QP_FIELDS = (
    *("qpn", "peer_qpn", "sq_psn", "rq_psn", "pmtu", "mpr", "dynamic_mpr", "max_wimm"),
    *("timeout", "linear_retries", "exponential_retries", "service_time"),
)
_TRAFFIC = ("sent", "received", "post_write", "post_receive", "completion")


def _connect(set_up: Record) -> Record:
    return Record("connect", {name: set_up.get(name) for name in _QP_FIELDS})


class RecordExport(uvm_analysis_export):
    """Takes a monitor's frames and a host's records alike, and passes each on as a record."""

    def __init__(self, name: str, parent: uvm_component, take: Callable[[Record], None]) -> None:
        super().__init__(name, parent)
        self._take = take

    def write(self, written: MrcFrameItem | Record) -> None:
        record = written.seen if isinstance(written, MrcFrameItem) else written
        if record is None:
            raise UsageError("only a monitor's items can be analysed, since they need a time")
        self._take(record)


class MrcScoreboard(uvm_scoreboard):
    """Holds the design to MRC's rules. Connect both monitors to its `analysis_export`.

    With frames alone it judges both ends of the link. Once it hears of a `reset` from the host, it
    judges only the design, completions included, so the stimulus may be illegal.
    """

    profile: str | PathLike[str] | None = None

    def build_phase(self) -> None:
        self.analysis_export = RecordExport("analysis_export", self, self.write)
        self.reports: list[Record] = []
        """The checker's report on each stretch between resets that had anything to judge."""
        self._open("link")

    def write(self, record: Record) -> None:
        if record.kind == "reset":
            self._close()
            self._open("device")
        elif record.kind == "set_up":
            self._push(_connect(record))
        elif record.kind in _TRAFFIC:
            self._push(record)

    def extract_phase(self) -> None:
        self._push(Record("advance", time_ns=now_ns()))
        self._close()

    def check_phase(self) -> None:
        for report in self.reports or [self._checker.report()]:
            conclude(report)

    def _open(self, vantage: str) -> None:
        self._checker: Component = open_component("checker", profile=self.profile, vantage=vantage)

    def _close(self) -> None:
        report = self._checker.report()
        if report.checks or "rule" in report:
            self.reports.append(report)

    def _push(self, record: Record) -> None:
        try:
            self._checker.push(record)
        except Violation as violation:
            self.logger.error("%s", violation)


class MrcCoverage(uvm_component):
    """Samples the protocol's coverage, and at the end saves it in the file `path`."""

    profile: str | PathLike[str] | None = None
    path: str | PathLike[str]

    def build_phase(self) -> None:
        self.analysis_export = RecordExport("analysis_export", self, self.write)
        self.component = open_component("coverage", profile=self.profile)

    def write(self, record: Record) -> None:
        if record.kind == "set_up":
            self.component.push(_connect(record))
        elif record.kind in (*_TRAFFIC, "qp_event"):
            self.component.push(record)

    def extract_phase(self) -> None:
        self.component.push("save", path=self.path)
        report = self.component.report()
        self.logger.info("%d of %d bins hit; see %s", report.hit, report.bins, self.path)
