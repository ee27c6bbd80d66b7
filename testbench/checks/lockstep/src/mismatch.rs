//! Finds the signal to blame in a cycle whose outputs differ, and tells retiming from a wrong value.

use mrc_model::Outputs;
use mrc_wire::{Frame, Part};
use serde::Serialize;

use crate::Side;
use crate::failure::Failure;
use crate::pins::{self, Port};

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
    /// The model's whole port, or for TX its whole frame.
    pub model_port: String,
    /// The RTL's whole port, or for TX its whole frame.
    pub rtl_port: String,
    /// For a register's response, the register.
    pub register: Option<String>,
    /// The RTL showed the model's value this many cycles later.
    pub rtl_late_by: Option<usize>,
    /// The model showed the RTL's value this many cycles later.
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
        // An idle channel, or a level that has not moved, is no event to look for.
        let delay = |port: &Port, other_side: &[Outputs]| {
            let is_event = port.valid.unwrap_or(before.as_ref() != Some(port));
            let delay = other_side.iter().position(|later| port_of(later) == *port);
            delay.filter(|_| is_event)
        };
        let (signal, model_value, rtl_value) = first_difference(model, rtl);
        let mut mismatch = Self {
            block,
            signal,
            model: model_value,
            rtl: rtl_value,
            model_port: model.to_string(),
            rtl_port: rtl.to_string(),
            register: register(failure, model.name),
            rtl_late_by: delay(model, &failure.rtl),
            rtl_early_by: delay(rtl, &failure.model),
            other_ports: differing.map(|index| models[index].1.name).collect(),
        };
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
