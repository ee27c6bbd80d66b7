//! The MRC NIC's RTL under Verilator, behind the model's ports.
