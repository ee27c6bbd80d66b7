//! Moves frames from MAC to switch to NIC, one event at a time.

mod turns;

use std::hint::black_box;
use std::sync::Arc;

use foldhash::HashMap;
use mrc_text::Duration;

use crate::event_queue::EventQueue;
use crate::link::Link;
use crate::packet::Packet;
use crate::port::{Departure, Ports};
use crate::port_table::PortTable;
use crate::settings::LinkSettings;
use crate::time_window::later;
use crate::{AddressPlan, Arrival, Counters, LinkId, LinkState, Node, Reservation, Topology};

#[derive(Debug)]
enum Event {
    /// The oldest frame from this port has reached its leaf.
    ReachedLeaf { nic: u32, plane: u32 },
    /// The link of this index has sent its packet.
    Sent(u32),
    /// A packet has reached the far end of the link of this index.
    ReachedSwitch(u32, Box<Packet>),
}

impl Event {
    /// Reads what the event's handler will need first, to bring it into the cache.
    fn preload(&self, links: &[Link]) {
        match self {
            Self::ReachedLeaf { .. } => {}
            Self::Sent(link) => links[*link as usize].preload(),
            Self::ReachedSwitch(link, packet) => {
                let (at, dscp) = (links[*link as usize].id.to, packet.envelope.ip.dscp());
                black_box((at, dscp, packet.bytes.len(), packet.switches));
            }
        }
    }
}

/// A running network.
///
/// On each cycle, call [`advance`](Self::advance), then for each NIC ask for
/// [`ports_up`](Self::ports_up), [`take_credits`](Self::take_credits) and, if its receive bus is
/// free, [`receive`](Self::receive). Times count from the start of the run.
///
/// Many NICs run faster if each takes many cycles in a row: see
/// [`advance_nic`](Self::advance_nic), and for several threads [`detach`](Self::detach).
///
/// Methods panic if given a NIC that does not exist.
#[derive(Debug)]
pub struct Fabric {
    plan: AddressPlan,
    seed: u64,
    edge_delay: Duration,
    nics: PortTable,
    /// The links in use. Each is created when a frame first reaches it.
    links: Vec<Link>,
    /// Each link's index in `links`, by its `unique_id`.
    indices: HashMap<u64, usize>,
    /// The settings of the latest trunk and of the latest last hop, for the next to share.
    latest_settings: [Arc<LinkSettings>; 2],
    events: EventQueue<Event>,
    /// In a pair, the events at the far ends of the paths. Nothing that a NIC sends reaches them
    /// for a path's delay, so they can run ahead of the others.
    far_events: Option<EventQueue<Event>>,
    now: Duration,
    /// Counts frames sent to a plane that does not exist.
    no_such_plane: Counters,
}

impl Fabric {
    /// An empty network at time 0. The same seed and the same frames give the same run.
    pub fn new(plan: &AddressPlan, seed: u64) -> Self {
        let mut nics = PortTable::new(plan.size().nics(), &plan.network);
        for down in &plan.network.port_down {
            let outages = &mut nics[down.nic].nic.outages;
            outages.push((down.plane, down.window()));
        }
        Self {
            plan: plan.clone(),
            seed,
            edge_delay: plan.wiring.edge_delay(plan.network.default_cable()),
            nics,
            links: Vec::new(),
            indices: HashMap::default(),
            latest_settings: Default::default(),
            events: EventQueue::new(),
            far_events: (plan.network.topology == Topology::Pair).then(EventQueue::new),
            now: Duration(0),
            no_such_plane: Counters::default(),
        }
    }

    /// Runs every event that is due by `now`. A time in the past counts as the present.
    #[inline]
    pub fn advance(&mut self, now: Duration) {
        let now = self.now.max(now);
        while self.events.next_time().is_some_and(|time| time <= now) {
            let event = self.events.pop(|event| event.preload(&self.links));
            self.handle(event);
        }
        self.now = now;
        self.advance_far_ends(now);
    }

    /// Runs the `far_events` that are due by `until`, and leaves the network's time as it is.
    #[inline]
    fn advance_far_ends(&mut self, until: Duration) {
        let now = self.now;
        while let Some(events) = &mut self.far_events
            && events.next_time().is_some_and(|time| time <= until)
        {
            let event = events.pop(|event| event.preload(&self.links));
            self.handle(event);
        }
        self.now = now;
    }

    /// How far a NIC may run ahead of the network: every frame that reaches it in that time is
    /// already on its last hop.
    pub fn lookahead(&self) -> Duration {
        self.edge_delay
    }

    /// Moves one NIC's ports on to `now`, and the network only if they would be more than the
    /// [`lookahead`](Self::lookahead) ahead of it.
    #[inline]
    pub fn advance_nic(&mut self, nic: usize, now: Duration) {
        let needed = Duration(now.ps().saturating_sub(self.edge_delay.ps()));
        if needed >= self.now {
            self.advance(needed);
        }
        let clock = &mut self.nics[nic].clock;
        *clock = now.max(*clock);
    }

    /// [Advances a NIC](Self::advance_nic) to `now` and gives a whole frame, without FCS, to its
    /// MAC.
    ///
    /// Each frame earns one credit, even if it is dropped, unless the plane does not exist.
    pub fn send(&mut self, nic: usize, plane: usize, bytes: Vec<u8>, now: Duration) {
        self.advance_nic(nic, now);
        let now = self.time_of(nic);
        let reservation = self.nics[nic].nic.reserve(plane, &bytes, now);
        self.launch(nic, reservation, bytes);
    }

    /// Sends the frame for which a NIC's [detached](Self::detach) ports made a reservation.
    pub fn launch(&mut self, nic: usize, reservation: Reservation, bytes: Vec<u8>) {
        let Reservation { plane, sent_at, .. } = reservation;
        if plane >= self.plan.planes() {
            self.no_such_plane.sent += 1;
            self.no_such_plane.misrouted += 1;
            return;
        }
        let mac = self.nics[nic].mac(plane);
        mac.counters.sent += 1;
        let Some(drains_at) = reservation.drains_at else {
            mac.counters.mac_overflow += 1;
            return;
        };
        let departures = &mut mac.departures;
        let packet = (reservation.envelope).map(|it| Packet::new(bytes, it, nic, plane, sent_at));
        departures.push_back(Departure { packet, drains_at });
        if departures.len() == 1 {
            self.schedule_departure(nic, plane);
        }
    }

    /// Takes the oldest frame that has reached a NIC, on any plane.
    #[inline]
    pub fn receive(&mut self, nic: usize) -> Option<(Vec<u8>, Arrival)> {
        let now = self.time_of(nic);
        self.nics[nic].nic.receive(now)
    }

    /// A bit for each plane whose MAC has drained a frame. Further credits wait for later calls.
    #[inline]
    pub fn take_credits(&mut self, nic: usize) -> u32 {
        let now = self.time_of(nic);
        self.nics[nic].nic.take_credits(now)
    }

    /// A bit for each plane on which a NIC's port is up.
    #[inline]
    pub fn ports_up(&self, nic: usize) -> u32 {
        self.nics[nic].nic.up(self.time_of(nic))
    }

    /// When a NIC next has a frame or a credit to take, or a port goes up or down, as far as is
    /// known. The time may have passed.
    #[inline]
    pub fn next_news(&self, nic: usize) -> Option<Duration> {
        self.nics[nic].nic.next_news(self.time_of(nic))
    }

    /// When a switch or a link next acts. Until then, [`next_news`](Self::next_news) misses nothing.
    #[inline]
    pub fn next_event(&self) -> Option<Duration> {
        let queues = [&self.events].into_iter().chain(&self.far_events);
        queues.filter_map(EventQueue::next_time).min()
    }

    /// Whether no frame is on its way, and every arrival and credit has been taken.
    pub fn is_idle(&self) -> bool {
        self.next_event().is_none() && self.nics.iter().all(|ports| ports.nic.is_drained())
    }

    /// The counters of the whole network.
    pub fn counters(&self) -> Counters {
        let macs = self.nics.iter().flat_map(Ports::counters);
        let links = self.links.iter().map(|link| link.state().counters);
        macs.chain(links).chain([self.no_such_plane]).sum()
    }

    /// The counters of a NIC's port: frames sent, delivered, and dropped at the port.
    pub fn port_counters(&self, nic: usize, plane: usize) -> Counters {
        self.nics[nic].counters().nth(plane).unwrap_or_default()
    }

    /// The state of one link; `None` until a frame has reached it.
    pub fn link(&self, id: LinkId) -> Option<LinkState> {
        Some(self.links[*self.indices.get(&id.unique_id())?].state())
    }

    /// Every link that a frame has reached, in the order of their first frames.
    pub fn links(&self) -> impl Iterator<Item = LinkState> {
        self.links.iter().map(Link::state)
    }

    #[inline]
    fn time_of(&self, nic: usize) -> Duration {
        self.nics[nic].clock.max(self.now)
    }
}

/// Event handlers.
impl Fabric {
    fn handle(&mut self, event: Option<(Duration, Event)>) {
        let Some((time, event)) = event else {
            return;
        };
        self.now = time;
        match event {
            Event::ReachedLeaf { nic, plane } => self.enter(nic as usize, plane as usize),
            Event::Sent(link) => self.leave_link(link as usize),
            Event::ReachedSwitch(link, packet) => {
                let at = self.links[link as usize].id.to;
                self.switch(at, packet, false);
            }
        }
    }

    fn schedule_departure(&mut self, nic: usize, plane: usize) {
        if let Some(oldest) = self.nics[nic].mac(plane).departures.front() {
            let time = later(oldest.drains_at, self.edge_delay);
            let (nic, plane) = (nic as u32, plane as u32);
            self.events.add(time, Event::ReachedLeaf { nic, plane });
        }
    }

    fn enter(&mut self, nic: usize, plane: usize) {
        let Some(frame) = self.nics[nic].mac(plane).departures.pop_front() else {
            return;
        };
        self.schedule_departure(nic, plane);
        let ports = &mut self.nics[nic];
        if !ports.is_up(plane, frame.drains_at) {
            ports.mac(plane).counters.lost_to_port_down += 1;
            return;
        }
        match frame.packet {
            Some(packet) if !packet.has_its_senders_macs(&self.plan) => {
                ports.mac(plane).counters.wrong_mac += 1;
            }
            Some(packet) => {
                let leaf = Node::Leaf(self.plan.size().leaf_of(nic));
                self.switch(leaf, Box::new(packet), true);
            }
            None => ports.mac(plane).counters.misrouted += 1,
        }
    }

    /// Has the switch `from` put a packet on its next link. `is_first` if it is the sender's leaf.
    fn switch(&mut self, from: Node, mut packet: Box<Packet>, is_first: bool) {
        let plane = packet.plane;
        let Some(to) = self.plan.forward(from, &mut packet) else {
            self.nics[packet.from].mac(plane).counters.misrouted += 1;
            return;
        };
        if let Node::Nic(nic) = to
            && !packet.address_to(nic, &self.plan)
        {
            self.nics[packet.from].mac(plane).counters.wrong_mac += 1;
            return;
        }
        let id = LinkId { plane, from, to };
        packet.switches += 1;
        if id.is_last_hop() && self.plan.network.decapsulate {
            packet.decapsulate();
        } else if !id.is_last_hop() && !is_first {
            packet.record_switch(from);
        }
        let Some(index) = self.index_of(id) else {
            return self.switch(to, packet, false);
        };
        let link = &mut self.links[index];
        link.refresh(&self.plan, self.now);
        if is_first {
            link.counters.routed += 1;
            link.counters.routed_data += u64::from(!packet.envelope.is_feedback);
            link.counters.routed_bytes += packet.bytes.len() as u64;
        }
        if let Some(sending) = link.accept(packet, &self.plan.network) {
            self.schedule_sent(index, sending);
        }
    }

    /// A link's index, creating the link on first use. `None` if frames cross it in no time.
    fn index_of(&mut self, id: LinkId) -> Option<usize> {
        if let Some(&index) = self.indices.get(&id.unique_id()) {
            return Some(index);
        }
        let settings = LinkSettings::without_rules(id, &self.plan)?;
        let random = nth_stream(self.seed, self.plan.wiring.stream(id));
        self.indices.insert(id.unique_id(), self.links.len());
        let shared = &mut self.latest_settings[usize::from(id.is_last_hop())];
        if **shared != settings {
            *shared = Arc::new(settings);
        }
        self.links.push(Link::new(id, shared.clone(), random));
        Some(self.links.len() - 1)
    }

    fn schedule_sent(&mut self, link: usize, sending: Duration) {
        let (now, is_far) = (self.now, self.links[link].id.is_last_hop());
        self.queue(is_far)
            .add_after(now, sending, Event::Sent(link as u32));
    }

    fn queue(&mut self, is_far: bool) -> &mut EventQueue<Event> {
        let far_events = self.far_events.as_mut().filter(|_| is_far);
        far_events.unwrap_or(&mut self.events)
    }

    fn leave_link(&mut self, index: usize) {
        let link = &mut self.links[index];
        link.refresh(&self.plan, self.now);
        let packet = link.finish();
        if let Some(sending) = link.start() {
            self.schedule_sent(index, sending);
        }
        let Some(mut packet) = packet else { return };
        let link = &mut self.links[index];
        let (now, flight) = (self.now, link.flight_time());
        if let Node::Nic(nic) = link.id.to {
            packet.choose_flipped_bit(&mut link.rng);
            self.deliver(nic, *packet, later(now, flight));
        } else {
            let event = Event::ReachedSwitch(index as u32, packet);
            self.queue(true).add_after(now, flight, event);
        }
    }

    fn deliver(&mut self, nic: usize, packet: Packet, time: Duration) {
        let (ports, plane) = (&mut self.nics[nic], packet.plane);
        if !ports.is_up(plane, time) {
            ports.mac(plane).counters.lost_to_port_down += 1;
            return;
        }
        ports.mac(plane).counters.delivered += 1;
        ports.nic.arrivals.push_back((time, packet));
    }
}

/// The `n`th fork of a seed's generator, whose state only ever rises by one stride.
fn nth_stream(seed: u64, n: u64) -> fastrand::Rng {
    let mut parent = fastrand::Rng::with_seed(0);
    let _ = parent.fork();
    let stride = parent.get_seed();
    fastrand::Rng::with_seed(seed.wrapping_add(n.wrapping_mul(stride))).fork()
}
