"""Holds mrc_nic's registers to the pyuvm model that PeakRDL makes from their SystemRDL."""

import logging
from random import Random
from typing import Any

import cocotb
import pyuvm
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp
from pyuvm import uvm_reg, uvm_reg_data_t, uvm_sequencer, uvm_status_e, uvm_test
from register_model import AxiLiteAdapter, AxiLiteDriver, export
from systemrdl.compiler import RDLCompiler


def bits(register: uvm_reg, *accesses: str) -> int:
    """The mask of the fields that have one of these kinds of access."""
    fields = (it for it in register.get_fields() if it.get_access() in accesses)
    return sum((1 << it.get_n_bits()) - 1 << it.get_lsb_pos() for it in fields)


@pyuvm.test()
class Registers(uvm_test):
    dut: Any

    def build_phase(self) -> None:
        self.dut = cocotb.top
        compiler = RDLCompiler()
        compiler.compile_file(str(cocotb.plusargs["rdl"]))
        parameters: dict[str, Any] = {"PRESET": 1}  # fpga100, as in registers_top.
        self.description = compiler.elaborate(parameters=parameters).top
        self.model = export(self.description)
        self.registers: list[uvm_reg] = self.model.get_registers()
        self.sequencer = uvm_sequencer("sequencer", self)
        self.driver = AxiLiteDriver("driver", self)
        self.checks = 0
        self.faults: list[str] = []

    def connect_phase(self) -> None:
        logging.getLogger(f"cocotb.{self.dut._name}").setLevel(logging.WARNING)
        bus = AxiLiteBus.from_prefix(self.dut, "s_axil")
        self.driver.master = AxiLiteMaster(bus, self.dut.clk_i, self.dut.rst_ni, False)
        self.driver.seq_item_port.connect(self.sequencer.seq_item_export)
        self.model.get_default_map().set_sequencer(self.sequencer, AxiLiteAdapter("adapter"))

    async def run_phase(self) -> None:
        self.raise_objection()
        Clock(self.dut.clk_i, 4, "ns", impl="gpi").start()
        await self.check_reset()
        await self.check_unmapped_addresses()
        for register in self.registers:
            await self.check_access(register)
        await self.check_aliases()
        await self.check_lock()
        await self.check_command()
        await self.check_reset()  # Now that every register holds something else.
        self.drop_objection()

    def check_phase(self) -> None:
        for fault in self.faults:
            print(fault)
        verdict = "FAILED" if self.faults else "PASSED"
        print(f"{verdict}: {len(self.registers)} registers, {self.checks} checks", flush=True)
        assert not self.faults

    async def check_reset(self) -> None:
        self.dut.rst_ni.value = 0
        await ClockCycles(self.dut.clk_i, 4)
        self.dut.rst_ni.value = 1
        for register in self.registers:
            await self.expect_value("reset", register, register.get_reset())

    async def check_unmapped_addresses(self) -> None:
        mapped = {register.get_address() for register in self.registers}
        for address in range(0, 1 << len(self.dut.s_axil_araddr), 4):
            if address not in mapped:
                reply = await self.driver.master.read(address, 4)
                self.check(reply.resp == AxiResp.SLVERR, f"map: the model lacks {address:#05x}")

    async def check_access(self, register: uvm_reg) -> None:
        """Writes that set the NIC going are left to the later checks."""
        writable = bits(register, "RW", "W1S")
        if bits(register, "RO"):
            for value in (0, bits(register, "RO")):
                await self.expect_write("access", register, value, is_taken=False)
            await self.expect_value("access", register, register.get_reset())
        elif writable:
            ones = bits(register, "RW")
            for value in (0, ones):
                await self.expect_write("access", register, value, is_taken=True)
                await self.expect_value("access", register, value)
            for bit in (1 << n for n in range(register.get_n_bits()) if not writable >> n & 1):
                await self.expect_write("width", register, bit, is_taken=False)
            await self.expect_value("width", register, ones)
        else:
            self.check(register is self.model.COMMAND, f"access: {register.get_name()} is WO")

    async def check_aliases(self) -> None:
        random = Random(1)
        values = [(it, random.getrandbits(32) & bits(it, "RW")) for it in self.read_write()]
        for register, value in values:
            await self.expect_write("alias", register, value, is_taken=True)
        for register, value in values:
            await self.expect_value("alias", register, value)

    async def check_lock(self) -> None:
        """Once ENABLE is set, it stays so, and the fields that it locks keep their values."""
        enable = self.model.ENABLE
        self.check(bits(enable, "W1S") == 1, "access: ENABLE is not write-one-to-set")
        await self.expect_write("lock", enable, 1, is_taken=True)
        await self.expect_write("lock", enable, 0, is_taken=False)
        await self.expect_value("lock", enable, 1)
        for register in self.read_write():
            # The pyuvm model has no notion of a lock.
            is_locked = any(it.get_property("swwel") for it in self.fields(register))
            _, before = await register.read()
            after = before ^ bits(register, "RW")
            await self.expect_write("lock", register, after, is_taken=not is_locked)
            await self.expect_value("lock", register, before if is_locked else after)

    async def check_command(self) -> None:
        """COMMAND reads as 0, so its fields and codes show in COMMAND_STATUS."""
        command, status = self.model.COMMAND, self.model.COMMAND_STATUS
        operations = self.fields(command)[0].get_property("encode")
        statuses = self.fields(status)[0].get_property("encode")
        index, qps = command.index.get_lsb_pos(), self.model.QPS.get_reset()
        reset = operations["QP_RESET"].value << command.operation.get_lsb_pos()
        for value, name in ((reset | qps << index, "BAD_INDEX"), (0, "BAD_COMMAND"), (reset, "OK")):
            await self.expect_write("command", command, value, is_taken=name == "OK")
            await self.expect_value("command", status, statuses[name].value)
            await self.expect_value("command", command, 0)

    def read_write(self) -> list[uvm_reg]:
        return [register for register in self.registers if bits(register, "RW")]

    def fields(self, register: uvm_reg) -> Any:
        """The register's fields in the SystemRDL."""
        described: Any = self.description.get_child_by_name(register.get_name())
        return described.fields()

    async def expect_value(self, what: str, register: uvm_reg, expected: int) -> None:
        status, value = await register.read()
        found = f"{value:#x}" if status == uvm_status_e.UVM_IS_OK else "SLVERR"
        fault = f"{what}: {register.get_name()} reads {found}, not {expected:#x}"
        self.check(found == f"{expected:#x}", fault)

    async def expect_write(self, what: str, register: uvm_reg, value: int, is_taken: bool) -> None:
        if register.get_rights() == "RO":
            # The model would refuse this itself, and the RTL would never be asked.
            word = value.to_bytes(4, "little")
            reply = await self.driver.master.write(register.get_address(), word)
            was_taken = reply.resp == AxiResp.OKAY
        else:
            was_taken = await register.write(uvm_reg_data_t(value)) == uvm_status_e.UVM_IS_OK
        verb = "takes" if was_taken else "refuses"
        self.check(was_taken == is_taken, f"{what}: {register.get_name()} {verb} {value:#x}")

    def check(self, holds: bool, fault: str) -> None:
        self.checks += 1
        if not holds:
            self.faults.append(fault)
