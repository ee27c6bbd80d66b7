//! What passes one NIC's ports in a scenario, for a ladder diagram.

use mrc_bench::NicEvent;
use mrc_checker::FrameId;
use mrc_host::{Activity, Frame};
use mrc_registers::{Code, CompletionStatus, EventKind, PostStatus, WorkOpcode};

use crate::views::ladder::{Arrow, ArrowLog, Direction};

pub struct Ports {
    pub log: ArrowLog,
    /// How many frames have passed, which numbers them as the NIC's rule checker does.
    frames: u64,
}

fn name<C: Code>(code: u8) -> &'static str {
    C::from_code(code).map_or("UNKNOWN", C::name)
}

impl Ports {
    pub fn new(arrows: usize) -> Self {
        Self {
            log: ArrowLog::new(arrows),
            frames: 0,
        }
    }

    pub fn nic_event(&mut self, ns: u64, cycle: u64, event: NicEvent<'_>) {
        if let Some(mut arrow) = self.arrow(ns, event) {
            arrow.cycle = Some(cycle);
            self.log.push(arrow);
        }
    }

    fn arrow(&mut self, ns: u64, event: NicEvent<'_>) -> Option<Arrow> {
        let to_host =
            |label, is_error| Some(Arrow::host(ns, Direction::NicToHost, label, is_error));
        match event {
            NicEvent::Arrival(frame) if !frame.bytes.is_empty() => {
                Some(self.frame(ns, Direction::In, frame))
            }
            NicEvent::Activity(Activity::Sent(frame)) => {
                Some(self.frame(ns, Direction::Out, frame))
            }
            NicEvent::Post(work) => {
                let (opcode, qp, length) = (name::<WorkOpcode>(work.opcode), work.qpn, work.length);
                let label = format!("post {opcode} qp={qp} len={length}");
                Some(Arrow::host(ns, Direction::HostToNic, label, false))
            }
            NicEvent::Activity(Activity::Result(it)) if it.status != PostStatus::Accepted as u8 => {
                to_host(
                    format!("refused qp={} {}", it.qpn, name::<PostStatus>(it.status)),
                    true,
                )
            }
            NicEvent::Activity(Activity::Completion(it)) => {
                let opcode = name::<WorkOpcode>(it.opcode);
                let status = name::<CompletionStatus>(it.status);
                let is_error = it.status != CompletionStatus::Success as u8;
                to_host(format!("{opcode} done qp={} {status}", it.qpn), is_error)
            }
            NicEvent::Activity(Activity::Event(it)) => to_host(
                format!("event {} qp={}", name::<EventKind>(it.kind), it.qpn),
                false,
            ),
            NicEvent::Activity(Activity::Written { address, bytes }) => {
                to_host(format!("{} bytes to {address:#x}", bytes.len()), false)
            }
            NicEvent::Activity(Activity::WriteFailed { address, .. }) => {
                to_host(format!("write to {address:#x} failed"), true)
            }
            _ => None,
        }
    }

    fn frame(&mut self, ns: u64, direction: Direction, frame: &Frame) -> Arrow {
        self.frames += 1;
        let mut arrow = Arrow::bytes(ns, direction, &frame.bytes, frame.bad);
        arrow.frame = Some(FrameId {
            frame: self.frames,
            file: None,
        });
        arrow
    }
}
