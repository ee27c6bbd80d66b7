//! Counts what the frames at the NICs' ports show: the `wire` counters, and retransmissions.

use mrc_fabric::Arrival;
use mrc_host::Frame;
use mrc_wire::{EntropyOrder, Ip, Transport};

use crate::counters::{WireCounts, WritePath};

const MAX_PSN: u32 = 0xff_ffff;
/// Whether `frame` is a write with `rtx` set.
pub(crate) fn is_retransmission(frame: &Frame) -> bool {
    let bth = mrc_wire::Frame::parse(&frame.bytes).map(|parsed| parsed.headers.bth);
    bth.is_ok_and(|bth| bth.opcode.is_write() && bth.rtx())
}

/// Counts a frame that has reached a NIC.
pub(crate) fn count_arrival(nic: usize, arrival: &Arrival, frame: &Frame, counts: &mut WireCounts) {
    let Ok(parsed) = mrc_wire::Frame::parse(&frame.bytes) else {
        return;
    };
    let headers = &parsed.headers;
    if frame.bad || parsed.payload().is_none() {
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
        plane: frame.plane,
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
