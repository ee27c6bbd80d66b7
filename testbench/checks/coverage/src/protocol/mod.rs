//! Samples the protocol's bins from frames and host events alone.

mod device;
mod frames;
mod paths;
mod receiver;
mod sender;
mod seq;

use std::collections::BTreeMap;
use std::net::IpAddr;

use mrc_verbs::{Completion, Dscps, QpEvent, Work};
use mrc_wire::{Frame, Icrc, Opcode, Qpn};

use crate::bins::Bins;
use crate::coverage::Coverage;
use crate::layout::Layout;
use crate::plan::{Part, protocol::Group};
pub use device::Connection;
use device::Device;

/// Further devices of a capture hit only the bins of single frames.
const MAX_DEVICES: usize = 4096;

/// A frame at a device's port, with a good FCS.
#[derive(Clone, Copy, Debug)]
pub struct PortFrame<'a> {
    /// The frame.
    pub frame: &'a Frame<'a>,
    /// The device received the frame, and did not send it.
    pub is_received: bool,
    /// The frame's plane.
    pub plane: u8,
    /// The number of bytes at the frame's end that a capture left out.
    pub uncaptured: usize,
}

/// Hits of one bin.
#[derive(Clone, Debug)]
pub struct Hits {
    /// The bin's name.
    pub bin: String,
    /// The name of the bin's group.
    pub group: &'static str,
    /// The name of each of the group's axes, and the bin's index on it.
    pub indices: Vec<(&'static str, usize)>,
    /// How many hits there were.
    pub count: u64,
}

/// The coverage of the protocol at any design. It judges nothing, and takes any traffic.
#[derive(Default)]
pub struct ProtocolSampler {
    /// The code points, of which those of trimmed packets matter. Without them a write counts as
    /// trimmed only if it is shorter than its UDP length.
    pub dscp: Dscps<Option<u8>>,
    bins: Bins<Group>,
    /// The counts at the last call of [`Self::take_hits`].
    taken: Vec<u64>,
    device: Device,
    /// The devices of a capture, by address.
    others: BTreeMap<IpAddr, Device>,
}

impl ProtocolSampler {
    /// `mpr` is the PSN window, in units of 128 packets, of a QP that is not declared. Without it,
    /// the edges of that window are known only under Dynamic MPR.
    pub fn new(dscp: Dscps<Option<u8>>, mpr: Option<u8>) -> Self {
        let mut sampler = Self {
            dscp,
            ..Self::default()
        };
        sampler.device.mpr = mpr;
        sampler
    }

    /// Takes a frame of the one device that also has the host events. Returns whether it counted,
    /// which one with a bad iCRC does not.
    pub fn frame(&mut self, seen: PortFrame<'_>) -> bool {
        sample(seen, Some(&mut self.device), &self.dscp, &mut self.bins)
    }

    /// Takes a frame of a capture, which may hold many devices. Its address tells whose it is.
    pub fn captured(&mut self, seen: PortFrame<'_>) {
        let ip = &seen.frame.headers.ip;
        let address = if seen.is_received { ip.dst() } else { ip.src() };
        let has_room = self.others.len() < MAX_DEVICES || self.others.contains_key(&address);
        let device = has_room.then(|| {
            let device = self.others.entry(address).or_default();
            device.mpr = self.device.mpr;
            device
        });
        sample(seen, device, &self.dscp, &mut self.bins);
    }

    /// The host has set a QP up, and so has reset any earlier one of that number. This is optional,
    /// and tells the QP's windows and first PSNs.
    pub fn connect(&mut self, qp: &Connection) {
        self.reset(qp.qpn);
        self.start_receiving(qp);
        self.start_sending(qp);
    }

    pub(crate) fn start_receiving(&mut self, qp: &Connection) {
        self.device.expect(qp);
    }

    pub(crate) fn start_sending(&mut self, qp: &Connection) {
        self.device.declare(qp);
    }

    /// The host has moved a QP to ERROR.
    pub(crate) fn stop(&mut self, qpn: Qpn) {
        self.device.end(qpn, None, &mut self.bins);
    }

    pub(crate) fn reset(&mut self, qpn: Qpn) {
        self.stop(qpn);
        self.device.drop_posts(qpn);
    }

    /// The device has accepted a work request.
    pub fn post(&mut self, qpn: Qpn, work: &Work) {
        self.device.post(qpn, work, &mut self.bins);
    }

    /// The device has completed a work request.
    pub fn complete(&mut self, qpn: Qpn, completion: &Completion) {
        self.device.complete(qpn, completion, &mut self.bins);
    }

    /// A QP has failed.
    pub fn qp_event(&mut self, qpn: Qpn, event: QpEvent) {
        self.device.end(qpn, Some(event), &mut self.bins);
    }

    /// The counts so far.
    pub fn coverage(&self) -> Coverage {
        Layout::of_protocol().coverage(self.counts())
    }

    /// The hits since the last call.
    pub fn take_hits(&mut self) -> Vec<Hits> {
        self.taken.resize(self.bins.counts().len(), 0);
        let cells = (Group::ALL.iter()).flat_map(|it| (0..it.cells()).map(move |cell| (it, cell)));
        let counts = self.bins.counts().iter().zip(&mut self.taken);
        let rises = counts.map(|(&count, taken)| count - std::mem::replace(taken, count));
        let risen = cells.zip(rises).filter(|&(_, count)| count > 0);
        Vec::from_iter(risen.filter_map(|((group, cell), count)| {
            let axes = group.axes.iter().map(|axis| axis.name());
            Some(Hits {
                bin: group.bin(cell)?,
                group: group.name,
                indices: axes.zip(group.indices(cell)).collect(),
                count,
            })
        }))
    }

    pub(crate) fn counts(&self) -> &[u64] {
        self.bins.counts()
    }
}

fn sample(
    seen: PortFrame<'_>,
    device: Option<&mut Device>,
    dscp: &Dscps<Option<u8>>,
    bins: &mut Bins<Group>,
) -> bool {
    let (frame, headers) = (seen.frame, &seen.frame.headers);
    let is_short = frame.udp_bytes().saturating_add(seen.uncaptured) < headers.udp.length.into();
    let is_trimmed = seen.is_received
        && headers.bth.opcode.is_write()
        && (is_short || dscp.is_trim(headers.dscp()));
    // What a receiver throws away exercises nothing behind its parser.
    let is_taken = || match frame.icrc() {
        Icrc::Good => true,
        Icrc::Absent => seen.uncaptured > 0,
        Icrc::Bad { .. } => false,
    };
    if !Opcode::ALL.contains(&headers.bth.opcode) || seen.is_received && !is_trimmed && !is_taken()
    {
        return false;
    }
    if !is_trimmed {
        frames::sample(frame, seen.is_received, bins);
    }
    match device {
        Some(device) if seen.is_received => device.received(headers, is_trimmed, bins),
        Some(device) => device.sent(headers, seen.plane, bins),
        None => {}
    }
    true
}
