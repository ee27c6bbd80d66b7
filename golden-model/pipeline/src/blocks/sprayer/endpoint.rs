//! Block `endpoint`: EV probes and port status updates, sent by the route of a QP to that peer.

use std::net::IpAddr;

use mrc_protocol::endpoint::Message;
use mrc_protocol::packet::Timestamp;
use mrc_protocol::profile::Path;
use mrc_protocol::sprayer::Steering;
use mrc_protocol::{Ev, Plane};
use mrc_registers::{EndpointAction, Envelope, EventKind};
use mrc_wire::Erth;

use super::Sprayer;
use super::state::{EndpointJob, Qp, step_end_cycle};
use crate::blocks::Shared;
use crate::messages::{
    Content, EndpointRequest, EndpointResponse, Frame, Route, RxEndpointFrame, Slot,
    TxEndpointFrame,
};
use crate::ports::{EndpointTrace, Event};
use crate::queues::Queues;

impl Sprayer {
    pub(super) fn can_serve_endpoint(&self, shared: &Shared, queues: &Queues) -> bool {
        let cycle = shared.clock.cycle;
        match self.endpoint.job {
            Some(EndpointJob::AnswerDirectly(plane)) => self.can_send_on(plane, shared, queues),
            _ => self.endpoint.has_work(cycle, queues) && queues.endpoint_frames.has_room(cycle),
        }
    }

    pub(super) fn serve_endpoint(&mut self, shared: &Shared, queues: &mut Queues) {
        let endpoint = &mut self.endpoint;
        let job = endpoint.job.unwrap_or_else(|| {
            if std::mem::take(&mut endpoint.announcement_is_wanted) {
                EndpointJob::Announce(0)
            } else {
                EndpointJob::Scan {
                    slot: 0,
                    answered: false,
                }
            }
        });
        let head = queues.endpoint.head(shared.clock.cycle).copied();
        self.endpoint.job = match (job, head) {
            (EndpointJob::Announce(slot), _) => {
                self.announce(slot, shared, queues);
                shared.slot_after(slot).map(EndpointJob::Announce)
            }
            (EndpointJob::Scan { slot, answered }, Some(RxEndpointFrame::Request(request))) => {
                self.scan(&request, slot, answered, shared, queues)
            }
            (EndpointJob::AnswerDirectly(_), Some(RxEndpointFrame::Request(request))) => {
                self.answer_directly(&request, shared, queues);
                None
            }
            (_, Some(RxEndpointFrame::Response(response))) => {
                self.take_response(response, shared, queues);
                None
            }
            (_, None) => None,
        };
        if self.endpoint.job.is_none() && !matches!(job, EndpointJob::Announce(_)) {
            queues.endpoint.pop(step_end_cycle(shared));
        }
    }

    pub(super) fn send_ev_probe(
        &self,
        slot: Slot,
        ev: Ev,
        id: u16,
        shared: &Shared,
        queues: &mut Queues,
    ) {
        self.push_endpoint_frame(
            slot,
            Message::EvProbe { id },
            Steering::Fixed(ev),
            shared,
            queues,
        );
        trace(EndpointAction::Probed, slot, id, shared, queues);
    }

    /// The QP in `slot`, if it is in RTR or RTS. A new slot is in RESET until `QP_LIMIT` covers it,
    /// so no scan can take it for connected.
    fn connected(&mut self, slot: Slot) -> Option<&mut Qp> {
        (self.qps.get_mut(usize::from(slot))).filter(|qp| qp.is_connected())
    }

    fn announce(&mut self, slot: Slot, shared: &Shared, queues: &mut Queues) {
        if let Some(numbering) = self.connected(slot).map(|qp| qp.route.port_numbering) {
            let (id, mask) = self.endpoint.announcer.next_update(numbering);
            let update = Message::PortStatus { id, mask };
            self.push_endpoint_frame(slot, update, Steering::Prefer(Plane(0)), shared, queues);
            trace(EndpointAction::Announced, slot, id, shared, queues);
        }
    }

    fn scan(
        &mut self,
        request: &EndpointRequest,
        slot: Slot,
        mut answered: bool,
        shared: &Shared,
        queues: &mut Queues,
    ) -> Option<EndpointJob> {
        let (settings, is_update) = (&shared.settings, request.op == Erth::PORT_STATUS);
        if let Some(qp) = self
            .connected(slot)
            .filter(|qp| qp.route.peer() == request.source)
        {
            if is_update {
                let reachable = qp.route.port_numbering.planes(request.mask);
                let (planes, period) = (shared.config.planes as u8, settings.port_status_period);
                (qp.scorer).handle_port_status(reachable, planes, period, shared.clock.now);
            }
            if !std::mem::replace(&mut answered, true) {
                self.answer(request, slot, shared, queues);
            }
        }
        match shared.slot_after(slot) {
            Some(slot) if is_update || !answered => Some(EndpointJob::Scan { slot, answered }),
            _ => (!answered).then_some(EndpointJob::AnswerDirectly(request.plane)),
        }
    }

    fn answer(
        &mut self,
        request: &EndpointRequest,
        slot: Slot,
        shared: &Shared,
        queues: &mut Queues,
    ) {
        let steering = Steering::Prefer(request.plane);
        self.push_endpoint_frame(slot, response(request, shared), steering, shared, queues);
        trace(EndpointAction::Answered, slot, request.id, shared, queues);
        if request.op == Erth::PORT_STATUS {
            let event = Event {
                kind: EventKind::PeerPorts as u8,
                qpn: shared.qpn(slot).get(),
                data: request.mask,
                ..Event::default()
            };
            self.events.push(event, shared, queues);
        }
    }

    fn answer_directly(&mut self, request: &EndpointRequest, shared: &Shared, queues: &mut Queues) {
        if !self.ports.planes(shared).up.has(request.plane.0) {
            return trace(EndpointAction::Unanswered, 0, request.id, shared, queues);
        }
        let (envelope, peer_ip) = match request.source {
            IpAddr::V4(source) => (Envelope::Ipv4, source.to_ipv6_compatible()),
            IpAddr::V6(source) => (Envelope::Ipv6, source),
        };
        let frame = Frame {
            slot: 0,
            source_mac: self.source_mac(request.plane, shared),
            next_hop: request.mac,
            route: Route {
                peer_ip,
                envelope,
                destination_port: request.destination_port,
                control_pkey: shared.settings.control_pkey.unwrap_or(request.pkey),
                ..Route::default()
            },
            path: Path {
                udp_port: request.udp_port,
                flow_label: request.flow_label,
                ..Path::default()
            },
            plane: request.plane,
            content: Content::Endpoint(response(request, shared)),
        };
        self.depart(frame, shared, queues);
        trace(
            EndpointAction::AnsweredDirectly,
            0,
            request.id,
            shared,
            queues,
        );
    }

    fn take_response(&mut self, response: EndpointResponse, shared: &Shared, queues: &mut Queues) {
        if response.op == Erth::EV_PROBE {
            let event = Event {
                kind: EventKind::EndpointResponse as u8,
                qpn: shared.qpn(0).get(),
                ev: response.plane.0,
                data: u32::from(response.id) << 16 | u32::from(response.round_trip),
                ..Event::default()
            };
            self.events.push(event, shared, queues);
        }
        trace(EndpointAction::Response, 0, response.id, shared, queues);
    }

    fn push_endpoint_frame(
        &self,
        slot: Slot,
        message: Message,
        steering: Steering,
        shared: &Shared,
        queues: &mut Queues,
    ) {
        let qp = self.qps[usize::from(slot)].id;
        queues.endpoint_frames.push(
            step_end_cycle(shared),
            TxEndpointFrame {
                qp,
                message,
                steering,
            },
        );
    }
}

fn response(request: &EndpointRequest, shared: &Shared) -> Message {
    let service_time = shared.settings.endpoint_service_time;
    Message::Response {
        id: request.id,
        op: request.op,
        timestamp: Timestamp::reflect(request.timestamp, request.arrival, service_time),
    }
}

fn trace(action: EndpointAction, qp: Slot, id: u16, shared: &Shared, queues: &mut Queues) {
    queues.trace.at(step_end_cycle(shared)).endpoint = Some(EndpointTrace {
        action: action as u8,
        qp,
        id,
    });
}
