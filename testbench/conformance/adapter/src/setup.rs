//! Turns a vector's description of a QP into the NIC's settings and QP attributes.

use std::net::Ipv6Addr;

use mrc_host::{Ev, NsccPath, QpAttributes, QpCongestion, QpInit, QpRtr, QpRts, Settings};
use mrc_registers::{Envelope, Pmtu};
use mrc_vectors::{self as vectors, Fault, Nscc, Path, Profile, QpSetup};
use mrc_wire::EntropyOrder;

/// The EV profile of the vector's first QP.
pub(crate) const EV_PROFILE: u8 = 0;
const TICK_NS: u128 = 128;
const MIN_TIMEOUT_TICKS: u32 = 8;
/// The port status period: a millisecond, so that a peer's report outlasts any vector.
const PORT_STATUS_TICKS: u32 = 7812;
/// What a write's nominal size adds to its payload (CC-1).
const WRITE_HEADER_BYTES: u32 = 84;
const FIRST_UDP_PORT: u16 = 0xc000;
/// The uSID block and the last hop. Each EV fills in the two hops between them.
const USID_TEMPLATE: Ipv6Addr = Ipv6Addr::new(0xfcbb, 0xbb00, 0, 0, 0xe002, 0, 0, 0);
/// The uSID block, for the SRH's segment. Each EV fills in its first hop.
const SEGMENT_TEMPLATE: Ipv6Addr = Ipv6Addr::new(0xfcbb, 0xbb00, 0, 0xe003, 0, 0, 0, 0);

pub(crate) fn settings(qp: &QpSetup, profile: &Profile) -> Settings {
    let dscp = profile.code_points();
    Settings {
        qpn_base: qp.local.qpn,
        mac: qp.local.mac,
        ipv4: qp.local.ipv4,
        ipv6: qp.local.ipv6,
        udp_port: profile.udp_port(),
        control_pkey: Some(profile.control_pkey),
        entropy_swap: profile.entropy_order() == EntropyOrder::PortLow,
        ports_from_zero: profile.ports_from_zero,
        dscp_no_trim: dscp.no_trim,
        dscp_trimmable: dscp.trimmable,
        dscp_retx: dscp.trimmable_retx,
        dscp_trimmed: dscp.trimmed,
        dscp_trimmed_lasthop: dscp.trimmed_lasthop,
        dscp_control: dscp.control,
        endpoint_service_time: qp.service_time,
        port_status_period: PORT_STATUS_TICKS,
        ..Settings::default()
    }
}

pub(crate) fn attributes(qp: &QpSetup, profile: &Profile) -> Result<QpAttributes, Fault> {
    let wimm = |count: u16| {
        u8::try_from(count).map_err(|_| Fault(format!("no room for {count} WriteIMMs")))
    };
    let init = QpInit {
        profile: EV_PROFILE,
        seed: (qp.seed ^ (qp.seed >> 32)) as u32,
        min_active: qp.min_active_evs,
        // One ACK timeout, as the reset values of the two registers have it.
        probe_period: MIN_TIMEOUT_TICKS.unbounded_shl(qp.timeout.into()),
        ..QpInit::default()
    };
    let rtr = QpRtr {
        peer_qpn: qp.peer.qpn,
        peer_mac: qp.peer.mac,
        peer_ip: match qp.envelope {
            vectors::Envelope::Ipv4 => qp.peer.ipv4.to_bits().into(),
            _ => qp.peer.ipv6.to_bits(),
        },
        envelope: match qp.envelope {
            vectors::Envelope::Ipv4 => Envelope::Ipv4,
            vectors::Envelope::Ipv6 => Envelope::Ipv6,
            vectors::Envelope::Srv6 => Envelope::Srv6,
            vectors::Envelope::Srv6Srh => Envelope::Srv6Srh,
        },
        usid_template: USID_TEMPLATE.to_bits(),
        segment_template: SEGMENT_TEMPLATE.to_bits(),
        pkey: qp.pkey,
        pmtu: pmtu(qp.pmtu)?,
        timestamps: qp.timestamps,
        dynamic_mpr: qp.dynamic_mpr,
        peer_trim_nack: qp.peer_trim_nack,
        rq_psn: qp.rq_psn,
        rq_msn: qp.first_msn.into(),
        mpr_dest: qp.mpr,
        max_wimm_dest: wimm(qp.max_wimm_dest)?,
        sack_threshold: qp.sack_gen_threshold,
        trim_nack: profile.trim_nack,
        service_time: qp.service_time,
        // A vector turns responder flow control on with a host action.
        auto_penalty: false,
        ..QpRtr::default()
    };
    let fast_loss_ticks = qp.fast_loss_age.as_nanos().div_ceil(TICK_NS);
    let rts = QpRts {
        sq_psn: qp.sq_psn,
        sq_msn: qp.first_msn,
        sq_rqmsn: qp.first_rqmsn,
        mpr: qp.mpr,
        max_wimm: wimm(qp.max_wimm)?,
        timeout: qp.timeout,
        linear_retries: qp.linear_retries,
        exponential_retries: qp.exponential_retries,
        fast_loss_gap: profile.reorder_tolerance + 1,
        fast_loss_age: match profile.reorder_tolerance {
            // Only a fixed age and gap promise a tolerance, so with none the NIC keeps its default.
            0 => QpRts::default().fast_loss_age,
            _ => fast_loss_ticks.try_into().unwrap_or(u32::MAX),
        },
        cwnd: (qp.cwnd.or(qp.nscc.map(|nscc| nscc.initial_cwnd))).unwrap_or(QpRts::default().cwnd),
    };
    Ok(QpAttributes {
        init,
        rtr,
        rts,
        congestion: (qp.nscc).map_or_else(QpCongestion::default, |it| congestion(it, qp)),
    })
}

fn congestion(nscc: Nscc, qp: &QpSetup) -> QpCongestion {
    let bits = 8 * u128::from(nscc.bdp);
    let path = NsccPath {
        bits_per_second: (bits * 1_000_000_000 / nscc.base_rtt.as_nanos().max(1)) as u64,
        round_trip: nscc.base_rtt,
        mtu: u32::from(qp.pmtu) + WRITE_HEADER_BYTES,
        trimming: qp.peer_trim_nack,
    };
    let target = nscc.target_qdelay.min(NsccPath::MAX_ROUND_TRIP);
    QpCongestion {
        target: (target.as_nanos() / TICK_NS) as u32,
        ..path.operands()
    }
}

fn pmtu(bytes: u16) -> Result<Pmtu, Fault> {
    Ok(match bytes {
        256 => Pmtu::Bytes256,
        512 => Pmtu::Bytes512,
        1024 => Pmtu::Bytes1024,
        2048 => Pmtu::Bytes2048,
        4096 => Pmtu::Bytes4096,
        _ => return Err(Fault(format!("{bytes} bytes is no PMTU"))),
    })
}

/// An EV that differs from every other in each of its values.
pub(crate) fn ev(index: u16) -> Ev {
    Ev {
        udp_port: FIRST_UDP_PORT + index,
        flow_label: 0x5000 + 3 * index,
        usid: Ipv6Addr::new(0, 0, 0x1000 + index, 0x2000 + index, 0, 0, 0, 0).to_bits(),
        segment: Ipv6Addr::new(0, 0, 0x3000 + index, 0, 0, 0, 0, 0).to_bits(),
    }
}

/// How the EV with this index should look on the wire.
pub(crate) fn path(index: u16, envelope: vectors::Envelope, planes: u8) -> Path {
    let ev = ev(index);
    let has_srh = envelope == vectors::Envelope::Srv6Srh;
    Path {
        plane: (index % u16::from(planes)) as u8,
        udp_sport: ev.udp_port,
        flow_label: ev.flow_label,
        outer_dst: envelope
            .is_srv6()
            .then(|| USID_TEMPLATE | Ipv6Addr::from_bits(ev.usid)),
        segment: has_srh.then(|| SEGMENT_TEMPLATE | Ipv6Addr::from_bits(ev.segment)),
    }
}
