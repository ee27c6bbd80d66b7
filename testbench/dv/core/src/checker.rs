//! The rule checker, on the frames that pass a design's ports.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use mrc_checker::{
    CapturedFrame, Checker, Direction, Finding, HostEvent, Profile, Qp, QpSettings, Trace, Vantage,
};
use mrc_wire::Qpn;

use crate::behaviour::{Behaviour, heading, report};
use crate::error::refuse;
use crate::fields::Fields;
use crate::shared_records::{read_completion, read_frame, read_pmtu, read_work};
use crate::{Error, Record};

const LINK_RECORDS: [&str; 3] = ["sent", "received", "advance"];
const DEVICE_RECORDS: [&str; 4] = ["connect", "post_write", "post_receive", "completion"];

/// A checker that numbers the frames, both ways, as they pass.
pub(crate) struct RuleMonitor {
    pub checker: Checker,
    frames: u64,
}

impl RuleMonitor {
    pub fn new(profile: Profile, vantage: Vantage) -> Self {
        let trace = Trace {
            vantage,
            complete: true,
            ..Trace::default()
        };
        Self {
            checker: Checker::new(profile, trace),
            frames: 0,
        }
    }

    pub fn frame(
        &mut self,
        time: Duration,
        direction: Direction,
        bytes: &[u8],
        bad_fcs: bool,
    ) -> Result<(), Error> {
        self.frames += 1;
        let seen = self.checker.frame(&CapturedFrame {
            time,
            direction: Some(direction),
            bad_fcs,
            ..CapturedFrame::new(self.frames, bytes)
        });
        seen.map_err(|limit| Error::Usage(limit.to_string()))
    }

    pub fn set_peer(&mut self, qpn: mrc_wire::Qpn, address: std::net::IpAddr) {
        self.checker.set_peer(qpn, address);
    }

    pub fn connect(&mut self, qp: &Qp) -> Result<(), Error> {
        (self.checker.connect(qp)).map_err(|limit| Error::Usage(limit.to_string()))
    }
}

pub(crate) struct RuleChecker {
    monitor: RuleMonitor,
    is_at_device: bool,
    /// The settings of a QP whose `connect` does not give them.
    defaults: QpSettings,
    now: Duration,
    /// The violations that no push has returned yet.
    unreported: VecDeque<Finding>,
}

impl Behaviour for RuleChecker {
    fn open(settings: &Record) -> Result<Self, Error> {
        let (file, is_at_device) = settings.read(|fields| {
            let vantage = fields.choice("vantage", &[("link", false), ("device", true)])?;
            Ok((fields.get::<&str>("profile")?, vantage.unwrap_or(false)))
        })?;
        let profile = match file {
            Some(file) => mrc_vectors::load_profile(Path::new(file))?,
            None => Profile::default(),
        };
        let vantage = match is_at_device {
            true => Vantage::Device { ours: false },
            false => Vantage::ByDirection,
        };
        Ok(Self {
            defaults: profile.qp,
            monitor: RuleMonitor::new(profile, vantage),
            is_at_device,
            now: Duration::ZERO,
            unreported: VecDeque::new(),
        })
    }

    fn accepted_kinds(&self) -> Vec<&'static str> {
        [LINK_RECORDS.as_slice(), &DEVICE_RECORDS].concat()
    }

    fn push(&mut self, record: &Record) -> Result<(), Error> {
        let kind = record.kind();
        if !self.is_at_device && DEVICE_RECORDS.contains(&kind) {
            refuse!("`{kind}` is for a checker that was opened with `vantage` = \"device\"");
        }
        match kind {
            "sent" => self.frame(record, Direction::Out)?,
            "received" => self.frame(record, Direction::In)?,
            "advance" => self.now = record.read(|fields| fields.time(self.now))?,
            "connect" => {
                let qp = record.read(|fields| read_qp(fields, self.defaults))?;
                self.monitor.connect(&qp)?;
            }
            _ => self.host_event(record)?,
        }
        self.monitor.checker.advance(self.now);
        self.report_new_violation()
    }

    fn pull(&mut self) -> Result<Option<Record>, Error> {
        Ok(None)
    }

    fn report(&self) -> Result<Record, Error> {
        let found = self.monitor.checker.report();
        let mut text = String::new();
        for (label, findings) in [
            ("violation", &found.violations),
            ("warning", &found.warnings),
            ("waived", &found.waived),
        ] {
            text.extend(findings.iter().map(|it| format!("{label} {it}\n")));
        }
        text.extend(
            found
                .inconclusive
                .iter()
                .map(|why| format!("inconclusive: {why}\n")),
        );
        text.extend(found.stalls.iter().map(|it| format!("stalled {it}\n")));
        text.extend(found.hints.iter().map(|hint| format!("hint: {hint}\n")));
        text += &format!(
            "{}: frames checked {}, violations {}, warnings {}, rules exercised {}",
            heading(found.passed),
            found.frames_checked,
            found.violations.len(),
            found.warnings.len(),
            found.exercised.len(),
        );
        let rule = found.violations.first().map(|it| it.rule.id());
        let json = serde_json::json!(found).to_string();
        Ok(report(found.passed, found.frames_checked, rule, text).with("json", json))
    }
}

impl RuleChecker {
    fn frame(&mut self, record: &Record, direction: Direction) -> Result<(), Error> {
        let (time, (_, data, bad)) = record.read(|it| Ok((it.time(self.now)?, read_frame(it)?)))?;
        self.now = time;
        self.monitor.frame(time, direction, data, bad)
    }

    fn host_event(&mut self, record: &Record) -> Result<(), Error> {
        let (time, qpn, event) = record.read(|fields| {
            let event = match record.kind() {
                "completion" => HostEvent::Completed(read_completion(fields)?),
                kind => HostEvent::Posted(read_work(kind, fields)?),
            };
            Ok((fields.time(self.now)?, fields.require::<Qpn>("qpn")?, event))
        })?;
        self.now = time;
        self.monitor.checker.host(qpn, event);
        Ok(())
    }

    /// Fails with the first violation that no push has returned yet.
    fn report_new_violation(&mut self) -> Result<(), Error> {
        self.unreported
            .extend(self.monitor.checker.new_violations());
        self.unreported.pop_front().map_or(Ok(()), |finding| {
            Err(Error::Violation {
                rule: finding.rule.id(),
                message: format!("frame {}: {}", finding.at.frame, finding.message),
            })
        })
    }
}

pub(crate) fn read_qp(fields: &mut Fields<'_>, defaults: QpSettings) -> Result<Qp, Error> {
    let both = QpSettings {
        pmtu: read_pmtu(fields)?.or(defaults.pmtu),
        mpr: fields.within("mpr", 1..=255)?.or(defaults.mpr),
        dynamic_mpr: fields.get("dynamic_mpr")?.or(defaults.dynamic_mpr),
        max_wimm: fields.get("max_wimm")?.or(defaults.max_wimm),
        timeout: fields.within("timeout", 0..=24)?.or(defaults.timeout),
        linear_retries: (fields.within("linear_retries", 0..=7)?).or(defaults.linear_retries),
        exponential_retries: (fields.within("exponential_retries", 0..=25)?)
            .or(defaults.exponential_retries),
        trim_nack: fields.get("trim_nack")?.or(defaults.trim_nack),
        service_time: fields.get("service_time")?.or(defaults.service_time),
        ..defaults
    };
    let receiving = QpSettings {
        mpr: fields.within("mpr_dest", 1..=255)?.or(both.mpr),
        ..both
    };
    Ok(Qp {
        qpn: fields.require("qpn")?,
        peer_qpn: fields.require("peer_qpn")?,
        sq_psn: fields.require("sq_psn")?,
        rq_psn: fields.require("rq_psn")?,
        sending: both,
        receiving,
    })
}
