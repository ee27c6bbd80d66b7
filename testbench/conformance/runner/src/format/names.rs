//! The words that stand for values: code points, and settings that a run decides.

use mrc_wire::{Kind, NackReason, Opcode, Syndrome};

use super::field::{Field, ValueType, named_enum};

named_enum! {
    /// A value that depends on the device or on the run.
    Setting {
        ResponseTime "response_time",
        Timeout "timeout",
        BaseRtt "base_rtt",
        Index "index",
        Qpn "qp.qpn",
        Pkey "qp.pkey",
        Pmtu "qp.pmtu",
        Evs "qp.evs",
        Window "qp.window",
        UdpPort "qp.udp_port",
        FirstMsn "qp.first_msn",
        FirstRqmsn "qp.first_rqmsn",
        AllPlanes "all_planes",
        FirstPlane "plane_0",
        Ipv4 "qp.ipv4",
        Ipv6 "qp.ipv6",
        PeerQpn "peer.qpn",
        QpId "qp.id",
        PeerId "peer.id",
        PeerIpv4 "peer.ipv4",
        PeerIpv6 "peer.ipv6",
        TargetAddress "target.address",
        TargetLength "target.length",
        UnknownKey "unknown_key",
    }
}

impl Setting {
    pub fn value_type(self) -> ValueType {
        match self {
            Self::ResponseTime | Self::Timeout | Self::BaseRtt => ValueType::Time,
            Self::Ipv4 | Self::PeerIpv4 => ValueType::Other(Kind::Ipv4),
            Self::Ipv6 | Self::PeerIpv6 => ValueType::Other(Kind::Ipv6),
            _ => ValueType::Number,
        }
    }
}

named_enum! {
    /// A DSCP by its purpose. The device's profile gives the code point.
    DscpClass {
        NoTrim "NO_TRIM",
        Trimmable "TRIMMABLE",
        TrimmableRetx "TRIMMABLE_RETX",
        Trimmed "TRIMMED",
        TrimmedLasthop "TRIMMED_LASTHOP",
        Control "CONTROL",
    }
}

/// The DSCP names, if `field` holds a DSCP.
pub(crate) fn classes(field: Field) -> &'static [DscpClass] {
    if field.name().ends_with("dscp") {
        DscpClass::ALL
    } else {
        &[]
    }
}

/// The named values of `field`.
pub(crate) fn codes(field: Field) -> Vec<(&'static str, u8)> {
    macro_rules! of_wire {
        ($code:ident) => {
            ($code::ALL
                .iter()
                .filter_map(|code| Some((code.name()?, code.0))))
            .collect()
        };
    }
    match field.name() {
        "bth.opcode" => of_wire!(Opcode),
        "aeth.syndrome" => of_wire!(Syndrome),
        "neth.nack_reason" => of_wire!(NackReason),
        "seth.m" => vec![("NONE", 0), ("SKIP_ONCE", 1), ("ALWAYS_SKIP", 2)],
        "erth.op" | "eeth.op" => vec![("PORT_STATUS", 0), ("EV_PROBE", 1)],
        "queue" => vec![("SEND", 0), ("RECEIVE", 1)],
        "status" => mrc_verbs::Status::NAMES.to_vec(),
        "event" => vec![("QP_FATAL", 1), ("QP_REQ_ERR", 2), ("QP_ACCESS_ERR", 3)],
        name if name.ends_with("ecn") => vec![("NOT_ECT", 0), ("ECT1", 1), ("ECT0", 2), ("CE", 3)],
        _ => Vec::new(),
    }
}
