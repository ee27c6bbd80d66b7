//! What passes one NIC's ports in a scenario, for a ladder diagram.

use mrc_bench::Sight;
use mrc_checker::FrameId;
use mrc_host::{Activity, Frame};
use mrc_registers::{Code, CompletionStatus, EventKind, PostStatus, WorkOpcode};

use crate::views::ladder::{Log, Rung, Way};

pub struct Ports {
    pub log: Log,
    /// They are numbered as its rule checker numbers them.
    frames: u64,
}

fn name<C: Code>(code: u8) -> &'static str {
    C::from_code(code).map_or("UNKNOWN", C::name)
}

impl Ports {
    pub fn new(rungs: usize) -> Self {
        Self {
            log: Log::new(rungs),
            frames: 0,
        }
    }

    pub fn see(&mut self, ns: u64, cycle: u64, sight: Sight<'_>) {
        if let Some(mut rung) = self.rung(ns, sight) {
            rung.cycle = Some(cycle);
            self.log.push(rung);
        }
    }

    fn rung(&mut self, ns: u64, sight: Sight<'_>) -> Option<Rung> {
        let told = |label, is_error| Some(Rung::host(ns, Way::NicToHost, label, is_error));
        match sight {
            Sight::Arrival(frame) if !frame.bytes.is_empty() => {
                Some(self.frame(ns, Way::In, frame))
            }
            Sight::Activity(Activity::Sent(frame)) => Some(self.frame(ns, Way::Out, frame)),
            Sight::Post(work) => {
                let (opcode, qp, length) = (name::<WorkOpcode>(work.opcode), work.qpn, work.length);
                let label = format!("post {opcode} qp={qp} len={length}");
                Some(Rung::host(ns, Way::HostToNic, label, false))
            }
            Sight::Activity(Activity::Result(it)) if it.status != PostStatus::Accepted as u8 => {
                told(
                    format!("refused qp={} {}", it.qpn, name::<PostStatus>(it.status)),
                    true,
                )
            }
            Sight::Activity(Activity::Completion(it)) => {
                let opcode = name::<WorkOpcode>(it.opcode);
                let status = name::<CompletionStatus>(it.status);
                let is_error = it.status != CompletionStatus::Success as u8;
                told(format!("{opcode} done qp={} {status}", it.qpn), is_error)
            }
            Sight::Activity(Activity::Event(it)) => told(
                format!("event {} qp={}", name::<EventKind>(it.kind), it.qpn),
                false,
            ),
            Sight::Activity(Activity::Written { address, bytes }) => {
                told(format!("{} bytes to {address:#x}", bytes.len()), false)
            }
            Sight::Activity(Activity::WriteFailed { address, .. }) => {
                told(format!("write to {address:#x} failed"), true)
            }
            _ => None,
        }
    }

    fn frame(&mut self, ns: u64, way: Way, frame: &Frame) -> Rung {
        self.frames += 1;
        let mut rung = Rung::bytes(ns, way, &frame.bytes, frame.bad);
        rung.frame = Some(FrameId {
            frame: self.frames,
            file: None,
        });
        rung
    }
}
