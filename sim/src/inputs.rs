//! Drives the model's [`Inputs`] onto the RTL's ports.

use fastrand::Rng;
use mrc_model::Inputs;
use mrc_model::ports::{RegisterAddress, RegisterWrite, Work, WriteResponse};

use crate::Error;
use crate::channel::{Channel, Stream};
use crate::nic::{Nic, Port};

/// The RTL's input ports, except the clock and the reset.
pub struct InputPorts {
    tx_ready: Port,
    port_up: Port,
    tx_credit: Port,
    result_ready: Port,
    completion_ready: Port,
    event_ready: Port,
    read_request_ready: Port,
    write_request_ready: Port,
    write_data_ready: Port,
    b_ready: Port,
    r_ready: Port,
    rx: Stream,
    read_data: Stream,
    rx_plane: Port,
    rx_bad: Port,
    read_error: Port,
    work: Channel<Work>,
    write_response: Channel<WriteResponse>,
    aw: Channel<RegisterAddress>,
    w: Channel<RegisterWrite>,
    ar: Channel<RegisterAddress>,
}

impl InputPorts {
    pub fn find(nic: &Nic) -> Result<Self, Error> {
        Ok(Self {
            tx_ready: nic.port("m_axis_tx_tready")?,
            port_up: nic.port("port_up_i")?,
            tx_credit: nic.port("tx_credit_i")?,
            result_ready: nic.port("result_ready_i")?,
            completion_ready: nic.port("completion_ready_i")?,
            event_ready: nic.port("event_ready_i")?,
            read_request_ready: nic.port("read_request_ready_i")?,
            write_request_ready: nic.port("write_request_ready_i")?,
            write_data_ready: nic.port("m_axis_write_tready")?,
            b_ready: nic.port("s_axil_bready")?,
            r_ready: nic.port("s_axil_rready")?,
            rx: Stream::with_keep(nic, "s_axis_rx")?,
            read_data: Stream::without_keep(nic, "s_axis_read")?,
            rx_plane: nic.port("s_axis_rx_tid")?,
            rx_bad: nic.port("s_axis_rx_tuser")?,
            read_error: nic.port("s_axis_read_tuser")?,
            work: Channel::flat(nic, "work", 'i')?,
            write_response: Channel::flat(nic, "write_response", 'i')?,
            aw: Channel::axil(nic, "aw", &["addr"])?,
            w: Channel::axil(nic, "w", &["data", "strb"])?,
            ar: Channel::axil(nic, "ar", &["addr"])?,
        })
    }

    /// Drives one cycle's inputs. An idle payload gets `garbage`, to expose RTL that reads it.
    pub fn drive(&self, nic: &mut Nic, inputs: &Inputs, garbage: &mut Rng) {
        nic.set_level(self.tx_ready, inputs.tx_ready);
        nic.set_byte(self.port_up, inputs.port_up);
        nic.set_byte(self.tx_credit, inputs.tx_credit);
        nic.set_level(self.result_ready, inputs.result_ready);
        nic.set_level(self.completion_ready, inputs.completion_ready);
        nic.set_level(self.event_ready, inputs.event_ready);
        nic.set_level(self.read_request_ready, inputs.read_request_ready);
        nic.set_level(self.write_request_ready, inputs.write_request_ready);
        nic.set_level(self.write_data_ready, inputs.write_data_ready);
        nic.set_level(self.b_ready, inputs.b_ready);
        nic.set_level(self.r_ready, inputs.r_ready);

        let rx = inputs.rx.as_ref();
        self.rx.drive(nic, rx.map(|rx| &rx.beat), garbage);
        let plane = rx.map_or_else(|| garbage.u8(..), |rx| rx.plane);
        nic.set_byte(self.rx_plane, plane);
        nic.set_level(self.rx_bad, rx.map_or_else(|| garbage.bool(), |rx| rx.bad));

        let read = inputs.read_data.as_ref();
        self.read_data.drive(nic, read.map(|r| &r.beat), garbage);
        let error = read.map_or_else(|| garbage.bool(), |r| r.error);
        nic.set_level(self.read_error, error);

        self.work.drive(nic, inputs.work.as_ref(), garbage);
        self.write_response
            .drive(nic, inputs.write_response.as_ref(), garbage);
        self.aw.drive(nic, inputs.aw.as_ref(), garbage);
        self.w.drive(nic, inputs.w.as_ref(), garbage);
        self.ar.drive(nic, inputs.ar.as_ref(), garbage);
    }
}
