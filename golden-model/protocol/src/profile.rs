//! EV profiles: the paths that a QP may use (MRC 9.4). Many QPs can share one.

use mrc_wire::{Entropy, EntropyOrder};

use crate::{Ev, Plane, Set};

/// The most planes that a NIC can have.
pub const MAX_PLANES: usize = 8;

/// How EVs are dealt out to planes: EV e is in plane e mod `planes`, and row e / `planes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EvLayout {
    plane_bits: u8,
    rows: u8,
}

impl EvLayout {
    /// The layout of `evs` EVs on `planes` planes. Each is a power of two, with at most 8 planes and
    /// 32 EVs in a plane.
    pub fn new(planes: usize, evs: usize) -> Self {
        Self {
            plane_bits: planes.ilog2() as u8,
            rows: (evs / planes) as u8,
        }
    }

    /// The number of planes.
    pub fn planes(self) -> u8 {
        1 << self.plane_bits
    }

    /// The plane that `ev` leaves on.
    pub fn plane(self, ev: Ev) -> Plane {
        Plane(ev.0 & (self.planes() - 1))
    }

    pub(crate) fn rows(self) -> u8 {
        self.rows
    }

    pub(crate) fn row(self, ev: Ev) -> u8 {
        ev.0 >> self.plane_bits
    }

    pub(crate) fn ev(self, plane: Plane, row: u8) -> Ev {
        Ev(row << self.plane_bits | plane.0)
    }
}

/// A set of EVs, kept as the rows of each plane.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EvSet([Set; MAX_PLANES]);

impl EvSet {
    pub fn rows(&self, plane: Plane) -> Set {
        self.0[usize::from(plane.0)]
    }

    pub fn rows_mut(&mut self, plane: Plane) -> &mut Set {
        &mut self.0[usize::from(plane.0)]
    }

    pub fn has(&self, layout: EvLayout, ev: Ev) -> bool {
        self.rows(layout.plane(ev)).has(layout.row(ev))
    }

    pub fn set(&mut self, layout: EvLayout, ev: Ev, present: bool) {
        self.rows_mut(layout.plane(ev)).set(layout.row(ev), present);
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|rows| rows.0.count_ones()).sum()
    }
}

/// What an EV puts in a frame, for switches to hash or to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Path {
    /// The UDP source port.
    pub udp_port: u16,
    /// The low 16 bits of the flow label.
    pub flow_label: u16,
    /// Bits for the outer destination (MRC 9.3.5, SR-6).
    pub usid: u128,
    /// Bits for the SRH's segment.
    pub segment: u128,
}

/// How a QP's paths come back in SACKs and NACKs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EntropyFormat {
    /// The QP's packets have a flow label, as those over IPv4 do not.
    pub has_flow_label: bool,
    /// Which half holds the port (MRC 9.1, table 9-1, A-16).
    pub order: EntropyOrder,
}

impl Path {
    /// The word that a responder echoes for a packet on this path.
    pub fn entropy(&self, format: EntropyFormat) -> Entropy {
        let flow_label = if format.has_flow_label {
            self.flow_label
        } else {
            0
        };
        Entropy::from_parts(self.udp_port, flow_label.into(), format.order)
    }
}

/// A table of paths, some of which software may deny.
#[derive(Clone, Debug)]
pub struct Profile {
    layout: EvLayout,
    ev_count: u16,
    denied: EvSet,
    /// The paths by EV. The table grows when first written, so an unused profile costs nothing.
    paths: Vec<Path>,
}

impl Profile {
    /// A profile with no EV.
    pub fn new(layout: EvLayout) -> Self {
        Self {
            layout,
            ev_count: 0,
            denied: EvSet::default(),
            paths: Vec::new(),
        }
    }

    /// Makes the first `ev_count` EVs exist, and denies none.
    pub fn resize(&mut self, ev_count: u16) {
        self.ev_count = ev_count;
        self.denied = EvSet::default();
    }

    /// Sets the path that `ev` stands for.
    pub fn set_path(&mut self, ev: Ev, path: Path) {
        let evs = usize::from(self.layout.planes()) * usize::from(self.layout.rows);
        self.paths.resize(
            evs.max(self.paths.len()).max(usize::from(ev.0) + 1),
            Path::default(),
        );
        self.paths[usize::from(ev.0)] = path;
    }

    /// Takes an EV out of use, or puts it back.
    pub fn set_denied(&mut self, ev: Ev, denied: bool) {
        self.denied.set(self.layout, ev, denied);
    }

    /// The path that `ev` stands for.
    pub fn path(&self, ev: Ev) -> Path {
        self.paths
            .get(usize::from(ev.0))
            .copied()
            .unwrap_or_default()
    }

    pub(crate) fn layout(&self) -> EvLayout {
        self.layout
    }

    pub(crate) fn is_denied(&self, ev: Ev) -> bool {
        self.denied.has(self.layout, ev)
    }

    pub(crate) fn has(&self, ev: Ev) -> bool {
        u16::from(ev.0) < self.ev_count
    }

    pub(crate) fn allows(&self, ev: Ev) -> bool {
        self.has(ev) && !self.is_denied(ev)
    }

    /// The rows of `plane` that exist and are not denied.
    pub(crate) fn allowed(&self, plane: Plane) -> Set {
        let from_plane_on = u32::from(self.ev_count).saturating_sub(plane.0.into());
        Set::below(from_plane_on.div_ceil(self.layout.planes().into())) - self.denied.rows(plane)
    }

    /// How many EVs exist.
    pub fn ev_count(&self) -> u32 {
        self.ev_count.into()
    }

    /// How many EVs are denied, whether or not they exist.
    pub fn denied_count(&self) -> u32 {
        self.denied.count()
    }
}
