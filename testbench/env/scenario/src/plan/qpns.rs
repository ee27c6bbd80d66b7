//! The QP number of each slot of each NIC.

/// The first QPN of even and of odd NICs. They differ, so that a QPN used at the wrong end finds no
/// QP.
const QPN_BASES: [u32; 2] = [0x00_0100, 0xab_cd00];
/// The QPNs of NIC n + 2 start this far above the QPNs of NIC n.
const QPN_STRIDE: usize = 0x1000;
/// QPNs repeat after this many pairs of NICs.
const QPN_CYCLE: usize = 1024;
pub(crate) fn qpn(nic: usize, slot: usize) -> u32 {
    QPN_BASES[nic % 2] + (nic / 2 % QPN_CYCLE * QPN_STRIDE + slot) as u32
}

/// The slot that would have this QP number.
pub(crate) fn slot_of(nic: usize, qpn: u32) -> Option<usize> {
    Some(qpn.checked_sub(self::qpn(nic, 0))? as usize)
}
