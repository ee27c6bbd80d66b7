//! A bench whose design is any [`Device`], such as the toy NIC, which shares no code with the model.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use mrc_dv_core::{Component, Record};
use mrc_vectors::{
    Device, Endpoint, Envelope, Event, Observation, QpSetup, Queue, Region, Work, Write,
};

pub struct DeviceBench<D> {
    pub component: Component,
    pub device: D,
    /// The nanoseconds that each byte of an `inject` takes.
    pub ns_per_byte: f64,
    /// A byte that is changed, unseen, just before its whole region is read.
    pub stray_write: Option<u64>,
    /// Changes each observation on its way to the component, or gives others in its place.
    pub bug: Box<dyn FnMut(Record) -> Vec<Record>>,
}

impl<D: Device> DeviceBench<D> {
    pub fn new(component: Component, device: D) -> Self {
        Self {
            component,
            device,
            ns_per_byte: 0.0,
            stray_write: None,
            bug: Box::new(|record| vec![record]),
        }
    }

    /// Carries out every step, and returns the report.
    pub fn run(&mut self) -> Record {
        while let Some(step) = self.component.pull().unwrap() {
            if step.kind() != "outcome" {
                let done = self.execute(&step);
                self.run_until(self.device.now());
                self.push(done);
            }
        }
        self.component.report().unwrap()
    }

    fn push(&mut self, record: Record) {
        let now = self.device.now().as_nanos();
        self.component.push(&record.with("time_ns", now)).unwrap();
    }

    fn run_until(&mut self, deadline: Duration) {
        while let Some(Observation { event, .. }) = self.device.advance(deadline).unwrap() {
            for record in (self.bug)(observation(event)) {
                self.push(record);
            }
        }
    }

    fn execute(&mut self, step: &Record) -> Record {
        let (device, done) = (&mut self.device, record!("done"));
        let number = |name| step.number(name).unwrap() as u64;
        let data = || step.bytes("data").unwrap();
        match step.kind() {
            "reset" => {}
            "set_up" => {
                let mut qp = qp_setup(step);
                // A design need not take the number that it is offered.
                qp.local.qpn += 0x4_0007;
                let connection = device.set_up(&qp).unwrap();
                for path in connection.paths {
                    let mut record =
                        record!("path", plane = path.plane, udp_sport = path.udp_sport);
                    for (name, address) in
                        [("outer_dst", path.outer_dst), ("segment", path.segment)]
                    {
                        record.set(name, address.map_or(0, Ipv6Addr::to_bits));
                    }
                    self.component.push(&record).unwrap();
                }
                return done.with("qpn", connection.qpn);
            }
            "register" => {
                let region = Region {
                    address: number("address"),
                    length: number("length") as u32,
                    key: number("key") as u32,
                    remote_write: number("remote_write") == 1,
                };
                let granted = device.register(&region).unwrap();
                return done
                    .with("address", granted.address)
                    .with("key", granted.key);
            }
            "fill_memory" => device.fill_memory(number("address"), data()).unwrap(),
            "read_memory" => {
                if let Some(address) = self.stray_write.take_if(|_| number("length") >= 256 << 10) {
                    let old = device.read_memory(address, 1).unwrap()[0];
                    device.fill_memory(address, &[!old]).unwrap();
                }
                let read = device.read_memory(number("address"), number("length") as usize);
                return done.with("data", read.unwrap());
            }
            "post_receive" => {
                let wr_id = number("wr_id");
                device.post(&Work::Receive { wr_id }).unwrap();
            }
            "post_write" => {
                let write = Write {
                    wr_id: number("wr_id"),
                    signalled: true,
                    local_address: number("local_address"),
                    lkey: number("lkey") as u32,
                    length: number("length") as u32,
                    remote_address: number("remote_address"),
                    rkey: number("rkey") as u32,
                    immediate: step.number("immediate").ok().map(|it| it as u32),
                };
                device.post(&Work::Write(write)).unwrap();
            }
            "inject" => {
                let takes = Duration::from_nanos((data().len() as f64 * self.ns_per_byte) as u64);
                self.run_until(self.device.now() + takes);
                self.device.inject(number("plane") as u8, data()).unwrap();
            }
            "wait" => self.run_until(Duration::from_nanos(number("until_ns"))),
            other => panic!("the profile does not allow `{other}`"),
        }
        done
    }
}

fn observation(event: Event) -> Record {
    match event {
        Event::Frame { plane, bytes } => record!("sent", plane = plane, data = bytes),
        Event::Completion(done) => record!(
            "completion",
            receive = done.queue == Queue::Receive,
            wr_id = done.wr_id,
            status = done.status.0,
            length = done.byte_len,
            immediate = done.immediate.unwrap_or(0),
        ),
        Event::Qp(event) => record!("qp_event", event = event as u8),
        Event::MemoryWrite { address, length } => {
            record!("memory_write", address = address, length = length)
        }
    }
}

fn qp_setup(step: &Record) -> QpSetup {
    let number = |name: &str| step.number(name).unwrap();
    let endpoint = |prefix: &str| {
        let number = |name| number(&format!("{prefix}{name}"));
        Endpoint {
            mac: *number("mac").to_be_bytes().last_chunk().unwrap(),
            ipv4: Ipv4Addr::from_bits(number("ipv4") as u32),
            ipv6: Ipv6Addr::from_bits(number("ipv6")),
            qpn: number("qpn") as u32,
        }
    };
    let mut envelopes = Envelope::NAMES.iter();
    QpSetup {
        local: endpoint(""),
        peer: endpoint("peer_"),
        envelope: (envelopes.find(|it| Ok(it.0) == step.text("envelope")))
            .unwrap()
            .1,
        pkey: number("pkey") as u16,
        pmtu: number("pmtu") as u16,
        sq_psn: number("sq_psn") as u32,
        rq_psn: number("rq_psn") as u32,
        first_msn: number("first_msn") as u16,
        first_rqmsn: number("first_rqmsn") as u16,
        timeout: number("timeout") as u8,
        linear_retries: number("linear_retries") as u8,
        exponential_retries: number("exponential_retries") as u8,
        mpr: number("mpr") as u8,
        dynamic_mpr: number("dynamic_mpr") == 1,
        max_wimm: number("max_wimm") as u16,
        max_wimm_dest: number("max_wimm_dest") as u16,
        service_time: number("service_time") == 1,
        timestamps: number("timestamps") == 1,
        cwnd: Some(number("cwnd") as u32).filter(|&cwnd| cwnd > 0),
        nscc: None,
        peer_trim_nack: number("peer_trim_nack") == 1,
        ev_count: number("ev_count") as u16,
        min_active_evs: number("min_active_evs") as u16,
        denied_evs: Vec::new(),
        sack_gen_threshold: number("sack_gen_threshold") as u32,
        fast_loss_age: Duration::from_nanos(number("fast_loss_age_ns") as u64),
        seed: number("seed") as u64,
    }
}
