//! The coverage of the protocol, from a design's frames and host events.

use std::collections::VecDeque;
use std::path::Path;

use mrc_checker::Profile;
use mrc_coverage::{Connection, Coverage, Hits, PortFrame, ProtocolSampler};
use mrc_verbs::Envelope;
use mrc_wire::{Frame, Qpn};

use crate::behaviour::{Behaviour, heading, report};
use crate::checker::read_qp;
use crate::error::refuse;
use crate::fields::Fields;
use crate::shared_records::{read_completion, read_frame, read_qp_event, read_work};
use crate::{Error, Record};

const RECORDS: [&str; 10] = [
    "sent",
    "received",
    "post_write",
    "post_receive",
    "completion",
    "qp_event",
    "connect",
    "advance",
    "waive",
    "save",
];

pub(crate) struct ProtocolCoverage {
    sampler: ProtocolSampler,
    profile: Profile,
    /// The share of the bins that a pass needs, in percent.
    goal: u8,
    /// Patterns of bins, each with its reason.
    waivers: Vec<(String, String)>,
    frames: u64,
    unpulled: VecDeque<Hits>,
}

impl Behaviour for ProtocolCoverage {
    fn open(settings: &Record) -> Result<Self, Error> {
        let (file, goal) =
            settings.read(|it| Ok((it.get::<&str>("profile")?, it.within("goal", 0..=100)?)))?;
        let profile = file.map(|file| mrc_vectors::load_profile(Path::new(file)));
        let profile = profile.transpose()?;
        let waivers = profile.iter().flat_map(waivers_of).collect();
        let profile = profile.unwrap_or_default();
        Ok(Self {
            sampler: ProtocolSampler::new(profile.dscp, profile.qp.mpr),
            profile,
            goal: goal.unwrap_or(0),
            waivers,
            frames: 0,
            unpulled: VecDeque::new(),
        })
    }

    fn accepted_kinds(&self) -> Vec<&'static str> {
        RECORDS.to_vec()
    }

    fn push(&mut self, record: &Record) -> Result<(), Error> {
        match record.kind() {
            "sent" | "received" => self.frame(record)?,
            "completion" => {
                let (qpn, done) = of_qp(record, read_completion)?;
                self.sampler.complete(qpn, &done);
            }
            "qp_event" => {
                let (qpn, event) = of_qp(record, read_qp_event)?;
                self.sampler.qp_event(qpn, event);
            }
            "connect" => {
                let qp = untimed(record, |fields| read_qp(fields, self.profile.qp))?;
                self.sampler.connect(&Connection {
                    qpn: qp.qpn,
                    peer_qpn: qp.peer_qpn,
                    sq_psn: qp.sq_psn,
                    rq_psn: qp.rq_psn,
                    mpr: qp.sending.mpr,
                    mpr_dest: qp.receiving.mpr,
                });
            }
            "advance" => untimed(record, |_| Ok(()))?,
            "waive" => self.waive(record)?,
            "save" => {
                let path: &str = untimed(record, |fields| fields.require("path"))?;
                let saved = mrc_text::write_whole(path, self.coverage().to_json());
                saved.map_err(|error| Error::Usage(error.to_string()))?;
            }
            kind => {
                let (qpn, work) = of_qp(record, |fields| read_work(kind, fields))?;
                self.sampler.post(qpn, &work);
            }
        }
        Ok(())
    }

    fn pull(&mut self) -> Result<Option<Record>, Error> {
        if self.unpulled.is_empty() {
            self.unpulled = self.sampler.take_hits().into();
        }
        Ok(self.unpulled.pop_front().map(|hits| {
            let record = (Record::new("hits").with("bin", hits.bin))
                .with("count", hits.count)
                .with("group", hits.group);
            let with_index = |it: Record, (axis, index)| it.with(axis, index as u64);
            hits.indices.into_iter().fold(record, with_index)
        }))
    }

    fn report(&self) -> Result<Record, Error> {
        let (coverage, frames, goal) = (self.coverage(), self.frames, self.goal);
        let (hit, bins) = coverage.score();
        let passed = frames > 0 && 100 * hit >= usize::from(goal) * bins;
        let text = format!(
            "{coverage}\n{}: frames sampled {frames}, bins hit {hit} of {bins}, goal {goal}%",
            heading(passed)
        );
        Ok(report(passed, frames, None, text)
            .with("hit", hit as u64)
            .with("bins", bins as u64)
            .with("json", coverage.to_json()))
    }
}

impl ProtocolCoverage {
    fn frame(&mut self, record: &Record) -> Result<(), Error> {
        let (plane, data, is_bad) = untimed(record, read_frame)?;
        if !is_bad
            && let Ok(frame) = Frame::parse_if(data, |port| self.profile.udp_ports.contains(&port))
        {
            self.frames += u64::from(self.sampler.frame(PortFrame {
                frame: &frame,
                is_received: record.kind() == "received",
                plane,
                uncaptured: 0,
            }));
        }
        Ok(())
    }

    fn waive(&mut self, record: &Record) -> Result<(), Error> {
        let (bins, reason): (&str, &str) = untimed(record, |it| {
            Ok((it.require("bins")?, it.require("reason")?))
        })?;
        if reason.trim().is_empty() {
            refuse!("`waive` needs a `reason` that is not empty");
        }
        if self.sampler.coverage().waive(bins, reason) == 0 {
            let bins = bins.escape_debug();
            refuse!("`{bins}` names no bin; a pattern is written as `tx_envelope.*.ipv4|ipv6`");
        }
        self.waivers.push((bins.to_owned(), reason.to_owned()));
        Ok(())
    }

    fn coverage(&self) -> Coverage {
        let mut coverage = self.sampler.coverage();
        for (bins, reason) in &self.waivers {
            coverage.waive(bins, reason);
        }
        coverage
    }
}

/// Reads a record that may have a time, on which no bin depends.
fn untimed<'a, T>(
    record: &'a Record,
    read: impl FnOnce(&mut Fields<'a>) -> Result<T, Error>,
) -> Result<T, Error> {
    record.read(|fields| fields.get::<u64>("time_ns").and_then(|_| read(fields)))
}

fn of_qp<'a, T>(
    record: &'a Record,
    read: impl FnOnce(&mut Fields<'a>) -> Result<T, Error>,
) -> Result<(Qpn, T), Error> {
    untimed(record, |fields| Ok((fields.require("qpn")?, read(fields)?)))
}

/// The bins of what the profile says that the design lacks.
fn waivers_of(profile: &Profile) -> Vec<(String, String)> {
    let mut waivers = Vec::new();
    let mut waive = |bins: &str, lack: &str| {
        waivers.push((bins.to_owned(), format!("the profile has {lack}")));
    };
    for (name, envelope) in Envelope::NAMES {
        if !profile.envelopes.contains(&envelope) {
            let (word, lack) = (name.replace('-', "_"), format!("no {name}"));
            waive(&format!("tx_envelope|rx_envelope.*.{word}"), &lack);
            waive(&format!("pad.{word}"), &lack);
        }
    }
    if !profile.trim_nack {
        waive("nack_reason.trimmed|trimmed_lasthop.tx", "no trim NACKs");
    }
    if !profile.dynamic_mpr {
        let changes = "flow_control.mpr_grows|mpr_shrinks|mpr_below_flight";
        waive("sack.mpr", "no Dynamic MPR");
        waive(changes, "no Dynamic MPR");
    }
    if profile.planes == 1 {
        waive("resend_path.*.other_plane", "one plane");
    }
    waivers
}
