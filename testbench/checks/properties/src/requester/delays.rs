//! What a QP has learnt of its paths' delays.

/// The longest round trip that a QP learns from, in ticks.
const MAX_ROUND_TRIP: u64 = 65535;

/// Lower bounds on what a QP has learnt of its paths' delays.
pub(super) struct Delays {
    /// The shortest round trip that it may have measured, and that it surely has.
    pub min_rtt: Option<u64>,
    pub sure_min_rtt: Option<u64>,
    /// By how much recent round trips exceed the shortest, in 1/256 ticks.
    pub spread: u64,
}

impl Delays {
    pub fn new(timeout: u64) -> Self {
        Self {
            min_rtt: None,
            sure_min_rtt: None,
            spread: (timeout / 8).min(MAX_ROUND_TRIP) << 8,
        }
    }

    pub fn measure(&mut self, rtt: u64, is_sure: bool) {
        if !(1..=MAX_ROUND_TRIP).contains(&rtt) {
            return;
        }
        self.min_rtt = Some(self.min_rtt.map_or(rtt, |it| it.min(rtt)));
        self.spread -= self.spread / 256;
        if is_sure {
            let shortest = self.sure_min_rtt.map_or(rtt, |it| it.min(rtt));
            self.sure_min_rtt = Some(shortest);
            self.spread = self.spread.max((rtt - shortest) << 8);
        }
    }

    /// The age up to which a packet may just be on a slow path.
    pub fn slowest(&self) -> u64 {
        self.min_rtt.map_or(u64::MAX, |it| it + (self.spread >> 8))
    }
}
