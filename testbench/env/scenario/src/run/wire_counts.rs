//! Counts what the frames at the NICs' ports show: the `wire` counters.

use mrc_fabric::Arrival;
use mrc_wire::{EntropyOrder, Frame, Ip, Transport};

use crate::counters::{WireCounts, WritePath};

const MAX_PSN: u32 = 0xff_ffff;

/// Counts a frame that has reached a NIC.
pub(crate) fn count_arrival(
    nic: usize,
    arrival: &Arrival,
    frame: &Frame<'_>,
    counts: &mut WireCounts,
) {
    let headers = &frame.headers;
    if arrival.bad_fcs || frame.payload().is_none() {
        return;
    }
    if let Transport::Sack(seth, state) = headers.transport {
        counts.penalties += u64::from(state.rcv_cwnd_pen() > 0);
        let timestamp = if seth.pr() { 0 } else { state.tx_timestamp };
        counts.peak_sack_timestamp = counts.peak_sack_timestamp.max(timestamp.into());
    }
    if !headers.bth.opcode.is_write() {
        return;
    }
    counts.write_paths.insert(WritePath {
        ends: [arrival.from as u32, nic as u32],
        plane: arrival.plane as u8,
        path: arrival.path as u32,
        entropy: headers.entropy(EntropyOrder::PortHigh).get(),
    });
    *match (&headers.srv6, &headers.ip) {
        (Some(srv6), _) if srv6.routing.is_some() => &mut counts.srv6_srh,
        (Some(_), _) => &mut counts.srv6,
        (None, Ip::V4(_)) => &mut counts.ipv4,
        (None, Ip::V6(_)) => &mut counts.ipv6,
    } += 1;
    if let Some(count) = counts.by_switches.get_mut(arrival.switches - 1) {
        *count += 1;
    }
    counts.psn_wraps += u64::from(headers.bth.psn.get() == MAX_PSN);
}
