//! Bins of the frames that pass the TX and RX ports.

use mrc_model::ports::Beat;
use mrc_model::{Inputs, Outputs};
use mrc_wire::{Frame, Headers, Icrc, Ip, NackReason, Opcode, PathMark, Syndrome, Transport};

use crate::bins::Bins;
use crate::plan::Group;

/// The most bytes kept of one frame, since a faulty NIC may never end it.
const MAX_FRAME_BYTES: usize = 16 << 10;

/// The frame in progress on each port.
#[derive(Default)]
pub struct Frames {
    tx: Vec<u8>,
    rx: Vec<u8>,
}

impl Frames {
    pub fn sample(&mut self, inputs: &Inputs, outputs: &Outputs, bins: &mut Bins) {
        if let Some(tx) = outputs.tx.as_ref().filter(|_| inputs.tx_ready) {
            collect_beat(&mut self.tx, &tx.beat, |frame| {
                sample_frame(frame, "tx", bins)
            });
        }
        if let Some(rx) = &inputs.rx {
            // What the parser throws away has its own bins, and exercises nothing behind it.
            collect_beat(&mut self.rx, &rx.beat, |frame| {
                if !rx.bad && frame.icrc() == Icrc::Good {
                    sample_frame(frame, "rx", bins);
                }
            });
        }
    }
}

fn collect_beat(bytes: &mut Vec<u8>, beat: &Beat, take: impl FnOnce(&Frame<'_>)) {
    if bytes.len() < MAX_FRAME_BYTES {
        bytes.extend_from_slice(beat.bytes());
    }
    if beat.last {
        if let Ok(frame) = Frame::parse(bytes) {
            take(&frame);
        }
        bytes.clear();
    }
}

fn sample_frame(frame: &Frame<'_>, direction: &str, bins: &mut Bins) {
    let (headers, is_tx) = (&frame.headers, direction == "tx");
    let (opcode, envelope) = (headers.bth.opcode, envelope(headers));
    if !Opcode::ALL.contains(&opcode) {
        return;
    }
    let envelopes = if is_tx {
        Group::TxEnvelope
    } else {
        Group::RxEnvelope
    };
    bins.cross(envelopes, opcode.0, envelope);
    match headers.transport {
        Transport::Write(write) => {
            let length = frame.payload().map_or(usize::MAX, <[u8]>::len);
            if let Some(edge) = [0, 1, 256, 512, 1024, 2048, 4095, 4096]
                .iter()
                .position(|&it| it == length)
            {
                bins.cross(Group::Payload, edge as u8, direction);
            }
            if is_tx {
                bins.cross(Group::Pad, envelope, (length.wrapping_neg() % 4) as u8);
                let (msn, rqmsn) = (write.meth.msn, write.meth.rqmsn);
                let takes_rqmsn = write.immdt.is_some() && rqmsn == u16::MAX;
                bins.each(
                    Group::Wrap,
                    [("msn", msn == u16::MAX), ("rqmsn", takes_rqmsn)],
                );
            }
        }
        Transport::Nack(neth) => {
            let reason = NackReason::ALL
                .iter()
                .position(|&it| it == neth.nack_reason);
            let reason = reason.unwrap_or(NackReason::ALL.len());
            bins.cross(Group::NackReason, reason as u8, direction);
        }
        Transport::Ack(aeth) => bins.cross(Group::Syndrome, syndrome(aeth.syndrome()), direction),
        Transport::Sack(seth, state) => {
            let traits = [
                ("clean", seth.m() == PathMark::None),
                ("marked", seth.m() == PathMark::SkipOnce),
                ("bad_path", seth.m() == PathMark::AlwaysSkip),
                ("probe_reply", seth.pr()),
                ("penalty", state.rcv_cwnd_pen() > 0),
                ("mpr", seth.mpr > 0),
                ("for_retransmission", headers.bth.rtx()),
            ];
            for (name, _) in traits.into_iter().filter(|&(_, holds)| holds) {
                bins.cross(Group::Sack, name, direction);
            }
        }
        _ => {}
    }
}

fn envelope(headers: &Headers) -> &'static str {
    match (&headers.srv6, &headers.ip) {
        (Some(srv6), _) if srv6.routing.is_some() => "srv6_srh",
        (Some(_), _) => "srv6",
        (None, Ip::V4(_)) => "ipv4",
        (None, Ip::V6(_)) => "ipv6",
    }
}

fn syndrome(syndrome: Syndrome) -> &'static str {
    match syndrome {
        Syndrome::NAK_INVALID_REQUEST => "invalid_request",
        Syndrome::NAK_REMOTE_ACCESS => "access_error",
        Syndrome::NAK_REMOTE_OPERATION => "operational_error",
        _ if syndrome.is_ack() => "ack",
        _ => "other",
    }
}
