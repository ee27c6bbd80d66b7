//! The host, NIC and QP settings that a scenario's tables stand for.

use mrc_host::{HostConfig, PortMacs, QpInit, QpRtr, QpRts, Settings, Stall};
use mrc_registers::{Envelope, Pmtu, QpEntropyOrder, QpPortNumbering, SprayMode};
use mrc_text::Duration;
use mrc_wire::Mac;

use super::Plan;
use super::placement::{End, Side};
use super::qpns::qpn;
use crate::file::qp::{self, QpTable, Spray};
use crate::file::root::Channel;

/// The unit of the NIC's timers.
pub(crate) const TICK: Duration = Duration::from_ns(128);

pub(crate) fn host_config(plan: &Plan, nic: usize) -> HostConfig {
    let table = &plan.file.host;
    let mut config = HostConfig {
        read_latency: plan.cycles(table.read_latency),
        write_latency: plan.cycles(table.write_latency),
        ..HostConfig::default()
    };
    let stalls = &mut config.stalls;
    let channels = [
        (Channel::Tx, &mut stalls.tx),
        (Channel::Rx, &mut stalls.rx),
        (Channel::Work, &mut stalls.work),
        (Channel::Result, &mut stalls.result),
        (Channel::Completion, &mut stalls.completion),
        (Channel::Event, &mut stalls.event),
        (Channel::ReadRequest, &mut stalls.read_request),
        (Channel::ReadData, &mut stalls.read_data),
        (Channel::WriteRequest, &mut stalls.write_request),
        (Channel::WriteData, &mut stalls.write_data),
        (Channel::WriteResponse, &mut stalls.write_response),
        (Channel::Registers, &mut stalls.registers),
    ];
    for (channel, stall) in channels {
        let rule = table.stall.iter().rfind(|rule| {
            let named = |channels: &Vec<Channel>| channels.contains(&channel);
            rule.nic.is_none_or(|only| only == nic) && rule.channels.as_ref().is_none_or(named)
        });
        *stall = rule.map_or_else(Stall::default, |rule| Stall {
            chance: rule.chance.fraction(),
            pause_chance: rule.pause_chance.fraction(),
            longest_pause: plan.cycles(rule.longest_pause),
            after_valid: rule.after_valid,
        });
    }
    config
}

pub(crate) fn settings(plan: &Plan, nic: usize) -> Settings {
    let (addresses, dscp) = (&plan.addresses, plan.file.network.dscp);
    let defaults = plan.nic_defaults;
    let taken = [
        dscp.trimmable,
        dscp.retransmission,
        dscp.trimmed,
        dscp.trimmed_last_hop,
        dscp.control,
    ];
    Settings {
        plane_credits: plan.file.nic.plane_credits,
        packet_interval: plan.file.nic.packet_interval,
        nack_beyond_window: plan.file.nic.nack_beyond_window,
        port_status_period: ticks(plan.file.nic.port_status_period),
        ports_from_zero: plan.file.nic.ports_from_zero,
        endpoint_service_time: plan.file.nic.endpoint_service_time,
        entropy_swap: plan.file.nic.entropy_swap,
        qpn_base: qpn(nic, 0),
        mac: mac(plan, nic),
        ipv4: addresses.ipv4(nic),
        ipv6: addresses.ipv6(nic),
        dscp_no_trim: (defaults.dscp_no_trim..)
            .find(|code| !taken.contains(code))
            .unwrap_or(0),
        dscp_trimmable: dscp.trimmable,
        dscp_retx: dscp.retransmission,
        dscp_trimmed: dscp.trimmed,
        dscp_trimmed_lasthop: dscp.trimmed_last_hop,
        dscp_control: dscp.control,
        ..defaults
    }
}

/// The Ethernet addresses of each plane of a NIC; none if the NIC has one address for all.
pub(crate) fn port_macs(plan: &Plan, nic: usize) -> impl Iterator<Item = PortMacs> {
    let addresses = &plan.addresses;
    let planes = (0..addresses.planes()).filter(|_| plan.file.nic.port_macs);
    planes.map(move |plane| PortMacs {
        mac: octets(addresses.port_mac(nic, plane)),
        next_hop: octets(addresses.next_hop(nic, plane)),
    })
}

/// A NIC's one Ethernet address. Where ports have their own it is 0, which no switch takes.
fn mac(plan: &Plan, nic: usize) -> [u8; 6] {
    match plan.file.nic.port_macs {
        true => [0; 6],
        false => octets(plan.addresses.mac(nic)),
    }
}

fn octets(mac: Mac) -> [u8; 6] {
    let [_, _, bytes @ ..] = mac.get().to_be_bytes();
    bytes
}

fn ticks(time: Duration) -> u32 {
    time.ps().div_ceil(TICK.ps()) as u32
}

fn mpr(plan: &Plan, qp: &QpTable) -> u8 {
    (qp.window.unwrap_or(plan.config().window) / 128) as u8
}

fn max_wimm(plan: &Plan, qp: &QpTable) -> u8 {
    qp.max_wimm.unwrap_or(plan.config().immediates) as u8
}

/// A QP's `probe_period` in ticks. The default takes the NIC's other QPs to have as many EVs.
pub(crate) fn probe_period(plan: &Plan, qp: &QpTable, end: &End) -> u32 {
    let qps = plan.placement.hosts[end.host_index].slots.len();
    let evs = qps * plan.placement.profile_of(end).evs;
    let round_trip = std::time::Duration::from_nanos(plan.base_rtt(qp).ps() / 1000);
    let derived = || mrc_host::probe_period(round_trip, plan.line_rate().0, evs);
    qp.probe_period.map_or_else(derived, ticks)
}

pub(crate) fn init_attributes(plan: &Plan, qp: &QpTable, end: &End, seed: u32) -> QpInit {
    QpInit {
        profile: end.profile,
        domain: end.domain,
        seed,
        spray_mode: match qp.spray {
            Spray::Score => SprayMode::Score,
            Spray::SkipOnce => SprayMode::SkipOnce,
            Spray::Blind => SprayMode::Blind,
        },
        min_active: qp.min_active,
        probe_period: probe_period(plan, qp, end),
        ev_events: true,
        active_rows: qp.active_rows.unwrap_or(0),
        scout_period: ticks(qp.scout_period),
    }
}

pub(crate) fn rtr_attributes(plan: &Plan, qp: &QpTable, side: Side, rq_psn: u32) -> QpRtr {
    let (addresses, far) = (&plan.addresses, plan.placement.end(side.peer()));
    let envelope = match qp.envelope {
        qp::Envelope::Ipv4 => Envelope::Ipv4,
        qp::Envelope::Ipv6 => Envelope::Ipv6,
        qp::Envelope::Srv6 => Envelope::Srv6,
        qp::Envelope::Srv6Srh => Envelope::Srv6Srh,
        qp::Envelope::Srv6SrhCopy => Envelope::Srv6SrhCopy,
    };
    let (peer, template) = (far.nic, plan.paths_of(side).1.template());
    let end = match side.side == plan.placement.connections[side.connection].initiator {
        true => qp.sender,
        false => qp.receiver,
    };
    QpRtr {
        peer_qpn: qpn(peer, far.slot),
        peer_mac: mac(plan, peer),
        peer_ip: match envelope {
            Envelope::Ipv4 => addresses.ipv4(peer).to_bits().into(),
            _ => addresses.ipv6(peer).to_bits(),
        },
        envelope,
        usid_template: template.container,
        segment_template: template.segment,
        pmtu: match qp.pmtu.0 {
            256 => Pmtu::Bytes256,
            512 => Pmtu::Bytes512,
            1024 => Pmtu::Bytes1024,
            2048 => Pmtu::Bytes2048,
            _ => Pmtu::Bytes4096,
        },
        timestamps: qp.timestamps,
        dynamic_mpr: qp.dynamic_mpr,
        peer_trim_nack: qp.trim_nack,
        trim_nack: qp.trim_nack,
        rq_psn,
        rq_msn: qp.first_msn.into(),
        mpr_dest: qp
            .receive_window
            .map_or(mpr(plan, qp), |window| (window / 128) as u8),
        max_wimm_dest: max_wimm(plan, qp),
        sack_threshold: qp.sack_threshold.0 as u32,
        service_time: qp.service_time,
        auto_penalty: qp.auto_penalty,
        restore_cwnd: qp.restore_cwnd,
        udp_port: end.udp_port.unwrap_or(0),
        control_pkey: end.control_pkey.unwrap_or(0),
        entropy_order: match end.entropy_swap {
            None => QpEntropyOrder::AsNic,
            Some(false) => QpEntropyOrder::PortHigh,
            Some(true) => QpEntropyOrder::PortLow,
        },
        port_numbering: match end.ports_from_zero {
            None => QpPortNumbering::AsNic,
            Some(false) => QpPortNumbering::FromOne,
            Some(true) => QpPortNumbering::FromZero,
        },
        ..QpRtr::default()
    }
}

pub(crate) fn rts_attributes(plan: &Plan, qp: &QpTable, side: Side, sq_psn: u32) -> QpRts {
    QpRts {
        sq_psn,
        sq_msn: qp.first_msn,
        sq_rqmsn: qp.first_rqmsn,
        mpr: mpr(plan, qp),
        max_wimm: max_wimm(plan, qp),
        timeout: plan.timeout(qp),
        linear_retries: qp.linear_retries,
        exponential_retries: qp.exponential_retries,
        fast_loss_age: (qp.fast_loss_age).map_or(QpRts::default().fast_loss_age, ticks),
        fast_loss_gap: qp.fast_loss_gap,
        cwnd: plan.first_cwnd(qp, side) as u32,
    }
}
