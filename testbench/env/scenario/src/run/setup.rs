//! The driver calls that enable each NIC and connect its QPs.

use std::sync::Arc;

use fastrand::Rng;
use mrc_host::{Host, QpAttributes};
use mrc_model::Engine;

use super::connection::Connection;
use super::profiles::fill_profiles;
use super::workload::Sender;
use crate::file::flow::FlowFault;
use crate::plan::Plan;
use crate::plan::placement::Side;
use crate::plan::regions::{FOREIGN, region_of, source};
use crate::plan::settings::{init_attributes, port_macs, rtr_attributes, rts_attributes, settings};

const PSNS: u32 = 1 << 24;

/// Queues all that brings the NICs' QPs to RTS, and returns them with what is to send on them.
pub(crate) fn connect<E: Engine>(
    plan: &Plan,
    hosts: &mut [Host<E>],
    random: &mut Rng,
) -> (Vec<Connection>, Vec<Sender>) {
    let placement = &plan.placement;
    for (host_plan, host) in placement.hosts.iter().zip(hosts.iter_mut()) {
        let nic = host_plan.nic;
        if plan.file.nic.test_registers {
            host.test_registers();
        }
        match plan.file.nic.cycles_per_tick {
            Some(cycles) => host.enable_with_tick(&settings(plan, nic), cycles),
            None => host.enable(&settings(plan, nic)),
        }
        if plan.file.nic.test_registers {
            host.test_commands();
        }
        for (plane, macs) in (0..).zip(port_macs(plan, nic)) {
            host.set_port_macs(plane, &macs);
        }
        (0..host_plan.domains).for_each(|domain| host.register_region(&source(domain)));
        if host_plan.has_foreign_region {
            host.register_region(&FOREIGN);
        }
        fill_profiles(plan, host_plan, host);
    }

    let flows = Vec::from_iter(plan.file.flow.iter().cloned().map(Arc::new));
    let (mut connections, mut senders) = (Vec::new(), Vec::new());
    for (connection, &connection_plan) in placement.connections.iter().enumerate() {
        let flow = &flows[connection_plan.flow];
        let initiator = connection_plan.initiator;
        let psns = [(); 2].map(|()| flow.qp.first_psn.unwrap_or(random.u32(..PSNS)));
        let mut attributes = [0, 1].map(|side| {
            let (end, side) = (connection_plan.ends[side], Side { connection, side });
            let attributes = QpAttributes {
                init: init_attributes(plan, &flow.qp, &end, random.u32(..)),
                rtr: rtr_attributes(plan, &flow.qp, side, psns[side.peer().side]),
                rts: rts_attributes(plan, &flow.qp, side, psns[side.side]),
                congestion: plan.congestion(&flow.qp),
            };
            if end.transfer.is_some() {
                senders.push(Sender::new(plan, flow.clone(), side, random.fork()));
            }
            attributes
        });
        match flow.fault {
            Some(FlowFault::ImmediatesOff) => attributes[initiator].rts.max_wimm = 0,
            Some(FlowFault::TooManyImmediates) => attributes[1 - initiator].rtr.max_wimm_dest = 0,
            _ => {}
        }
        connections.push(Connection::open(
            connection,
            connection_plan,
            flow.reconnect,
            attributes,
            hosts,
        ));
        for end in connection_plan.ends {
            hosts[end.host_index].register_region(&region_of(end.slot, end.domain, &plan.config()));
        }
    }
    (connections, senders)
}
