//! Every pin in the cycles around a failure, as VCD, with the model's values beside the RTL's.

use std::io::{self, Write};

use mrc_model::{Inputs, Outputs};
use vcd::{IdCode, TimescaleUnit, Value, Writer};

use crate::failure::Failure;
use crate::pins::{self, Field, Port};

/// The pins of one cycle, as far as they are known.
#[derive(Clone, Copy)]
struct CycleValues<'a> {
    cycle: u64,
    inputs: Option<&'a Inputs>,
    model: Option<&'a Outputs>,
    rtl: Option<&'a Outputs>,
}

/// One variable in one cycle, most significant bit first.
struct Wire {
    scope: &'static str,
    name: String,
    bits: Vec<Value>,
}

pub(crate) fn write(failure: &Failure, nic: &str, file: &mut dyn Write) -> io::Result<()> {
    let mut vcd = Writer::new(file);
    let period = u64::from(failure.config.cycle_ps);
    let mut variables = Vec::new();
    let mut clock = IdCode::FIRST;
    let mut end = 0;
    for values in cycle_values(failure) {
        let wires = wires(values, failure);
        if variables.is_empty() {
            (clock, variables) = declare(&mut vcd, nic, &wires)?;
        }
        vcd.timestamp(values.cycle * period)?;
        vcd.change_scalar(clock, true)?;
        for ((id, shown), wire) in variables.iter_mut().zip(wires) {
            match wire.bits[..] {
                _ if wire.bits == *shown => continue,
                [bit] => vcd.change_scalar(*id, bit)?,
                _ => vcd.change_vector(*id, wire.bits.iter().copied())?,
            }
            *shown = wire.bits;
        }
        vcd.timestamp(values.cycle * period + period / 2)?;
        vcd.change_scalar(clock, false)?;
        end = (values.cycle + 1) * period;
    }
    vcd.timestamp(end)
}

fn cycle_values(failure: &Failure) -> impl Iterator<Item = CycleValues<'_>> {
    let has_model = !failure.model.is_empty();
    let before = failure.history.cycles.iter().map(move |cycle| CycleValues {
        cycle: cycle.number,
        inputs: Some(&cycle.inputs),
        model: has_model.then_some(&cycle.outputs),
        rtl: Some(&cycle.outputs),
    });
    let after = (0..failure.rtl.len()).map(|index| CycleValues {
        cycle: failure.cycle() + index as u64,
        inputs: failure.inputs.get(index),
        model: failure.model.get(index),
        rtl: failure.rtl.get(index),
    });
    before.chain(after)
}

/// A variable's code, and the value last written for it.
type Variable = (IdCode, Vec<Value>);

/// Writes the header, and returns the clock and a variable for each wire.
fn declare(
    vcd: &mut Writer<&mut dyn Write>,
    nic: &str,
    wires: &[Wire],
) -> io::Result<(IdCode, Vec<Variable>)> {
    vcd.timescale(1, TimescaleUnit::PS)?;
    vcd.add_module(&nic.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))?;
    let clock = vcd.add_wire(1, "clk")?;
    let mut variables = Vec::new();
    for group in wires.chunk_by(|a, b| a.scope == b.scope) {
        vcd.add_module(group[0].scope)?;
        for wire in group {
            let id = vcd.add_wire(wire.bits.len() as u32, &wire.name)?;
            variables.push((id, Vec::new()));
        }
        vcd.upscope()?;
    }
    vcd.upscope()?;
    vcd.enddefinitions()?;
    Ok((clock, variables))
}

/// One cycle's variables, grouped by scope. Every cycle gives the same ones in the same order.
fn wires(values: CycleValues<'_>, failure: &Failure) -> Vec<Wire> {
    let beat_bytes = failure.config.beat_bytes;
    let differs = |model, rtl| vec![(values.model.is_some() && model != rtl).into()];
    let mut wires = Vec::new();
    let mut add = |scope, name: String, bits| wires.push(Wire { scope, name, bits });
    add("bench", "cycle".into(), binary(values.cycle.into(), 64));
    let has_failed = values.cycle >= failure.cycle();
    add("bench", "failed".into(), vec![has_failed.into()]);
    for port in pins::inputs(values.inputs.unwrap_or(&Inputs::default()), beat_bytes) {
        for (name, bits) in signals(&port, values.inputs.is_some(), beat_bytes) {
            add("inputs", name, bits);
        }
    }
    let ports = |outputs: Option<&Outputs>| {
        pins::outputs(outputs.unwrap_or(&Outputs::default()), beat_bytes)
    };
    let mut pairs: Vec<_> = ports(values.model)
        .into_iter()
        .zip(ports(values.rtl))
        .collect();
    pairs.sort_by_key(|((block, _), _)| *block);
    for ((block, model), (_, rtl)) in &pairs {
        let name = format!("{}_differs", model.name);
        add(block, name, differs(model, rtl));
        let from_model = signals(model, values.model.is_some(), beat_bytes);
        for ((name, model), (_, rtl)) in from_model.into_iter().zip(signals(rtl, true, beat_bytes))
        {
            add(block, format!("{name}_model"), model);
            add(block, format!("{name}_rtl"), rtl);
        }
    }
    wires
}

/// A port's signals. A payload is `x` while its valid is low, and all are if it is not `known`.
fn signals(port: &Port, known: bool, beat_bytes: usize) -> Vec<(String, Vec<Value>)> {
    let name = |field: &str| port.path(field).replace('.', "_");
    let signal = |it: &Field| (name(it.signal.name), binary(it.value, it.signal.bits));
    let mut signals: Vec<_> = port.fields.iter().map(signal).collect();
    if let Some(beat) = &port.beat {
        let lanes = beat.data[..beat_bytes].iter().rev();
        let bits = lanes.flat_map(|&byte| binary(byte.into(), 8));
        signals.push((name("data"), bits.collect()));
    }
    if port.valid == Some(false) {
        signals.iter_mut().for_each(|(_, bits)| bits.fill(Value::X));
    }
    if let Some(valid) = port.valid {
        signals.insert(0, (name("valid"), vec![valid.into()]));
    }
    if !known {
        signals.iter_mut().for_each(|(_, bits)| bits.fill(Value::X));
    }
    signals
}

fn binary(value: u128, bits: u32) -> Vec<Value> {
    (0..bits)
        .rev()
        .map(|bit| (value >> bit & 1 == 1).into())
        .collect()
}
