//! Moves frames from MAC to path to last hop, one event at a time.

use mrc_text::{Bytes, Duration};

use crate::agenda::Agenda;
use crate::config::within;
use crate::link::Link;
use crate::packet::{Damage, Packet, Pool};
use crate::port::{MIN_FRAME_LEN, Ports};
use crate::settings::{LinkId, Settings, change_times};
use crate::{Arrival, ConfigError, Counters, NICS, Network, wire_bytes};

#[derive(Debug)]
enum Event {
    /// A rule or an outage starts or ends.
    Change,
    /// A MAC has sent the frame at the head of its queue.
    Drained { nic: usize, plane: usize },
    /// The link of this index has sent its packet.
    Sent(usize),
    /// A packet has reached the last switch, which will put it on the link of this index.
    Crossed(usize, Packet),
}

/// A running network.
///
/// On each cycle, call [`advance`](Self::advance), then for each NIC ask for
/// [`ports_up`](Self::ports_up), [`take_credits`](Self::take_credits) and, if its receive bus is
/// free, [`receive`](Self::receive). Times count from the start of the run.
///
/// Methods panic if given a NIC that does not exist, or asked about the counters or queue of a
/// plane or path that does not.
#[derive(Debug)]
pub struct Fabric {
    network: Network,
    nics: [Ports; NICS],
    links: Vec<Link>,
    agenda: Agenda<Event>,
    pool: Pool,
    now: Duration,
    /// Counts frames sent to a plane that does not exist.
    portless: Counters,
}

impl Fabric {
    /// An empty network at time 0. The same seed and the same frames give the same run.
    pub fn new(network: &Network, seed: u64) -> Result<Self, ConfigError> {
        network.validate()?;
        let mut rng = fastrand::Rng::with_seed(seed);
        let links = LinkId::all(network).map(|id| Link::new(id, rng.fork()));
        let mut fabric = Self {
            network: network.clone(),
            nics: std::array::from_fn(|_| Ports::new(network.planes)),
            links: links.collect(),
            agenda: Agenda::new(),
            pool: Pool::default(),
            now: Duration(0),
            portless: Counters::default(),
        };
        // Added first, a change comes before any frame's event of the same time.
        for time in change_times(network) {
            fabric.agenda.add(time, Event::Change);
        }
        fabric.advance(Duration(0));
        Ok(fabric)
    }

    /// Lets everything happen that is due by `now`. A time that has passed means the present.
    #[inline]
    pub fn advance(&mut self, now: Duration) {
        while self.agenda.next_time().is_some_and(|time| time <= now) {
            self.handle_next();
        }
        self.now = self.now.max(now);
    }

    /// Advances to `now` and gives a whole frame, without FCS, to a NIC's MAC.
    ///
    /// Each frame earns one credit, even if it is dropped, unless the plane does not exist.
    pub fn send(&mut self, nic: usize, plane: usize, frame: &[u8], now: Duration) {
        self.advance(now);
        let Some(mac) = self.nics[nic].macs.get_mut(plane) else {
            self.portless.sent += 1;
            self.portless.misrouted += 1;
            return;
        };
        mac.counters.sent += 1;
        if mac.queue.len() == self.network.mac_frames {
            mac.counters.mac_overflow += 1;
            return self.nics[nic].give_credit(plane);
        }
        mac.queue.push_back((self.pool.copy_of(frame), self.now));
        if mac.queue.len() == 1 {
            self.start_mac(nic, plane);
        }
    }

    /// Takes the oldest frame that has reached a NIC, on any plane, and leaves it in `frame`.
    ///
    /// The buffers are swapped, not copied. If nothing has arrived, `frame` is left alone.
    #[inline]
    pub fn receive(&mut self, nic: usize, frame: &mut Vec<u8>) -> Option<Arrival> {
        let (bytes, arrival) = self.nics[nic].arrivals.pop_front()?;
        self.pool.recycle(std::mem::replace(frame, bytes));
        Some(arrival)
    }

    /// A bit for each plane whose MAC has drained a frame. Further credits wait for later calls.
    #[inline]
    pub fn take_credits(&mut self, nic: usize) -> u32 {
        self.nics[nic].take_credits()
    }

    /// A bit for each plane on which a NIC's port is up.
    #[inline]
    pub fn ports_up(&self, nic: usize) -> u32 {
        self.nics[nic].up
    }

    /// Whether a NIC's port on `plane` is up.
    pub fn port_up(&self, nic: usize, plane: usize) -> bool {
        plane < self.network.planes && self.nics[nic].is_up(plane)
    }

    /// When something next happens by itself.
    pub fn next_event(&self) -> Option<Duration> {
        self.agenda.next_time()
    }

    /// Whether no frame is on its way, and every arrival and credit has been taken.
    ///
    /// This may sum the counters of every link, so it is not for every cycle.
    pub fn is_idle(&self) -> bool {
        self.nics.iter().all(Ports::is_collected) && {
            let all = self.counters();
            all.sent + all.duplicated == all.delivered + all.dropped()
        }
    }

    /// The counters of the whole network.
    pub fn counters(&self) -> Counters {
        let macs = self.nics.iter().flat_map(|ports| &ports.macs);
        let links = self.links.iter().map(|link| link.counters);
        let all = macs.map(|mac| mac.counters).chain(links);
        all.chain([self.portless]).sum()
    }

    /// The counters of one path, for frames from NIC `from`.
    pub fn path_counters(&self, from: usize, plane: usize, path: usize) -> Counters {
        self.link(from, plane, Some(path)).counters
    }

    /// The counters of the last hop on `plane`, for frames from NIC `from`.
    pub fn last_hop_counters(&self, from: usize, plane: usize) -> Counters {
        self.link(from, plane, None).counters
    }

    /// The counters of a NIC's port: what it sent and was brought, and what got no further.
    pub fn port_counters(&self, nic: usize, plane: usize) -> Counters {
        self.nics[nic].macs[plane].counters
    }

    /// The data that waits for one path now, from NIC `from`.
    pub fn path_queue(&self, from: usize, plane: usize, path: usize) -> Bytes {
        self.link(from, plane, Some(path)).waiting_data()
    }

    fn link(&self, from: usize, plane: usize, path: Option<usize>) -> &Link {
        let id = LinkId { from, plane, path };
        let link = self.links.get(id.index(&self.network));
        link.filter(|link| link.id == id)
            .unwrap_or_else(|| panic!("the network has no {id:?}"))
    }

    fn handle_next(&mut self) {
        let Some((time, event)) = self.agenda.pop() else {
            return;
        };
        self.now = time;
        match event {
            Event::Change => self.apply_rules(),
            Event::Drained { nic, plane } => self.leave_mac(nic, plane),
            Event::Sent(link) => self.leave_link(link),
            Event::Crossed(link, mut packet) => {
                if self.network.decapsulate {
                    packet.decapsulate();
                }
                self.enter_link(link, packet);
            }
        }
    }

    fn schedule(&mut self, wait: Duration, event: Event) {
        let time = Duration(self.now.ps().saturating_add(wait.ps()));
        self.agenda.add(time, event);
    }

    fn apply_rules(&mut self) {
        for link in &mut self.links {
            link.settings = Settings::of(link.id, &self.network, self.now);
        }
        for ports in &mut self.nics {
            ports.up = (1 << self.network.planes) - 1;
        }
        for down in &self.network.port_down {
            if within(down.at, down.until, self.now) {
                self.nics[down.nic].up &= !(1 << down.plane);
            }
        }
    }

    fn start_mac(&mut self, nic: usize, plane: usize) {
        if let Some((frame, _)) = self.nics[nic].macs[plane].queue.front() {
            let sending = self.network.rate.time_for(wire_bytes(frame.len()));
            self.schedule(sending, Event::Drained { nic, plane });
        }
    }

    fn leave_mac(&mut self, from: usize, plane: usize) {
        let Some((frame, sent_at)) = self.nics[from].macs[plane].queue.pop_front() else {
            return;
        };
        self.nics[from].give_credit(plane);
        self.start_mac(from, plane);

        let is_up = self.nics[from].is_up(plane);
        let counters = &mut self.nics[from].macs[plane].counters;
        if !is_up {
            counters.lost_to_port_down += 1;
            return self.pool.recycle(frame);
        }
        match Packet::routed(frame, &self.network.plan(), (from, plane), sent_at) {
            Ok(packet) => self.enter_path(from, plane, packet),
            Err(frame) => {
                counters.misrouted += 1;
                self.pool.recycle(frame);
            }
        }
    }

    fn enter_path(&mut self, from: usize, plane: usize, packet: Packet) {
        let path = Some(packet.path);
        let link = LinkId { from, plane, path }.index(&self.network);
        let counters = &mut self.links[link].counters;
        counters.routed += 1;
        counters.routed_data += u64::from(!packet.is_feedback);
        counters.routed_bytes += packet.bytes.len() as u64;
        self.enter_link(link, packet);
    }

    fn enter_link(&mut self, link: usize, packet: Packet) {
        if let Some(sending) = self.links[link].accept(packet, &self.network, &mut self.pool) {
            self.schedule(sending, Event::Sent(link));
        }
    }

    fn leave_link(&mut self, index: usize) {
        let link = &mut self.links[index];
        let (id, packet) = (link.id, link.finish(&mut self.pool));
        if let Some(sending) = link.start() {
            self.schedule(sending, Event::Sent(index));
        }
        let Some(mut packet) = packet else { return };
        let link = &mut self.links[index];
        if id.path.is_some() {
            let last_hop = LinkId { path: None, ..id }.index(&self.network);
            let flight = link.flight_time();
            self.schedule(flight, Event::Crossed(last_hop, packet));
        } else {
            packet.apply_damage(&mut link.rng);
            self.deliver(id.plane, packet);
        }
    }

    fn deliver(&mut self, plane: usize, packet: Packet) {
        let (ports, mut frame) = (&mut self.nics[packet.to], packet.bytes);
        if !ports.is_up(plane) {
            ports.macs[plane].counters.lost_to_port_down += 1;
            return self.pool.recycle(frame);
        }
        ports.macs[plane].counters.delivered += 1;
        frame.resize(frame.len().max(MIN_FRAME_LEN), 0);
        let arrival = Arrival {
            plane,
            path: packet.path,
            bad_fcs: packet.damage == Damage::BadFcs,
            sent_at: packet.sent_at,
            time: self.now,
        };
        ports.arrivals.push_back((frame, arrival));
    }
}
