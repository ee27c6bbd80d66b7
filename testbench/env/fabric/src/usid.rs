//! The 16-bit names of switches and ports, and the containers that hold them (format F3216).

use crate::{Node, Size};

/// The top 32 bits of every container.
pub(crate) const LOCATOR: u128 = 0xFCBB_BB00 << 96;
/// The bits of a container that hold its uSIDs.
const USID_BITS: u128 = (1 << 96) - 1;
pub(crate) const PER_CONTAINER: usize = 6;

/// How many leaves and spines of a plane, and ports of a leaf, uSIDs can name.
pub(crate) const MAX_LEAVES: usize = 1 << 12;
pub(crate) const MAX_SPINES: usize = 1 << 8;
pub(crate) const MAX_PORTS: usize = 1 << 12;

/// The bits of a node's uSID, at `position` in a container.
pub(crate) fn placed(node: Node, plane: usize, position: usize) -> u128 {
    let usid = match node {
        Node::Leaf(leaf) => 0x1000 | leaf,
        Node::Spine(spine) => 0x2000 | (plane << 8) | spine,
        Node::Nic(nic) => 0x3000 | (nic % MAX_PORTS),
    };
    (usid as u128) << (80 - 16 * position)
}

/// What a container's first uSID names, as the switch `at` in `plane` reads it.
pub(crate) fn first(container: u128, at: Node, plane: usize, size: Size) -> Option<Node> {
    let usid = (container >> 80) as u16;
    let number = usize::from(usid & 0xFFF);
    match (usid >> 12, at) {
        _ if container & !USID_BITS != LOCATOR => None,
        (1, _) => Some(Node::Leaf(number)),
        (2, _) if number >> 8 == plane => Some(Node::Spine(number & 0xFF)),
        (3, Node::Leaf(leaf)) => {
            let lowest = size.first_nic_of(leaf);
            let nic = lowest + number.wrapping_sub(lowest) % MAX_PORTS;
            (size.leaf_of(nic) == leaf).then_some(Node::Nic(nic))
        }
        _ => None,
    }
}

/// The container without its first uSID. It is [`LOCATOR`] if that was the last.
pub(crate) fn shifted(container: u128) -> u128 {
    LOCATOR | ((container << 16) & USID_BITS)
}
