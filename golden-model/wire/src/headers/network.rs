//! The envelope: Ethernet, IP, the segment routing header and UDP.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::codec::header;
use crate::{Dscp, Ecn, Mac};

const DEFAULT_HOP_LIMIT: u8 = 64;

header! {
    /// The Ethernet header, with no VLAN tag.
    Eth {
        /// The next hop's MAC address.
        dst: Mac,
        /// The sending port's MAC address (MRC 11.5).
        src: Mac,
        /// The EtherType of the next header.
        r#type: u16,
    }
}

impl Eth {
    /// The EtherType of IPv4.
    pub const IPV4: u16 = 0x0800;
    /// The EtherType of IPv6, and so of SRv6.
    pub const IPV6: u16 = 0x86DD;

    /// A header whose type the builder will fill.
    pub fn new(src: Mac, dst: Mac) -> Self {
        Self {
            dst,
            src,
            r#type: 0,
        }
    }
}

header! {
    /// The IPv4 header, with no options (RFC 791).
    Ipv4 {
        /// Version and header length.
        shape: u8 {
            /// The IP version: 4.
            version / set_version: u8 [7:4],
            /// The header's length in 32-bit words: 5.
            ihl / set_ihl: u8 [3:0],
        },
        /// The DSCP and the ECN bits, which switches may rewrite.
        class: u8 {
            /// The differentiated services code point.
            dscp / set_dscp: Dscp [7:2],
            /// The ECN bits.
            ecn / set_ecn: Ecn [1:0],
        },
        /// Bytes from this header to the iCRC, both included.
        total_len: u16,
        /// Unused, as MRC packets are never fragmented.
        id: u16,
        /// Fragmentation.
        fragment: u16 {
            /// The fragment flags: 2 is "don't fragment"; 1 is "more fragments".
            flags / set_flags: u8 [15:13],
            /// Where this fragment belongs, in units of 8 bytes.
            frag_offset / set_frag_offset: u16 [12:0],
        },
        /// Hops left.
        ttl: u8,
        /// The protocol number of the next header.
        protocol: u8,
        /// The one's-complement checksum of this header.
        checksum: u16,
        /// The sending NIC's address.
        src: Ipv4Addr,
        /// The receiving NIC's address.
        dst: Ipv4Addr,
    }
}

impl Ipv4 {
    /// The protocol number of IPv4 inside another IP header.
    pub const PROTOCOL: u8 = 4;

    /// A header with "don't fragment" and a TTL of 64.
    pub fn new(src: Ipv4Addr, dst: Ipv4Addr) -> Self {
        let mut header = Self {
            src,
            dst,
            ttl: DEFAULT_HOP_LIMIT,
            ..Self::default()
        };
        *header.set_version(4).set_ihl(5).set_flags(2)
    }
}

header! {
    /// An IPv6 header, inner or outer (RFC 8200).
    Ipv6 {
        /// Version, class and flow label.
        flow: u32 {
            /// The IP version: 6.
            version / set_version: u8 [31:28],
            /// The differentiated services code point.
            dscp / set_dscp: Dscp [27:22],
            /// The ECN bits.
            ecn / set_ecn: Ecn [21:20],
            /// The flow label, whose low 16 bits carry entropy (MRC 9.1).
            flow_label / set_flow_label: u32 [19:0],
        },
        /// Bytes after this header, the iCRC included.
        payload_len: u16,
        /// The protocol number of the next header.
        next_header: u8,
        /// Hops left.
        hop_limit: u8,
        /// The sender's address.
        src: Ipv6Addr,
        /// The receiving NIC; in an outer header, the uSID container (MRC 9.3.5).
        dst: Ipv6Addr,
    }
}

impl Ipv6 {
    /// The protocol number of IPv6 inside another IP header.
    pub const PROTOCOL: u8 = 41;

    /// A header with a hop limit of 64.
    pub fn new(src: Ipv6Addr, dst: Ipv6Addr) -> Self {
        let mut header = Self {
            src,
            dst,
            hop_limit: DEFAULT_HOP_LIMIT,
            ..Self::default()
        };
        *header.set_version(6)
    }
}

header! {
    /// The fixed part of a segment routing header, which its segments follow (RFC 8754).
    Srh {
        /// The protocol number of the header after the segments.
        next_header: u8,
        /// Bytes after the fixed part, in units of 8.
        hdr_ext_len: u8,
        /// The kind of routing header: [`Srh::ROUTING_TYPE`].
        routing_type: u8,
        /// Segments not yet visited.
        segments_left: u8,
        /// The index of the last segment in the list.
        last_entry: u8,
        /// Unused.
        flags: u8,
        /// Unused.
        tag: u16,
    }
}

impl Srh {
    /// The protocol number of any routing header.
    pub const PROTOCOL: u8 = 43;
    /// The routing type that makes a routing header an SRH.
    pub const ROUTING_TYPE: u8 = 4;
    /// Bytes in one segment.
    pub const SEGMENT_LEN: usize = 16;
}

header! {
    /// The UDP header (MRC 7.5.5.2).
    Udp {
        /// The source port, which carries entropy.
        sport: u16,
        /// The destination port, which marks MRC traffic.
        dport: u16,
        /// Bytes from this header to the iCRC, both included. A trimmed packet keeps its old
        /// length, and the NACK for it borrows that, so this never finds a packet's end.
        length: u16,
        /// The UDP checksum, which MRC leaves at 0.
        checksum: u16,
    }
}

impl Udp {
    /// The protocol number of UDP.
    pub const PROTOCOL: u8 = 17;

    /// A header whose length the builder will fill.
    pub fn new(sport: u16, dport: u16) -> Self {
        Self {
            sport,
            dport,
            ..Self::default()
        }
    }
}
