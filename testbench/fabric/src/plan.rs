//! The addresses and entropies that lead through the network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;

use mrc_wire::{Entropy, EntropyOrder, Mac, SegmentRouting};

use crate::{Forwarding, NICS};

/// The top 32 bits of every container (format F3216).
pub(crate) const LOCATOR: u128 = 0xFCBB_BB00 << 96;
/// The bits of a container that hold its six uSIDs.
pub(crate) const USID_BITS: u128 = (1 << 96) - 1;

const DYNAMIC_PORTS: RangeInclusive<u16> = 0xC000..=0xFFFF;

/// A 16-bit step of an SRv6 path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usid {
    /// The switch to which this NIC is joined, in whichever plane the frame is.
    Leaf(usize),
    /// The switch in the middle of a path.
    Spine { plane: usize, path: usize },
    /// This NIC's port.
    Port(usize),
}

impl Usid {
    /// The first uSID of a container, if the container is one of this network's.
    pub fn first_of(container: u128) -> Option<Self> {
        let usid = (container >> 80) as u16;
        let number = usize::from(usid & 0xFFF);
        let (plane, path) = (number >> 8, number & 0xFF);
        match usid >> 12 {
            _ if container & !USID_BITS != LOCATOR => None,
            1 => Some(Self::Leaf(number)),
            2 => Some(Self::Spine { plane, path }),
            3 => Some(Self::Port(number)),
            _ => None,
        }
    }

    /// Its bits as the uSID at `position`, from 0, of a container.
    fn at(self, position: u32) -> u128 {
        let usid = match self {
            Self::Leaf(nic) => 0x1000 | nic,
            Self::Spine { plane, path } => 0x2000 | (plane << 8) | path,
            Self::Port(nic) => 0x3000 | nic,
        };
        (usid as u128) << (80 - 16 * position)
    }
}

/// What a QP uses a segment routing header for (MRC 9.3.5).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SrhUse {
    /// It sends none.
    #[default]
    None,
    /// The segment holds the second half of the path.
    Continuation,
    /// The segment is a copy of the outer destination as it was sent.
    DebugCopy,
}

/// The part of the SRv6 headers that is the same for all of a QP's packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Template {
    /// The outer destination, less [`AddressPlan::ev_bits`].
    pub container: Ipv6Addr,
    /// The SRH segment, if it is a [`SrhUse::Continuation`].
    pub segment: Option<Ipv6Addr>,
    /// What the SRH is for.
    pub srh: SrhUse,
}

impl Template {
    /// The outer destination for one EV.
    pub fn destination(&self, ev_bits: u128) -> Ipv6Addr {
        (self.container.to_bits() | ev_bits).into()
    }

    /// The SRH for one EV, if there is one.
    pub fn routing(&self, ev_bits: u128) -> Option<SegmentRouting> {
        match self.srh {
            SrhUse::DebugCopy => Some(SegmentRouting::new(self.destination(ev_bits), 0)),
            _ => self.segment.map(|segment| SegmentRouting::new(segment, 1)),
        }
    }
}

/// What a driver needs to reach each path. It comes from [`crate::Network::plan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressPlan {
    planes: usize,
    paths: usize,
    forwarding: Forwarding,
}

impl AddressPlan {
    pub(crate) fn new(planes: usize, paths: usize, forwarding: Forwarding) -> Self {
        Self {
            planes,
            paths,
            forwarding,
        }
    }

    /// How many planes there are.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// How many paths each plane has.
    pub fn paths(&self) -> usize {
        self.paths
    }

    /// A NIC's Ethernet address. Switches neither read nor change these.
    pub fn mac(&self, nic: usize) -> Mac {
        Mac::new(0x0200_0000_0001 + nic as u64)
    }

    /// A NIC's IPv4 address.
    pub fn ipv4(&self, nic: usize) -> Ipv4Addr {
        Ipv4Addr::from_bits(0x0A00_0001 + nic as u32)
    }

    /// A NIC's IPv6 address, which also serves as its outer source.
    pub fn ipv6(&self, nic: usize) -> Ipv6Addr {
        Ipv6Addr::from_bits((0xFD00 << 112) + 1 + nic as u128)
    }

    /// The SRv6 headers of a QP that sends from NIC `src` to NIC `dst`.
    pub fn template(&self, src: usize, dst: usize, srh: SrhUse) -> Template {
        let way_up = LOCATOR | Usid::Leaf(src).at(0);
        let way_down = |first| Usid::Leaf(dst).at(first) | Usid::Port(dst).at(first + 1);
        let (container, segment) = match srh {
            SrhUse::Continuation => (way_up, Some((LOCATOR | way_down(0)).into())),
            SrhUse::None | SrhUse::DebugCopy => (way_up | way_down(2), None),
        };
        Template {
            container: container.into(),
            segment,
            srh,
        }
    }

    /// What an EV adds to any template's container to take this path. Only bits 79:64 are used.
    pub fn ev_bits(&self, plane: usize, path: usize) -> u128 {
        Usid::Spine { plane, path }.at(1)
    }

    /// The `n`th entropy of a path, in [`EntropyOrder::PortHigh`].
    ///
    /// It steers a plain frame onto that path, over IPv4 too, and names the path under SRv6. No
    /// two share a UDP port. `None` if there is no such path, or it has no more ports: the 16,384
    /// dynamic ports are shared about evenly among all paths.
    pub fn entropy(&self, plane: usize, path: usize, n: usize) -> Option<Entropy> {
        if plane >= self.planes || path >= self.paths {
            return None;
        }
        let ports = DYNAMIC_PORTS.skip(plane).step_by(self.planes);
        let entropies = ports.map(|port| {
            // A hash would see a label over IPv6 and none over IPv4, and choose differently.
            let label = match self.forwarding {
                Forwarding::Structured => !port,
                Forwarding::Ecmp => 0,
            };
            Entropy::from_parts(port, label.into(), EntropyOrder::PortHigh)
        });
        let mut on_path = entropies.filter(|&entropy| self.path_of(entropy) == path);
        on_path.nth(n)
    }

    /// The path that a frame with no SRv6 header takes, in any plane.
    pub fn path_of(&self, entropy: Entropy) -> usize {
        let choice = match self.forwarding {
            Forwarding::Structured => entropy.get() >> 24,
            Forwarding::Ecmp => hash(entropy.get()),
        };
        choice as usize % self.paths
    }

    pub(crate) fn nic_at(&self, address: IpAddr) -> Option<usize> {
        (0..NICS).find(|&nic| address == self.ipv4(nic) || address == self.ipv6(nic))
    }
}

/// Multiplies and folds, so that each bit of `word` moves about half the bits of the result.
fn hash(word: u32) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let stir = |value: u64| (value ^ (value >> 29)).wrapping_mul(GOLDEN_RATIO);
    (stir(stir(word.into())) >> 32) as u32
}
