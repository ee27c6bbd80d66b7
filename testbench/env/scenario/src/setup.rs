//! Turns a scenario into hosts, and into the driver calls that connect their QPs.

use fastrand::Rng;
use mrc_host::{Host, HostConfig, QpAttributes, QpInit, QpRtr, QpRts, Settings, Stall};
use mrc_model::Engine;
use mrc_registers::{Envelope, Pmtu, SprayMode};
use mrc_text::Duration;

use crate::connection::Connection;
use crate::regions::{FOREIGN, region_of, source};
use crate::scenario::faults::FlowFault;
use crate::scenario::file::{self, Channel, QpTable, Spray};
use crate::scenario::roster::{End, Side};
use crate::workload::Sender;
use crate::{Scenario, profiles};

const TICK: Duration = Duration::from_ns(128);
const PSNS: u32 = 1 << 24;

/// Different, so that a QP number used at the wrong end finds no QP.
const QPN_BASES: [u32; 2] = [0x00_0100, 0xab_cd00];
/// Later NICs start this far above the NIC two before, in a cycle of this length.
const QPN_STRIDE: usize = 0x1000;
const QPN_CYCLE: usize = 1024;

pub(crate) fn qpn(nic: usize, slot: usize) -> u32 {
    QPN_BASES[nic % 2] + (nic / 2 % QPN_CYCLE * QPN_STRIDE + slot) as u32
}

/// The slot that would have this QP number.
pub(crate) fn slot_of(nic: usize, qpn: u32) -> Option<usize> {
    Some(qpn.checked_sub(self::qpn(nic, 0))? as usize)
}

pub(crate) fn host_config(scenario: &Scenario, nic: usize) -> HostConfig {
    let table = &scenario.file.host;
    let mut config = HostConfig {
        read_latency: scenario.cycles(table.read_latency),
        write_latency: scenario.cycles(table.write_latency),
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
            longest_pause: scenario.cycles(rule.longest_pause),
            after_valid: rule.after_valid,
        });
    }
    config
}

/// Queues all that brings the NICs' QPs to RTS, and returns them with what is to send on them.
pub(crate) fn connect<'a, E: Engine>(
    scenario: &'a Scenario,
    hosts: &mut [Host<E>],
    random: &mut Rng,
) -> (Vec<Connection>, Vec<Sender<'a>>) {
    let roster = &scenario.roster;
    for (seat, host) in roster.seats.iter().zip(hosts.iter_mut()) {
        let nic = seat.nic;
        if scenario.file.nic.test_registers {
            host.test_registers();
        }
        match scenario.file.nic.cycles_per_tick {
            Some(cycles) => host.enable_with_tick(&settings(scenario, nic), cycles),
            None => host.enable(&settings(scenario, nic)),
        }
        if scenario.file.nic.test_registers {
            host.test_commands();
        }
        (0..seat.domains).for_each(|domain| host.register_region(&source(domain)));
        if seat.has_foreign_region {
            host.register_region(&FOREIGN);
        }
        profiles::fill(scenario, seat, host);
    }

    let (mut connections, mut senders) = (Vec::new(), Vec::new());
    for (connection, &pairing) in roster.connections.iter().enumerate() {
        let (flow, lead) = (&scenario.file.flow[pairing.flow], pairing.lead);
        let psns = [(); 2].map(|()| flow.qp.first_psn.unwrap_or(random.u32(..PSNS)));
        let mut attributes = [0, 1].map(|side| {
            let (end, side) = (pairing.ends[side], Side { connection, side });
            let attributes = QpAttributes {
                init: initial(&flow.qp, &end, random.u32(..)),
                rtr: receiving(scenario, &flow.qp, side, psns[side.peer().side]),
                rts: sending(scenario, &flow.qp, psns[side.side]),
                congestion: scenario.congestion(&flow.qp),
            };
            if end.transfer.is_some() {
                senders.push(Sender::new(scenario, side, random.fork()));
            }
            attributes
        });
        match flow.fault {
            Some(FlowFault::ImmediatesOff) => attributes[lead].rts.max_wimm = 0,
            Some(FlowFault::TooManyImmediates) => attributes[1 - lead].rtr.max_wimm_dest = 0,
            _ => {}
        }
        connections.push(Connection::open(
            connection,
            pairing,
            flow.reconnect,
            attributes,
            hosts,
        ));
        for end in pairing.ends {
            hosts[end.seat].register_region(&region_of(end.slot, end.domain, &scenario.config()));
        }
    }
    (connections, senders)
}

fn settings(scenario: &Scenario, nic: usize) -> Settings {
    let (plan, dscp) = (&scenario.plan, scenario.file.network.dscp);
    let defaults = Settings::default();
    let taken = [
        dscp.trimmable,
        dscp.retransmission,
        dscp.trimmed,
        dscp.trimmed_last_hop,
        dscp.control,
    ];
    Settings {
        plane_credits: scenario.file.nic.plane_credits,
        nack_beyond_window: scenario.file.nic.nack_beyond_window,
        port_status_period: ticks(scenario.file.nic.port_status_period),
        ports_from_zero: scenario.file.nic.ports_from_zero,
        endpoint_service_time: scenario.file.nic.endpoint_service_time,
        entropy_swap: scenario.file.nic.entropy_swap,
        qpn_base: qpn(nic, 0),
        mac: mac(scenario, nic),
        ipv4: plan.ipv4(nic),
        ipv6: plan.ipv6(nic),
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

fn mac(scenario: &Scenario, nic: usize) -> [u8; 6] {
    let [_, _, bytes @ ..] = scenario.plan.mac(nic).get().to_be_bytes();
    bytes
}

fn ticks(time: Duration) -> u32 {
    time.ps().div_ceil(TICK.ps()) as u32
}

fn mpr(scenario: &Scenario, qp: &QpTable) -> u8 {
    (qp.window.unwrap_or(scenario.config().window) / 128) as u8
}

fn max_wimm(scenario: &Scenario, qp: &QpTable) -> u8 {
    qp.max_wimm.unwrap_or(scenario.config().immediates) as u8
}

fn initial(qp: &QpTable, end: &End, seed: u32) -> QpInit {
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
        probe_period: ticks(qp.probe_period),
        ev_events: true,
        active_rows: qp.active_rows.unwrap_or(0),
        scout_period: ticks(qp.scout_period),
    }
}

fn receiving(scenario: &Scenario, qp: &QpTable, side: Side, rq_psn: u32) -> QpRtr {
    let (plan, far) = (&scenario.plan, scenario.roster.end(side.peer()));
    let envelope = match qp.envelope {
        file::Envelope::Ipv4 => Envelope::Ipv4,
        file::Envelope::Ipv6 => Envelope::Ipv6,
        file::Envelope::Srv6 => Envelope::Srv6,
        file::Envelope::Srv6Srh => Envelope::Srv6Srh,
        file::Envelope::Srv6SrhCopy => Envelope::Srv6SrhCopy,
    };
    let (peer, template) = (far.nic, scenario.paths_of(side).1.template());
    QpRtr {
        peer_qpn: qpn(peer, far.slot),
        peer_mac: mac(scenario, peer),
        peer_ip: match envelope {
            Envelope::Ipv4 => plan.ipv4(peer).to_bits().into(),
            _ => plan.ipv6(peer).to_bits(),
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
            .map_or(mpr(scenario, qp), |window| (window / 128) as u8),
        max_wimm_dest: max_wimm(scenario, qp),
        sack_threshold: qp.sack_threshold.0 as u32,
        service_time: qp.service_time,
        auto_penalty: qp.auto_penalty,
        restore_cwnd: qp.restore_cwnd,
        ..QpRtr::default()
    }
}

fn sending(scenario: &Scenario, qp: &QpTable, sq_psn: u32) -> QpRts {
    QpRts {
        sq_psn,
        sq_msn: qp.first_msn,
        sq_rqmsn: qp.first_rqmsn,
        mpr: mpr(scenario, qp),
        max_wimm: max_wimm(scenario, qp),
        timeout: qp.timeout,
        linear_retries: qp.linear_retries,
        exponential_retries: qp.exponential_retries,
        fast_loss_age: ticks(qp.fast_loss_age),
        fast_loss_gap: qp.fast_loss_gap,
        cwnd: scenario.cwnd(qp) as u32,
    }
}
