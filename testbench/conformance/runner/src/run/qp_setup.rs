//! Fits a vector to a device: whether it applies, and the QP that it then gets.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use mrc_wire::Psn;

use crate::format::ParsedVector;
use crate::format::field::Subject;
use crate::format::header::{DEFAULT_REGION_SIZE, Timeout};
use crate::format::limit::Limit;
use crate::format::step::{Action, Step};
use crate::{Capability, Endpoint, Nscc, Profile, QpSetup};

const DEFAULT_EVS: u16 = 16;
/// The most EVs that `"max"` asks for, so that a run can go round them all within its limits.
const MAX_EVS: u16 = 4096;
const DEFAULT_WIMM: u16 = 8;
const DEFAULT_FIRST_MSN: u16 = 1;
const DEFAULT_FIRST_RQMSN: u16 = 0;
/// NSCC's base round trip, in response times: long enough to send a small window in.
const BASE_RTT_RESPONSE_TIMES: u32 = 16;
/// NSCC's bandwidth-delay product: the one for which its recommended gains were chosen.
const NSCC_BDP_BYTES: u32 = 150_000;

/// The unloaded round trip that NSCC is told of.
pub(super) fn base_rtt(device: &Profile) -> Duration {
    device.vector_response_time() * BASE_RTT_RESPONSE_TIMES
}

/// The ACK timeout for an exponent (RTO-2).
pub(super) fn ack_timeout(exponent: u8) -> Duration {
    Duration::from_nanos(1024 << exponent)
}

/// What the vector needs and the device lacks, if anything.
pub(super) fn skip_reason(vector: &ParsedVector, device: &Profile) -> Option<String> {
    let (needs, qp) = (&vector.header.needs, &vector.header.qp);
    let actions = || vector.steps.iter().map(|step| &step.action);
    let posted = actions().filter_map(|action| match action {
        Action::Post(post) => post.write.as_ref()?.immediate,
        _ => None,
    });
    let received = (vector.peer_writes.iter()).filter_map(|write| write.message.immediate);
    let slots = |given: Option<u16>, used: usize| match given {
        Some(given) => u32::from(given),
        None => used.min(DEFAULT_WIMM.into()) as u32,
    };
    let wimm = slots(qp.max_wimm, posted.count()).max(slots(qp.max_wimm_dest, received.count()));
    let amounts: [(&str, u32, u32); 7] = [
        ("QPs", vector.header.qps.into(), device.max_qps.into()),
        ("EVs", vector.header.min_evs().into(), device.max_evs.into()),
        (
            "units of MPR",
            needs.min_mpr.max(qp.mpr.exact().unwrap_or(1)).into(),
            device.max_mpr.into(),
        ),
        ("planes", needs.min_planes.into(), device.planes.into()),
        (
            "send queue entries",
            needs.min_send_queue,
            device.send_queue,
        ),
        (
            "PSNs of reorder tolerance",
            needs.min_reorder_tolerance.into(),
            device.reorder_tolerance.into(),
        ),
        ("WriteIMMs in flight", wimm, device.max_wimm.into()),
    ];
    if let Some((what, needed, has)) = amounts.iter().find(|(_, needed, has)| needed > has) {
        return Some(format!(
            "it needs {needed} {what}, and the device has {has}"
        ));
    }
    if let Some(most) = needs.max_wimm.filter(|&most| most < device.max_wimm) {
        let has = device.max_wimm;
        return Some(format!(
            "it needs at most {most} WriteIMM slots, and the device has {has}"
        ));
    }
    let tolerance = device.reorder_tolerance;
    if let Some(most) = needs.max_reorder_tolerance.filter(|&most| most < tolerance) {
        return Some(format!(
            "it needs at most {most} PSNs of reorder tolerance, and the device has {tolerance}"
        ));
    }
    let features = [
        ("trim NACKs", needs.trim_nack, device.trim_nack),
        ("Dynamic MPR", qp.dynamic_mpr, device.dynamic_mpr),
        ("service time", qp.service_time, device.service_time),
    ];
    if let Some((what, ..)) = features.iter().find(|(_, needed, has)| *needed && !has) {
        return Some(format!("it needs {what}"));
    }
    let first_numbers = [
        ("MSN", qp.first_msn, device.fixed_first_msn),
        ("RQMSN", qp.first_rqmsn, device.fixed_first_rqmsn),
    ];
    for (what, chosen, fixed) in first_numbers {
        if let Some((chosen, fixed)) = chosen.zip(fixed).filter(|(a, b)| a != b) {
            return Some(format!(
                "it needs a first {what} of {chosen}, and the device's is fixed at {fixed}"
            ));
        }
    }
    if let Some(missing) = capabilities(vector).find(|&it| !device.has(it)) {
        return Some(format!("it needs {missing}"));
    }
    let injected = actions().filter_map(|action| match action {
        Action::Inject(inject) => inject.envelope,
        _ => None,
    });
    let mut envelopes = injected.chain([qp.envelope]);
    let missing = envelopes.find(|envelope| !device.envelopes.contains(envelope))?;
    Some(format!("it needs the envelope {missing:?}"))
}

/// The capabilities that the vector's settings and steps use.
fn capabilities(vector: &ParsedVector) -> impl Iterator<Item = Capability> {
    let of_step = |step: &Step| match &step.action {
        Action::Host(host) => Some(host.kind.needs()),
        // A reply needs no more than the step that captured its request.
        Action::Inject(inject) if inject.reply_to.is_none() => {
            (inject.subject.is_endpoint_operation()).then_some(Capability::EndpointResponses)
        }
        Action::Expect(expect) => match expect.expectation.subject {
            Subject::EndpointRequest => Some(Capability::EndpointRequests),
            Subject::EndpointResponse => Some(Capability::EndpointResponses),
            _ => None,
        },
        _ => None,
    };
    let qp = &vector.header.qp;
    let is_large = vector.header.region_size().0 > DEFAULT_REGION_SIZE.0;
    let window = match qp.nscc {
        true => Capability::Nscc,
        false => Capability::FixedWindow,
    };
    (vector.steps.iter().filter_map(of_step))
        .chain(qp.timestamps.then_some(Capability::Timestamps))
        .chain(qp.cwnd.map(|_| window))
        .chain(is_large.then_some(Capability::LargeRegions))
}

pub(super) fn qp_setup(vector: &ParsedVector, device: &Profile, origin: Psn, seed: u64) -> QpSetup {
    let qp = &vector.header.qp;
    let is_long_enough =
        |&exponent: &u8| ack_timeout(exponent) >= device.vector_response_time() * 4;
    let timeout = match qp.timeout {
        Timeout::Exponent(exponent) => Some(exponent),
        Timeout::Short => (0..Timeout::MAX_EXPONENT).find(is_long_enough),
    };
    let evs = DEFAULT_EVS.min(device.max_evs).max(vector.header.min_evs());
    let wimm = DEFAULT_WIMM.min(device.max_wimm);
    let cwnd = qp.cwnd.map(|cwnd| cwnd.0 as u32);
    let nscc = |initial_cwnd| Nscc {
        initial_cwnd,
        base_rtt: base_rtt(device),
        target_qdelay: base_rtt(device) * 3 / 4,
        bdp: NSCC_BDP_BYTES,
    };
    QpSetup {
        local: endpoint(1, 0x11),
        peer: endpoint(2, 0x12_3456),
        envelope: qp.envelope,
        pkey: 0xFFFF,
        pmtu: qp.pmtu.0 as u16,
        sq_psn: origin.offset(qp.sq_psn.0).get(),
        rq_psn: origin.offset(qp.rq_psn.0).get(),
        first_msn: (qp.first_msn.or(device.fixed_first_msn)).unwrap_or(DEFAULT_FIRST_MSN),
        first_rqmsn: (qp.first_rqmsn.or(device.fixed_first_rqmsn)).unwrap_or(DEFAULT_FIRST_RQMSN),
        timeout: timeout.unwrap_or(Timeout::MAX_EXPONENT),
        linear_retries: qp.linear_retries,
        exponential_retries: qp.exponential_retries,
        mpr: qp.mpr.exact().unwrap_or(device.max_mpr),
        dynamic_mpr: qp.dynamic_mpr,
        max_wimm: qp.max_wimm.unwrap_or(wimm),
        max_wimm_dest: qp.max_wimm_dest.unwrap_or(wimm),
        service_time: qp.service_time,
        timestamps: qp.timestamps,
        cwnd: cwnd.filter(|_| !qp.nscc),
        nscc: cwnd.filter(|_| qp.nscc).map(nscc),
        peer_trim_nack: vector.header.peer.trim_nack,
        ev_count: match qp.evs {
            Some(Limit::Exactly(count)) => count,
            Some(Limit::Max) => device.max_evs.min(MAX_EVS).max(evs),
            None => evs,
        },
        min_active_evs: qp.min_active_evs,
        denied_evs: qp.denied_evs.clone(),
        sack_gen_threshold: qp.prefer.sack_gen_threshold.0 as u32,
        fast_loss_age: Duration::from_nanos(qp.prefer.fast_loss_age.ps() / 1000),
        seed,
    }
}

/// The QP with this index, which is set like the first. It has another peer, as QPs to one peer may
/// share a congestion window (MRC 8.3).
pub(super) fn later_qp(first: &QpSetup, index: u8) -> QpSetup {
    QpSetup {
        local: endpoint(1, first.local.qpn + u32::from(index)),
        peer: endpoint(2 + index, first.peer.qpn + u32::from(index)),
        seed: first.seed.wrapping_add(index.into()),
        ..first.clone()
    }
}

/// Addresses from the ranges that are kept for documentation.
fn endpoint(host: u8, qpn: u32) -> Endpoint {
    Endpoint {
        mac: [2, 0, 0, 0, 0, host],
        ipv4: Ipv4Addr::new(192, 0, 2, host),
        ipv6: Ipv6Addr::new(0x2001, 0xDB8, 0, 0, 0, 0, 0, host.into()),
        qpn,
    }
}
