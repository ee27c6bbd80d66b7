//! Converts the runner's requests to step records, and a bench's records to events.

use std::net::Ipv6Addr;

use mrc_vectors::{Endpoint, Envelope, Event, Fault, HostAction, Path, Profile, QpSetup, Request};
use mrc_wire::Qpn;

use crate::fields::Fields;
use crate::shared_records::{read_completion, read_frame, read_qp_event, work_record};
use crate::{Error, Record};

/// An observation that a bench may push at any time.
pub(super) enum Observed {
    /// An event of the design, with its QP number if the bench gave one.
    Event(Event, Option<Qpn>),
    Fault(Fault),
}

/// The step for a request. `qpns` are the numbers of the QPs that have been set up.
pub(super) fn step(request: &Request, qpns: &[Qpn]) -> Record {
    match request {
        Request::SetUp(qp) => set_up(qp),
        Request::Register(region) => Record::new("register")
            .with("address", region.address)
            .with("length", region.length)
            .with("key", region.key)
            .with("remote_write", region.remote_write),
        Request::FillMemory { address, bytes } => Record::new("fill_memory")
            .with("address", *address)
            .with("data", bytes.as_slice()),
        Request::ReadMemory { address, length } => Record::new("read_memory")
            .with("address", *address)
            .with("length", *length as u64),
        Request::Post(work) => work_record(qpns[0].get(), work),
        Request::PostTo(qp, work) => work_record(qpns[usize::from(*qp)].get(), work),
        Request::Act(action) => host_action(*action),
        Request::Inject { plane, frame } => Record::new("inject")
            .with("plane", *plane)
            .with("data", frame.as_slice()),
        Request::Advance { deadline } => Record::new("wait").with("until_ns", deadline.as_nanos()),
    }
}

fn set_up(qp: &QpSetup) -> Record {
    let mut record = Record::new("set_up");
    for (prefix, end) in [("", qp.local), ("peer_", qp.peer)] {
        let Endpoint {
            mac,
            ipv4,
            ipv6,
            qpn,
        } = end;
        let mac = mac
            .iter()
            .fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        record.set(&format!("{prefix}qpn"), qpn);
        record.set(&format!("{prefix}mac"), mac);
        record.set(&format!("{prefix}ipv4"), ipv4.to_bits());
        record.set(&format!("{prefix}ipv6"), ipv6.to_bits());
    }
    if let Some(nscc) = qp.nscc {
        record.set("nscc_initial_cwnd", nscc.initial_cwnd);
        record.set("nscc_base_rtt_ns", nscc.base_rtt.as_nanos());
        record.set("nscc_target_qdelay_ns", nscc.target_qdelay.as_nanos());
        record.set("nscc_bdp", nscc.bdp);
    }
    let denied = (0..qp.ev_count).map(|ev| u8::from(qp.denied_evs.contains(&ev)));
    record
        .with("envelope", qp.envelope.name())
        .with("pkey", qp.pkey)
        .with("pmtu", qp.pmtu)
        .with("sq_psn", qp.sq_psn)
        .with("rq_psn", qp.rq_psn)
        .with("first_msn", qp.first_msn)
        .with("first_rqmsn", qp.first_rqmsn)
        .with("timeout", qp.timeout)
        .with("linear_retries", qp.linear_retries)
        .with("exponential_retries", qp.exponential_retries)
        .with("mpr", qp.mpr)
        .with("dynamic_mpr", qp.dynamic_mpr)
        .with("max_wimm", qp.max_wimm)
        .with("max_wimm_dest", qp.max_wimm_dest)
        .with("service_time", qp.service_time)
        .with("timestamps", qp.timestamps)
        .with("cwnd", qp.cwnd.unwrap_or(0))
        .with("peer_trim_nack", qp.peer_trim_nack)
        .with("ev_count", qp.ev_count)
        .with("min_active_evs", qp.min_active_evs)
        .with("denied_evs", denied.collect::<Vec<u8>>())
        .with("sack_gen_threshold", qp.sack_gen_threshold)
        .with("fast_loss_age_ns", qp.fast_loss_age.as_nanos())
        .with("seed", qp.seed)
}

fn host_action(action: HostAction) -> Record {
    let (kind, name, operand): (_, _, u16) = match action {
        HostAction::DenyEv(ev) => ("deny_ev", "ev", ev),
        HostAction::AllowEv(ev) => ("allow_ev", "ev", ev),
        HostAction::ProbeEv(ev) => ("probe_ev", "ev", ev),
        HostAction::DenyPort(plane) => ("deny_port", "plane", plane.into()),
        HostAction::AllowPort(plane) => ("allow_port", "plane", plane.into()),
        HostAction::PortDown(plane) => ("port_down", "plane", plane.into()),
        HostAction::PortUp(plane) => ("port_up", "plane", plane.into()),
        HostAction::SetMpr(mpr) => ("set_mpr", "mpr", mpr.into()),
        HostAction::SetPenalty(penalty) => ("set_penalty", "penalty", penalty.into()),
        HostAction::Refuse(reason) => ("refuse", "reason", reason.into()),
        HostAction::Accept => return Record::new("accept"),
    };
    Record::new(kind).with(name, operand)
}

pub(super) fn observed(kind: &str, fields: &mut Fields<'_>) -> Result<Observed, Error> {
    Ok(match kind {
        "sent" => match read_frame(fields)? {
            // No peer would see it.
            (_, _, true) => Observed::Fault(Fault("the design marked its own frame as bad".into())),
            (plane, data, false) => {
                let bytes = data.to_vec();
                Observed::Event(Event::Frame { plane, bytes }, None)
            }
        },
        "completion" => {
            let event = Event::Completion(read_completion(fields)?);
            Observed::Event(event, fields.get("qpn")?)
        }
        "qp_event" => {
            let event = read_qp_event(fields)?;
            Observed::Event(Event::Qp(event), fields.get("qpn")?)
        }
        "memory_write" => {
            let (address, length) = (fields.require("address")?, fields.require("length")?);
            Observed::Event(Event::MemoryWrite { address, length }, None)
        }
        _ => Observed::Fault(Fault(fields.require::<&str>("message")?.to_owned())),
    })
}

/// Reads a `path`. Addresses that the envelope has no place for may be given, and are left out.
pub(super) fn path(
    fields: &mut Fields<'_>,
    envelope: Envelope,
    profile: &Profile,
) -> Result<Path, Error> {
    let mut address = |name, is_sent| match is_sent {
        true => fields
            .require(name)
            .map(|bits| Some(Ipv6Addr::from_bits(bits))),
        false => fields.get::<u128>(name).map(|_| None),
    };
    let (outer_dst, segment) = (
        address("outer_dst", envelope.is_srv6())?,
        address("segment", envelope == Envelope::Srv6Srh)?,
    );
    let (plane, planes) = (fields.require::<u8>("plane")?, profile.planes);
    if plane >= planes {
        let wanted = format!("below the profile's `planes`, which is {planes}");
        return Err(fields.mismatch("plane", &wanted));
    }
    Ok(Path {
        outer_dst,
        segment,
        plane,
        udp_sport: fields.require("udp_sport")?,
        flow_label: fields.or("flow_label", 0)?,
    })
}
