//! One QP's responder: it takes each sound packet in its window once, and answers when asked.

use mrc_model::ports::ReorderBufferTrace;
use mrc_registers::{Code, ReplyAction, RequestVerdict, StubReason, map};
use mrc_wire::{Opcode, Psn};

use crate::arrivals::{Request, pkeys_match};
use crate::registers::{PSNS_PER_MPR, Registers, Stage};
use crate::span::Span;
use crate::violation::{Checked, broken, require};

/// A PSN further than this above the expected one is taken to lie below it.
const HALF_THE_PSNS: u64 = 1 << 23;

/// The least that a packet counts toward the next SACK, and the most that the count holds.
const MIN_COUNTED_BYTES: usize = 1024;
const MAX_COUNTED_BYTES: usize = (1 << 24) - 1;

/// A packet that has been received above the cumulative PSN.
#[derive(Clone, Copy)]
struct Held {
    has_ack_request: bool,
    may_have_immediate: bool,
}

pub(crate) struct Responder {
    pkey: u16,
    pmtu: usize,
    sack_threshold: usize,
    /// The fewest bytes that can have counted toward the threshold since the last SACK.
    counted_bytes: usize,
    /// The window in PSNs, which is in doubt during a `QP_UPDATE`.
    window: Span,
    cack: Psn,
    /// By PSN, modulo the NIC's widest window.
    held: Vec<Option<Held>>,
    held_count: u16,
    /// The two PSNs that place a SACK's bitmap (MRC 7.5.2.2).
    lowest_unsacked: Psn,
    max_received: Psn,
    /// The request whose reply step is due, its verdict, and whether it must bring a SACK.
    unanswered: Option<(Psn, RequestVerdict, bool)>,
    nacks_trims: bool,
    nacks_beyond_window: bool,
    has_refused: bool,
    has_sent_nak: bool,
}

impl Responder {
    pub fn new(registers: &Registers, max_window: usize) -> Self {
        let cack = Psn::new(registers.get(map::QP_RQ_PSN)) - 1;
        Self {
            pkey: registers.get(map::QP_PKEY) as u16,
            pmtu: registers.pmtu() as usize,
            sack_threshold: registers.get(map::QP_SACK_THRESHOLD) as usize,
            counted_bytes: 0,
            window: Span::exactly(window(registers)),
            cack,
            held: vec![None; max_window],
            held_count: 0,
            lowest_unsacked: cack,
            max_received: cack,
            unanswered: None,
            nacks_trims: registers.is_set(map::QP_TRIM_NACK),
            nacks_beyond_window: registers.is_set(map::NACK_BEYOND_WINDOW),
            has_refused: false,
            has_sent_nak: false,
        }
    }

    /// Takes a stage of `QP_UPDATE`, which never shrinks the window.
    pub fn update(&mut self, stage: Stage, registers: &Registers) {
        let Span { min, max } = self.window;
        self.window = match stage {
            Stage::Written => Span::new(min, min.max(window(registers))),
            Stage::Done => Span::exactly(max),
            Stage::Refused => Span::exactly(min),
        };
    }

    fn place(&mut self, psn: Psn) -> &mut Option<Held> {
        let index = psn.get() as usize % self.held.len();
        &mut self.held[index]
    }

    /// Takes the verdict on a request, of which only the PSN may be known.
    pub fn judged(
        &mut self,
        verdict: RequestVerdict,
        psn: Psn,
        request: Option<Request>,
    ) -> Checked {
        use RequestVerdict::*;
        if let Some((earlier, ..)) = self.unanswered {
            broken!(Responder, "takes no reply step for PSN {earlier}");
        }
        if verdict == NotReady {
            return Ok(());
        }
        require!(
            Responder,
            !self.has_sent_nak,
            "goes on receiving after its NAK"
        );
        require!(
            Responder,
            self.allows(verdict, psn, request),
            "calls PSN {psn} {}, with cumulative PSN {} and a window of {}",
            verdict.name(),
            self.cack,
            self.window.max
        );
        self.has_refused |= verdict == Refused;
        let needs_sack = match verdict {
            Probe => true,
            Duplicate => i16::try_from(psn.offset_from(self.cack)).is_ok(),
            InOrder | OutOfOrder => {
                self.receive(psn, request)?;
                self.counted_bytes.min(MAX_COUNTED_BYTES) > self.sack_threshold
                    || request.is_some_and(|it| it.has_ack_request || it.is_notable)
            }
            _ => return Ok(()),
        };
        self.unanswered = Some((psn, verdict, needs_sack));
        Ok(())
    }

    fn allows(&mut self, verdict: RequestVerdict, psn: Psn, request: Option<Request>) -> bool {
        use RequestVerdict::*;
        let ahead = u64::from(psn.since(self.cack + 1));
        let is_old = ahead > HALF_THE_PSNS;
        let plain = request.map(|it| match it {
            _ if it.opcode == Opcode::PROBE => Some(Probe),
            _ if !pkeys_match(self.pkey, it.pkey) => Some(BadPkey),
            _ => None,
        });
        match (verdict, plain) {
            (_, Some(Some(only))) => verdict == only,
            (Probe | BadPkey, _) => plain.is_none(),
            (BeyondWindow, _) => !is_old && ahead >= self.window.min,
            _ if !is_old && ahead >= self.window.max => false,
            (Trimmed, _) => request.is_none_or(|it| it.is_trimmed),
            _ if request.is_some_and(|it| it.is_trimmed) => false,
            _ if is_old || self.place(psn).is_some() => verdict == Duplicate,
            (InOrder | OutOfOrder, _) => (verdict == InOrder) == (ahead == 0),
            _ => verdict != Duplicate,
        }
    }

    fn receive(&mut self, psn: Psn, request: Option<Request>) -> Checked {
        if let Some(Request {
            opcode, payload, ..
        }) = request
        {
            let (pmtu, length) = (self.pmtu, payload.unwrap_or(0));
            let fits = length == pmtu || (opcode.is_last() && length < pmtu);
            require!(
                Responder,
                opcode.is_write() && payload.is_some() && fits,
                "accepts PSN {psn}, of opcode {opcode} and {length} bytes, at a PMTU of {pmtu}"
            );
        }
        *self.place(psn) = Some(Held {
            has_ack_request: request.is_some_and(|it| it.has_ack_request),
            may_have_immediate: request.is_none_or(|it| it.opcode.has_immediate()),
        });
        self.held_count += 1;
        self.max_received = later(self.max_received, psn);
        let payload = request.and_then(|it| it.payload);
        self.counted_bytes += payload.unwrap_or(0).max(MIN_COUNTED_BYTES);
        Ok(())
    }

    pub fn replied(&mut self, trace: &ReorderBufferTrace) -> Checked {
        let (cack, action) = (Psn::new(trace.cack), ReplyAction::from_code(trace.action));
        let unanswered = self.unanswered.take();
        let (trigger, verdict, mut needs_sack) =
            unanswered.unwrap_or((cack, RequestVerdict::Refused, false));
        while self.cack != cack {
            self.cack += 1;
            let passed = self.place(self.cack).take();
            require!(
                Responder,
                passed.is_some(),
                "moves its cumulative PSN over {}, which it lacks",
                self.cack
            );
            needs_sack |= passed.is_some_and(|it| it.has_ack_request);
            self.held_count -= 1;
        }
        // Only an immediate that finds no receive stays held, and that fails the QP.
        let stuck = *self.place(cack + 1);
        require!(
            Responder,
            stuck.is_none_or(|it| it.may_have_immediate),
            "stops its cumulative PSN at {cack}, and has the next"
        );
        require!(
            Responder,
            trace.out_of_order == self.held_count,
            "counts {} packets out of order, and holds {}",
            trace.out_of_order,
            self.held_count
        );
        self.counted_bytes *= usize::from(action != Some(ReplyAction::Sack));
        let may_fail = self.has_refused || stuck.is_some();
        self.has_sent_nak |= action == Some(ReplyAction::Nak);
        require!(
            Responder,
            may_fail || !self.has_sent_nak,
            "sends a NAK, and has refused nothing"
        );
        require!(
            Responder,
            may_fail || !needs_sack || action == Some(ReplyAction::Sack),
            "sends no SACK for PSN {trigger}, which calls for one"
        );
        let lowest = self.lowest_unsacked;
        self.lowest_unsacked = match (action, verdict) {
            (Some(ReplyAction::Sack), _) => self.check_bitmap(trace.bitmap)? + u64::BITS,
            (_, RequestVerdict::InOrder) => later(lowest, cack),
            (_, RequestVerdict::OutOfOrder) if lowest.offset_from(trigger) > 0 => trigger,
            _ => lowest,
        };
        Ok(())
    }

    /// A SACK goes on from the last one, or else shows the newest packets. Returns its base.
    fn check_bitmap(&mut self, bitmap: u64) -> Checked<Psn> {
        let (cack, newest) = (self.cack, self.max_received - u64::BITS);
        let base = match later(self.lowest_unsacked, cack) {
            base if base.offset_from(newest) >= 0 => later(newest, cack),
            base => base,
        };
        let mut due = u64::from(base == cack);
        if self.held_count > 0 {
            (0..u64::BITS)
                .for_each(|bit| due |= u64::from(self.place(base + bit).is_some()) << bit);
        }
        require!(
            Responder,
            bitmap == due,
            "sends the bitmap {bitmap:#x}, and has {due:#x} from PSN {base}"
        );
        Ok(base)
    }

    /// Checks the NACK, if any, that went with a verdict.
    pub fn check_nack(
        &self,
        verdict: RequestVerdict,
        request: Option<Request>,
        reason: Option<StubReason>,
    ) -> Checked {
        use StubReason::*;
        let allowed: &[Option<StubReason>] = match verdict {
            RequestVerdict::Trimmed if self.nacks_trims => &[Some(Trimmed), Some(TrimmedLasthop)],
            RequestVerdict::Busy => &[Some(NoBitmap), Some(NoResource)],
            RequestVerdict::NoBuffer => &[Some(NoPktBuffer)],
            RequestVerdict::BeyondWindow if self.nacks_beyond_window => match request {
                Some(request) if request.is_trimmed => &[None],
                Some(_) => &[Some(PsnOorWindow)],
                None => &[Some(PsnOorWindow), None],
            },
            _ => &[None],
        };
        require!(
            Responder,
            allowed.contains(&reason),
            "follows the verdict {} with the NACK {}",
            verdict.name(),
            reason.map_or("missing", Code::name)
        );
        Ok(())
    }
}

fn window(registers: &Registers) -> u64 {
    (PSNS_PER_MPR * registers.get(map::QP_MPR_DEST)).into()
}

fn later(one: Psn, other: Psn) -> Psn {
    if one.offset_from(other) > 0 {
        one
    } else {
        other
    }
}
