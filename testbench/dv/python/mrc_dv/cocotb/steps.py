"""The loop that pulls the steps of `vectors` or `network`, and has a bench carry them out."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any

import cocotb
from cocotb.triggers import Event, First, SimTimeoutError, Timer, with_timeout

from .. import Component, Record
from .adapter import Adapter, now_ns
from .port import Frame
from .settings import open_component

_OBSERVATIONS = ("sent", "completion", "qp_event", "memory_write", "fault")
_log = logging.getLogger("cocotb.mrc_dv")
_log.setLevel(logging.INFO)


class StepLoop:
    """Call `observe` with each frame that the design sends, and with what its host sees."""

    def __init__(
        self, component: Component, adapter: Adapter, inject: Callable[[Frame], Awaitable[None]]
    ) -> None:
        self.component, self.adapter, self.inject = component, adapter, inject
        self._observed = Event()

    def observe(self, record: Record) -> None:
        """Passes over the kinds of record that are not the design's doing."""
        if record.kind in _OBSERVATIONS:
            self.component.push(record)
            self._observed.set()

    async def run(self) -> Record:
        """Carries out every step, and returns the component's report."""
        for step in self.component:
            if step.kind == "outcome":
                _log.info("%s: %s", step.name, step.verdict)
            else:
                await self.execute(step)
        return self.component.report()

    async def execute(self, step: Record) -> dict[str, Any]:
        """Carries out one step, and pushes its `done`, whose fields it returns."""
        done: dict[str, Any] = {}
        if step.kind == "wait":
            self._observed.clear()
            await First(self._observed.wait(), Timer(max(1, step.until_ns - now_ns()), "ns"))
        else:
            limit = self.adapter.step_timeout_ns
            try:
                done = await with_timeout(self._stimulate(step), limit, "ns")
            except SimTimeoutError as error:
                message = f"the step `{step.kind}` hung; `step_timeout_ns` is {limit}"
                raise AssertionError(message) from error
        self.component.push("done", time_ns=now_ns(), **done)
        return done

    async def _stimulate(self, step: Record) -> dict[str, Any]:
        if step.kind == "inject":
            await self.inject(Frame(step.data, step.plane, bool(step.get("bad"))))
            return {}
        done = await self.adapter.execute(step)
        if step.kind == "set_up":
            for ev in range(step.ev_count):
                if path := self.adapter.path(Record(step, done), ev):
                    self.component.push("path", **path)
        return done


def conclude(report: Record) -> None:
    """Prints a report, and fails the test unless it passed."""
    print(report.text, flush=True)
    if not report.passed:
        cause = f" on {report.rule}" if "rule" in report else ""
        raise AssertionError(f"the design failed{cause}; see the report above")


async def run(kind: str, adapter: Adapter, **settings: Any) -> None:
    """Runs `vectors` or `network` on the design, without pyuvm. Plusargs win over `settings`."""
    component = open_component(kind, **{"profile": adapter.profile} | settings)
    loop = StepLoop(component, adapter, adapter.rx.send)

    def on_sent(frame: Frame) -> None:
        loop.observe(Record("sent", frame._asdict(), time_ns=now_ns()))

    adapter.rx.idle()
    adapter.listeners.append(loop.observe)
    tasks = [cocotb.start_soon(it) for it in (adapter.tx.accept(), adapter.tx.monitor(on_sent))]
    try:
        conclude(await loop.run())
    finally:
        adapter.listeners.remove(loop.observe)
        for task in tasks:
            task.cancel()
