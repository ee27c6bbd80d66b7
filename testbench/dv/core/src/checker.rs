//! The rule checker, on the frames that pass a design's ports.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use mrc_checker::{
    CapturedFrame, Checker, Direction, Finding, HostEvent, Profile, Qp, QpSettings, Trace, Vantage,
};
use mrc_wire::Qpn;

use crate::component::{Behaviour, heading, report};
use crate::error::refuse;
use crate::fields::Fields;
use crate::work::{read_completion, read_work};
use crate::{Error, Record};

const ON_A_LINK: [&str; 3] = ["sent", "received", "advance"];
const AT_A_DEVICE: [&str; 4] = ["connect", "post_write", "post_receive", "completion"];

/// A checker that numbers the frames, both ways, as they pass.
pub(crate) struct Watch {
    pub checker: Checker,
    frames: u64,
}

impl Watch {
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

/// The frame of a `sent` or `received` record: its plane, its bytes, and whether its FCS is bad.
pub(crate) fn read_frame<'a>(fields: &mut Fields<'a>) -> Result<(u8, &'a [u8], bool), Error> {
    let (plane, data) = (fields.or("plane", 0)?, fields.need("data")?);
    Ok((plane, data, fields.or("bad", false)?))
}

pub(crate) struct RuleChecker {
    watch: Watch,
    is_at_device: bool,
    /// The settings of a QP whose `connect` does not give them.
    defaults: QpSettings,
    now: Duration,
    /// The violations that no push has returned yet.
    untold: VecDeque<Finding>,
}

impl Behaviour for RuleChecker {
    fn open(settings: &Record) -> Result<Self, Error> {
        let (file, is_at_device) = settings.read(|fields| {
            let vantage = fields.choice("vantage", &[("link", false), ("device", true)])?;
            Ok((fields.get::<&str>("profile")?, vantage.unwrap_or(false)))
        })?;
        let profile = match file {
            Some(file) => Profile::parse(file, &mrc_text::read_file(Path::new(file))?)?,
            None => Profile::default(),
        };
        let vantage = match is_at_device {
            true => Vantage::Device { ours: false },
            false => Vantage::ByDirection,
        };
        Ok(Self {
            defaults: profile.qp,
            watch: Watch::new(profile, vantage),
            is_at_device,
            now: Duration::ZERO,
            untold: VecDeque::new(),
        })
    }

    fn takes(&self) -> Vec<&'static str> {
        [ON_A_LINK.as_slice(), &AT_A_DEVICE].concat()
    }

    fn push(&mut self, record: &Record) -> Result<(), Error> {
        let kind = record.kind();
        if !self.is_at_device && AT_A_DEVICE.contains(&kind) {
            refuse!("`{kind}` is for a checker that was opened with `vantage` = \"device\"");
        }
        match kind {
            "sent" => self.frame(record, Direction::Out)?,
            "received" => self.frame(record, Direction::In)?,
            "advance" => self.now = record.read(|fields| fields.time(self.now))?,
            "connect" => {
                let qp = record.read(|fields| read_qp(fields, self.defaults))?;
                self.watch.connect(&qp)?;
            }
            _ => self.host_event(record)?,
        }
        self.watch.checker.advance(self.now);
        self.tell_news()
    }

    fn pull(&mut self) -> Result<Option<Record>, Error> {
        Ok(None)
    }

    fn report(&self) -> Result<Record, Error> {
        let found = self.watch.checker.report();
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
        self.watch.frame(time, direction, data, bad)
    }

    fn host_event(&mut self, record: &Record) -> Result<(), Error> {
        let (time, qpn, event) = record.read(|fields| {
            let event = match record.kind() {
                "completion" => HostEvent::Completed(read_completion(fields)?),
                kind => HostEvent::Posted(read_work(kind, fields)?),
            };
            Ok((fields.time(self.now)?, fields.need::<Qpn>("qpn")?, event))
        })?;
        self.now = time;
        self.watch.checker.host(qpn, event);
        Ok(())
    }

    /// Fails with the first violation that no push has returned yet.
    fn tell_news(&mut self) -> Result<(), Error> {
        self.untold.extend(self.watch.checker.new_violations());
        self.untold.pop_front().map_or(Ok(()), |finding| {
            Err(Error::Violation {
                rule: finding.rule.id(),
                message: format!("frame {}: {}", finding.at.frame, finding.message),
            })
        })
    }
}

fn read_qp(fields: &mut Fields<'_>, defaults: QpSettings) -> Result<Qp, Error> {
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
        qpn: fields.need("qpn")?,
        peer_qpn: fields.need("peer_qpn")?,
        sq_psn: fields.need("sq_psn")?,
        rq_psn: fields.need("rq_psn")?,
        sending: both,
        receiving,
    })
}

/// `pmtu`, in bytes.
pub(crate) fn read_pmtu(fields: &mut Fields<'_>) -> Result<Option<u32>, Error> {
    match fields.get::<u32>("pmtu")? {
        pmtu @ (None | Some(256 | 512 | 1024 | 2048 | 4096)) => Ok(pmtu),
        _ => Err(fields.mismatch("pmtu", "256, 512, 1024, 2048 or 4096")),
    }
}
