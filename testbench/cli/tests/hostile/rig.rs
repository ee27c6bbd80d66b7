//! The clock, and the moods that decide how the peer and the driver behave.

use fastrand::Rng;
use mrc_bench::Preset;
use mrc_host::{Activity, Error, Frame, Host, HostConfig, Stall, Stalls};
use mrc_lockstep::{AnyEngine, EngineKind, Origin};
use mrc_wire::Icrc;

use crate::driver::Driver;
use crate::peer::Peer;

const MOODS: usize = 12;
const CYCLES_A_MOOD: u64 = 1500;
/// With every credit returned, any command ends far sooner than this.
const SETTLING_CYCLES: u64 = 200_000;

pub type Nic = Host<AnyEngine>;

/// Chances that hold for a while. Deep states need calm, and full queues need floods, so most are
/// 0 at any time.
#[derive(Clone, Copy, Default)]
pub struct Mood {
    // For each cycle:
    pub request: f64,
    pub stray: f64,
    pub post: f64,
    pub command: f64,
    pub flap: f64,
    // For each frame or work request:
    pub mutation: f64,
    pub loss: f64,
    pub nack: f64,
    pub mark: f64,
    /// Cycles before an answer.
    pub delay: u64,
    pub holds_credits: bool,
}

impl Mood {
    fn draw(random: &mut Rng) -> Self {
        Self {
            request: pick(random, &[0.0, 0.01, 0.05, 1.0]),
            stray: pick(random, &[0.0, 0.0, 0.01, 0.01, 0.5]),
            post: pick(random, &[0.0, 0.01, 0.03, 0.3]),
            command: pick(random, &[0.0, 0.002, 0.02]),
            flap: pick(random, &[0.0, 0.0, 0.0, 0.01]),
            mutation: pick(random, &[0.0, 0.0, 0.02, 0.4]),
            loss: pick(random, &[0.0, 0.0, 0.1, 1.0]),
            nack: pick(random, &[0.0, 0.0, 0.05, 0.9]),
            mark: pick(random, &[0.0, 0.0, 0.3, 1.0]),
            delay: pick(random, &[0, 40, 200, 800]),
            holds_credits: random.u8(..10) == 0,
        }
    }
}

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn happens(random: &mut Rng, chance: f64) -> bool {
    random.f64() < chance
}

/// Gives the counters, or the report of what went wrong.
pub fn run(preset: Preset, seed: u64) -> Result<Vec<(&'static str, u32)>, String> {
    let kind = if cfg!(feature = "rtl") {
        EngineKind::Lockstep
    } else {
        EngineKind::Model
    };
    let engine = AnyEngine::new(kind, &preset.config(), seed).map_err(|it| it.to_string())?;
    let mut random = Rng::with_seed(seed);
    let mut nic = Host::new(engine, &host_config(&mut random), seed);
    torment(&mut nic, random).map_err(|error| {
        let replay = format!("rig::run(\"{preset}\".parse().unwrap(), {seed})");
        let origin = Origin {
            nic: "nic",
            replay: &replay,
            files: None,
        };
        match nic.engine().report(&origin) {
            Some(report) => report.to_string(),
            None => format!("cycle {} of {replay}: {error}", nic.cycle()),
        }
    })
}

fn host_config(random: &mut Rng) -> HostConfig {
    let mut stall = || Stall {
        chance: pick(random, &[0.0, 0.0, 0.3]),
        pause_chance: pick(random, &[0.0, 0.0, 0.0005]),
        longest_pause: 1500,
        after_valid: random.u8(..4) == 0,
    };
    let stalls = Stalls {
        tx: stall(),
        result: stall(),
        completion: stall(),
        event: stall(),
        read_request: stall(),
        read_data: stall(),
        write_request: stall(),
        write_data: stall(),
        write_response: stall(),
        // Pauses here would starve the NIC of input.
        ..Stalls::all(Stall {
            pause_chance: 0.0,
            ..stall()
        })
    };
    HostConfig {
        read_latency: random.u64(..100),
        write_latency: random.u64(..100),
        stalls,
    }
}

fn torment(nic: &mut Nic, mut random: Rng) -> Result<Vec<(&'static str, u32)>, Error> {
    let (driver, peer) = (Driver::new(random.fork()), Peer::new(random.fork()));
    let mut rig = Rig {
        nic,
        driver,
        peer,
        owed_credits: Vec::new(),
        random,
    };
    rig.nic.deliver(Frame {
        plane: 0,
        bad: false,
        bytes: vec![0; 60],
    });
    rig.driver.start(rig.nic, &mut rig.peer);
    rig.nic.settle()?;
    for _ in 0..MOODS {
        let mood = Mood::draw(&mut rig.random);
        rig.nic.set_ports_up(u8::MAX);
        (0..CYCLES_A_MOOD).try_for_each(|_| {
            rig.driver.step(rig.nic, &mut rig.peer, &mood);
            rig.step(&mood)
        })?;
    }
    let deadline = rig.nic.cycle() + SETTLING_CYCLES;
    while !rig.nic.is_settled() {
        rig.step(&Mood::default())?;
        if rig.nic.cycle() > deadline {
            let fault = "a command does not end".to_owned();
            return Err(Error::Port {
                port: "registers",
                fault,
            });
        }
    }
    rig.nic.counters()
}

struct Rig<'a> {
    nic: &'a mut Nic,
    driver: Driver,
    peer: Peer,
    owed_credits: Vec<u8>,
    random: Rng,
}

impl Rig<'_> {
    fn step(&mut self, mood: &Mood) -> Result<(), Error> {
        let (nic, random) = (&mut *self.nic, &mut self.random);
        if happens(random, mood.flap) {
            let (one_down, any) = (!(1 << random.u8(..4)), random.u8(..));
            nic.set_ports_up(pick(random, &[0, u8::MAX, one_down, any]));
        }
        if !mood.holds_credits && !self.owed_credits.is_empty() {
            let index = random.usize(..self.owed_credits.len());
            nic.return_credits(1 << self.owed_credits.swap_remove(index));
        }
        self.peer.step(nic, mood);
        nic.step()?;
        while let Some(seen) = nic.poll() {
            match seen.activity {
                Activity::Sent(Frame { plane, bytes, .. }) => {
                    let parsed = mrc_wire::Frame::parse(&bytes).ok();
                    let Some(frame) = parsed.filter(|frame| frame.icrc() == Icrc::Good) else {
                        let fault = format!("a frame is not sound: {bytes:02x?}");
                        return Err(Error::Port { port: "tx", fault });
                    };
                    self.owed_credits.push(plane);
                    self.peer.hear(&frame, nic.cycle(), mood);
                }
                Activity::Event(event) => self.driver.hear(&event),
                _ => {}
            }
        }
        Ok(())
    }
}
