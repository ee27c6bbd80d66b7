//! What the device is to be set to. The order is that of `setup.memh`: only append to it.

use mrc_vectors::{Endpoint, Profile, QpSetup};
use mrc_wire::{EntropyOrder, Mac, Value};

pub(super) fn of(qp: &QpSetup, profile: &Profile) -> Vec<(&'static str, Value)> {
    let dscp = profile.code_points();
    vec![
        ("planes", number(profile.planes)),
        (
            "response_time_ns",
            number(profile.vector_response_time().as_nanos() as u64),
        ),
        ("udp_port", number(profile.udp_port())),
        ("control_pkey", number(profile.control_pkey)),
        (
            "port_in_upper_half",
            number(profile.entropy_order() == EntropyOrder::PortHigh),
        ),
        ("dscp_no_trim", number(dscp.no_trim)),
        ("dscp_trimmable", number(dscp.trimmable)),
        ("dscp_trimmable_retx", number(dscp.trimmable_retx)),
        ("dscp_trimmed", number(dscp.trimmed)),
        ("dscp_trimmed_lasthop", number(dscp.trimmed_lasthop)),
        ("dscp_control", number(dscp.control)),
        ("trim_nack", number(profile.trim_nack)),
        ("mac", mac(&qp.local)),
        ("ipv4", Value::Ipv4(qp.local.ipv4)),
        ("ipv6", Value::Ipv6(qp.local.ipv6)),
        ("qpn", number(qp.local.qpn)),
        ("peer_mac", mac(&qp.peer)),
        ("peer_ipv4", Value::Ipv4(qp.peer.ipv4)),
        ("peer_ipv6", Value::Ipv6(qp.peer.ipv6)),
        ("peer_qpn", number(qp.peer.qpn)),
        ("peer_trim_nack", number(qp.peer_trim_nack)),
        ("envelope", number(qp.envelope as u8)),
        ("pkey", number(qp.pkey)),
        ("pmtu", number(qp.pmtu)),
        ("sq_psn", number(qp.sq_psn)),
        ("rq_psn", number(qp.rq_psn)),
        ("first_msn", number(qp.first_msn)),
        ("first_rqmsn", number(qp.first_rqmsn)),
        ("timeout", number(qp.timeout)),
        ("linear_retries", number(qp.linear_retries)),
        ("exponential_retries", number(qp.exponential_retries)),
        ("mpr", number(qp.mpr)),
        ("dynamic_mpr", number(qp.dynamic_mpr)),
        ("max_wimm", number(qp.max_wimm)),
        ("max_wimm_dest", number(qp.max_wimm_dest)),
        ("service_time", number(qp.service_time)),
        ("min_active_evs", number(qp.min_active_evs)),
        ("sack_gen_threshold", number(qp.sack_gen_threshold)),
        (
            "fast_loss_age_ns",
            number(qp.fast_loss_age.as_nanos() as u64),
        ),
        ("seed", number((qp.seed ^ (qp.seed >> 32)) as u32)),
        ("timestamps", number(qp.timestamps)),
        ("cwnd", number(qp.cwnd.unwrap_or(0))),
    ]
}

fn number(number: impl Into<u64>) -> Value {
    Value::Unsigned(number.into())
}

fn mac(endpoint: &Endpoint) -> Value {
    let append = |word: u64, &byte| (word << 8) | u64::from(byte);
    Value::Mac(Mac::new(endpoint.mac.iter().fold(0, append)))
}
