//! A NIC with a fault. The report's tests use it too.

use mrc_lockstep::{AnyEngine, Lockstep};
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};

pub type Fault = fn(&mut Outputs);

/// The model, with its outputs changed once `after` cycles have passed.
struct Faulty {
    nic: Nic,
    shown: Outputs,
    after: u64,
    fault: Fault,
}

impl Engine for Faulty {
    fn config(&self) -> &Config {
        self.nic.config()
    }

    fn outputs(&self) -> &Outputs {
        &self.shown
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        self.shown = Engine::step(&mut self.nic, inputs)?.clone();
        match self.after.checked_sub(1) {
            Some(after) => self.after = after,
            None => (self.fault)(&mut self.shown),
        }
        Ok(&self.shown)
    }
}

/// An engine with a faulty NIC in the RTL's place, beside the model or alone.
pub fn engine(config: &Config, fault: Fault, after: u64, has_model: bool) -> AnyEngine {
    let model = || Nic::new(config).unwrap();
    let faulty = Faulty {
        nic: model(),
        shown: Engine::outputs(&model()).clone(),
        after,
        fault,
    };
    match has_model {
        true => Lockstep::new(model(), faulty).unwrap().into(),
        false => Lockstep::alone(faulty).into(),
    }
}
