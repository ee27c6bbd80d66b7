//! Says which field made the partner drop a frame, what it held, and what was wanted.
//!
//! The NIC gives the verdict. `docs/design/blocks/receive.md` and `responder.md` list the grounds.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use mrc_host::Region;
use mrc_registers::{Envelope, RequestVerdict, RxVerdict, map};
use mrc_wire::{ALTERNATE_PORT, Frame, Headers, Icrc, Ip, Mac, ROCE_PORT, Transport};

use super::settings::{PMTU_UNIT, RegisterValues, value_of};

const MAX_FRAME_BYTES: usize = 4608;
/// Longer lists of what was wanted are cut.
const MAX_LISTED: usize = 8;

/// Why a frame was dropped.
#[derive(Clone)]
pub(super) struct Cause {
    /// The field at fault, as `decode` names it, if one is.
    pub field: Option<&'static str>,
    pub text: String,
}

fn wrong(field: &'static str, seen: impl Display, wanted: impl Display) -> Cause {
    Cause {
        field: Some(field),
        text: format!("{field} is {seen}; wanted {wanted}"),
    }
}

fn because(text: impl ToString) -> Cause {
    Cause {
        field: None,
        text: text.to_string(),
    }
}

fn one_of(what: &str, values: impl ExactSizeIterator<Item = String>) -> String {
    let more = if values.len() > MAX_LISTED {
        ", ..."
    } else {
        ""
    };
    match Vec::from_iter(values.take(MAX_LISTED)).join(", ") {
        none if none.is_empty() => format!("{what}, and there is none"),
        some => format!("{what}: {some}{more}"),
    }
}

/// What the partner has been set up with.
pub(super) struct Known {
    settings: RegisterValues,
    /// By slot.
    pub qps: BTreeMap<u16, KnownQp>,
    /// By key.
    pub regions: BTreeMap<u32, Region>,
    /// By plane.
    pub port_macs: BTreeMap<u8, u64>,
}

pub(super) struct KnownQp {
    peer: IpAddr,
    pkey: u16,
    pmtu: u32,
    rq_psn: u32,
    sq_psn: u32,
    window: u32,
    domain: u16,
}

impl Known {
    pub fn new(settings: &RegisterValues) -> Self {
        Self {
            settings: settings.clone(),
            qps: BTreeMap::new(),
            regions: BTreeMap::new(),
            port_macs: BTreeMap::new(),
        }
    }

    pub fn connect(&mut self, slot: u16, operands: &RegisterValues, domain: u16) {
        let value = |register| value_of(operands, register);
        let peer = match value(map::QP_ENVELOPE) == Envelope::Ipv4 as u128 {
            true => Ipv4Addr::from_bits(value(map::QP_PEER_IP) as u32).into(),
            false => Ipv6Addr::from_bits(value(map::QP_PEER_IP)).into(),
        };
        let qp = KnownQp {
            peer,
            pkey: value(map::QP_PKEY) as u16,
            pmtu: PMTU_UNIT << value(map::QP_PMTU),
            rq_psn: value(map::QP_RQ_PSN) as u32,
            sq_psn: value(map::QP_SQ_PSN) as u32,
            window: 128 * value(map::QP_MPR_DEST) as u32,
            domain,
        };
        self.qps.insert(slot, qp);
    }

    pub fn qpn(&self, slot: u16) -> u32 {
        (value_of(&self.settings, map::QPN_BASE) as u32 + u32::from(slot)) & 0xFF_FFFF
    }

    /// The cause, if the parser's verdict drops the frame.
    pub fn parser_drop(&self, verdict: RxVerdict, bytes: &[u8]) -> Option<Cause> {
        use RxVerdict::*;
        Some(match (verdict, Frame::parse(bytes)) {
            (Request | Feedback | Endpoint, _) => return None,
            (BadFrame, _) => because("it was pushed as `bad`"),
            (Oversize, _) => because(format!(
                "it has {} bytes; wanted {MAX_FRAME_BYTES} at most",
                bytes.len()
            )),
            (_, Err(not_mrc)) => because(not_mrc),
            (NotOurs, Ok(frame)) => self.not_ours(&frame.headers),
            (BadIcrc, Ok(frame)) => match frame.icrc() {
                Icrc::Bad { sent, computed } => {
                    wrong("icrc", format!("{sent:#010x}"), format!("{computed:#010x}"))
                }
                Icrc::Absent => because(
                    "it ends before its IP length does, and its DSCP is not that of a trimmed packet",
                ),
                Icrc::Good => because("its IP packet is not a multiple of 4 bytes long"),
            },
            (BadChecksum, _) => because("its IPv4 header checksum is wrong"),
            (WrongOpcode, Ok(frame)) => {
                wrong("bth.opcode", frame.headers.bth.opcode, "one of MRC's")
            }
            (Malformed, Ok(frame)) => malformed(&frame),
            (UnknownQp | NotConnected, Ok(frame)) => {
                let connected = self.qps.keys().map(|&slot| self.qpn(slot).to_string());
                wrong(
                    "bth.dqp",
                    frame.headers.bth.dqp.get(),
                    one_of("a connected QP", connected),
                )
            }
            (WrongSource, Ok(frame)) => self.wrong_source(&frame.headers),
            (Overflow, _) => because("a receive queue was full: pull the partner's frames sooner"),
            _ => because("the NIC was not ready for it"),
        })
    }

    /// Whether a frame is for another Ethernet address than its port's, if that has one.
    pub fn other_mac(&self, plane: u8, headers: &Headers) -> Option<Cause> {
        let of_port = self.port_macs.get(&plane).copied().filter(|&mac| mac != 0);
        let own = of_port.unwrap_or(value_of(&self.settings, map::MAC) as u64);
        let seen = headers.eth.dst;
        (own != 0 && seen.get() != own).then(|| wrong("eth.dst", seen, Mac::new(own)))
    }

    /// What explains a request with this verdict, unless the responder took or answered it as usual.
    pub fn explainer_of_request(
        verdict: RequestVerdict,
    ) -> Option<fn(&Self, u16, &Headers) -> Cause> {
        use RequestVerdict::*;
        Some(match verdict {
            NotReady => |_, _, _| because("its QP has failed, or has been connected anew"),
            NoBuffer => |_, _, _| because("the RX buffer was full"),
            Busy => |_, _, _| because("its QP was connected with `busy`"),
            BadPkey => Self::wrong_pkey,
            BeyondWindow => Self::beyond_window,
            Refused => Self::refused,
            _ => return None,
        })
    }

    pub fn ignored(&self, slot: u16, headers: &Headers) -> Cause {
        let Some(qp) = self.qps.get(&slot) else {
            return because("its QP is not connected");
        };
        let wanted = format!(
            "a PSN in flight on a QP in RTS, whose `sq_psn` was {}",
            qp.sq_psn
        );
        match headers.transport {
            Transport::Sack(seth, _) => wrong("seth.cack_psn", seth.cack_psn, wanted),
            Transport::Nack(neth) => wrong("neth.nack_psn", neth.nack_psn, wanted),
            _ if (headers.bth.pkey ^ qp.pkey) & 0x7FFF != 0 => self.wrong_pkey(slot, headers),
            _ => wrong("bth.psn", headers.bth.psn, wanted),
        }
    }

    fn not_ours(&self, headers: &Headers) -> Cause {
        let setting = |register| value_of(&self.settings, register);
        let mut ports = vec![setting(map::UDP_PORT) as u16, ROCE_PORT, ALTERNATE_PORT];
        ports.sort_unstable();
        ports.dedup();
        if !ports.contains(&headers.udp.dport) {
            let wanted = one_of("a port of MRC", ports.iter().map(u16::to_string));
            return wrong("udp.dport", headers.udp.dport, wanted);
        }
        match headers.ip {
            Ip::V4(ip) => wrong(
                "ipv4.dst",
                ip.dst,
                Ipv4Addr::from_bits(setting(map::IPV4) as u32),
            ),
            Ip::V6(ip) => wrong("ipv6.dst", ip.dst, Ipv6Addr::from_bits(setting(map::IPV6))),
        }
    }

    fn wrong_source(&self, headers: &Headers) -> Cause {
        let (seen, qpn) = (headers.ip.src(), headers.bth.dqp.get());
        let field = if seen.is_ipv4() {
            "ipv4.src"
        } else {
            "ipv6.src"
        };
        let is_endpoint = matches!(headers.transport, Transport::EndpointRequest(_));
        match self.qps.iter().find(|(slot, _)| self.qpn(**slot) == qpn) {
            Some((_, qp)) if !is_endpoint => {
                wrong(field, seen, format!("the QP's `peer_ip`, {}", qp.peer))
            }
            _ => because(format!("no reply can go to {} at {seen}", headers.eth.src)),
        }
    }

    fn wrong_pkey(&self, slot: u16, headers: &Headers) -> Cause {
        let wanted = self.qps.get(&slot).map_or(0, |qp| qp.pkey);
        wrong(
            "bth.pkey",
            format!("{:#06x}", headers.bth.pkey),
            format!("a match for {wanted:#06x}"),
        )
    }

    fn beyond_window(&self, slot: u16, headers: &Headers) -> Cause {
        let (window, first) = self
            .qps
            .get(&slot)
            .map_or((0, 0), |qp| (qp.window, qp.rq_psn));
        let wanted =
            format!("one of the {window} from the first that is missing; `rq_psn` was {first}");
        wrong("bth.psn", headers.bth.psn, wanted)
    }

    fn refused(&self, slot: u16, headers: &Headers) -> Cause {
        let (Transport::Write(write), Some(qp)) = (headers.transport, self.qps.get(&slot)) else {
            return wrong("bth.opcode", headers.bth.opcode, "a write");
        };
        let (address, key) = (write.reth.va, write.reth.rkey);
        let is_open = |region: &&Region| region.remote_write && region.domain == qp.domain;
        let Some(region) = self.regions.get(&key).filter(is_open) else {
            let open = self.regions.values().filter(is_open);
            let keys = Vec::from_iter(open.map(|it| format!("{:#x}", it.key)));
            let what = "the key of a region with `remote_write` in the QP's domain";
            return wrong(
                "reth.rkey",
                format!("{key:#x}"),
                one_of(what, keys.into_iter()),
            );
        };
        let length = u64::from(write.reth.dmalen.min(qp.pmtu));
        let offset = address.checked_sub(region.base);
        if offset.is_none_or(|offset| offset.saturating_add(length) > region.length) {
            let wanted = format!(
                "room for its payload in the {} bytes from {:#x}",
                region.length, region.base
            );
            return wrong("reth.va", format!("{address:#x}"), wanted);
        }
        because(format!(
            "its payload does not fit its opcode, reth.dmalen ({}) and the `pmtu` ({}), or its \
             immediate found no slot",
            write.reth.dmalen, qp.pmtu
        ))
    }
}

fn malformed(frame: &Frame<'_>) -> Cause {
    let Headers { udp, bth, .. } = frame.headers;
    let is_nack = matches!(frame.headers.transport, Transport::Nack(_));
    let is_endpoint = matches!(
        frame.headers.transport,
        Transport::EndpointRequest(_) | Transport::EndpointResponse(_)
    );
    if bth.tver() != 0 {
        wrong("bth.tver", bth.tver(), 0)
    } else if usize::from(udp.length) != frame.udp_bytes() && !is_nack {
        wrong("udp.length", udp.length, frame.udp_bytes())
    } else if is_endpoint && bth.dqp != mrc_wire::Qpn::ENDPOINT {
        wrong("bth.dqp", bth.dqp.get(), mrc_wire::Qpn::ENDPOINT.get())
    } else {
        because(format!("its headers are not those of {}", bth.opcode))
    }
}
