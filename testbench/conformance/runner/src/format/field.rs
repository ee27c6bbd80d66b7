//! The things that a step can expect, and the fields that each of them has.

use std::ops::RangeInclusive;

use mrc_text::{Error, Node, Place};
use mrc_wire::{Kind, Part};

/// Declares an enum with a name in the file for each variant.
macro_rules! named_enum {
    ($(#[$doc:meta])* $type:ident { $($variant:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $type { $($variant,)* }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}
pub(super) use named_enum;

named_enum! {
    /// The kind of frame or event that a step injects or expects.
    Subject {
        Write "write",
        Ack "ack",
        Nak "nak",
        Sack "sack",
        Nack "nack",
        Probe "probe",
        EndpointRequest "endpoint_request",
        EndpointResponse "endpoint_response",
        Frame "frame",
        Completion "completion",
        QpEvent "qp_event",
        MemoryWrite "memory_write",
        Memory "memory",
    }
}

impl Subject {
    /// What an `inject` step can send. A NAK is injected as an `ack` with its syndrome.
    pub const INJECTABLE: &[Self] = &[
        Self::Write,
        Self::Ack,
        Self::Sack,
        Self::Nack,
        Self::Probe,
        Self::EndpointRequest,
        Self::EndpointResponse,
    ];

    /// Every subject but `memory`, which is a state.
    pub fn events() -> &'static [Self] {
        &Self::ALL[..Self::ALL.len() - 1]
    }

    pub fn read(node: &Node, among: &[Self]) -> Result<Self, Error> {
        let names: Vec<&str> = among.iter().map(|subject| subject.name()).collect();
        let name = node.one_of(&names)?;
        Ok(among[names.iter().take_while(|other| **other != name).count()])
    }

    pub fn is_frame(self) -> bool {
        use Subject::*;
        !matches!(self, Completion | QpEvent | MemoryWrite | Memory)
    }

    pub fn is_endpoint_operation(self) -> bool {
        matches!(self, Self::EndpointRequest | Self::EndpointResponse)
    }

    fn has_part(self, part: Part) -> bool {
        use Part::*;
        match part {
            _ if self == Self::Frame => true,
            Meth | Tseth | Reth | ImmDt | Payload => self == Self::Write,
            Aeth => matches!(self, Self::Ack | Self::Nak),
            Seth | CcState => self == Self::Sack,
            Neth => self == Self::Nack,
            Peth => self == Self::Probe,
            Erth => self == Self::EndpointRequest,
            Eeth => self == Self::EndpointResponse,
            _ => self.is_frame(),
        }
    }
}

named_enum! {
    /// A field that is not a run of bits in a header.
    Derived {
        Time "time",
        Plane "plane",
        Entropy "entropy",
        Dscp "dscp",
        Ecn "ecn",
        IcrcOk "icrc_ok",
        AckPsn "ack_psn",
        Ev "ev",
        EvsUsed "evs_used",
        Transmission "transmission",
        Inflight "inflight",
        Queue "queue",
        WrId "wr_id",
        Status "status",
        ByteLen "byte_len",
        Immediate "immediate",
        Event "event",
        Address "address",
        Length "length",
        Placed "placed",
        ChangedBytes "changed_bytes",
    }
}

/// The type of a field or expression. Only values of one type can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueType {
    Number,
    /// Nanoseconds.
    Time,
    /// An address or a run of bytes.
    Other(Kind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Wire(&'static mrc_wire::Field),
    Derived(Derived),
}

impl Field {
    pub fn all() -> impl Iterator<Item = Self> {
        let wire = mrc_wire::Field::all().iter().map(Self::Wire);
        wire.chain(Derived::ALL.iter().copied().map(Self::Derived))
    }

    /// The field of `subject` that is called `name`.
    pub fn of(subject: Subject, name: &str, place: &Place) -> Result<Self, Error> {
        let fields = || Self::all().filter(|field| field.belongs_to(subject));
        let found = fields().find(|field| field.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            let cause = format!(
                "`{}` has no field `{}`",
                subject.name(),
                name.escape_debug()
            );
            let fix = mrc_text::suggest(name, fields().map(Self::name));
            place.error(cause).with_fix(fix)
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Wire(field) => field.name(),
            Self::Derived(derived) => derived.name(),
        }
    }

    fn belongs_to(self, subject: Subject) -> bool {
        use Derived::*;
        match self {
            Self::Wire(field) => subject.has_part(field.part()),
            Self::Derived(derived) => match derived {
                Time => subject != Subject::Memory,
                Plane | Entropy | Dscp | Ecn | IcrcOk | Ev => subject.is_frame(),
                AckPsn => subject.has_part(Part::Seth),
                EvsUsed | Transmission | Inflight => subject == Subject::Write,
                Queue | WrId | Status | ByteLen | Immediate => subject == Subject::Completion,
                Event => subject == Subject::QpEvent,
                Address | Length => subject == Subject::MemoryWrite,
                Placed | ChangedBytes => subject == Subject::Memory,
            },
        }
    }

    /// Whether an `inject` step can set the field.
    pub fn is_settable(self) -> bool {
        use Derived::*;
        matches!(
            self,
            Self::Wire(_) | Self::Derived(Plane | Entropy | Dscp | Ecn | IcrcOk | AckPsn)
        )
    }

    pub fn value_type(self) -> ValueType {
        match self {
            Self::Derived(Derived::Time) => ValueType::Time,
            Self::Derived(_) => ValueType::Number,
            Self::Wire(field) => match field.kind() {
                Kind::Unsigned | Kind::Signed | Kind::Wide => ValueType::Number,
                kind => ValueType::Other(kind),
            },
        }
    }

    pub fn is_psn(self) -> bool {
        let name = self.name();
        matches!(
            name,
            "bth.psn" | "seth.cack_psn" | "neth.nack_psn" | "ack_psn" | "placed"
        )
    }

    pub fn is_bitmap(self) -> bool {
        self.name() == "seth.sack_bitmap"
    }

    /// For a counter that wraps, the number of values that it has.
    pub fn modulus(self) -> Option<i128> {
        let name = self.name();
        let wraps = self.is_psn()
            || name.ends_with("msn")
            || name.ends_with("tx_timestamp")
            || name == "cc_state.rcvd_bytes";
        wraps.then(|| self.range().end() + 1)
    }

    /// The numbers that the field can hold.
    pub fn range(self) -> RangeInclusive<i128> {
        use Derived::*;
        let bits = match self {
            Self::Wire(field) => field.width().unwrap_or(16).min(64),
            Self::Derived(IcrcOk | Queue) => 1,
            Self::Derived(Ecn) => 2,
            Self::Derived(Dscp) => 6,
            Self::Derived(Plane | Status | Event) => 8,
            Self::Derived(AckPsn | Placed) => 24,
            Self::Derived(Time | WrId | Address) => 64,
            Self::Derived(_) => 32,
        };
        let count = 1 << bits;
        match self {
            Self::Wire(field) if field.kind() == Kind::Signed => -count / 2..=count / 2 - 1,
            _ => 0..=count - 1,
        }
    }
}
