//! The RTL as an engine that writes a waveform while it runs.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use mrc_model::{Config, Engine, Halt, Inputs, Outputs};
use tracing::Span;

use crate::nic::Port;
use crate::outputs::OutputPorts;
use crate::{Error, Rtl, sizes};

/// The scope of a waveform that has `cycle`, `differs`, and `NAME_model` and `NAME_rtl` for each
/// output. Payloads there are 0 while their valid is low.
pub const PINS_SCOPE: &str = "pins";

/// What to write to a waveform.
#[derive(Clone, Debug)]
pub struct Dump {
    /// The FST file, which must be writable.
    pub path: PathBuf,
    /// The cycles to write, counted from reset.
    pub cycles: Range<u64>,
    /// The instances to write with all below them, as `TOP.mrc_nic.u_control`; all if it is empty.
    pub scopes: Vec<String>,
    /// Whether the inputs answer the model's outputs. If they answer the RTL's, the model's pins
    /// end at the first difference.
    pub model_leads: bool,
    /// A cycle in which to halt, so that a run that is made only for its waveform ends early.
    pub halt_at: Option<u64>,
}

/// What a waveform came to hold.
#[derive(Clone, Debug, Default)]
pub struct Dumped {
    /// The cycles that were written.
    pub cycles: Range<u64>,
    /// Whether the run went on after the last of them.
    pub is_cut: bool,
    /// The outputs that differed in the first cycle written in which any did, each with a mask of
    /// the bits, least significant byte first.
    pub differing: Vec<(String, Vec<u8>)>,
}

/// An [`Rtl`] that writes a waveform. The file is whole once the engine is dropped.
pub struct Traced {
    rtl: Rtl,
    /// A model that gets the same inputs, until it can no longer follow them.
    model: Option<mrc_model::Nic>,
    dump: Dump,
    pins: Pins,
    dumped: Dumped,
    receipt: Arc<OnceLock<Dumped>>,
}

/// The ports of [`PINS_SCOPE`].
struct Pins {
    cycle: Port,
    differs: Port,
    model: OutputPorts,
    rtl: OutputPorts,
}

impl Traced {
    /// The NIC that [`Rtl::new`] gives for `config` and `seed`, with its waveform open.
    pub fn new(config: &Config, seed: u64, dump: Dump) -> Result<Self, Error> {
        let maker = sizes::maker(config, true)?;
        let mut rtl = Rtl::of_build(&maker, config, seed, Some(Span::current()))?;
        let nic = &mut rtl.nic;
        let mut scopes = dump.scopes.clone();
        scopes.extend((!scopes.is_empty()).then(|| PINS_SCOPE.to_owned()));
        nic.open_waves(&dump.path, &scopes)?;
        let pins = Pins {
            cycle: nic.port("cycle")?,
            differs: nic.port("differs")?,
            model: nic.with_suffix("_model", OutputPorts::find)?,
            rtl: nic.with_suffix("_rtl", OutputPorts::find)?,
        };
        let mut model = mrc_model::Nic::new(&rtl.config)?;
        model.trace_state(rtl.trace_state(true));
        let dumped = Dumped {
            cycles: dump.cycles.start..dump.cycles.start,
            ..Dumped::default()
        };
        Ok(Self {
            rtl,
            model: Some(model),
            dump,
            pins,
            dumped,
            receipt: Arc::default(),
        })
    }

    /// A cell that is set when the file is whole.
    pub fn receipt(&self) -> Arc<OnceLock<Dumped>> {
        Arc::clone(&self.receipt)
    }

    /// Writes the present cycle, whose inputs have been driven.
    fn write_cycle(&mut self, differs: bool) -> Result<(), Halt> {
        let (rtl, pins, idle) = (&mut self.rtl, &self.pins, Outputs::default());
        let model = self.model.as_ref().map_or(&idle, Engine::outputs);
        pins.model.show(&mut rtl.nic, model);
        pins.rtl.show(&mut rtl.nic, &rtl.outputs);
        rtl.nic.set(pins.cycle, 64, rtl.now);
        rtl.nic.set_level(pins.differs, differs);
        if differs && self.model.is_some() && self.dumped.differing.is_empty() {
            self.dumped.differing = rtl.nic.differing_ports("_model", "_rtl");
        }
        self.dumped.cycles.end = rtl.now + 1;
        rtl.nic.dump(rtl.now)
    }
}

impl Engine for Traced {
    fn config(&self) -> &Config {
        self.rtl.config()
    }

    fn outputs(&self) -> &Outputs {
        self.rtl.outputs()
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        let now = self.rtl.now;
        if self.dump.halt_at == Some(now) {
            return Err(Halt("the waveform is complete".into()));
        }
        let differs = (self.model.as_ref()).is_none_or(|it| it.outputs() != self.rtl.outputs());
        self.rtl.drive(inputs);
        if self.dump.cycles.contains(&now) && self.rtl.halt.is_none() {
            self.write_cycle(differs)?;
        }
        self.dumped.is_cut = now >= self.dump.cycles.end;
        let is_lost = differs && !self.dump.model_leads;
        (self.model).take_if(|model| is_lost || Engine::step(model, inputs).is_err());
        self.rtl.end_cycle()
    }

    fn trace_state(&mut self, on: bool) -> bool {
        if let Some(model) = &mut self.model {
            model.trace_state(on);
        }
        self.rtl.trace_state(on)
    }
}

impl Drop for Traced {
    fn drop(&mut self) {
        self.rtl.nic.close_waves();
        self.receipt.get_or_init(|| self.dumped.clone());
    }
}
