//! The choices that the specification leaves to a NIC's maker, beyond those in a profile.

/// A legal way to differ from this project's NIC, with the section or reading that allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Sends all that is posted, and takes no more work until that is ACKed (8.3).
    SendsInBatches,
    /// Starts a message only when the one before it is ACKed (8.3).
    SendsOneMessageAtATime,
    /// Sets AR in every packet (7.5.2).
    AlwaysAsksForAnAck,
    /// Sends no TSETH (7.4.4).
    SendsNoTimestamps,
    /// Resends under the code point for retransmissions (7.4.4).
    ResendsInAnotherClass,
    /// Lists the outer destination in the SRH too (RFC 8754).
    SendsUnreducedSrh,
    /// Leaves an EV in SKIP for a millisecond, and sends nothing if no other is GOOD (9.3.1).
    NeverSendsOnSkip,
    /// Draws each EV afresh, so that one may come twice in a row (9.3.1).
    PicksEvsAtRandom,
    /// Starts the timer of every retransmission at the plain timeout (7.4.4, A-4).
    NeverBacksOff,
    /// Doubles the wait before the first exponential retry, not after it (7.4.2).
    BacksOffSooner,
    /// Has one timer and one retry count, which progress restarts, and resends one packet at each
    /// timeout (7.4.1, A-6).
    HasOneTimer,
    /// Takes only a SACK as proof of arrival (7.2.1).
    NeedsSacks,
    /// Obeys a NACK for an earlier try, or for a packet that has arrived (7.4.4).
    ObeysStaleNacks,
    /// Has the same number of WriteIMM slots, however few it advertised (6.3.3).
    KeepsEveryWimmSlot,
    /// Holds a payload back until all before it has arrived (6.3.2).
    PlacesInOrder,
    /// Adds probes to `rcvd_bytes` (7.5.5.4).
    CountsProbes,
    /// Adds duplicates to `rcvd_bytes` (7.5.5.4).
    CountsDuplicates,
    /// NAKs a bad packet above a hole without waiting.
    NaksAtOnce,
    /// Puts the cumulative PSN in a NAK (table 7-6).
    NaksWithCumulativePsn,
    /// NACKs a PSN beyond the window.
    NacksBeyondTheWindow,
    /// Says TRIMMED of a trim at the last hop too (7.5.3).
    TreatsTrimsAlike,
    /// Answers a trimmed packet with a SACK, if it sends no trim NACKs (7.5.3).
    SacksStubs,
    /// Sends a SACK for each packet (7.5.2).
    SacksEveryPacket,
    /// Sends only the SACKs that a MUST demands (7.5.2).
    SacksOnlyWhenItMust,
    /// Starts every bitmap at the first hole (7.5.2.2).
    StartsBitmapAtTheHole,
    /// ACKs each message, asked or not (6.3.1).
    AcksEveryMessage,
    /// Sends each reply on the next EV, and so on another plane (9.3.2).
    SpraysReplies,
    /// Puts its own QP in a reply's `spdcid`.
    NamesItselfAsSource,
    /// States its window in each SACK, even without Dynamic MPR.
    AlwaysStatesItsWindow,
    /// Adds its own delay to a timestamp in units of 128 ns, unasked (7.5.5.8).
    MasksServiceTime,
}
