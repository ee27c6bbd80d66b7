//! The outer header, whose destination spells out a frame's path (SR-1, SR-6, SR-7).

use mrc_registers::Envelope;
use mrc_wire::{Ipv6, SegmentRouting, Srv6};

use crate::messages::{Frame, Slot};
use crate::ports::Srv6InsertTrace;

/// What goes before `inner`, if the frame's envelope has SRv6.
pub fn encapsulate(frame: &Frame, inner: Ipv6) -> Option<Srv6> {
    let dst = (frame.route.usid_template | frame.path.usid).into();
    let segment = (frame.route.segment_template | frame.path.segment).into();
    let routing = match frame.route.envelope {
        Envelope::Srv6 => None,
        Envelope::Srv6Srh => Some(SegmentRouting::new(segment, 1)),
        Envelope::Srv6SrhCopy => Some(SegmentRouting::new(dst, 0)),
        _ => return None,
    };
    Some(Srv6 {
        outer: Ipv6 { dst, ..inner },
        routing,
    })
}

pub fn trace(qp: Slot, srv6: &Srv6) -> Srv6InsertTrace {
    Srv6InsertTrace {
        qp,
        destination: srv6.outer.dst.into(),
        segment: srv6.routing.map_or(0, |routing| routing.segment.into()),
    }
}
