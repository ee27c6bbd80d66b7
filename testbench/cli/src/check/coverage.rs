//! `--coverage`: the protocol's bins, as a capture hits them.

use mrc_checker::{CapturedFrame, Direction, Profile, Trace, Vantage};
use mrc_coverage::{PortFrame, ProtocolSampler};
use mrc_wire::Frame;

/// Further interfaces count as the last of so many planes.
const MAX_PLANES: usize = 16;

pub struct CaptureCoverage {
    pub sampler: ProtocolSampler,
    udp_ports: Vec<u16>,
    vantage: Vantage,
    /// The file and interface of each plane.
    planes: Vec<(Option<u16>, Option<String>)>,
}

impl CaptureCoverage {
    pub fn new(profile: &Profile, trace: &Trace) -> Self {
        Self {
            sampler: ProtocolSampler::new(profile.dscp, profile.qp.mpr),
            udp_ports: profile.udp_ports.clone(),
            vantage: trace.vantage.clone(),
            planes: Vec::new(),
        }
    }

    /// Counts a frame for the NIC at which it was captured, or if there is none, for both its ends.
    pub fn frame(&mut self, captured: &CapturedFrame<'_>, interface: Option<&str>) {
        let frame = Frame::parse_if(captured.bytes, |port| self.udp_ports.contains(&port));
        let (Ok(frame), false) = (frame, captured.bad_fcs) else {
            return;
        };
        let ip = &frame.headers.ip;
        let (is_sent, is_received) = match (&self.vantage, captured.direction) {
            (Vantage::Nic(own), _) => (own.contains(&ip.src()), own.contains(&ip.dst())),
            (Vantage::ByDirection, Some(way)) => (way == Direction::Out, way == Direction::In),
            _ => (true, true),
        };
        let plane = self.plane(captured.id.file, interface);
        for (is_received, counts) in [(false, is_sent), (true, is_received)] {
            if counts {
                self.sampler.captured(PortFrame {
                    frame: &frame,
                    is_received,
                    plane,
                    uncaptured: captured.uncaptured,
                });
            }
        }
    }

    fn plane(&mut self, file: Option<u16>, interface: Option<&str>) -> u8 {
        let is_it = |it: &(_, Option<String>)| it.0 == file && it.1.as_deref() == interface;
        let known = self.planes.iter().position(is_it);
        if known.is_none() && self.planes.len() < MAX_PLANES {
            self.planes.push((file, interface.map(str::to_owned)));
        }
        known.unwrap_or(self.planes.len() - 1) as u8
    }
}
