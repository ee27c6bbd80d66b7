//! The bugs that a toy can be given.

/// A way to break a MUST or a SHOULD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Sets a field in each frame that has it, and mends the iCRC.
    Sends(&'static str, u64),
    CompletesOnSack,
    CompletesWriteImmEarly,
    IgnoresDenial,
    IgnoresIcrc,
    IgnoresSkipOnce,
    IgnoresWindow,
    KeepsTheNackedEv,
    LacksBuffers,
    LacksFastLoss,
    NeverAnswersProbes,
    NeverProbes,
    PlacesOneByteLate,
    PlacesStubs,
    ReadsOneByteLate,
    ReversesBitmap,
    ScribblesPastTheEnd,
    SkipsBoundsCheck,
    TakesEvsInTableOrder,
    TimesOutEarly,
    TimesOutLate,
    UsesOneEv,
}
