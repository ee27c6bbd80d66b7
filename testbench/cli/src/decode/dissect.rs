//! Decides what a captured frame is: MRC or not, trimmed or whole, intact or damaged.

use std::fmt;

use mrc_capture::{NotEthernet, Record};
use mrc_checker::{is_plain_roce, snap_length_needed};
use mrc_wire::{ALTERNATE_PORT, Bth, Dscp, Field, Frame, Icrc, NotMrc, Part, ROCE_PORT, Value};

/// The numbers that MRC leaves to each network.
#[derive(clap::Args)]
pub struct Dissector {
    /// The UDP destination ports that carry MRC
    #[arg(long = "udp-port", value_name = "PORT", value_delimiter = ',')]
    #[arg(default_values_t = [ROCE_PORT, ALTERNATE_PORT])]
    ports: Vec<u16>,

    /// The DSCPs with which switches mark a trimmed packet
    #[arg(long = "trim-dscp", value_name = "DSCP", value_delimiter = ',')]
    #[arg(value_parser = clap::value_parser!(u8).range(..64))]
    #[arg(default_values_t = [Dscp::TRIMMED.get(), Dscp::TRIMMED_LASTHOP.get()])]
    trim_dscps: Vec<u8>,
}

/// An MRC packet from a capture.
pub struct Packet<'a> {
    pub frame: Frame<'a>,
    pub trimmed: bool,
    /// `None` if the capture left the iCRC out, which is no fault of the packet.
    pub icrc: Option<Icrc>,
    has_macs: bool,
}

/// Why a frame is not decoded.
#[derive(Debug, thiserror::Error)]
pub enum Skip {
    #[error(transparent)]
    NotEthernet(#[from] NotEthernet),
    #[error(transparent)]
    NotMrc(#[from] NotMrc),
    #[error("the capture's snap length cut it off in its {part} header")]
    SnapLength {
        part: Part,
        kept: usize,
        needed: usize,
    },
    #[error("plain RoCE, with opcode {} for QP {} and PSN {}", .0.opcode, .0.dqp, .0.psn)]
    PlainRoce(Bth),
}

impl Dissector {
    pub fn dissect<'a>(&self, record: &'a Record) -> Result<Packet<'a>, Skip> {
        let bytes = record.ethernet.as_deref().map_err(|&reason| reason)?;
        let snapped = record.uncaptured > 0;
        let frame = match Frame::parse_if(bytes, |port| self.ports.contains(&port)) {
            Err(NotMrc::Cut(part)) if snapped => {
                let (kept, needed) = (bytes.len(), snap_length_needed(bytes));
                return Err(Skip::SnapLength { part, kept, needed });
            }
            parsed => parsed?,
        };
        if is_plain_roce(frame.headers.bth.opcode) {
            return Err(Skip::PlainRoce(frame.headers.bth));
        }
        let trimmed = self.trim_dscps.contains(&frame.headers.dscp().get());
        let frame = if trimmed { frame.into_trimmed() } else { frame };
        let icrc = Some(frame.icrc()).filter(|&icrc| !(snapped && icrc == Icrc::Absent));
        Ok(Packet {
            frame,
            trimmed,
            icrc,
            has_macs: record.has_macs,
        })
    }
}

impl Packet<'_> {
    /// The fields that the capture really holds, in wire order.
    pub fn fields(&self) -> impl Iterator<Item = (&'static Field, Value)> {
        let captured = |field: &Field| self.has_macs || field.part() != Part::Eth;
        self.frame
            .fields()
            .filter(move |(field, _)| captured(field))
    }

    /// Whether the packet is too short for its own headers, with no trim or snap to blame.
    pub fn is_malformed(&self) -> bool {
        !self.trimmed && self.icrc.is_some() && self.frame.payload().is_none()
    }
}

/// Counts of what a capture held.
#[derive(Default)]
pub struct FrameCounts {
    decoded: u64,
    trimmed: u64,
    bad_icrc: u64,
    malformed: u64,
    uncaptured: u64,
    skipped: u64,
    plain_roce: u64,
    other_port: Option<u16>,
    /// The bytes that the snap length kept of a skipped frame, and those that MRC needs.
    snap: Option<(usize, usize)>,
}

impl FrameCounts {
    pub fn count(&mut self, packet: &Result<Packet<'_>, Skip>) {
        match packet {
            Ok(packet) => {
                self.decoded += 1;
                self.trimmed += u64::from(packet.trimmed);
                self.bad_icrc += u64::from(matches!(packet.icrc, Some(Icrc::Bad { .. })));
                self.malformed += u64::from(packet.is_malformed());
                self.uncaptured += u64::from(packet.icrc.is_none());
            }
            Err(skip) => {
                self.skipped += 1;
                match *skip {
                    Skip::NotMrc(NotMrc::Port(port)) => _ = self.other_port.get_or_insert(port),
                    Skip::SnapLength { kept, needed, .. } => {
                        self.snap = self.snap.max(Some((kept, needed)))
                    }
                    Skip::PlainRoce(_) => self.plain_roce += 1,
                    _ => {}
                }
            }
        }
    }
}

impl fmt::Display for FrameCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames = self.decoded + self.skipped;
        let plural = if frames == 1 { "" } else { "s" };
        write!(f, "{frames} frame{plural}: {} MRC", self.decoded)?;
        let kinds = [
            (self.trimmed, "trimmed"),
            (self.bad_icrc, "with a bad iCRC"),
            (self.malformed, "malformed"),
            (self.uncaptured, "not captured whole"),
        ];
        let seen = kinds.iter().filter(|(count, _)| *count > 0);
        let seen: Vec<_> = seen
            .map(|(count, kind)| format!("{count} {kind}"))
            .collect();
        if !seen.is_empty() {
            write!(f, " ({})", seen.join(", "))?;
        }
        write!(f, ", {} skipped", self.skipped)?;
        if self.plain_roce > 0 {
            write!(f, " ({} plain RoCE)", self.plain_roce)?;
        }
        if let Some((kept, needed)) = self.snap {
            write!(
                f,
                "\nThe snap length keeps {kept} bytes of a frame, and MRC needs {needed}"
            )?;
        }
        match self.other_port {
            Some(port) if self.decoded == 0 => {
                write!(
                    f,
                    "\nIf MRC runs on another UDP port here, name it: --udp-port {port}"
                )
            }
            _ => Ok(()),
        }
    }
}
