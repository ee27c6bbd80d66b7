//! A bench whose design is a link partner, so that each tests the other.

use mrc_dv_core::{Component, Record};

use crate::{open, pull_all, renamed};

/// The bench looks at its design this often.
const STRIDE_NS: u128 = 32;
const PLANES: u8 = 8;
const PROFILES: u8 = 8;

/// The partner's profile. It lists no capability that acts on a running QP.
pub const PROFILE: &str = r#"format = 1
planes = 8
max_evs = 256
max_mpr = 8
send_queue = 256
service_time = true
dynamic_mpr = true
capabilities = ["timestamps", "fixed-window"]
"#;

pub struct Bench {
    /// The `vectors` or the `network` that gives the steps.
    pub vectors: Component,
    design: Component,
    /// The number of QPs set up since the last reset.
    qps: u8,
    now: u128,
    /// Each region's address and contents.
    memory: Vec<(u128, Vec<u8>)>,
    /// Corrupts each frame that the design sends.
    bug: fn(Vec<u8>) -> Vec<u8>,
}

impl Bench {
    pub fn new(vectors: Component, bug: fn(Vec<u8>) -> Vec<u8>) -> Self {
        Self {
            vectors,
            design: open(record!("partner")),
            qps: 0,
            now: 0,
            memory: Vec::new(),
            bug,
        }
    }

    /// Carries out every step, and returns the outcomes.
    pub fn run(&mut self) -> Vec<Record> {
        let mut outcomes = Vec::new();
        while let Some(step) = self.vectors.pull().unwrap() {
            if step.kind() == "outcome" {
                outcomes.push(step);
            } else {
                let done = self.execute(&step).with("time_ns", self.now);
                self.vectors.push(&done).unwrap();
            }
        }
        outcomes
    }

    fn execute(&mut self, step: &Record) -> Record {
        let number = |name| step.number(name).unwrap();
        match step.kind() {
            "reset" => (self.memory, self.qps) = (Vec::new(), 0),
            "set_up" => self.set_up(step),
            "register" => self.design.push(step).unwrap(),
            "fill_memory" => {
                (self.memory).push((number("address"), step.bytes("data").unwrap().to_vec()));
                self.design.push(step).unwrap();
            }
            "read_memory" => {
                let data = self.bytes_at(number("address"), number("length") as usize);
                return record!("done", data = data.to_vec());
            }
            "post_write" | "post_receive" | "port_down" | "port_up" => self.give(step.clone(), 8),
            "inject" => {
                let beats = step.bytes("data").unwrap().len().div_ceil(128);
                self.give(renamed(step, "sent"), beats as u128);
            }
            "wait" => {
                let left = number("until_ns") - self.now;
                self.give(record!("advance"), left.min(STRIDE_NS));
            }
            other => panic!("the profile does not allow `{other}`"),
        }
        record!("done")
    }

    /// Gives the design a record, lets time pass, and passes on what the design did.
    fn give(&mut self, record: Record, ns: u128) {
        self.design.push(&record.with("time_ns", self.now)).unwrap();
        self.now += ns;
        (self.design.push(&record!("advance", time_ns = self.now))).unwrap();
        for output in pull_all(&mut self.design) {
            let number = |name| output.number(name).unwrap();
            let data = || output.bytes("data").unwrap().to_vec();
            let reported = match output.kind() {
                "inject" => renamed(&output, "sent").with("data", (self.bug)(data())),
                "memory_write" => {
                    let (address, length) = (number("address"), number("length"));
                    (self.bytes_at(address, length as usize)).copy_from_slice(&data());
                    record!("memory_write", address = address, length = length)
                }
                "qp_event" if number("event") >= 32 => continue, // The QP has not failed.
                "qp_event" => record!("qp_event", qpn = number("qpn"), event = number("event")),
                _ => output.clone(),
            };
            let reported = reported.with("time_ns", number("time_ns"));
            self.vectors.push(&reported).unwrap();
        }
    }

    fn bytes_at(&mut self, address: u128, length: usize) -> &mut [u8] {
        let region = self.memory.iter_mut().rfind(|(base, _)| *base <= address);
        let (base, bytes) = region.unwrap();
        &mut bytes[(address - *base) as usize..][..length]
    }

    fn set_up(&mut self, qp: &Record) {
        let number = |name: &str| qp.number(name).unwrap();
        let copy = |kind, names: &[(&str, &str)]| {
            let add = |record: Record, &(to, from): &(&str, &str)| record.with(to, number(from));
            names.iter().fold(Record::new(kind), add)
        };
        let same = |name| (name, name);
        let addresses = [("qpn_base", "qpn"), same("mac"), same("ipv4"), same("ipv6")];
        if self.qps == 0 {
            self.design = open(copy("partner", &addresses));
        }

        for (ev, &denied) in (0_u32..).zip(qp.bytes("denied_evs").unwrap()) {
            let hop = 0xFC00 << 112 | u128::from(ev) << 80;
            let path = record!(
                "path",
                udp_sport = 0xC000 + ev,
                outer_dst = hop,
                segment = hop + 1
            );
            (self.design.push(&path.clone().with("denied", denied))).unwrap();
            (self.vectors.push(&path.with("plane", ev as u8 % PLANES))).unwrap();
        }
        let kept = "qpn peer_qpn peer_mac pkey pmtu sq_psn rq_psn timeout linear_retries \
            exponential_retries mpr dynamic_mpr max_wimm max_wimm_dest service_time timestamps \
            peer_trim_nack";
        let envelope = qp.text("envelope").unwrap();
        let peer_ip = if envelope == "ipv4" {
            "peer_ipv4"
        } else {
            "peer_ipv6"
        };
        let mut names: Vec<_> = kept.split_whitespace().map(same).collect();
        names.extend([
            ("peer_ip", peer_ip),
            ("mpr_dest", "mpr"),
            ("rq_msn", "first_msn"),
            ("sq_msn", "first_msn"),
            ("sq_rqmsn", "first_rqmsn"),
            ("min_active", "min_active_evs"),
            ("sack_threshold", "sack_gen_threshold"),
        ]);
        names.extend((number("cwnd") != 0).then_some(same("cwnd")));
        let connect = copy("connect", &names)
            .with("envelope", envelope)
            .with("profile", self.qps % PROFILES)
            .with("domain", 0_u8)
            .with("probe_period", 8_u32 << number("timeout"))
            .with("fast_loss_age", number("fast_loss_age_ns").div_ceil(128));
        self.design.push(&connect).unwrap();
        self.qps += 1;
    }
}
