//! The properties, and the report of a broken one.

use std::fmt;

/// What must hold of every QP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// The NIC takes every sound frame and no other, and sends each as its registers say.
    Frames,
    /// The requester believes all that sound feedback says, and nothing else.
    Feedback,
    /// Each resend follows a NACK, a timeout or evidence of a loss, within the QP's retries.
    Resends,
    /// No timer fires early, and none fires late in an idle NIC.
    Timers,
    /// The bytes in flight are counted truly, and packets keep within both windows.
    Windows,
    /// The congestion window moves as its feedback calls for.
    Congestion,
    /// Data takes every usable EV and no other, and an EV's state follows its feedback.
    Paths,
    /// The responder takes each sound packet in its window once, and no other.
    Responder,
    /// Each access and command is answered as the map says, and each counter counts its events.
    Registers,
    /// A work request's result follows from the state of its QP, and events are well formed.
    Work,
}

/// A broken property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The property.
    pub property: Property,
    /// The slot of the QP at fault, if there is one.
    pub slot: Option<u16>,
    /// What the QP or the NIC did, as a sentence without its subject.
    pub cause: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, cause) = (format!("{:?}", self.property).to_lowercase(), &self.cause);
        match self.slot {
            Some(slot) => write!(f, "property `{name}`: the QP in slot {slot} {cause}"),
            None => write!(f, "property `{name}`: the NIC {cause}"),
        }
    }
}

impl std::error::Error for Violation {}

pub(crate) type Checked<T = ()> = Result<T, Box<Violation>>;

/// Names the QP at fault in the outcome of a check.
pub(crate) fn of_slot(slot: u16, checked: Checked) -> Checked {
    checked.map_err(|mut violation| {
        violation.slot = Some(slot);
        violation
    })
}

/// Returns a violation of a property, with a formatted cause.
macro_rules! broken {
    ($property:ident, $($cause:tt)+) => {
        return Err(Box::new($crate::Violation {
            property: $crate::Property::$property,
            slot: None,
            cause: format!($($cause)+),
        }))
    };
}

/// Returns a violation of a property unless a condition holds.
macro_rules! require {
    ($property:ident, $holds:expr, $($cause:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            $crate::violation::broken!($property, $($cause)+);
        }
    }};
}

pub(crate) use {broken, require};
