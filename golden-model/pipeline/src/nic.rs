//! The NIC: its blocks, and the order in which a cycle runs them.

mod skipping;
mod state_trace;

use mrc_protocol::regions::Regions;

use crate::blocks::*;
use crate::event_queue::*;
use crate::queues::Queues;
use crate::{Config, ConfigError, Engine, Halt, Inputs, Outputs};

/// The model allocates memory when it is made, when a QP slot is made and when an EV profile is
/// first written, and in no other step unless it traces its state.
#[derive(Clone, Debug)]
pub struct Nic {
    shared: Shared,
    queues: Queues,
    outputs: Outputs,
    host_port: HostPort,
    requester: Requester,
    congestion: Congestion,
    payload_fetch: PayloadFetch,
    sprayer: Sprayer,
    framer: Framer,
    rx_parser: RxParser,
    responder: Responder,
    placer: Placer,
    retirer: Retirer,
    registers: Registers,
    qp_control: QpControl,
}

impl Nic {
    /// A NIC that has just left reset.
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        config.check()?;
        let registers = Registers::new(config);
        Ok(Self {
            shared: Shared::new(config, registers.file().settings()),
            queues: Queues::new(config),
            outputs: Outputs {
                work_ready: true,
                aw_ready: true,
                w_ready: true,
                ar_ready: true,
                ..Outputs::default()
            },
            host_port: HostPort::new(),
            requester: Requester::new(config),
            congestion: Congestion::new(config),
            payload_fetch: PayloadFetch::new(),
            sprayer: Sprayer::new(config),
            framer: Framer::new(config),
            rx_parser: RxParser::new(),
            responder: Responder::new(),
            placer: Placer::new(config),
            retirer: Retirer::new(config),
            registers,
            qp_control: QpControl::new(),
        })
    }

    /// A NIC like that of [`Nic::new`], whose regions may be any number and have any keys, which
    /// the RTL's may not.
    pub fn with_unbounded_regions(config: &Config) -> Result<Self, ConfigError> {
        let mut nic = Self::new(config)?;
        nic.shared.regions = Regions::unbounded();
        Ok(nic)
    }

    /// The outputs in the present cycle.
    #[inline]
    pub fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    /// Ends the present cycle with these inputs, and returns the outputs of the next.
    pub fn step(&mut self, inputs: &Inputs) -> &Outputs {
        let (shared, queues, outputs) = (&mut self.shared, &mut self.queues, &mut self.outputs);
        let cycle = shared.clock.cycle;
        // The wide inputs are taken together, so that the waits for them in memory overlap.
        self.payload_fetch.take_data(shared, queues, inputs);
        self.rx_parser.take_beat(shared, queues, inputs);

        let mut due = queues.wakeups.take(cycle);
        if shared.clock.is_tick() {
            due |= REQUESTER | SPRAYER;
        }
        let is_due = |block| due & block != NO_BLOCKS;

        // Each queue entry carries its cycle, so order matters only for state that is not a queue.
        // There the reader runs first: the block that counts buffer words, then the one that takes
        // them, then the one that frees them; and every block before the two that write `shared`.
        if is_due(HOST_PORT) || inputs.work.is_some() {
            self.host_port.step(shared, queues, inputs, outputs);
        }
        if is_due(REQUESTER) {
            self.requester.step(shared, queues);
        }
        if is_due(CONGESTION) {
            self.congestion.step(shared, queues);
        }
        if is_due(PAYLOAD_FETCH) {
            self.payload_fetch.step(shared, queues, inputs, outputs);
        }
        if is_due(SPRAYER) {
            self.sprayer.step(shared, queues);
        }
        self.sprayer.watch_ports(shared, queues, inputs);
        self.framer.step(shared, queues, inputs, outputs);
        if is_due(RESPONDER) {
            self.responder.step(shared, queues);
        }
        self.rx_parser.step(shared, queues);
        self.placer.step(shared, queues, inputs, outputs);
        if is_due(RETIRER) || inputs.write_response.is_some() {
            self.retirer.step(shared, queues, inputs);
        }
        self.registers.step(shared, queues, inputs, &outputs.trace);
        if is_due(QP_CONTROL) {
            self.qp_control.step(shared, queues, &mut self.registers);
        }

        self.registers.drive(cycle, inputs, outputs);
        queues.trace.drive(cycle, &mut outputs.trace);
        shared.clock.end_cycle();
        if queues.state_trace.is_some() {
            state_trace::drive(shared, queues, &mut outputs.state);
        }
        outputs
    }
}

impl Engine for Nic {
    fn config(&self) -> &Config {
        &self.shared.config
    }

    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    #[inline]
    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        Ok(Nic::step(self, inputs))
    }

    #[inline]
    fn quiet_cycles(&self) -> u64 {
        self.quiet_within(u64::MAX)
    }

    #[inline]
    fn skip(&mut self, max_cycles: u64) -> u64 {
        let cycles = self.quiet_within(max_cycles);
        if cycles > 0 {
            self.skip_quiet(cycles);
        }
        cycles
    }

    fn trace_state(&mut self, on: bool) -> bool {
        self.queues.state_trace = on.then(Box::default);
        on
    }
}
