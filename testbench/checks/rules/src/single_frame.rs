//! The checks that need only one whole frame, and no state.

use mrc_wire::{
    Aeth, Erth, NackReason, Neth, Opcode, PathMark, Qpn, Srv6, Syndrome, Transport, Tseth,
};

use crate::Rule::*;
use crate::packet::{CapturePoint, Packet};
use crate::scoreboard::{Check, Scoreboard, require};

/// In the BTH byte that holds AR, rtx and ts: the bits that Table 7-11 sets to zero, and the bit
/// that it only calls reserved.
const ZERO_FLAGS: u8 = 0b0000_1111;
const RESERVED_FLAG: u8 = 0b0100_0000;

pub(crate) fn check(scoreboard: &mut Scoreboard, packet: &Packet) {
    let (headers, bth) = (&packet.headers, &packet.headers.bth);
    let opcode = bth.opcode;
    require!(scoreboard, Req1 => opcode.name().is_some(); "MRC has no opcode {opcode}");
    check_framing(scoreboard, packet);
    if packet.place == CapturePoint::Sender {
        check_dscp(scoreboard, packet);
        if let Some(srv6) = &headers.srv6 {
            check_srv6(scoreboard, srv6);
        }
    }
    match headers.transport {
        Transport::Write(write) => {
            if let Some(ftype) = write.tseth.map(|tseth| tseth.ftype()) {
                // Only a TSETH that carries a time has to have this type (Table 6-7).
                let has_time = write.tseth.is_some_and(|tseth| tseth.tx_timestamp != 0);
                require!(scoreboard, Req20.must_if(has_time) => ftype == Tseth::FTYPE_TIMESTAMP;
                    "the TSETH of PSN {} has ftype {ftype}, not 1", bth.psn);
            }
        }
        Transport::Ack(aeth) => check_aeth(scoreboard, aeth),
        Transport::Sack(seth, _) => {
            check_reliability_packet(scoreboard, packet, [seth.spdcid, seth.dpdcid]);
            let (cack, offset) = (seth.cack_psn, seth.sack_offset);
            require!(scoreboard, Sack9 => seth.pr() || bth.psn == cack;
                "bth.psn is {}, and seth.cack_psn is {cack}", bth.psn);
            // MRC 7.5.2.2 notes that this is out of range, yet its own pseudocode gives it.
            require!(scoreboard, Sack6.ours() => offset >= 0;
                "the bitmap starts {} below the cumulative PSN", offset.unsigned_abs());
            require!(scoreboard, Sack10 => seth.m() != PathMark::Reserved; "seth.m is 3, which is reserved");
            require!(scoreboard, Sack11 => seth.cc_type() == 0; "a SACK has cc_type {}, not 0", seth.cc_type());
        }
        Transport::Nack(neth) => {
            check_reliability_packet(scoreboard, packet, [neth.spdcid, neth.dpdcid]);
            let reason = neth.nack_reason;
            // MRC 7.5.3 names two more reasons and gives them no codes, so a maker may pick some.
            require!(scoreboard, Nack1.ours() => reason.name().is_some(); "NACK reason {reason} is reserved");
            require!(scoreboard, Nack3 => bth.psn == neth.nack_psn;
                "bth.psn is {}, and neth.nack_psn is {}", bth.psn, neth.nack_psn);
            require!(scoreboard, Nack3 => neth.cc_type() == Neth::CC_TYPE_TIMESTAMP;
                "a NACK has cc_type {}, not 2", neth.cc_type());
        }
        Transport::Probe(peth) => {
            check_reliability_packet(scoreboard, packet, [peth.spdcid, peth.dpdcid])
        }
        Transport::EndpointRequest(_) | Transport::EndpointResponse(_) => {
            require!(scoreboard, Ep1 => bth.dqp == Qpn::ENDPOINT; "an {opcode} goes to QP {}, not 2", bth.dqp);
        }
        Transport::Cut { .. } | Transport::Unknown => {}
    }
}

pub(crate) fn is_trim(reason: NackReason) -> bool {
    matches!(reason, NackReason::TRIMMED | NackReason::TRIMMED_LASTHOP)
}

fn check_framing(scoreboard: &mut Scoreboard, packet: &Packet) {
    let (udp, bth, bytes) = (&packet.headers.udp, &packet.headers.bth, packet.udp_bytes);
    require!(scoreboard, Req18 => udp.checksum == 0; "the UDP checksum is {:#06x}, not zero", udp.checksum);
    require!(scoreboard, Req18 => bth.tver() == 0; "bth.tver is {}, not 0", bth.tver());
    require!(scoreboard, Req18 => !(packet.is_verified && packet.is_cut());
        "a {} of {bytes} UDP bytes has no room for its headers", bth.opcode);
    let check = match packet.headers.transport {
        Transport::Nack(neth) if is_trim(neth.nack_reason) => return,
        Transport::Cut { .. } => return,
        Transport::Nack(_) => Req18.ours(),
        _ => Req18.into(),
    };
    require!(scoreboard, check => usize::from(udp.length) == bytes;
        "udp.length is {} in a {} of {bytes} UDP bytes", udp.length, bth.opcode);
}

/// Checks the DSCP. Switches may rewrite it, so this is done only at the sender.
fn check_dscp(scoreboard: &mut Scoreboard, packet: &Packet) {
    let (headers, given) = (&packet.headers, scoreboard.profile.dscp);
    let (opcode, dscp) = (headers.bth.opcode, headers.dscp());
    let is_port_status = match headers.transport {
        Transport::EndpointRequest(erth) => erth.op() == Erth::PORT_STATUS,
        Transport::EndpointResponse(eeth) => eeth.op() == Erth::PORT_STATUS,
        _ => false,
    };
    let check: Check = match opcode {
        Opcode::SACK | Opcode::NACK | Opcode::ACK => Req17.into(),
        _ if is_port_status => Ep5.into(),
        Opcode::ENDPOINT_RESPONSE => Ep5.ours(),
        _ if opcode.is_write() => {
            let data = [given.no_trim, given.trimmable, given.trimmable_retx];
            let is_data = data.contains(&Some(dscp.get()));
            let is_other = given.is_trim(dscp) || given.control == Some(dscp.get());
            if is_data || is_other || !data.contains(&None) {
                require!(scoreboard, Req17 => is_data; "a write has DSCP {dscp}, which is not one for data");
            }
            return;
        }
        _ => return,
    };
    if let Some(control) = given.control {
        require!(scoreboard, check => dscp.get() == control;
            "a {opcode} has DSCP {dscp}, and that of control packets is {control}");
    }
}

fn check_srv6(scoreboard: &mut Scoreboard, srv6: &Srv6) {
    // Other formats than the expected F3216 and F1616 are not forbidden.
    let usids = srv6.outer.dst.segments();
    let has_gap = usids[2..]
        .windows(2)
        .any(|pair| pair[0] == 0 && pair[1] != 0);
    require!(scoreboard, Sr1.ours() => !has_gap;
        "the container {} has a uSID after its end", srv6.outer.dst);
    if let Some(srh) = srv6.routing.map(|routing| routing.srh) {
        let segments = u16::from(srh.last_entry) + 1;
        require!(scoreboard, Sr4 => u16::from(srh.segments_left) <= segments;
            "the SRH has {} segments left of {segments}", srh.segments_left);
    }
}

fn check_aeth(scoreboard: &mut Scoreboard, aeth: Aeth) {
    let syndrome = aeth.syndrome();
    require!(scoreboard, Rsp11 => syndrome != Syndrome::NAK_PSN_SEQUENCE && !syndrome.is_rnr_nak();
        "syndrome {:#04x} is a sequence or RNR NAK, which MRC does not have", syndrome.0);
    if syndrome.is_ack() {
        require!(scoreboard, Rsp17 => syndrome == Syndrome::ACK; "an ACK has credit field {syndrome}, not 0x1f");
    }
}

fn check_reliability_packet(
    scoreboard: &mut Scoreboard,
    packet: &Packet,
    [spdcid, dpdcid]: [u16; 2],
) {
    let bth = &packet.headers.bth;
    let (opcode, dqp) = (bth.opcode, bth.dqp);
    let is_clear = !bth.se() && !bth.m() && bth.pad() == 0 && packet.bth_flags[1] & ZERO_FLAGS == 0;
    require!(scoreboard, Sack20.must_if(!is_clear) => is_clear && packet.bth_flags[1] & RESERVED_FLAG == 0;
        "a {opcode} has se, m, pad or a reserved bit set in its BTH");
    // MRC 7.5.1.1 and table 7-15 disagree on which field names which QP.
    require!(scoreboard, Sack21.ours() => [spdcid, dpdcid].contains(&dqp.pdcid());
        "a {opcode} for QP {dqp} has spdcid {spdcid} and dpdcid {dpdcid}");
}
