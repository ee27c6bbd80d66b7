//! Builds the legal frame that an `inject` step starts from.

use mrc_wire::{
    Aeth, Bth, CcState, Dscp, Ecn, Eeth, Entropy, Erth, Eth, Headers, ImmDt, Ip, Ipv4, Ipv6, Mac,
    Meth, NackReason, Neth, Opcode, Peth, Psn, Qpn, Reth, SegmentRouting, Seth, Srv6, Syndrome,
    Transport, Tseth, Udp, Value, WriteHeaders,
};

use super::overrides::Overrides;
use super::record::Packet;
use super::state::RunState;
use super::stop::Stop;
use crate::format::field::Subject;
use crate::format::names::DscpClass;
use crate::format::step::Inject;
use crate::{Endpoint, Envelope};

/// What follows the UDP header, and how it travels.
struct Content {
    opcode: Opcode,
    psn: Psn,
    transport: Transport,
    payload: Vec<u8>,
    reflected: Reflected,
}

/// The fields that a reply reflects from its request.
#[derive(Clone, Copy, Default)]
struct Reflected {
    plane: u8,
    entropy: Entropy,
    timestamp: u16,
    rtx: bool,
    udp_length: Option<u16>,
}

impl RunState {
    /// Builds the step's frame. Returns the whole packet, and the bytes to send after any trimming.
    pub fn compose(
        &mut self,
        inject: &Inject,
        request: Option<&Packet>,
    ) -> Result<(Packet, Vec<u8>), Stop> {
        let overrides = Overrides::new(self, &inject.fields)?;
        let content = match inject.subject {
            Subject::Write => self.write(&overrides)?,
            Subject::Sack => self.sack(inject, &overrides, request)?,
            Subject::Nack => self.nack(&overrides, request),
            Subject::Probe => self.probe(&overrides),
            Subject::EndpointRequest => self.endpoint_request(&overrides),
            Subject::EndpointResponse => self.endpoint_response(request),
            _ => self.ack(&overrides, request),
        };
        let headers = self.headers(inject, &overrides, &content);
        let mut builder = headers.builder().payload(&content.payload);
        if let Some(length) = content.reflected.udp_length {
            builder = builder.udp_length(length);
        }
        let mut bytes = Vec::new();
        let layout = (builder.write_vec(&mut bytes)).map_err(|it| Stop::Fault(it.to_string()))?;
        let plane = overrides
            .word("plane")
            .map_or(content.reflected.plane, |plane| plane as u8);
        if plane >= self.profile.planes {
            let cause = format!("the device has no plane {plane}; set `needs.min_planes`");
            return Err(Stop::Fault(cause));
        }
        self.apply_overrides(inject, &overrides, Packet::new(plane, bytes, layout))
    }

    fn headers(&self, inject: &Inject, overrides: &Overrides, content: &Content) -> Headers {
        let (from, to) = (self.qp.peer, self.qp.local);
        let is_resend = overrides.word("bth.rtx") == Some(1);
        let (class, ecn) = match inject.subject {
            Subject::Write if is_resend => (DscpClass::TrimmableRetx, Ecn::Ect0),
            Subject::Write | Subject::Probe => (DscpClass::Trimmable, Ecn::Ect0),
            _ => (DscpClass::Control, Ecn::NotEct),
        };
        let dscp = Dscp::new(self.dscp(class));
        // Each frame has an entropy of its own, so that a reply shows which one it answers.
        let count = self.frames_injected;
        let own = Entropy::from_parts(
            0xC000 | count,
            (0x5000 ^ count).into(),
            self.entropy_order(),
        );
        let entropy = overrides.word("entropy").map_or(own, Entropy::new);
        let mut ipv6 = Ipv6::new(from.ipv6, to.ipv6);
        ipv6.set_dscp(dscp).set_ecn(ecn);
        ipv6.set_flow_label(entropy.flow_label(self.entropy_order()));
        let ipv4 = *Ipv4::new(from.ipv4, to.ipv4).set_dscp(dscp).set_ecn(ecn);
        let outer = |routing| {
            Some(Srv6 {
                outer: ipv6,
                routing,
            })
        };
        let (srv6, ip) = match inject.envelope.unwrap_or(self.qp.envelope) {
            Envelope::Ipv4 => (None, Ip::V4(ipv4)),
            Envelope::Ipv6 => (None, Ip::V6(ipv6)),
            Envelope::Srv6 => (outer(None), Ip::V6(ipv6)),
            Envelope::Srv6Srh => (outer(Some(SegmentRouting::new(to.ipv6, 0))), Ip::V6(ipv6)),
        };
        let qpn = match inject.subject.is_endpoint_operation() {
            true => Qpn::ENDPOINT,
            false => Qpn::new(self.connection.qpn),
        };
        let mut bth = Bth::new(content.opcode, qpn, content.psn);
        bth.set_rtx(content.reflected.rtx);
        bth.pkey = match inject.subject {
            Subject::Write | Subject::Ack => self.qp.pkey,
            _ => self.profile.control_pkey,
        };
        Headers {
            eth: Eth::new(mac(&from), mac(&to)),
            srv6,
            ip,
            udp: Udp::new(entropy.port(self.entropy_order()), self.profile.udp_port()),
            bth,
            transport: content.transport,
        }
    }

    fn write(&self, overrides: &Overrides) -> Result<Content, Stop> {
        let psn = overrides.psn("bth.psn").unwrap_or_default();
        let (message, bytes, mut payload) = self.peer_packet(psn)?;
        if let Some(Value::Bytes(bytes)) = overrides.value("payload.hex") {
            payload.clone_from(bytes);
        }
        if let Some(length) = overrides.word("payload.len") {
            payload.resize(length as usize, 0xA5);
        }
        let (span, region) = (message.span, self.memory.buffer(message.region).region);
        let is_last = psn + 1 == span.next_psn();
        let headers = WriteHeaders {
            meth: Meth {
                rqmsn: message.rqmsn,
                msn: message.msn,
            },
            tseth: overrides.has_any("tseth.").then(|| Tseth::new(0, false)),
            reth: Reth {
                va: region.address.wrapping_add(bytes.start as u64),
                rkey: region.key,
                dmalen: span.length as u32,
            },
            immdt: (message.immediate.filter(|_| is_last)).map(|value| ImmDt { value }),
        };
        Ok(Content {
            opcode: Opcode::write(psn == span.first_psn, is_last, message.immediate.is_some()),
            psn,
            transport: Transport::Write(headers),
            payload,
            reflected: Reflected::default(),
        })
    }

    fn probe(&self, overrides: &Overrides) -> Content {
        let mut peth = Peth {
            probe_id: self.frames_injected,
            spdcid: self.qp.peer.qpn as u16,
            dpdcid: self.connection.qpn as u16,
            ..Peth::default()
        };
        if overrides.has_any("peth.tx_timestamp") {
            peth.set_ftype(Tseth::FTYPE_TIMESTAMP);
        }
        control(
            Opcode::PROBE,
            Psn::new(0),
            Transport::Probe(peth),
            Reflected::default(),
        )
    }

    fn endpoint_request(&self, overrides: &Overrides) -> Content {
        let mut erth = Erth::default();
        if !overrides.has_any("erth.port_status_mask") {
            erth.set_op(Erth::EV_PROBE);
        }
        if overrides.has_any("erth.tx_timestamp") {
            erth.set_ftype(Tseth::FTYPE_TIMESTAMP);
        }
        let (id, request) = (
            Psn::new(self.frames_injected.into()),
            Transport::EndpointRequest(erth),
        );
        control(Opcode::ENDPOINT_REQUEST, id, request, Reflected::default())
    }

    fn endpoint_response(&self, request: Option<&Packet>) -> Content {
        let word = |name| request.map(|it| it.word(name));
        let mut eeth = Eeth {
            tx_timestamp: word("erth.tx_timestamp").unwrap_or(0) as u16,
            ..Eeth::default()
        };
        eeth.set_op(word("erth.op").map_or(Erth::EV_PROBE, |op| op as u8));
        let reflected = Reflected {
            plane: request.map_or(0, |it| it.plane),
            ..Reflected::default()
        };
        let id = Psn::new(word("bth.psn").unwrap_or(0) & 0xFFFF);
        control(
            Opcode::ENDPOINT_RESPONSE,
            id,
            Transport::EndpointResponse(eeth),
            reflected,
        )
    }

    fn ack(&mut self, overrides: &Overrides, request: Option<&Packet>) -> Content {
        let psn = overrides
            .psn("bth.psn")
            .or(request.map(Packet::psn))
            .unwrap_or_default();
        let syndrome = overrides
            .word("aeth.syndrome")
            .map_or(Syndrome::ACK, |it| Syndrome(it as u8));
        let good = if syndrome.is_ack() { psn } else { psn - 1 };
        self.outbound.acknowledge(good);
        let messages = self.outbound.messages_through(good);
        self.outbound.acked_messages = self.outbound.acked_messages.max(messages as usize);
        let aeth = Aeth::new(syndrome, messages);
        let reflected = Reflected {
            rtx: false,
            ..self.reflected(request, psn)
        };
        control(Opcode::ACK, psn, Transport::Ack(aeth), reflected)
    }

    fn nack(&mut self, overrides: &Overrides, request: Option<&Packet>) -> Content {
        let psn = overrides
            .psn("neth.nack_psn")
            .or(request.map(Packet::psn))
            .unwrap_or_default();
        let reason = NackReason(overrides.word("neth.nack_reason").unwrap_or(0) as u8);
        self.outbound.mark_nacked(psn);
        let mut reflected = self.reflected(request, psn);
        if matches!(reason, NackReason::TRIMMED | NackReason::TRIMMED_LASTHOP) {
            let trimmed = request.or(self.outbound.latest(psn));
            reflected.udp_length = trimmed.map(|write| write.word("udp.length") as u16);
        }
        let neth = Neth {
            entropy: reflected.entropy,
            tx_timestamp: reflected.timestamp,
            spdcid: self.connection.qpn as u16,
            dpdcid: self.qp.peer.qpn as u16,
            ..Neth::new(reason, psn)
        };
        control(Opcode::NACK, psn, Transport::Nack(neth), reflected)
    }

    fn sack(
        &mut self,
        inject: &Inject,
        overrides: &Overrides,
        request: Option<&Packet>,
    ) -> Result<Content, Stop> {
        let cack = overrides.psn("seth.cack_psn").unwrap_or(self.outbound.cack);
        let probe_id = request.and_then(|probe| probe.find("peth.probe_id"));
        let answers_probe = overrides
            .word("seth.pr")
            .map_or(probe_id.is_some(), |pr| pr == 1);
        let trigger = (overrides
            .word("seth.ack_psn_offset")
            .map(|offset| cack + offset))
        .or(overrides.psn("ack_psn"))
        .or(request.filter(|_| probe_id.is_none()).map(Packet::psn))
        .unwrap_or(cack);
        let offset = i16::try_from(trigger.offset_from(cack))
            .map_err(|_| Stop::Fault("`ack_psn` is too far from `seth.cack_psn`".into()))?;
        let base = cack + overrides.word("seth.sack_offset").unwrap_or(0);
        let arrived = (!answers_probe).then_some(trigger);
        let bitmap = match overrides.number("seth.sack_bitmap") {
            Some(bitmap) => bitmap as u64,
            None => self.bitmap(inject, cack, base, arrived)?,
        };
        self.outbound.acknowledge(cack);
        let reported = (0..u64::BITS)
            .filter(|bit| bitmap >> bit & 1 == 1)
            .map(|bit| base + bit);
        reported
            .chain(arrived)
            .for_each(|psn| self.outbound.mark_sacked(psn));

        let reflected = self.reflected(request, trigger);
        let mut seth = Seth {
            ack_psn_offset: probe_id.map_or(offset, |id| id as i16),
            entropy: reflected.entropy,
            spdcid: self.connection.qpn as u16,
            dpdcid: self.qp.peer.qpn as u16,
            cack_psn: cack,
            mpr: if self.qp.dynamic_mpr { self.qp.mpr } else { 0 },
            sack_bitmap: bitmap,
            ..Seth::default()
        };
        seth.set_pr(answers_probe);
        let mut state = CcState {
            tx_timestamp: reflected.timestamp,
            ..CcState::default()
        };
        state.set_ooo_count(self.outbound.out_of_order());
        state.set_rcvd_bytes(self.outbound.rcvd_bytes());
        Ok(control(
            Opcode::SACK,
            cack,
            Transport::Sack(seth, state),
            reflected,
        ))
    }

    /// A SACK bitmap of the listed PSNs, the trigger, and all up to `cack`.
    fn bitmap(
        &self,
        inject: &Inject,
        cack: Psn,
        base: Psn,
        trigger: Option<Psn>,
    ) -> Result<u64, Stop> {
        let listed = inject
            .sacked
            .as_ref()
            .map_or(Ok(Vec::new()), |set| self.psns(set))?;
        if let Some(&psn) = listed.iter().find(|psn| psn.since(base) >= u64::BITS) {
            let (psn, base) = (self.show_psn(psn), self.show_psn(base));
            return Err(Stop::Fault(format!(
                "a bitmap that starts at {base} has no bit for {psn}"
            )));
        }
        let is_set = |bit: &u32| {
            let psn = base + *bit;
            psn.offset_from(cack) <= 0 || trigger == Some(psn) || listed.contains(&psn)
        };
        Ok((0..u64::BITS).filter(is_set).map(|bit| 1 << bit).sum())
    }

    /// Reflects `request`, or else the latest transmission of `psn`.
    fn reflected(&self, request: Option<&Packet>, psn: Psn) -> Reflected {
        let reflect = |it: &Packet| Reflected {
            plane: it.plane,
            entropy: self.entropy(it),
            timestamp: (it.word("tseth.tx_timestamp") | it.word("peth.tx_timestamp")) as u16,
            rtx: it.word("bth.rtx") == 1,
            udp_length: None,
        };
        request
            .or(self.outbound.latest(psn))
            .map(reflect)
            .unwrap_or_default()
    }
}

fn control(opcode: Opcode, psn: Psn, transport: Transport, reflected: Reflected) -> Content {
    Content {
        opcode,
        psn,
        transport,
        payload: Vec::new(),
        reflected,
    }
}

fn mac(endpoint: &Endpoint) -> Mac {
    Mac::new(
        endpoint
            .mac
            .iter()
            .fold(0, |word, &byte| word << 8 | u64::from(byte)),
    )
}
