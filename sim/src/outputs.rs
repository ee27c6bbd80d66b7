//! Samples the RTL's ports into the model's [`Outputs`].

use mrc_model::Outputs;
use mrc_model::ports::*;

use crate::Error;
use crate::channel::{Channel, Packed, Stream};
use crate::nic::{Nic, Port};

/// Every output.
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
    rx_parser: Packed<RxParserTrace>,
    responder: Packed<ResponderTrace>,
    reorder_buffer: Packed<ReorderBufferTrace>,
    stub: Packed<StubTrace>,
    nack: Packed<NackTrace>,
    requester: Packed<RequesterTrace>,
    congestion: Packed<CongestionTrace>,
    endpoint: Packed<EndpointTrace>,
    path_scorer: Packed<PathScorerTrace>,
    sprayer: Packed<SprayerTrace>,
    srv6_insert: Packed<Srv6InsertTrace>,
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
            rx_parser: Packed::trace(nic, "rx_parser")?,
            responder: Packed::trace(nic, "responder")?,
            reorder_buffer: Packed::trace(nic, "reorder_buffer")?,
            stub: Packed::trace(nic, "stub")?,
            nack: Packed::trace(nic, "nack")?,
            requester: Packed::trace(nic, "requester")?,
            congestion: Packed::trace(nic, "congestion")?,
            endpoint: Packed::trace(nic, "endpoint")?,
            path_scorer: Packed::trace(nic, "path_scorer")?,
            sprayer: Packed::trace(nic, "sprayer")?,
            srv6_insert: Packed::trace(nic, "srv6_insert")?,
        })
    }

    pub fn sample(&self, nic: &Nic) -> Outputs {
        let plane = nic.get(self.tx_plane) as u8;
        Outputs {
            work_ready: nic.is_high(self.work_ready),
            aw_ready: nic.is_high(self.aw_ready),
            w_ready: nic.is_high(self.w_ready),
            ar_ready: nic.is_high(self.ar_ready),
            tx: self.tx.sample(nic).map(|beat| TxBeat { beat, plane }),
            write_data: self.write_data.sample(nic),
            result: self.result.sample(nic),
            completion: self.completion.sample(nic),
            event: self.event.sample(nic),
            read_request: self.read_request.sample(nic),
            write_request: self.write_request.sample(nic),
            b: self.b.sample(nic),
            r: self.r.sample(nic),
            trace: Trace {
                rx_parser: self.rx_parser.sample(nic),
                responder: self.responder.sample(nic),
                reorder_buffer: self.reorder_buffer.sample(nic),
                stub: self.stub.sample(nic),
                nack: self.nack.sample(nic),
                requester: self.requester.sample(nic),
                congestion: self.congestion.sample(nic),
                endpoint: self.endpoint.sample(nic),
                path_scorer: self.path_scorer.sample(nic),
                sprayer: self.sprayer.sample(nic),
                srv6_insert: self.srv6_insert.sample(nic),
            },
        }
    }
}
