"""Turns the SystemRDL into a pyuvm register model, and joins that to AXI4-Lite."""

import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cocotbext.axi import AxiLiteMaster, AxiResp
from peakrdl_pyuvm.exporter import PyUVMExporter
from pyuvm import (
    uvm_access_e,
    uvm_driver,
    uvm_reg_adapter,
    uvm_reg_bus_op,
    uvm_sequence_item,
    uvm_status_e,
)
from systemrdl.node import AddrmapNode


def export(description: AddrmapNode) -> Any:
    """The `uvm_reg_block` that `peakrdl pyuvm` would write, built and locked."""
    with TemporaryDirectory() as folder:
        source = str(Path(folder, "mrc_nic_model.py"))
        PyUVMExporter().export(description, source, reuse_class_definitions=False)
        model = runpy.run_path(source)[description.inst_name]("registers")
    model.build()
    model.lock_model()
    model.reset()
    return model


class Access(uvm_sequence_item):
    operation: uvm_reg_bus_op


class AxiLiteAdapter(uvm_reg_adapter):
    """The item carries the operation itself, which the driver completes."""

    def reg2bus(self, rw: uvm_reg_bus_op) -> Access:
        access = Access("access")
        access.operation = rw
        return access

    def bus2reg(self, bus_item: Any, rw: uvm_reg_bus_op) -> None:
        rw.data, rw.status = bus_item.operation.data, bus_item.operation.status


class AxiLiteDriver(uvm_driver):
    master: AxiLiteMaster

    async def run_phase(self) -> None:
        while True:
            operation = (await self.seq_item_port.get_next_item()).operation
            if operation.kind == uvm_access_e.UVM_WRITE:
                reply = await self.master.write(
                    operation.addr, operation.data.to_bytes(4, "little")
                )
            else:
                reply = await self.master.read(operation.addr, 4)
                operation.data = int.from_bytes(reply.data, "little")
            is_ok = reply.resp == AxiResp.OKAY
            operation.status = uvm_status_e.UVM_IS_OK if is_ok else uvm_status_e.UVM_NOT_OK
            self.seq_item_port.item_done()
