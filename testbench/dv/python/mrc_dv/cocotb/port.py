"""One direction of a design's network side, whatever its bus."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cocotb.triggers import gather

from .. import UsageError


class Frame(NamedTuple):
    """An Ethernet frame without its FCS. `bad` says that the FCS is wrong."""

    data: bytes
    plane: int = 0
    bad: bool = False


class Port(ABC):
    """`Stream` is the port for AXI4-Stream. For another bus, write one of your own."""

    @abstractmethod
    def idle(self) -> None:
        """Drives "no frame" into the design."""

    @abstractmethod
    async def send(self, frame: Frame) -> None:
        """Drives a frame into the design, and returns once its last byte has been taken."""

    @abstractmethod
    async def accept(self) -> None:
        """Drives what the design needs in order to send, such as `tready`."""

    @abstractmethod
    async def monitor(self, listener: Callable[[Frame], None]) -> None:
        """Calls `listener` as the last byte of each frame passes, for ever. Drives nothing."""


class PerPlane(Port):
    """A port for each plane, plane 0 first."""

    def __init__(self, ports: Iterable[Port]) -> None:
        self.ports = list(ports)

    def idle(self) -> None:
        for port in self.ports:
            port.idle()

    async def send(self, frame: Frame) -> None:
        if frame.plane >= len(self.ports):
            planes = len(self.ports)
            raise UsageError(f"a frame is for plane {frame.plane}, but there are {planes} ports")
        await self.ports[frame.plane].send(frame._replace(plane=0))

    async def accept(self) -> None:
        await gather(*(port.accept() for port in self.ports))

    async def monitor(self, listener: Callable[[Frame], None]) -> None:
        async def monitor_plane(plane: int, port: Port) -> None:
            await port.monitor(lambda frame: listener(frame._replace(plane=plane)))

        await gather(*(monitor_plane(plane, port) for plane, port in enumerate(self.ports)))
