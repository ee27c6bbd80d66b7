//! The cycle-accurate golden model of the MRC NIC.
