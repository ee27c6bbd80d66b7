//! Samples the RTL's ports into the model's [`Outputs`], and shows those on the pins of a waveform.

use mrc_model::Outputs;
use mrc_model::ports::*;

use crate::Error;
use crate::channel::{Channel, Stream, TracePort};
use crate::nic::{Nic, Port};
use crate::state_trace::StatePorts;

/// The RTL's output ports.
pub struct OutputPorts {
    work_ready: Port,
    aw_ready: Port,
    w_ready: Port,
    ar_ready: Port,
    tx: Stream,
    tx_plane: Port,
    write_data: Stream,
    result: Channel<PostResult>,
    completion: Channel<Completion>,
    event: Channel<Event>,
    read_request: Channel<MemoryRequest>,
    write_request: Channel<MemoryRequest>,
    b: Channel<RegisterResponse>,
    r: Channel<RegisterRead>,
    rx_parser: TracePort<RxParserTrace>,
    responder: TracePort<ResponderTrace>,
    reorder_buffer: TracePort<ReorderBufferTrace>,
    stub: TracePort<StubTrace>,
    nack: TracePort<NackTrace>,
    requester: TracePort<RequesterTrace>,
    congestion: TracePort<CongestionTrace>,
    endpoint: TracePort<EndpointTrace>,
    path_scorer: TracePort<PathScorerTrace>,
    sprayer: TracePort<SprayerTrace>,
    srv6_insert: TracePort<Srv6InsertTrace>,
    state: StatePorts,
    /// Whether the state trace ports are read.
    pub samples_state: bool,
}

impl OutputPorts {
    pub fn find(nic: &Nic) -> Result<Self, Error> {
        Ok(Self {
            work_ready: nic.port("work_ready_o")?,
            aw_ready: nic.port("s_axil_awready")?,
            w_ready: nic.port("s_axil_wready")?,
            ar_ready: nic.port("s_axil_arready")?,
            tx: Stream::with_keep(nic, "m_axis_tx")?,
            tx_plane: nic.port("m_axis_tx_tdest")?,
            write_data: Stream::with_keep(nic, "m_axis_write")?,
            result: Channel::flat(nic, "result", 'o')?,
            completion: Channel::flat(nic, "completion", 'o')?,
            event: Channel::flat(nic, "event", 'o')?,
            read_request: Channel::flat(nic, "read_request", 'o')?,
            write_request: Channel::flat(nic, "write_request", 'o')?,
            b: Channel::axil(nic, "b", &["resp"])?,
            r: Channel::axil(nic, "r", &["data", "resp"])?,
            rx_parser: TracePort::trace(nic, "rx_parser")?,
            responder: TracePort::trace(nic, "responder")?,
            reorder_buffer: TracePort::trace(nic, "reorder_buffer")?,
            stub: TracePort::trace(nic, "stub")?,
            nack: TracePort::trace(nic, "nack")?,
            requester: TracePort::trace(nic, "requester")?,
            congestion: TracePort::trace(nic, "congestion")?,
            endpoint: TracePort::trace(nic, "endpoint")?,
            path_scorer: TracePort::trace(nic, "path_scorer")?,
            sprayer: TracePort::trace(nic, "sprayer")?,
            srv6_insert: TracePort::trace(nic, "srv6_insert")?,
            state: StatePorts::find(nic)?,
            samples_state: false,
        })
    }

    /// Reads every output into `outputs`, in place, as most channels are idle in most cycles.
    pub fn sample(&self, nic: &Nic, outputs: &mut Outputs) {
        // Naming every field makes a new port a compile error here.
        let Outputs {
            work_ready,
            aw_ready,
            w_ready,
            ar_ready,
            tx,
            write_data,
            result,
            completion,
            event,
            read_request,
            write_request,
            b,
            r,
            trace,
            state,
        } = outputs;
        *work_ready = nic.is_high(self.work_ready);
        *aw_ready = nic.is_high(self.aw_ready);
        *w_ready = nic.is_high(self.w_ready);
        *ar_ready = nic.is_high(self.ar_ready);
        if self.tx.is_valid(nic) {
            let tx = tx.get_or_insert_with(|| TxBeat {
                beat: empty_beat(),
                plane: 0,
            });
            self.tx.sample(nic, &mut tx.beat);
            tx.plane = nic.get(self.tx_plane, 8) as u8;
        } else {
            *tx = None;
        }
        match self.write_data.is_valid(nic) {
            true => self
                .write_data
                .sample(nic, write_data.get_or_insert_with(empty_beat)),
            false => *write_data = None,
        }
        self.result.sample(nic, result);
        self.completion.sample(nic, completion);
        self.event.sample(nic, event);
        self.read_request.sample(nic, read_request);
        self.write_request.sample(nic, write_request);
        self.b.sample(nic, b);
        self.r.sample(nic, r);
        self.sample_trace(nic, trace);
        if self.samples_state {
            self.state.sample(nic, state);
        }
    }

    fn sample_trace(&self, nic: &Nic, trace: &mut Trace) {
        let Trace {
            rx_parser,
            responder,
            reorder_buffer,
            stub,
            nack,
            requester,
            congestion,
            endpoint,
            path_scorer,
            sprayer,
            srv6_insert,
        } = trace;
        self.rx_parser.sample(nic, rx_parser);
        self.responder.sample(nic, responder);
        self.reorder_buffer.sample(nic, reorder_buffer);
        self.stub.sample(nic, stub);
        self.nack.sample(nic, nack);
        self.requester.sample(nic, requester);
        self.congestion.sample(nic, congestion);
        self.endpoint.sample(nic, endpoint);
        self.path_scorer.sample(nic, path_scorer);
        self.sprayer.sample(nic, sprayer);
        self.srv6_insert.sample(nic, srv6_insert);
    }

    /// Undoes [`Self::sample`], on ports that are only there to be seen in a waveform.
    pub fn show(&self, nic: &mut Nic, outputs: &Outputs) {
        nic.set_level(self.work_ready, outputs.work_ready);
        nic.set_level(self.aw_ready, outputs.aw_ready);
        nic.set_level(self.w_ready, outputs.w_ready);
        nic.set_level(self.ar_ready, outputs.ar_ready);
        self.tx.show(nic, outputs.tx.as_ref().map(|tx| &tx.beat));
        nic.set_byte(self.tx_plane, outputs.tx.map_or(0, |tx| tx.plane));
        self.write_data.show(nic, outputs.write_data.as_ref());
        self.result.show(nic, outputs.result.as_ref());
        self.completion.show(nic, outputs.completion.as_ref());
        self.event.show(nic, outputs.event.as_ref());
        self.read_request.show(nic, outputs.read_request.as_ref());
        self.write_request.show(nic, outputs.write_request.as_ref());
        self.b.show(nic, outputs.b.as_ref());
        self.r.show(nic, outputs.r.as_ref());
        let trace = &outputs.trace;
        self.rx_parser.show(nic, trace.rx_parser.as_ref());
        self.responder.show(nic, trace.responder.as_ref());
        self.reorder_buffer.show(nic, trace.reorder_buffer.as_ref());
        self.stub.show(nic, trace.stub.as_ref());
        self.nack.show(nic, trace.nack.as_ref());
        self.requester.show(nic, trace.requester.as_ref());
        self.congestion.show(nic, trace.congestion.as_ref());
        self.endpoint.show(nic, trace.endpoint.as_ref());
        self.path_scorer.show(nic, trace.path_scorer.as_ref());
        self.sprayer.show(nic, trace.sprayer.as_ref());
        self.srv6_insert.show(nic, trace.srv6_insert.as_ref());
        self.state.show(nic, &outputs.state);
    }
}

fn empty_beat() -> Beat {
    Beat::new(&[], false)
}
