//! Bins that one frame decides.

use mrc_wire::{Frame, Headers, Ip, NackReason, PathMark, Syndrome, Transport};

use crate::bins::Bins;
use crate::plan::protocol::Group;

pub fn sample(frame: &Frame<'_>, is_rx: bool, bins: &mut Bins<Group>) {
    let headers = &frame.headers;
    let envelope = envelope(headers);
    let envelopes = match is_rx {
        true => Group::RxEnvelope,
        false => Group::TxEnvelope,
    };
    bins.hit(envelopes, (headers.bth.opcode.0, envelope));
    match headers.transport {
        Transport::Write(write) => {
            if let Some(edge) = frame.payload().and_then(|it| payload_edge(it.len())) {
                bins.hit(Group::Payload, (edge, is_rx));
            }
            if !is_rx {
                bins.hit(Group::Pad, (envelope, headers.bth.pad()));
                let (msn, rqmsn) = (write.meth.msn, write.meth.rqmsn);
                let takes_rqmsn = write.immdt.is_some() && rqmsn == u16::MAX;
                bins.each(
                    Group::Wrap,
                    [("msn", msn == u16::MAX), ("rqmsn", takes_rqmsn)],
                );
            }
        }
        Transport::Nack(neth) => bins.hit(Group::NackReason, (reason(neth.nack_reason), is_rx)),
        Transport::Ack(aeth) => bins.hit(Group::Syndrome, (syndrome(aeth.syndrome()), is_rx)),
        Transport::Sack(seth, state) => {
            let contents = [
                ("clean", seth.m() == PathMark::None),
                ("marked", seth.m() == PathMark::SkipOnce),
                ("bad_path", seth.m() == PathMark::AlwaysSkip),
                ("probe_reply", seth.pr()),
                ("penalty", state.rcv_cwnd_pen() > 0),
                ("mpr", seth.mpr > 0),
                ("for_retransmission", headers.bth.rtx()),
            ];
            bins.each(
                Group::Sack,
                contents.map(|(it, holds)| ((it, is_rx), holds)),
            );
        }
        _ => {}
    }
}

pub fn envelope(headers: &Headers) -> &'static str {
    match (&headers.srv6, &headers.ip) {
        (Some(srv6), _) if srv6.routing.is_some() => "srv6_srh",
        (Some(_), _) => "srv6",
        (None, Ip::V4(_)) => "ipv4",
        (None, Ip::V6(_)) => "ipv6",
    }
}

fn payload_edge(bytes: usize) -> Option<&'static str> {
    Some(match bytes {
        0 => "0",
        1 => "1",
        256 => "256",
        512 => "512",
        1024 => "1024",
        2048 => "2048",
        4095 => "4095",
        4096 => "4096",
        _ => return None,
    })
}

pub fn reason(reason: NackReason) -> &'static str {
    match reason {
        NackReason::TRIMMED => "trimmed",
        NackReason::TRIMMED_LASTHOP => "trimmed_lasthop",
        NackReason::NO_BITMAP => "no_bitmap",
        NackReason::NO_PKT_BUFFER => "no_pkt_buffer",
        NackReason::NO_RESOURCE => "no_resource",
        NackReason::PSN_OOR_WINDOW => "psn_oor_window",
        NackReason::UNEXP_EVENT => "unexp_event",
        _ => "reserved",
    }
}

pub fn syndrome(syndrome: Syndrome) -> &'static str {
    match syndrome {
        Syndrome::NAK_INVALID_REQUEST => "invalid_request",
        Syndrome::NAK_REMOTE_ACCESS => "access_error",
        Syndrome::NAK_REMOTE_OPERATION => "operational_error",
        _ if syndrome.is_ack() => "ack",
        _ => "other",
    }
}

/// What drew a SACK.
pub fn trigger(is_for_probe: bool, rtx: bool) -> &'static str {
    match (is_for_probe, rtx) {
        (true, _) => "probe",
        (false, true) => "resend",
        (false, false) => "first_try",
    }
}
