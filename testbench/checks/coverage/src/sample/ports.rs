//! Bins of the handshakes, the beats and what the host is told.

use mrc_model::ports::Beat;
use mrc_model::{Config, Inputs, Outputs};

use super::widths::{Stream, Widths};
use crate::bins::Bins;
use crate::plan::nic::Group;

const LONG_STALL_CYCLES: u32 = 100;
/// A channel that has waited this long has held up the blocks behind it.
const STALLED_CYCLES: u32 = 16;

/// What a stream did in the last cycle.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum StreamState {
    #[default]
    Idle,
    InFrame,
    Ended,
    SingleBeat,
}

impl StreamState {
    fn after(self, beat: Option<&Beat>) -> Self {
        match (self, beat.map(|beat| beat.last)) {
            (Self::InFrame, None) | (_, Some(false)) => Self::InFrame,
            (_, None) => Self::Idle,
            (Self::InFrame, Some(true)) => Self::Ended,
            (_, Some(true)) => Self::SingleBeat,
        }
    }

    fn has_ended(self) -> bool {
        matches!(self, Self::Ended | Self::SingleBeat)
    }
}

pub struct Ports {
    tx: StreamState,
    rx: StreamState,
    up: u8,
    /// Cycles for which each channel has waited, in the plan's order.
    waits: [u32; 10],
    widths: Widths,
}

impl Default for Ports {
    fn default() -> Self {
        Self {
            tx: StreamState::Idle,
            rx: StreamState::Idle,
            up: u8::MAX,
            waits: [0; 10],
            widths: Widths::default(),
        }
    }
}

impl Ports {
    pub fn sample(
        &mut self,
        config: &Config,
        inputs: &Inputs,
        outputs: &Outputs,
        bins: &mut Bins<Group>,
    ) {
        self.sample_network(config, inputs, outputs, bins);
        self.sample_stalls(inputs, outputs, bins);
        self.sample_memory(config, inputs, outputs, bins);
        if let Some(result) = outputs.result.filter(|_| inputs.result_ready) {
            bins.hit(Group::Post, result.status);
        }
        if let Some(event) = outputs.event.filter(|_| inputs.event_ready) {
            bins.hit(Group::Event, event.kind);
            bins.each(Group::Limit, [("events_lost", event.lost)]);
        }
    }

    /// The channels that are stalled, by their names in the plan.
    pub fn stalled(&self) -> impl Iterator<Item = &'static str> + use<> {
        let [tx, _, _, completion, _, read, write_request, write_data, ..] = self.waits;
        let waits = [
            ("tx", tx),
            ("read", read),
            ("write", write_request.max(write_data)),
            ("completion", completion),
        ];
        (waits.into_iter()).filter_map(|(name, wait)| (wait >= STALLED_CYCLES).then_some(name))
    }

    /// Accounts for skipped cycles, in which nothing is offered.
    pub fn skip_idle(&mut self) {
        (self.tx, self.rx) = (self.tx.after(None), self.rx.after(None));
    }

    fn sample_network(
        &mut self,
        config: &Config,
        inputs: &Inputs,
        outputs: &Outputs,
        bins: &mut Bins<Group>,
    ) {
        let tx = outputs.tx.as_ref().filter(|_| inputs.tx_ready);
        let rx = inputs.rx.as_ref();
        if let Some(tx) = tx.filter(|tx| tx.beat.last) {
            self.widths
                .sample(Stream::Tx, tx.beat.bytes().len(), config, bins);
            bins.hit(Group::Plane, (tx.plane, "tx"));
        }
        if let Some(rx) = rx.filter(|rx| rx.beat.last) {
            self.widths
                .sample(Stream::Rx, rx.beat.bytes().len(), config, bins);
            bins.hit(Group::Plane, (rx.plane, "rx"));
        }
        let (tx_before, rx_before) = (self.tx, self.rx);
        self.tx = self.tx.after(tx.map(|tx| &tx.beat));
        self.rx = self.rx.after(rx.map(|rx| &rx.beat));
        bins.each(
            Group::Stream,
            [
                ("tx_back_to_back", tx_before.has_ended() && tx.is_some()),
                ("rx_back_to_back", rx_before.has_ended() && rx.is_some()),
                (
                    "rx_single_beats",
                    [rx_before, self.rx] == [StreamState::SingleBeat; 2],
                ),
                (
                    "rx_gap_in_frame",
                    rx_before == StreamState::InFrame && rx.is_none(),
                ),
            ],
        );

        let fallen = std::mem::replace(&mut self.up, inputs.port_up) & !inputs.port_up;
        if fallen != 0 {
            let has_fallen = |&plane: &u8| fallen.unbounded_shr(plane.into()) & 1 == 1;
            for plane in (0..config.planes as u8).filter(has_fallen) {
                bins.hit(Group::Plane, (plane, "down"));
            }
            let is_cut = outputs.tx.as_ref().is_some_and(|tx| has_fallen(&tx.plane));
            bins.each(
                Group::Ports,
                [("all_down", self.up == 0), ("down_in_mid_frame", is_cut)],
            );
        }
    }

    fn sample_stalls(&mut self, inputs: &Inputs, outputs: &Outputs, bins: &mut Bins<Group>) {
        let channels = [
            ("tx", outputs.tx.is_some(), inputs.tx_ready),
            ("work", inputs.work.is_some(), outputs.work_ready),
            ("result", outputs.result.is_some(), inputs.result_ready),
            (
                "completion",
                outputs.completion.is_some(),
                inputs.completion_ready,
            ),
            ("event", outputs.event.is_some(), inputs.event_ready),
            (
                "read_request",
                outputs.read_request.is_some(),
                inputs.read_request_ready,
            ),
            (
                "write_request",
                outputs.write_request.is_some(),
                inputs.write_request_ready,
            ),
            (
                "write_data",
                outputs.write_data.is_some(),
                inputs.write_data_ready,
            ),
            ("b", outputs.b.is_some(), inputs.b_ready),
            ("r", outputs.r.is_some(), inputs.r_ready),
        ];
        for ((channel, valid, ready), wait) in channels.into_iter().zip(&mut self.waits) {
            *wait = if valid && !ready {
                wait.saturating_add(1)
            } else {
                0
            };
            match *wait {
                1 => bins.hit(Group::Stall, (channel, "short")),
                LONG_STALL_CYCLES => bins.hit(Group::Stall, (channel, "long")),
                _ => {}
            }
        }
    }

    fn sample_memory(
        &mut self,
        config: &Config,
        inputs: &Inputs,
        outputs: &Outputs,
        bins: &mut Bins<Group>,
    ) {
        if let Some(read) = outputs.read_request.filter(|_| inputs.read_request_ready) {
            let last_lane = usize::from(read.length.wrapping_sub(1)) % config.beat_bytes;
            self.widths
                .sample(Stream::Read, last_lane + 1, config, bins);
        }
        if let Some(beat) = &outputs.write_data
            && beat.last
            && inputs.write_data_ready
        {
            self.widths
                .sample(Stream::Write, beat.bytes().len(), config, bins);
        }
        bins.each(
            Group::Stream,
            [
                (
                    "read_error",
                    inputs.read_data.as_ref().is_some_and(|it| it.error),
                ),
                (
                    "write_error",
                    inputs.write_response.is_some_and(|it| it.error),
                ),
            ],
        );
    }
}
