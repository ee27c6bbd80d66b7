//! A NIC's recorded port traffic, as `baseline/replay.py` reads it: each channel's transfers.

use mrc_model::ports::{
    Beat, Bundle, Completion, Event, MemoryRequest, PostResult, Work, WriteResponse,
};
use mrc_model::{Inputs, Outputs};
use serde::Serialize;

use crate::stimulus::Pins;

#[derive(Serialize)]
pub(super) struct Traffic {
    /// The first timed cycle.
    start: usize,
    /// Cycles in a lap, which is one timed slice of the replay.
    lap: usize,
    inputs: Vec<Channel>,
    outputs: Vec<Channel>,
    /// Each input that has no handshake, with the cycle and value of each change.
    levels: [(&'static str, Vec<(usize, u8)>); 2],
}

#[derive(Serialize)]
struct Channel {
    valid: String,
    ready: Option<String>,
    ports: Vec<String>,
    transfers: Vec<Transfer>,
}

#[derive(Serialize)]
struct Transfer {
    /// The cycle of the first offer; `None` for an input that directly follows the one before.
    cycle: Option<usize>,
    /// The value of each port, in hex.
    values: Vec<String>,
}

impl Traffic {
    /// Covers `laps` laps from `start`, and all that comes before.
    pub fn new(pins: &Pins, beat_bytes: usize, start: usize, lap: usize, laps: usize) -> Self {
        let end = start + laps * lap;
        let (inputs, outputs) = (&pins.inputs[..end], &pins.outputs[..end]);
        Self {
            start,
            lap,
            inputs: input_channels(inputs, outputs, beat_bytes),
            outputs: output_channels(outputs, beat_bytes),
            levels: [
                ("port_up_i", changes(inputs.iter().map(|it| it.port_up))),
                ("tx_credit_i", changes(inputs.iter().map(|it| it.tx_credit))),
            ],
        }
    }
}

fn input_channels(inputs: &[Inputs], outputs: &[Outputs], beat_bytes: usize) -> Vec<Channel> {
    type Offer<'a> = &'a dyn Fn(&Inputs) -> Option<Vec<String>>;
    let record = |mut channel: Channel, offer: Offer<'_>, ready: Option<fn(&Outputs) -> bool>| {
        let mut burst_start = None;
        let mut was_offered = false;
        for (cycle, (inputs, outputs)) in inputs.iter().zip(outputs).enumerate() {
            let values = offer(inputs);
            if !std::mem::replace(&mut was_offered, values.is_some()) {
                burst_start = Some(cycle);
            }
            if let Some(values) = values.filter(|_| ready.is_none_or(|ready| ready(outputs))) {
                let cycle = burst_start.take();
                channel.transfers.push(Transfer { cycle, values });
            }
        }
        channel.ready.take_if(|_| ready.is_none());
        channel
    };
    let lanes = |beat: &Beat| lanes(beat, beat_bytes);
    vec![
        record(
            Channel::axi("s_axis_rx_t", &["data", "keep", "last", "id", "user"]),
            &|it| {
                it.rx.map(|rx| {
                    vec![
                        lanes(&rx.beat),
                        hex(rx.beat.keep),
                        hex(rx.beat.last),
                        hex(rx.plane),
                        hex(rx.bad),
                    ]
                })
            },
            None,
        ),
        record(
            Channel::axi("s_axis_read_t", &["data", "last", "user"]),
            &|it| {
                it.read_data
                    .map(|it| vec![lanes(&it.beat), hex(it.beat.last), hex(it.error)])
            },
            None,
        ),
        record(
            Channel::flat::<Work>("work", 'i'),
            &|it| values(it.work),
            Some(|it| it.work_ready),
        ),
        record(
            Channel::flat::<WriteResponse>("write_response", 'i'),
            &|it| values(it.write_response),
            None,
        ),
        record(
            Channel::axi("s_axil_aw", &["addr"]),
            &|it| values(it.aw),
            Some(|it| it.aw_ready),
        ),
        record(
            Channel::axi("s_axil_w", &["data", "strb"]),
            &|it| values(it.w),
            Some(|it| it.w_ready),
        ),
        record(
            Channel::axi("s_axil_ar", &["addr"]),
            &|it| values(it.ar),
            Some(|it| it.ar_ready),
        ),
    ]
}

/// The recorded host never stalls, so each offer is a transfer.
fn output_channels(outputs: &[Outputs], beat_bytes: usize) -> Vec<Channel> {
    let record = |channel, offer: &dyn Fn(&Outputs) -> Option<Vec<String>>| {
        let transfers = outputs.iter().enumerate().filter_map(|(cycle, outputs)| {
            let (cycle, values) = (Some(cycle), offer(outputs)?);
            Some(Transfer { cycle, values })
        });
        let transfers = transfers.collect();
        Channel {
            transfers,
            ..channel
        }
    };
    let beat = |beat: Beat| vec![lanes(&beat, beat_bytes), hex(beat.keep), hex(beat.last)];
    vec![
        record(
            Channel::axi("m_axis_tx_t", &["data", "keep", "last", "dest"]),
            &|it| {
                it.tx
                    .map(|tx| [beat(tx.beat), vec![hex(tx.plane)]].concat())
            },
        ),
        record(
            Channel::axi("m_axis_write_t", &["data", "keep", "last"]),
            &|it| it.write_data.map(beat),
        ),
        record(Channel::flat::<PostResult>("result", 'o'), &|it| {
            values(it.result)
        }),
        record(Channel::flat::<Completion>("completion", 'o'), &|it| {
            values(it.completion)
        }),
        record(Channel::flat::<Event>("event", 'o'), &|it| values(it.event)),
        record(Channel::flat::<MemoryRequest>("read_request", 'o'), &|it| {
            values(it.read_request)
        }),
        record(
            Channel::flat::<MemoryRequest>("write_request", 'o'),
            &|it| values(it.write_request),
        ),
        record(Channel::axi("s_axil_b", &["resp"]), &|it| values(it.b)),
        record(Channel::axi("s_axil_r", &["data", "resp"]), &|it| {
            values(it.r)
        }),
    ]
}

impl Channel {
    fn axi(prefix: &str, fields: &[&str]) -> Self {
        Self {
            valid: format!("{prefix}valid"),
            ready: Some(format!("{prefix}ready")),
            ports: fields.iter().map(|it| format!("{prefix}{it}")).collect(),
            transfers: Vec::new(),
        }
    }

    /// The channel `NAME_*`. `way` is the suffix of its valid and payload ports: `i` or `o`.
    fn flat<T: Bundle>(name: &str, way: char) -> Self {
        let back = if way == 'i' { 'o' } else { 'i' };
        let ports = T::SIGNALS
            .iter()
            .map(|it| format!("{name}_{}_{way}", it.name));
        Self {
            valid: format!("{name}_valid_{way}"),
            ready: Some(format!("{name}_ready_{back}")),
            ports: ports.collect(),
            transfers: Vec::new(),
        }
    }
}

fn changes(values: impl Iterator<Item = u8>) -> Vec<(usize, u8)> {
    let mut changes: Vec<_> = values.enumerate().collect();
    changes.dedup_by_key(|(_, value)| *value);
    changes
}

fn values(payload: Option<impl Bundle>) -> Option<Vec<String>> {
    payload.map(|it| it.values().map(hex).collect())
}

fn hex(value: impl Into<u128>) -> String {
    format!("{:x}", value.into())
}

/// A beat's data in hex, with lane 0 least significant.
fn lanes(beat: &Beat, beat_bytes: usize) -> String {
    let mut bytes = beat.data[..beat_bytes].to_vec();
    bytes.reverse();
    hex::encode(bytes)
}
