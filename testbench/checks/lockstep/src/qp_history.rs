//! The recent past of each QP: its trace events, and the changes of its state.

use std::collections::VecDeque;

use mrc_model::ports::state_trace::*;
use mrc_model::ports::{Trace, bit_field};

use crate::pins::{self, Port};

const TRACES_KEPT: usize = 8;
/// The changes kept for each port, so that a busy one does not crowd out the others.
const CHANGES_KEPT: usize = 6;

/// The ports that show a QP's state, each of which begins with fields of [`LABELS`].
const STATE_PORTS: [usize; 7] = [
    RESPONDER_STATE.index,
    REORDER_STATE.index,
    REQUESTER_STATE.index,
    PACKET_STATE.index,
    CONGESTION_STATE.index,
    SPRAYER_STATE.index,
    EV_STATE.index,
];

/// The fields that say what an event is about, and are no part of the state.
const LABELS: [&str; 3] = ["step", "qp", "now"];

/// Where a port has its slot, and how many of its low bits are state.
#[derive(Clone, Copy, Debug)]
struct Layout {
    qp_low: u32,
    state_bits: usize,
}

#[derive(Debug, Default)]
struct Past {
    /// The last cycles with a trace event of the QP, with those of other QPs in the same cycle.
    traces: VecDeque<(u64, Trace)>,
    /// For each of [`STATE_PORTS`], the last events that changed anything, packed.
    changes: [VecDeque<(u64, Vec<u8>)>; STATE_PORTS.len()],
}

#[derive(Debug)]
pub(crate) struct QpHistory {
    layouts: [Layout; STATE_PORTS.len()],
    /// Indexed by slot.
    qps: Vec<Past>,
}

impl Default for QpHistory {
    fn default() -> Self {
        let layout = |index: usize| {
            let bits_after = |names: &[&str]| {
                let signals = PORTS[index].signals.iter().rev();
                let after = signals.take_while(|signal| !names.contains(&signal.name));
                after.map(|signal| signal.bits).sum()
            };
            Layout {
                qp_low: bits_after(&["qp"]),
                state_bits: bits_after(&LABELS) as usize,
            }
        };
        Self {
            layouts: STATE_PORTS.map(layout),
            qps: Vec::new(),
        }
    }
}

impl QpHistory {
    /// Takes the events of `cycle`.
    pub fn keep(&mut self, cycle: u64, trace: &Trace, state: &StateTrace) {
        for &slot in slots(trace).iter().flatten() {
            let traces = &mut self.past_mut(slot.into()).traces;
            if traces.back().is_none_or(|&(last, _)| last != cycle) {
                if traces.len() == TRACES_KEPT {
                    traces.pop_front();
                }
                traces.push_back((cycle, *trace));
            }
        }
        for event in state.events() {
            if let Some(port) = STATE_PORTS.iter().position(|&index| index == event.index) {
                self.keep_change(cycle, port, event.packed);
            }
        }
    }

    fn keep_change(&mut self, cycle: u64, port: usize, packed: &[u8]) {
        let Layout { qp_low, state_bits } = self.layouts[port];
        let state = |packed| split_bits(packed, state_bits);
        // A step for no QP has slot 0 and no state, and is no news of that slot.
        let (whole_bytes, last_bits) = state(packed);
        if STATE_PORTS[port] == SPRAYER_STATE.index
            && last_bits == 0
            && whole_bytes.iter().all(|&byte| byte == 0)
        {
            return;
        }
        let changes = &mut self
            .past_mut(bit_field(packed, qp_low, 12) as usize)
            .changes[port];
        if (changes.back()).is_some_and(|(_, last)| split_bits(last, state_bits) == state(packed)) {
            return;
        }
        let oldest = (changes.len() > CHANGES_KEPT).then(|| changes.pop_front());
        let mut bytes = oldest.flatten().map_or_else(Vec::new, |(_, bytes)| bytes);
        packed.clone_into(&mut bytes);
        changes.push_back((cycle, bytes));
    }

    fn past_mut(&mut self, slot: usize) -> &mut Past {
        if self.qps.len() <= slot {
            self.qps.resize_with(slot + 1, Past::default);
        }
        &mut self.qps[slot]
    }

    /// The state of `slot` as the port called `name` last showed it.
    pub fn last_state(&self, slot: usize, name: &str) -> Option<Port> {
        let port = (STATE_PORTS.iter()).position(|&index| PORTS[index].name == name)?;
        let (_, packed) = self.qps.get(slot)?.changes[port].back()?;
        Some(unpack(port, packed)).filter(|last| !is_of_a_part(last))
    }

    /// The events of `slot`, oldest first. One of a state port has only the fields that it changed.
    pub fn events(&self, slot: usize) -> Vec<(u64, Port)> {
        let Some(past) = self.qps.get(slot) else {
            return Vec::new();
        };
        let is_ours = |port: &Port| port.field("qp").is_some_and(|qp| qp.value == slot as u128);
        let mut events = Vec::new();
        for (cycle, trace) in &past.traces {
            let ports = pins::traces(trace).map(|(_, port)| port);
            events.extend(ports.into_iter().filter(is_ours).map(|port| (*cycle, port)));
        }
        for (port, changes) in past.changes.iter().enumerate() {
            // The oldest of a full ring is kept only to tell what the next one changed.
            let first = changes.len().saturating_sub(CHANGES_KEPT);
            for (index, (cycle, packed)) in changes.iter().enumerate().skip(first) {
                let before = index.checked_sub(1).map(|it| unpack(port, &changes[it].1));
                let before = before.filter(|before| !is_of_a_part(before));
                events.push((*cycle, news(&unpack(port, packed), before.as_ref(), None)));
            }
        }
        events.sort_by_key(|&(cycle, _)| cycle);
        events
    }
}

/// `port` with only its labels, and the fields in which it differs from `before` (or else from 0)
/// or from `other`.
pub(crate) fn news(port: &Port, before: Option<&Port>, other: Option<&Port>) -> Port {
    let value = |port: Option<&Port>, index: usize| port.map(|port| port.fields[index].value);
    let is_news = |&(index, field): &(usize, &pins::Field)| {
        LABELS.contains(&field.signal.name)
            || ["psn", "ev"].contains(&field.signal.name)
            || field.value != value(before, index).unwrap_or(0)
            || value(other, index).is_some_and(|other| field.value != other)
    };
    let fields = port.fields.iter().enumerate().filter(is_news);
    Port {
        fields: fields.map(|(_, &field)| field).collect(),
        ..port.clone()
    }
}

/// Whether `port` is about one packet or EV, so that the event before it may be about another.
fn is_of_a_part(port: &Port) -> bool {
    [PACKET_STATE.index, EV_STATE.index]
        .iter()
        .any(|&index| PORTS[index].name == port.name)
}

fn unpack(port: usize, packed: &[u8]) -> Port {
    let index = STATE_PORTS[port];
    pins::state_port(index, Some(StateEvent { index, packed }))
}

/// The low `bits` of a little-endian number that has more: the whole bytes, and the rest.
fn split_bits(packed: &[u8], bits: usize) -> (&[u8], u8) {
    (
        &packed[..bits / 8],
        packed[bits / 8] & !(u8::MAX << (bits % 8)),
    )
}

fn slots(trace: &Trace) -> [Option<u16>; 9] {
    [
        trace.responder.map(|event| event.qp),
        trace.reorder_buffer.map(|event| event.qp),
        trace.stub.map(|event| event.qp),
        trace.nack.map(|event| event.qp),
        trace.requester.map(|event| event.qp),
        trace.congestion.map(|event| event.qp),
        trace.endpoint.map(|event| event.qp),
        trace.path_scorer.map(|event| event.qp),
        trace.sprayer.map(|event| event.qp),
    ]
}
