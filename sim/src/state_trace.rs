//! Samples the RTL's state trace ports, which the model lists.

use std::slice;

use mrc_model::ports::{Bundle, PortVisitor, StateTrace};

use crate::Error;
use crate::channel::TracePort;
use crate::nic::{Nic, Port};

/// The ports, in the order of [`StateTrace::visit`].
pub struct StatePorts(Vec<Port>);

impl StatePorts {
    pub fn find(nic: &Nic) -> Result<Self, Error> {
        let mut finder = Finder(nic, Vec::new());
        StateTrace::default().visit(&mut finder);
        finder.1.into_iter().collect::<Result<_, _>>().map(Self)
    }

    pub fn sample(&self, nic: &Nic, state: &mut StateTrace) {
        state.visit(&mut Sampler(nic, self.0.iter()));
    }
}

struct Finder<'a>(&'a Nic, Vec<Result<Port, Error>>);

impl PortVisitor for Finder<'_> {
    fn visit<B: Bundle>(&mut self, name: &'static str, _: &mut Option<B>) {
        let found = TracePort::<B>::trace(self.0, name);
        self.1.push(found.map(|found| found.port));
    }
}

struct Sampler<'a>(&'a Nic, slice::Iter<'a, Port>);

impl PortVisitor for Sampler<'_> {
    #[inline]
    fn visit<B: Bundle>(&mut self, _: &'static str, event: &mut Option<B>) {
        if let Some(&port) = self.1.next() {
            TracePort::at(port).sample(self.0, event);
        }
    }
}
