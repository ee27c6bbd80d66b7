//! Block `endpoint`: EV probes and port status updates, sent by the route of a QP to that peer.

use std::net::IpAddr;

use mrc_protocol::endpoint::{Announcer, Message};
use mrc_protocol::packet::Timestamp;
use mrc_protocol::profile::Path;
use mrc_protocol::sprayer::Steering;
use mrc_protocol::{Ev, Plane, Set};
use mrc_registers::{EndpointAction, Envelope, EventKind, QpState};
use mrc_wire::Erth;

use super::{Qp, Sprayer, last_cycle};
use crate::blocks::Shared;
use crate::messages::{
    Content, EndpointFrame, EndpointRequest, EndpointResponse, Frame, Notice, Route, Slot,
};
use crate::parts::Cycle;
use crate::ports::{EndpointTrace, Event};
use crate::queues::Queues;

/// The next step of a job.
#[derive(Clone, Copy, Debug)]
enum Job {
    Announce(Slot),
    /// For the request at the head of the queue.
    Scan {
        slot: Slot,
        answered: bool,
    },
    /// No QP matched that request.
    AnswerDirectly(Plane),
}

#[derive(Clone, Debug)]
pub(super) struct Endpoint {
    announcer: Announcer,
    announcement_is_wanted: bool,
    job: Option<Job>,
}

impl Endpoint {
    pub fn new(planes: u8) -> Self {
        Self {
            announcer: Announcer::new(planes),
            announcement_is_wanted: false,
            job: None,
        }
    }

    #[inline]
    pub fn has_work(&self, cycle: Cycle, queues: &Queues) -> bool {
        self.job.is_some() || self.announcement_is_wanted || queues.endpoint.has_entry(cycle)
    }

    /// No tick before this cycle wants an announcement.
    pub fn next_alarm(&self, up: Set, shared: &Shared) -> Cycle {
        let (clock, period) = (&shared.clock, shared.settings.port_status_period);
        let alarm = self.announcer.alarm(up, period, clock.now);
        alarm.map_or(Cycle::MAX, |it| clock.cycle_after(it).max(clock.tick(0)))
    }

    pub fn tick(&mut self, up: Set, shared: &Shared) {
        let period = shared.settings.port_status_period;
        self.announcement_is_wanted |= self.announcer.watch(up, period, shared.clock.now);
    }
}

impl Qp {
    fn is_connected(&self) -> bool {
        matches!(self.state, QpState::Rtr | QpState::Rts)
    }
}

impl Sprayer {
    pub(super) fn can_serve_endpoint(&self, shared: &Shared, queues: &Queues) -> bool {
        let cycle = shared.clock.cycle;
        match self.endpoint.job {
            Some(Job::AnswerDirectly(plane)) => self.can_send_on(plane, shared, queues),
            _ => self.endpoint.has_work(cycle, queues) && queues.notices.has_room(cycle),
        }
    }

    pub(super) fn serve_endpoint(&mut self, shared: &Shared, queues: &mut Queues) {
        let endpoint = &mut self.endpoint;
        let job = endpoint.job.unwrap_or_else(|| {
            if std::mem::take(&mut endpoint.announcement_is_wanted) {
                Job::Announce(0)
            } else {
                Job::Scan {
                    slot: 0,
                    answered: false,
                }
            }
        });
        let head = queues.endpoint.head(shared.clock.cycle).copied();
        self.endpoint.job = match (job, head) {
            (Job::Announce(slot), _) => {
                self.announce(slot, shared, queues);
                shared.slot_after(slot).map(Job::Announce)
            }
            (Job::Scan { slot, answered }, Some(EndpointFrame::Request(request))) => {
                self.scan(&request, slot, answered, shared, queues)
            }
            (Job::AnswerDirectly(_), Some(EndpointFrame::Request(request))) => {
                self.answer_directly(&request, shared, queues);
                None
            }
            (_, Some(EndpointFrame::Response(response))) => {
                self.take_response(response, shared, queues);
                None
            }
            (_, None) => None,
        };
        if self.endpoint.job.is_none() && !matches!(job, Job::Announce(_)) {
            queues.endpoint.pop(last_cycle(shared));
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
        self.notify(
            slot,
            Message::EvProbe { id },
            Steering::Fixed(ev),
            shared,
            queues,
        );
        trace(EndpointAction::Probed, slot, id, shared, queues);
    }

    /// A new slot is in RESET until `QP_LIMIT` covers it, so no scan can take it for connected.
    fn connected(&mut self, slot: Slot) -> Option<&mut Qp> {
        (self.qps.get_mut(usize::from(slot))).filter(|qp| qp.is_connected())
    }

    fn announce(&mut self, slot: Slot, shared: &Shared, queues: &mut Queues) {
        if self.connected(slot).is_some() {
            let (id, mask) = self
                .endpoint
                .announcer
                .next_update(shared.settings.port_numbering);
            let update = Message::PortStatus { id, mask };
            self.notify(slot, update, Steering::Prefer(Plane(0)), shared, queues);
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
    ) -> Option<Job> {
        let (settings, is_update) = (&shared.settings, request.op == Erth::PORT_STATUS);
        if let Some(qp) = self
            .connected(slot)
            .filter(|qp| qp.route.peer() == request.source)
        {
            if is_update {
                let reachable = settings.port_numbering.planes(request.mask);
                let (planes, period) = (shared.config.planes as u8, settings.port_status_period);
                (qp.scorer).hear_ports(reachable, planes, period, shared.clock.now);
            }
            if !std::mem::replace(&mut answered, true) {
                self.answer(request, slot, shared, queues);
            }
        }
        match shared.slot_after(slot) {
            Some(slot) if is_update || !answered => Some(Job::Scan { slot, answered }),
            _ => (!answered).then_some(Job::AnswerDirectly(request.plane)),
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
        self.notify(slot, response(request, shared), steering, shared, queues);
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
            route: Route {
                peer_mac: request.mac,
                peer_ip,
                envelope,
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

    fn notify(
        &self,
        slot: Slot,
        message: Message,
        steering: Steering,
        shared: &Shared,
        queues: &mut Queues,
    ) {
        let qp = self.qps[usize::from(slot)].id;
        queues.notices.push(
            last_cycle(shared),
            Notice {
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
    queues.trace.at(last_cycle(shared)).endpoint = Some(EndpointTrace {
        action: action as u8,
        qp,
        id,
    });
}
