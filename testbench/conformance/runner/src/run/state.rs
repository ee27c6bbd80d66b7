//! The state of a run: the QP, its memory, the peer's view of the traffic, and the captures.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use mrc_wire::Psn;

use super::memory::Memory;
use super::peer::{Arrival, Inbound, MessageLayout, Outbound, PeerMessage};
use super::proxy::DeviceProxy;
use super::qp_setup;
use super::record::{EventBody, Happening, Packet, TimedEvent};
use super::stop::Stop;
use crate::format::ParsedVector;
use crate::format::field::Subject;
use crate::format::message::{Message, PeerWrite, Post};
use crate::format::step::Inject;
use crate::{Connection, Profile, QpSetup, Work, Write};

/// Where the device's writes go, unless the script says otherwise.
const REMOTE_ADDRESS: u64 = 0x7F00_0000_0000;
const REMOTE_KEY: u32 = 0x00C0_FFEE;
/// The most `[[peer.write]]` messages of one QP: as many as a file can spell out.
const MAX_PEER_MESSAGES: usize = 200_000;

/// `qp`, `connection`, `outbound` and `inbound` are those of the [selected](Self::select) QP.
pub(super) struct RunState {
    pub profile: Profile,
    /// The index of the selected QP.
    pub qp_index: u8,
    pub other_qps: Vec<OtherQp>,
    /// How often the step in progress has been played before, under its `count`.
    pub index: u32,
    pub qp: QpSetup,
    pub connection: Connection,
    pub origin: Psn,
    pub memory: Memory,
    pub outbound: Outbound,
    pub inbound: Inbound,
    pub captures: HashMap<String, Arc<TimedEvent>>,
    pub frames_injected: u16,
    posts: u64,
}

impl ParsedVector {
    /// The PSN that `+0` stands for. It takes the first of a run's random numbers.
    pub(super) fn psn_origin(&self, rng: &mut Rng) -> Psn {
        Psn::new(self.header.psn_origin.unwrap_or(rng.u32(..)))
    }
}

impl RunState {
    pub async fn set_up(
        vector: &ParsedVector,
        device: &DeviceProxy,
        profile: Profile,
        mut rng: Rng,
    ) -> Result<Self, Stop> {
        if let Some(skip_reason) = qp_setup::skip_reason(vector, &profile) {
            return Err(Stop::Skipped(skip_reason));
        }
        let origin = vector.psn_origin(&mut rng);
        let qp = qp_setup::qp_setup(vector, &profile, origin, rng.u64(..));
        let (connection, mut other_qps) = (device.set_up(&qp).await?, Vec::new());
        for index in 1..vector.header.qps {
            let other = qp_setup::later_qp(&qp, index);
            let connection = device.set_up(&other).await?;
            other_qps.push(OtherQp::new(index, other, connection));
        }
        let region_size = vector.header.region_size().0 as u32;
        let mut state = Self {
            qp_index: 0,
            other_qps,
            index: 0,
            connection,
            memory: Memory::set_up(device, region_size, &mut rng).await?,
            outbound: Outbound::new(Psn::new(qp.sq_psn)),
            inbound: Inbound::new(Psn::new(qp.rq_psn), qp.mpr),
            captures: HashMap::new(),
            frames_injected: 0,
            posts: 0,
            profile,
            qp,
            origin,
        };
        for write in &vector.peer_writes {
            let at = |stop: Stop| stop.at(&format!("line {}", write.place.line()));
            state.add_peer_messages(write).map_err(at)?;
        }
        state.select(0);
        Ok(state)
    }

    fn add_peer_messages(&mut self, write: &PeerWrite) -> Result<(), Stop> {
        self.select(write.qp);
        for index in 0..self.count(write.count.as_ref())? {
            self.index = index;
            let message = self.peer_message(write)?;
            self.inbound.messages.push(message);
        }
        self.index = 0;
        match self.inbound.messages.len() {
            ..=MAX_PEER_MESSAGES => Ok(()),
            _ => Err(Stop::Fault(format!(
                "a peer can have {MAX_PEER_MESSAGES} writes at most"
            ))),
        }
    }

    /// Lays a message out after `previous`.
    fn span(
        &self,
        message: &Message,
        previous: Option<&MessageLayout>,
        start: u32,
    ) -> Result<MessageLayout, Stop> {
        let offset = message.offset.as_ref().map(|it| self.size("offset", it));
        let after = previous.map_or(0, |span| span.offset + span.length);
        Ok(MessageLayout {
            first_psn: previous.map_or(Psn::new(start), MessageLayout::next_psn),
            offset: offset.unwrap_or(Ok(after))?,
            length: self.size("length", &message.length)?,
            pmtu: self.qp.pmtu.into(),
        })
    }

    fn peer_message(&self, write: &PeerWrite) -> Result<PeerMessage, Stop> {
        let previous = self.inbound.messages.last();
        let mut span = self.span(&write.message, previous.map(|it| &it.span), self.qp.rq_psn)?;
        if let Some(psn) = &write.first_psn {
            span.first_psn = Psn::new(self.number(psn)? as u32);
        }
        let next_rqmsn = |it: &PeerMessage| it.rqmsn.wrapping_add(it.immediate.is_some().into());
        Ok(PeerMessage {
            span,
            region: write.region,
            msn: previous.map_or(self.qp.first_msn, |it| it.msn.wrapping_add(1)),
            rqmsn: previous.map_or(self.qp.first_rqmsn, next_rqmsn),
            immediate: write.message.immediate,
        })
    }

    pub fn work_for(&mut self, post: &Post) -> Result<Work, Stop> {
        self.posts += 1;
        let wr_id = post.wr_id.unwrap_or(self.posts);
        let Some(message) = &post.write else {
            return Ok(Work::Receive { wr_id });
        };
        let mut span = self.span(message, self.outbound.posted.last(), self.qp.sq_psn)?;
        let (source, room) = (self.memory.source.region, self.memory.source.initial.len());
        if message.offset.is_none() && span.offset + span.length > room {
            span.offset = 0;
        }
        if span.offset + span.length > room {
            let cause = format!("the write does not fit in the source region of {room} bytes");
            return Err(Stop::Fault(cause));
        }
        self.outbound.posted.push(span);
        Ok(Work::Write(Write {
            wr_id,
            signalled: true,
            local_address: source.address + span.offset as u64,
            lkey: source.key,
            length: span.length as u32,
            remote_address: post.va.unwrap_or(REMOTE_ADDRESS + span.offset as u64),
            rkey: post.rkey.unwrap_or(REMOTE_KEY),
            immediate: message.immediate,
        }))
    }

    /// What the device's packet with this PSN should carry.
    pub fn posted_payload(&self, psn: Psn) -> Option<&[u8]> {
        let bytes = (self.outbound.posted.iter()).find_map(|span| span.bytes_of(psn))?;
        Some(&self.memory.source.initial[bytes])
    }

    /// The peer's packet with this PSN: its message, its place in the region, and its payload.
    pub fn peer_packet(&self, psn: Psn) -> Result<(&PeerMessage, Range<usize>, Vec<u8>), Stop> {
        let mut messages = self.inbound.messages.iter();
        let found = messages.find_map(|message| Some((message, message.span.bytes_of(psn)?)));
        let (message, bytes) = found.ok_or_else(|| {
            Stop::Fault(format!(
                "no [[peer.write]] has the PSN {}",
                self.show_psn(psn)
            ))
        })?;
        let rng = Rng::with_seed(self.qp.seed ^ u64::from(psn.get()));
        let payload = self
            .memory
            .buffer(message.region)
            .payload(bytes.start, bytes.len(), rng);
        Ok((message, bytes, payload))
    }

    pub fn observed(&mut self, at: Duration, body: EventBody, call: usize) -> Arc<TimedEvent> {
        match body {
            EventBody::Packet(mut write) if write.subject() == Subject::Write => {
                self.outbound.count(&mut write);
                let (psn, body) = (write.psn(), EventBody::Packet(write));
                let record = Arc::new(TimedEvent { at, body, call });
                self.outbound.latest.insert(psn, record.clone());
                record
            }
            body => Arc::new(TimedEvent { at, body, call }),
        }
    }

    pub fn injected(&mut self, inject: &Inject, packet: Packet, at: Duration) -> Happening {
        self.frames_injected = self.frames_injected.wrapping_add(1);
        let dscp = packet.word(&packet.outermost("dscp")) as u8;
        let is_trimmed = inject.trim_to.is_some()
            || [
                self.profile.code_points().trimmed,
                self.profile.code_points().trimmed_lasthop,
            ]
            .contains(&dscp);
        if inject.subject == Subject::Write && !is_trimmed && packet.icrc_ok() {
            let arrival = Arrival {
                at,
                plane: packet.plane,
                is_legal: (inject.fields.iter().chain(&inject.in_flight))
                    .all(|(field, _)| may_take_any_value(field.name())),
            };
            self.inbound.arrive(packet.psn(), arrival);
        }
        let body = EventBody::Packet(packet.into());
        let frame = Arc::new(TimedEvent { at, body, call: 0 });
        if let Some(name) = &inject.capture {
            self.captures.insert(name.clone(), frame.clone());
        }
        Happening::Injected { frame, is_trimmed }
    }
}

/// Whether a write with a good iCRC is legal with any value in this field.
fn may_take_any_value(field: &str) -> bool {
    let endings = [
        "ecn",
        "flow_label",
        "hop_limit",
        "ttl",
        "icrc_ok",
        "tx_timestamp",
        "tsr",
    ];
    let names = [
        "bth.psn",
        "bth.ackreq",
        "bth.rtx",
        "udp.sport",
        "entropy",
        "plane",
    ];
    names.contains(&field) || endings.iter().any(|ending| field.ends_with(ending))
}

/// A QP that is not the selected one. [`RunState`] holds the same fields for the selected one.
pub(super) struct OtherQp {
    pub index: u8,
    pub qp: QpSetup,
    pub connection: Connection,
    pub outbound: Outbound,
    pub inbound: Inbound,
}

impl OtherQp {
    pub fn new(index: u8, qp: QpSetup, connection: Connection) -> Self {
        Self {
            index,
            outbound: Outbound::new(Psn::new(qp.sq_psn)),
            inbound: Inbound::new(Psn::new(qp.rq_psn), qp.mpr),
            qp,
            connection,
        }
    }
}
