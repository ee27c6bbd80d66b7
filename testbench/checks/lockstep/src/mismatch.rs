//! Finds the signal to blame in a cycle whose outputs differ, and tells retiming from a wrong value.

use mrc_model::Outputs;
use mrc_model::ports::state_trace::PORTS;
use mrc_registers::map::COMMAND;
use mrc_wire::{Frame, Opcode, Part};
use serde::Serialize;

use crate::Side;
use crate::failure::Failure;
use crate::pins::{self, Driven, Port};
use crate::qp_history::news;

/// The most upstream signal that differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// The block that drives the signal, named as in the timing contracts.
    pub block: &'static str,
    /// The port and its field, such as `sprayer.ev`, `tx.bth.psn` or `tx.payload[17]`.
    pub signal: String,
    /// The model's value.
    pub model: String,
    /// The RTL's value.
    pub rtl: String,
    /// The model's port, or for TX its whole frame. A state trace port has only the fields that
    /// differ or have changed.
    pub model_port: String,
    /// The RTL's port, in the same way.
    pub rtl_port: String,
    /// The slot of the QP that the port names, if it names one.
    pub qp: Option<u16>,
    /// Both sides drive the port in this cycle, so what differs is a value and not its time.
    pub is_wrong_value: bool,
    /// For a register's response, the register.
    pub register: Option<String>,
    /// The RTL's next event on the port was the model's, this many cycles later.
    pub rtl_late_by: Option<usize>,
    /// The model's next event on the port was the RTL's, this many cycles later.
    pub rtl_early_by: Option<usize>,
    /// The other ports that differ in this cycle, from upstream to downstream.
    pub other_ports: Vec<&'static str>,
}

/// A signal's name, the model's value and the RTL's.
type Difference = (String, String, String);

impl Mismatch {
    pub(crate) fn find(failure: &Failure) -> Self {
        let ports = |outputs: &Outputs| pins::outputs(outputs, failure.config.beat_bytes);
        let (models, rtls) = (ports(&failure.model[0]), ports(&failure.rtl[0]));
        let mut differing = (0..models.len()).filter(|&index| models[index] != rtls[index]);
        let index = differing
            .next()
            .expect("`pins::outputs` lists every output");
        let ((block, model), (_, rtl)) = (&models[index], &rtls[index]);

        let port_of = |outputs: &Outputs| ports(outputs).swap_remove(index).1;
        let before = (failure.history.cycles.back()).map(|cycle| port_of(&cycle.outputs));
        let (late, early) = (
            delay(model, before.as_ref(), failure.rtl.iter().map(port_of)),
            delay(rtl, before.as_ref(), failure.model.iter().map(port_of)),
        );
        // Where both sides have an event, one value that comes again is chance unless both do.
        let both_act = model.valid == Some(true) && rtl.valid == Some(true);
        let is_wrong_value = both_act && (late.is_none() || early.is_none());
        let qp = (model.field("qp").or(rtl.field("qp"))).map(|qp| qp.value as u16);
        let last = qp.and_then(|qp| failure.history.qps.last_state(qp.into(), model.name));
        let shown = |port: &Port, other: &Port| match PORTS.iter().any(|it| it.name == port.name) {
            true => news(port, last.as_ref(), Some(other).filter(|_| both_act)).to_string(),
            false => port.to_string(),
        };
        let (signal, model_value, rtl_value) = first_difference(model, rtl);
        let mut mismatch = Self {
            block: inner_block(&signal, &models, &rtls).unwrap_or(block),
            signal,
            model: model_value,
            rtl: rtl_value,
            model_port: shown(model, rtl),
            rtl_port: shown(rtl, model),
            qp,
            is_wrong_value,
            register: register(failure, model.name),
            rtl_late_by: late.filter(|_| !is_wrong_value),
            rtl_early_by: early.filter(|_| !is_wrong_value),
            other_ports: differing.map(|index| models[index].1.name).collect(),
        };
        // A write to `COMMAND` is answered when and as `qp_control` says.
        if model.name == "b" && failure.history.writes.front() == Some(&COMMAND.at) {
            mismatch.block = "qp_control";
        }
        if model.name == "tx" {
            mismatch.decode_frames(failure, differing_lane(model, rtl));
        }
        mismatch
    }

    /// Puts a TX beat in the terms of the frame that it is part of.
    fn decode_frames(&mut self, failure: &Failure, lane: Option<usize>) {
        let model = failure.frame_in_progress(Side::Model);
        let rtl = failure.frame_in_progress(Side::Rtl);
        for (port, frame) in [(&mut self.model_port, &model), (&mut self.rtl_port, &rtl)] {
            if let Some(Ok(frame)) = frame.as_ref().map(|(_, bytes)| Frame::parse(bytes)) {
                *port = format!("{port} of {frame}");
            }
        }
        let (Some(lane), Some((_, model)), Some((_, rtl))) = (lane, model, rtl) else {
            return;
        };
        let offset = failure.history.sending.len() + lane;
        self.signal = format!("tx.byte[{offset}]");
        let Ok(frame) = Frame::parse(&model) else {
            return;
        };
        let layout = frame.layout();
        if let Some(payload) = layout.range(Part::Payload)
            && payload.contains(&offset)
        {
            self.signal = format!("tx.payload[{}]", offset - payload.start);
            return;
        }
        // The model's layout serves for both, since the RTL's frame may not parse.
        let wrong_field = frame.fields_at(offset).find_map(|field| {
            let values = field.get(&layout, &model).zip(field.get(&layout, &rtl));
            Some(field).zip(values.filter(|(model, rtl)| model != rtl))
        });
        if let Some((field, (model, rtl))) = wrong_field {
            self.signal = format!("tx.{field}");
            (self.model, self.rtl) = (model.to_string(), rtl.to_string());
            if matches!(field.part(), Part::Outer | Part::Srh | Part::Segments) {
                self.block = "srv6_insert";
            }
        }
    }
}

/// The cycles until the other side, whose ports from this cycle on are `later`, does what `port`
/// does now. Only its next event counts, since a later one may be equal by chance.
fn delay(port: &Port, before: Option<&Port>, later: impl Iterator<Item = Port>) -> Option<usize> {
    // An idle channel, or a level that has not moved, is no event.
    let is_event = |port: &Port| port.valid.unwrap_or(before != Some(port));
    let mut later = later.enumerate();
    let (_, at_present) = later.next().filter(|_| is_event(port))?;
    // An output that waits for its ready shows one event for many cycles.
    let (cycles, next) = later.find(|(_, other)| is_event(other) && *other != at_present)?;
    (next == *port).then_some(cycles)
}

/// The block to name for `signal`, if it is one that works within the steps of the port's block.
fn inner_block(signal: &str, models: &[Driven], rtls: &[Driven]) -> Option<&'static str> {
    let agreed = |port: &str, field: &str| {
        let on = |ports: &[Driven]| ports.iter().find(|it| it.1.name == port)?.1.field(field);
        on(models).filter(|&in_model| on(rtls) == Some(in_model))
    };
    let step = |port| agreed(port, "step").map(|step| step.to_string());
    match signal.split_once('.')? {
        ("tick", "qp_limit") => Some("qp_control"),
        ("requester_state" | "sprayer_state", "qp" | "now") => None,
        ("requester_state" | "packet_state", _) => {
            (step("requester_state")? == "NACK").then_some("trim_nack")
        }
        ("sprayer_state" | "ev_state", _) => match step("sprayer_state")?.as_str() {
            "SCORE" => Some("path_scorer"),
            "ENDPOINT" => Some("endpoint"),
            _ => None,
        },
        ("control_frame", _) => {
            let opcode = Opcode(agreed("control_frame", "opcode")?.value as u8);
            let is_endpoint =
                [Opcode::ENDPOINT_REQUEST, Opcode::ENDPOINT_RESPONSE].contains(&opcode);
            is_endpoint.then_some("endpoint")
        }
        ("ev_event_queue", _) => match agreed("ev_event_queue", "kind")?.to_string().as_str() {
            "EV_BAD" | "EV_GOOD" => Some("path_scorer"),
            _ => Some("endpoint"),
        },
        _ => None,
    }
}

/// The first signal that differs. Data comes before framing: a bad length explains a bad `tkeep`.
fn first_difference(model: &Port, rtl: &Port) -> Difference {
    if let (Some(in_model), Some(in_rtl)) = (model.valid, rtl.valid)
        && in_model != in_rtl
    {
        let bit = |valid| u8::from(valid).to_string();
        return (model.path("valid"), bit(in_model), bit(in_rtl));
    }
    let in_lane = |lane: usize| {
        let byte = |port: &Port| format!("{:#04x}", port.beat.map_or(0, |beat| beat.data[lane]));
        (model.path(&format!("data[{lane}]")), byte(model), byte(rtl))
    };
    let in_field = || {
        let mut pairs = model.fields.iter().zip(&rtl.fields);
        let (in_model, in_rtl) = pairs.find(|(in_model, in_rtl)| in_model != in_rtl)?;
        let name = model.path(in_model.signal.name);
        Some((name, in_model.to_string(), in_rtl.to_string()))
    };
    let in_dead_lane = || {
        let mut lanes = model.beat?.data.into_iter().zip(rtl.beat?.data);
        lanes.position(|(model, rtl)| model != rtl).map(in_lane)
    };
    (differing_lane(model, rtl).map(in_lane))
        .or_else(in_field)
        .or_else(in_dead_lane)
        .expect("ports that differ do so in valid, a field or a lane")
}

/// The first lane that both sides keep, with different bytes.
fn differing_lane(model: &Port, rtl: &Port) -> Option<usize> {
    let (model, rtl) = (model.beat?, rtl.beat?);
    let mut lanes = model.bytes().iter().zip(rtl.bytes());
    lanes.position(|(model, rtl)| model != rtl)
}

/// The register whose access `port` is answering: the oldest that was taken and not answered.
fn register(failure: &Failure, port: &str) -> Option<String> {
    let address = match port {
        "r" => failure.history.reads.front()?,
        "b" => failure.history.writes.front()?,
        _ => return None,
    };
    let mut registers = mrc_registers::map::ALL.iter();
    let holder = registers.find(|register| register.words().any(|(at, _)| at == *address));
    let name = holder.map_or("no register", |register| register.name);
    Some(format!("{name} at {address:#05x}"))
}
