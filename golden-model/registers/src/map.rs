// Generated from the TOML in rtl/registers by `make registers`. Do not edit.

//! Every register.

use crate::{Kind, Register};

/// Bytes of address space.
pub const SPAN: usize = 4096;

/// Bytes in a beat.
pub const BEAT_BYTES: Register = Register { name: "BEAT_BYTES", at: 0x000, bits: 16, reset: 0, kind: Kind::Size };
/// Ports.
pub const PLANES: Register = Register { name: "PLANES", at: 0x004, bits: 16, reset: 0, kind: Kind::Size };
/// QP slots.
pub const QPS: Register = Register { name: "QPS", at: 0x008, bits: 16, reset: 0, kind: Kind::Size };
/// Widest PSN window, in packets.
pub const WINDOW: Register = Register { name: "WINDOW", at: 0x00c, bits: 16, reset: 0, kind: Kind::Size };
/// EV profiles.
pub const PROFILES: Register = Register { name: "PROFILES", at: 0x010, bits: 16, reset: 0, kind: Kind::Size };
/// EVs in a profile.
pub const EVS: Register = Register { name: "EVS", at: 0x014, bits: 16, reset: 0, kind: Kind::Size };
/// Send queue depth.
pub const SENDS: Register = Register { name: "SENDS", at: 0x018, bits: 16, reset: 0, kind: Kind::Size };
/// Receive queue depth.
pub const RECEIVES: Register = Register { name: "RECEIVES", at: 0x01c, bits: 16, reset: 0, kind: Kind::Size };
/// Immediates that a QP can stash.
pub const IMMEDIATES: Register = Register { name: "IMMEDIATES", at: 0x020, bits: 16, reset: 0, kind: Kind::Size };
/// Memory regions.
pub const REGIONS: Register = Register { name: "REGIONS", at: 0x024, bits: 16, reset: 0, kind: Kind::Size };
/// Packets being fetched or staged.
pub const READS: Register = Register { name: "READS", at: 0x028, bits: 16, reset: 0, kind: Kind::Size };
/// TX staging.
pub const STAGING_BYTES: Register = Register { name: "STAGING_BYTES", at: 0x02c, bits: 32, reset: 0, kind: Kind::Size };
/// RX buffer.
pub const RX_BYTES: Register = Register { name: "RX_BYTES", at: 0x030, bits: 32, reset: 0, kind: Kind::Size };
/// Packet records that the QPs share.
pub const RECORDS: Register = Register { name: "RECORDS", at: 0x034, bits: 32, reset: 0, kind: Kind::Size };
/// Ticks of 128 ns since the NIC was enabled.
pub const NOW: Register = Register { name: "NOW", at: 0x080, bits: 32, reset: 0, kind: Kind::Status };
/// Slots that exist.
pub const QP_LIMIT: Register = Register { name: "QP_LIMIT", at: 0x084, bits: 16, reset: 0, kind: Kind::Status };
/// How the last command ended.
pub const COMMAND_STATUS: Register = Register { name: "COMMAND_STATUS", at: 0x088, bits: 3, reset: 0, kind: Kind::Status };
/// Set by QP_QUERY.
pub const QP_STATE: Register = Register { name: "QP_STATE", at: 0x08c, bits: 3, reset: 0, kind: Kind::Status };
/// Set by EV_QUERY.
pub const EV_STATE: Register = Register { name: "EV_STATE", at: 0x090, bits: 2, reset: 0, kind: Kind::Status };
/// Set by EV_QUERY.
pub const EV_SCORE: Register = Register { name: "EV_SCORE", at: 0x094, bits: 6, reset: 0, kind: Kind::Status };
/// Bits 7:0 are the operation; bits 31:16 the QP slot, profile or plane.
pub const COMMAND: Register = Register { name: "COMMAND", at: 0x0c0, bits: 32, reset: 0, kind: Kind::Command };
/// Starts the NIC. Only a reset clears it.
pub const ENABLE: Register = Register { name: "ENABLE", at: 0x100, bits: 1, reset: 0, kind: Kind::Setting };
/// Clock cycles in 128 ns; 0 means 4096.
pub const CYCLES_PER_TICK: Register = Register { name: "CYCLES_PER_TICK", at: 0x104, bits: 12, reset: 128, kind: Kind::Setting };
/// Frames that each MAC can hold.
pub const PLANE_CREDITS: Register = Register { name: "PLANE_CREDITS", at: 0x108, bits: 8, reset: 4, kind: Kind::Setting };
/// QP number of slot 0.
pub const QPN_BASE: Register = Register { name: "QPN_BASE", at: 0x10c, bits: 24, reset: 256, kind: Kind::Setting };
/// Source Ethernet address of a plane that has no PORT_MAC.
pub const MAC: Register = Register { name: "MAC", at: 0x110, bits: 48, reset: 0, kind: Kind::Setting };
/// Own IPv4 address.
pub const IPV4: Register = Register { name: "IPV4", at: 0x118, bits: 32, reset: 0, kind: Kind::Setting };
/// Own IPv6 address.
pub const IPV6: Register = Register { name: "IPV6", at: 0x11c, bits: 128, reset: 0, kind: Kind::Setting };
/// UDP destination port: sent by default, and taken besides 4791 and 4971.
pub const UDP_PORT: Register = Register { name: "UDP_PORT", at: 0x12c, bits: 16, reset: 4791, kind: Kind::Setting };
/// Hop limit and TTL.
pub const HOP_LIMIT: Register = Register { name: "HOP_LIMIT", at: 0x130, bits: 8, reset: 64, kind: Kind::Setting };
/// Default P_Key of SACKs, NACKs, probes and endpoint frames; with bit 16, each QP's own.
pub const CONTROL_PKEY: Register = Register { name: "CONTROL_PKEY", at: 0x134, bits: 17, reset: 65536, kind: Kind::Setting };
/// When 1, the UDP port is the lower half of an entropy word, unless a QP has its own order.
pub const ENTROPY_SWAP: Register = Register { name: "ENTROPY_SWAP", at: 0x138, bits: 1, reset: 0, kind: Kind::Setting };
/// Answers a PSN beyond the window with a NACK, not silence.
pub const NACK_BEYOND_WINDOW: Register = Register { name: "NACK_BEYOND_WINDOW", at: 0x13c, bits: 1, reset: 0, kind: Kind::Setting };
/// Data that may not be trimmed.
pub const DSCP_NO_TRIM: Register = Register { name: "DSCP_NO_TRIM", at: 0x140, bits: 6, reset: 24, kind: Kind::Setting };
/// Data that may be trimmed.
pub const DSCP_TRIMMABLE: Register = Register { name: "DSCP_TRIMMABLE", at: 0x144, bits: 6, reset: 26, kind: Kind::Setting };
/// Retransmitted data that may be trimmed.
pub const DSCP_RETX: Register = Register { name: "DSCP_RETX", at: 0x148, bits: 6, reset: 34, kind: Kind::Setting };
/// Trimmed by a switch.
pub const DSCP_TRIMMED: Register = Register { name: "DSCP_TRIMMED", at: 0x14c, bits: 6, reset: 47, kind: Kind::Setting };
/// Trimmed by the last switch.
pub const DSCP_TRIMMED_LASTHOP: Register = Register { name: "DSCP_TRIMMED_LASTHOP", at: 0x150, bits: 6, reset: 51, kind: Kind::Setting };
/// SACKs, NACKs and ACKs.
pub const DSCP_CONTROL: Register = Register { name: "DSCP_CONTROL", at: 0x154, bits: 6, reset: 48, kind: Kind::Setting };
/// Ticks between port status updates while a port is down; 0 sends none.
pub const PORT_STATUS_PERIOD: Register = Register { name: "PORT_STATUS_PERIOD", at: 0x158, bits: 28, reset: 0, kind: Kind::Setting };
/// By default, plane 0 is bit 0 of a port mask, not bit 1.
pub const PORTS_FROM_ZERO: Register = Register { name: "PORTS_FROM_ZERO", at: 0x15c, bits: 1, reset: 0, kind: Kind::Setting };
/// Endpoint responses report service time (EP-4).
pub const ENDPOINT_SERVICE_TIME: Register = Register { name: "ENDPOINT_SERVICE_TIME", at: 0x160, bits: 1, reset: 0, kind: Kind::Setting };
/// Least cycles between the fetches of two data packets. A peer of this make needs 9 for each.
pub const PACKET_INTERVAL: Register = Register { name: "PACKET_INTERVAL", at: 0x164, bits: 6, reset: 9, kind: Kind::Setting };
/// EV profile.
pub const QP_PROFILE: Register = Register { name: "QP_PROFILE", at: 0x200, bits: 8, reset: 0, kind: Kind::Operand };
/// Seeds the order of EVs.
pub const QP_SEED: Register = Register { name: "QP_SEED", at: 0x204, bits: 32, reset: 1, kind: Kind::Operand };
/// How feedback steers the EVs.
pub const QP_SPRAY_MODE: Register = Register { name: "QP_SPRAY_MODE", at: 0x208, bits: 2, reset: 0, kind: Kind::Operand };
/// No EV is assumed bad if that leaves fewer in use (EV-16).
pub const QP_MIN_ACTIVE: Register = Register { name: "QP_MIN_ACTIVE", at: 0x20c, bits: 9, reset: 16, kind: Kind::Operand };
/// Ticks between rounds of probes on bad EVs and planes; best about two round trips.
pub const QP_PROBE_PERIOD: Register = Register { name: "QP_PROBE_PERIOD", at: 0x210, bits: 28, reset: 512, kind: Kind::Operand };
/// Reports EVs that go bad and come back.
pub const QP_EV_EVENTS: Register = Register { name: "QP_EV_EVENTS", at: 0x214, bits: 1, reset: 0, kind: Kind::Operand };
/// EVs in use in each plane, the rest being spares; 0 uses all.
pub const QP_ACTIVE_ROWS: Register = Register { name: "QP_ACTIVE_ROWS", at: 0x218, bits: 6, reset: 0, kind: Kind::Operand };
/// Ticks between reverse-path probes while only receiving; 0 sends none.
pub const QP_SCOUT_PERIOD: Register = Register { name: "QP_SCOUT_PERIOD", at: 0x21c, bits: 20, reset: 0, kind: Kind::Operand };
/// Protection domain. The QP's peer and work requests reach only its regions.
pub const QP_DOMAIN: Register = Register { name: "QP_DOMAIN", at: 0x220, bits: 16, reset: 0, kind: Kind::Operand };
/// The peer's QP number.
pub const QP_PEER_QPN: Register = Register { name: "QP_PEER_QPN", at: 0x280, bits: 24, reset: 0, kind: Kind::Operand };
/// Destination Ethernet address on a plane that has no PORT_NEXT_HOP.
pub const QP_PEER_MAC: Register = Register { name: "QP_PEER_MAC", at: 0x284, bits: 48, reset: 0, kind: Kind::Operand };
/// The peer's address; IPv4 in the low 32 bits.
pub const QP_PEER_IP: Register = Register { name: "QP_PEER_IP", at: 0x28c, bits: 128, reset: 0, kind: Kind::Operand };
/// Headers before the BTH.
pub const QP_ENVELOPE: Register = Register { name: "QP_ENVELOPE", at: 0x29c, bits: 3, reset: 2, kind: Kind::Operand };
/// Outer destination, before the EV's bits are ORed in.
pub const QP_USID_TEMPLATE: Register = Register { name: "QP_USID_TEMPLATE", at: 0x2a0, bits: 128, reset: 0, kind: Kind::Operand };
/// SRH segment, before the EV's bits are ORed in.
pub const QP_SEGMENT_TEMPLATE: Register = Register { name: "QP_SEGMENT_TEMPLATE", at: 0x2b0, bits: 128, reset: 0, kind: Kind::Operand };
/// Partition key.
pub const QP_PKEY: Register = Register { name: "QP_PKEY", at: 0x2c0, bits: 16, reset: 65535, kind: Kind::Operand };
/// Payload of a full packet.
pub const QP_PMTU: Register = Register { name: "QP_PMTU", at: 0x2c4, bits: 3, reset: 5, kind: Kind::Operand };
/// Data packets carry a TSETH.
pub const QP_TIMESTAMPS: Register = Register { name: "QP_TIMESTAMPS", at: 0x2c8, bits: 1, reset: 0, kind: Kind::Operand };
/// Dynamic MPR is on.
pub const QP_DYNAMIC_MPR: Register = Register { name: "QP_DYNAMIC_MPR", at: 0x2cc, bits: 1, reset: 0, kind: Kind::Operand };
/// The peer answers trims, so data is sent as trimmable.
pub const QP_PEER_TRIM_NACK: Register = Register { name: "QP_PEER_TRIM_NACK", at: 0x2d0, bits: 1, reset: 1, kind: Kind::Operand };
/// First PSN expected.
pub const QP_RQ_PSN: Register = Register { name: "QP_RQ_PSN", at: 0x2d4, bits: 24, reset: 0, kind: Kind::Operand };
/// AETH MSN once the first message is in.
pub const QP_RQ_MSN: Register = Register { name: "QP_RQ_MSN", at: 0x2d8, bits: 24, reset: 1, kind: Kind::Operand };
/// Receive window, in units of 128 packets.
pub const QP_MPR_DEST: Register = Register { name: "QP_MPR_DEST", at: 0x2dc, bits: 8, reset: 4, kind: Kind::Operand };
/// Immediates that may be stashed.
pub const QP_MAX_WIMM_DEST: Register = Register { name: "QP_MAX_WIMM_DEST", at: 0x2e0, bits: 8, reset: 32, kind: Kind::Operand };
/// A SACK follows once more bytes than this have arrived.
pub const QP_SACK_THRESHOLD: Register = Register { name: "QP_SACK_THRESHOLD", at: 0x2e4, bits: 24, reset: 16384, kind: Kind::Operand };
/// Answers trimmed packets with NACKs.
pub const QP_TRIM_NACK: Register = Register { name: "QP_TRIM_NACK", at: 0x2e8, bits: 1, reset: 1, kind: Kind::Operand };
/// Reports service time (CC-21).
pub const QP_SERVICE_TIME: Register = Register { name: "QP_SERVICE_TIME", at: 0x2ec, bits: 1, reset: 0, kind: Kind::Operand };
/// Receiver penalty in every SACK (SACK-13).
pub const QP_PENALTY: Register = Register { name: "QP_PENALTY", at: 0x2f0, bits: 7, reset: 0, kind: Kind::Operand };
/// Raises the penalty as the RX buffer or the requests queue fills.
pub const QP_AUTO_PENALTY: Register = Register { name: "QP_AUTO_PENALTY", at: 0x2f4, bits: 1, reset: 1, kind: Kind::Operand };
/// Tells the sender to restore its window when a penalty ends.
pub const QP_RESTORE_CWND: Register = Register { name: "QP_RESTORE_CWND", at: 0x2f8, bits: 1, reset: 0, kind: Kind::Operand };
/// Turns new packets away with a NACK, for the sender to retry.
pub const QP_BUSY: Register = Register { name: "QP_BUSY", at: 0x2fc, bits: 2, reset: 0, kind: Kind::Operand };
/// UDP destination port sent; 0 takes UDP_PORT.
pub const QP_UDP_PORT: Register = Register { name: "QP_UDP_PORT", at: 0x300, bits: 16, reset: 0, kind: Kind::Operand };
/// P_Key of SACKs, NACKs, probes and endpoint frames; 0 takes CONTROL_PKEY.
pub const QP_CONTROL_PKEY: Register = Register { name: "QP_CONTROL_PKEY", at: 0x304, bits: 16, reset: 0, kind: Kind::Operand };
/// How SACKs and NACKs return an entropy.
pub const QP_ENTROPY_ORDER: Register = Register { name: "QP_ENTROPY_ORDER", at: 0x308, bits: 2, reset: 0, kind: Kind::Operand };
/// Where planes are in port masks, sent and received.
pub const QP_PORT_NUMBERING: Register = Register { name: "QP_PORT_NUMBERING", at: 0x30c, bits: 2, reset: 0, kind: Kind::Operand };
/// First PSN sent.
pub const QP_SQ_PSN: Register = Register { name: "QP_SQ_PSN", at: 0x380, bits: 24, reset: 0, kind: Kind::Operand };
/// First MSN sent.
pub const QP_SQ_MSN: Register = Register { name: "QP_SQ_MSN", at: 0x384, bits: 16, reset: 1, kind: Kind::Operand };
/// First RQMSN sent.
pub const QP_SQ_RQMSN: Register = Register { name: "QP_SQ_RQMSN", at: 0x388, bits: 16, reset: 1, kind: Kind::Operand };
/// The peer's window, in units of 128 packets.
pub const QP_MPR: Register = Register { name: "QP_MPR", at: 0x38c, bits: 8, reset: 4, kind: Kind::Operand };
/// WriteIMMs that may be in flight.
pub const QP_MAX_WIMM: Register = Register { name: "QP_MAX_WIMM", at: 0x390, bits: 8, reset: 32, kind: Kind::Operand };
/// The ACK timeout is 1.024 us times 2 to this power.
pub const QP_TIMEOUT: Register = Register { name: "QP_TIMEOUT", at: 0x394, bits: 5, reset: 8, kind: Kind::Operand };
/// Retries that each wait one ACK timeout.
pub const QP_LINEAR_RETRIES: Register = Register { name: "QP_LINEAR_RETRIES", at: 0x398, bits: 3, reset: 7, kind: Kind::Operand };
/// Retries after the linear ones, each waiting twice as long; 25 means for ever.
pub const QP_EXPONENTIAL_RETRIES: Register = Register { name: "QP_EXPONENTIAL_RETRIES", at: 0x39c, bits: 5, reset: 25, kind: Kind::Operand };
/// Ticks after which an overtaken packet is declared lost; 0 turns that off. With all ones, the QP learns when a packet is lost.
pub const QP_FAST_LOSS_AGE: Register = Register { name: "QP_FAST_LOSS_AGE", at: 0x3a0, bits: 24, reset: 16777215, kind: Kind::Operand };
/// PSNs by which a packet must be overtaken to be declared lost, at a fixed age.
pub const QP_FAST_LOSS_GAP: Register = Register { name: "QP_FAST_LOSS_GAP", at: 0x3a4, bits: 12, reset: 16, kind: Kind::Operand };
/// Congestion window in bytes; under NSCC, its first value.
pub const QP_CWND: Register = Register { name: "QP_CWND", at: 0x3a8, bits: 24, reset: 1200000, kind: Kind::Operand };
/// NSCC moves the window.
pub const QP_NSCC: Register = Register { name: "QP_NSCC", at: 0x3ac, bits: 1, reset: 0, kind: Kind::Operand };
/// The peer's SACK threshold; under a smaller window each packet asks for a SACK.
pub const QP_PEER_SACK_THRESHOLD: Register = Register { name: "QP_PEER_SACK_THRESHOLD", at: 0x3b0, bits: 24, reset: 16384, kind: Kind::Operand };
/// The peer reports service time.
pub const QP_PEER_SERVICE_TIME: Register = Register { name: "QP_PEER_SERVICE_TIME", at: 0x3b4, bits: 1, reset: 0, kind: Kind::Operand };
/// Unloaded round trip of the longest path, in ticks.
pub const CC_BASE_RTT: Register = Register { name: "CC_BASE_RTT", at: 0x400, bits: 12, reset: 71, kind: Kind::Operand };
/// Target queueing delay, in ticks.
pub const CC_TARGET: Register = Register { name: "CC_TARGET", at: 0x404, bits: 12, reset: 53, kind: Kind::Operand };
/// Greatest window for each tick of round trip: 1.5 times the bytes that the link carries in one.
pub const CC_WINDOW_PER_TICK: Register = Register { name: "CC_WINDOW_PER_TICK", at: 0x408, bits: 20, reset: 19200, kind: Kind::Operand };
/// Proportional increase, in 1/256 bytes a tick.
pub const CC_ALPHA: Register = Register { name: "CC_ALPHA", at: 0x40c, bits: 24, reset: 276622, kind: Kind::Operand };
/// Fair increase, in bytes.
pub const CC_FI: Register = Register { name: "CC_FI", at: 0x410, bits: 20, reset: 126626, kind: Kind::Operand };
/// Fast increase, in 1/4096.
pub const CC_FI_SCALE: Register = Register { name: "CC_FI_SCALE", at: 0x414, bits: 16, reset: 6204, kind: Kind::Operand };
/// A delay below this many ticks counts as none.
pub const CC_FAST_DELAY: Register = Register { name: "CC_FAST_DELAY", at: 0x418, bits: 8, reset: 8, kind: Kind::Operand };
/// Added each adjustment period, in bytes.
pub const CC_ETA: Register = Register { name: "CC_ETA", at: 0x41c, bits: 16, reset: 3799, kind: Kind::Operand };
/// Strength of a decrease, in 1/256.
pub const CC_GAMMA: Register = Register { name: "CC_GAMMA", at: 0x420, bits: 8, reset: 205, kind: Kind::Operand };
/// Least share of the window that a decrease leaves, in 1/256.
pub const CC_MAX_MD_JUMP: Register = Register { name: "CC_MAX_MD_JUMP", at: 0x424, bits: 8, reset: 128, kind: Kind::Operand };
/// A delay enters the average with weight 2 to the minus this.
pub const CC_AVERAGE_SHIFT: Register = Register { name: "CC_AVERAGE_SHIFT", at: 0x428, bits: 3, reset: 6, kind: Kind::Operand };
/// Bytes acknowledged between adjustments.
pub const CC_ADJUST_BYTES: Register = Register { name: "CC_ADJUST_BYTES", at: 0x42c, bits: 24, reset: 33440, kind: Kind::Operand };
/// Ticks between adjustments, at most.
pub const CC_ADJUST_PERIOD: Register = Register { name: "CC_ADJUST_PERIOD", at: 0x430, bits: 12, reset: 71, kind: Kind::Operand };
/// Quick adapt is on.
pub const CC_QA_ENABLE: Register = Register { name: "CC_QA_ENABLE", at: 0x434, bits: 1, reset: 1, kind: Kind::Operand };
/// Quick adapt fires only if the bytes delivered are under the greatest window shifted right by this.
pub const CC_QA_GATE: Register = Register { name: "CC_QA_GATE", at: 0x438, bits: 3, reset: 4, kind: Kind::Operand };
/// A delay above this many ticks triggers quick adapt.
pub const CC_QA_THRESHOLD: Register = Register { name: "CC_QA_THRESHOLD", at: 0x43c, bits: 15, reset: 32767, kind: Kind::Operand };
/// Greatest window in bytes. One below QP_CWND counts as QP_CWND.
pub const CC_MAX_WND: Register = Register { name: "CC_MAX_WND", at: 0x440, bits: 24, reset: 0, kind: Kind::Operand };
/// EVs in the profile.
pub const PROFILE_EVS: Register = Register { name: "PROFILE_EVS", at: 0x480, bits: 9, reset: 0, kind: Kind::Operand };
/// The EV's index. Its plane is this modulo PLANES.
pub const EV_INDEX: Register = Register { name: "EV_INDEX", at: 0x484, bits: 9, reset: 0, kind: Kind::Operand };
/// UDP source port.
pub const EV_UDP_PORT: Register = Register { name: "EV_UDP_PORT", at: 0x488, bits: 16, reset: 0, kind: Kind::Operand };
/// Low 16 bits of the flow label.
pub const EV_FLOW_LABEL: Register = Register { name: "EV_FLOW_LABEL", at: 0x48c, bits: 16, reset: 0, kind: Kind::Operand };
/// Bits for the outer destination.
pub const EV_USID: Register = Register { name: "EV_USID", at: 0x490, bits: 128, reset: 0, kind: Kind::Operand };
/// Bits for the SRH segment.
pub const EV_SEGMENT: Register = Register { name: "EV_SEGMENT", at: 0x4a0, bits: 128, reset: 0, kind: Kind::Operand };
/// What PROFILE_FIELD writes.
pub const FIELD_TARGET: Register = Register { name: "FIELD_TARGET", at: 0x4b0, bits: 2, reset: 0, kind: Kind::Operand };
/// How PROFILE_FIELD picks values.
pub const FIELD_SOURCE: Register = Register { name: "FIELD_SOURCE", at: 0x4b4, bits: 2, reset: 0, kind: Kind::Operand };
/// The field's lowest bit.
pub const FIELD_SHIFT: Register = Register { name: "FIELD_SHIFT", at: 0x4b8, bits: 7, reset: 0, kind: Kind::Operand };
/// The field's width, from 1 to 16.
pub const FIELD_WIDTH: Register = Register { name: "FIELD_WIDTH", at: 0x4bc, bits: 5, reset: 16, kind: Kind::Operand };
/// The field's minimum value.
pub const FIELD_MIN: Register = Register { name: "FIELD_MIN", at: 0x4c0, bits: 16, reset: 0, kind: Kind::Operand };
/// The field's maximum value.
pub const FIELD_MAX: Register = Register { name: "FIELD_MAX", at: 0x4c4, bits: 16, reset: 0, kind: Kind::Operand };
/// Planes that PORT_DENY takes out of use.
pub const DENIED_PORTS: Register = Register { name: "DENIED_PORTS", at: 0x4c8, bits: 8, reset: 0, kind: Kind::Operand };
/// Id of the probe that EV_PROBE sends.
pub const ENDPOINT_ID: Register = Register { name: "ENDPOINT_ID", at: 0x4cc, bits: 16, reset: 0, kind: Kind::Operand };
/// The plane's own Ethernet address; 0 takes MAC.
pub const PORT_MAC: Register = Register { name: "PORT_MAC", at: 0x4d0, bits: 48, reset: 0, kind: Kind::Operand };
/// The Ethernet address of the plane's switch; 0 takes QP_PEER_MAC.
pub const PORT_NEXT_HOP: Register = Register { name: "PORT_NEXT_HOP", at: 0x4d8, bits: 48, reset: 0, kind: Kind::Operand };
/// Local and remote key.
pub const REGION_KEY: Register = Register { name: "REGION_KEY", at: 0x500, bits: 32, reset: 0, kind: Kind::Operand };
/// Address of the region's first byte.
pub const REGION_BASE: Register = Register { name: "REGION_BASE", at: 0x504, bits: 64, reset: 0, kind: Kind::Operand };
/// The region's length in bytes.
pub const REGION_LENGTH: Register = Register { name: "REGION_LENGTH", at: 0x50c, bits: 48, reset: 0, kind: Kind::Operand };
/// Peers may write to the region.
pub const REGION_REMOTE_WRITE: Register = Register { name: "REGION_REMOTE_WRITE", at: 0x514, bits: 1, reset: 0, kind: Kind::Operand };
/// Protection domain of the QPs that may use the region.
pub const REGION_DOMAIN: Register = Register { name: "REGION_DOMAIN", at: 0x518, bits: 16, reset: 0, kind: Kind::Operand };
/// Passed to the responder.
pub const RX_REQUEST: Register = Register { name: "RX_REQUEST", at: 0x800, bits: 32, reset: 0, kind: Kind::Counter };
/// Passed to the requester.
pub const RX_FEEDBACK: Register = Register { name: "RX_FEEDBACK", at: 0x804, bits: 32, reset: 0, kind: Kind::Counter };
/// The NIC was not enabled.
pub const RX_DISABLED: Register = Register { name: "RX_DISABLED", at: 0x808, bits: 32, reset: 0, kind: Kind::Counter };
/// The MAC flagged the frame.
pub const RX_BAD_FRAME: Register = Register { name: "RX_BAD_FRAME", at: 0x80c, bits: 32, reset: 0, kind: Kind::Counter };
/// Longer than 4608 bytes.
pub const RX_OVERSIZE: Register = Register { name: "RX_OVERSIZE", at: 0x810, bits: 32, reset: 0, kind: Kind::Counter };
/// Another protocol, or a runt.
pub const RX_NOT_MRC: Register = Register { name: "RX_NOT_MRC", at: 0x814, bits: 32, reset: 0, kind: Kind::Counter };
/// For another address or UDP port, or with SRv6 segments left.
pub const RX_NOT_OURS: Register = Register { name: "RX_NOT_OURS", at: 0x818, bits: 32, reset: 0, kind: Kind::Counter };
/// The iCRC is wrong or missing.
pub const RX_BAD_ICRC: Register = Register { name: "RX_BAD_ICRC", at: 0x81c, bits: 32, reset: 0, kind: Kind::Counter };
/// The headers do not fit the opcode or the length.
pub const RX_MALFORMED: Register = Register { name: "RX_MALFORMED", at: 0x820, bits: 32, reset: 0, kind: Kind::Counter };
/// An endpoint operation.
pub const RX_ENDPOINT: Register = Register { name: "RX_ENDPOINT", at: 0x824, bits: 32, reset: 0, kind: Kind::Counter };
/// For a QP that does not exist.
pub const RX_UNKNOWN_QP: Register = Register { name: "RX_UNKNOWN_QP", at: 0x828, bits: 32, reset: 0, kind: Kind::Counter };
/// Dropped, as a queue was full.
pub const RX_OVERFLOW: Register = Register { name: "RX_OVERFLOW", at: 0x82c, bits: 32, reset: 0, kind: Kind::Counter };
/// Not from the QP's peer, or from an address that cannot be answered.
pub const RX_WRONG_SOURCE: Register = Register { name: "RX_WRONG_SOURCE", at: 0x830, bits: 32, reset: 0, kind: Kind::Counter };
/// Another service's opcode, or a response to a Read or an Atomic.
pub const RX_WRONG_OPCODE: Register = Register { name: "RX_WRONG_OPCODE", at: 0x834, bits: 32, reset: 0, kind: Kind::Counter };
/// The IPv4 header checksum is wrong.
pub const RX_BAD_CHECKSUM: Register = Register { name: "RX_BAD_CHECKSUM", at: 0x838, bits: 32, reset: 0, kind: Kind::Counter };
/// For a QP that has had no QP_RTR since its reset.
pub const RX_NOT_CONNECTED: Register = Register { name: "RX_NOT_CONNECTED", at: 0x83c, bits: 32, reset: 0, kind: Kind::Counter };
/// Received, with no hole below it.
pub const REQUEST_IN_ORDER: Register = Register { name: "REQUEST_IN_ORDER", at: 0x880, bits: 32, reset: 0, kind: Kind::Counter };
/// Received above a hole.
pub const REQUEST_OUT_OF_ORDER: Register = Register { name: "REQUEST_OUT_OF_ORDER", at: 0x884, bits: 32, reset: 0, kind: Kind::Counter };
/// Received before.
pub const REQUEST_DUPLICATE: Register = Register { name: "REQUEST_DUPLICATE", at: 0x888, bits: 32, reset: 0, kind: Kind::Counter };
/// Too far ahead.
pub const REQUEST_BEYOND_WINDOW: Register = Register { name: "REQUEST_BEYOND_WINDOW", at: 0x88c, bits: 32, reset: 0, kind: Kind::Counter };
/// Trimmed by a switch.
pub const REQUEST_TRIMMED: Register = Register { name: "REQUEST_TRIMMED", at: 0x890, bits: 32, reset: 0, kind: Kind::Counter };
/// A reliability probe.
pub const REQUEST_PROBE: Register = Register { name: "REQUEST_PROBE", at: 0x894, bits: 32, reset: 0, kind: Kind::Counter };
/// The QP was not receiving.
pub const REQUEST_NOT_READY: Register = Register { name: "REQUEST_NOT_READY", at: 0x898, bits: 32, reset: 0, kind: Kind::Counter };
/// The P_Key does not match.
pub const REQUEST_BAD_PKEY: Register = Register { name: "REQUEST_BAD_PKEY", at: 0x89c, bits: 32, reset: 0, kind: Kind::Counter };
/// The RX buffer was full.
pub const REQUEST_NO_BUFFER: Register = Register { name: "REQUEST_NO_BUFFER", at: 0x8a0, bits: 32, reset: 0, kind: Kind::Counter };
/// Failed a length, key or bounds check.
pub const REQUEST_REFUSED: Register = Register { name: "REQUEST_REFUSED", at: 0x8a4, bits: 32, reset: 0, kind: Kind::Counter };
/// Turned away by QP_BUSY.
pub const REQUEST_BUSY: Register = Register { name: "REQUEST_BUSY", at: 0x8a8, bits: 32, reset: 0, kind: Kind::Counter };
/// With no SACK.
pub const REPLY_QUIET: Register = Register { name: "REPLY_QUIET", at: 0x900, bits: 32, reset: 0, kind: Kind::Counter };
/// With a SACK.
pub const REPLY_SACK: Register = Register { name: "REPLY_SACK", at: 0x904, bits: 32, reset: 0, kind: Kind::Counter };
/// With a NAK.
pub const REPLY_NAK: Register = Register { name: "REPLY_NAK", at: 0x908, bits: 32, reset: 0, kind: Kind::Counter };
/// Trimmed by a switch.
pub const NACK_SENT_TRIMMED: Register = Register { name: "NACK_SENT_TRIMMED", at: 0x980, bits: 32, reset: 0, kind: Kind::Counter };
/// Trimmed by the last switch.
pub const NACK_SENT_TRIMMED_LASTHOP: Register = Register { name: "NACK_SENT_TRIMMED_LASTHOP", at: 0x984, bits: 32, reset: 0, kind: Kind::Counter };
/// The RX buffer was full.
pub const NACK_SENT_NO_PKT_BUFFER: Register = Register { name: "NACK_SENT_NO_PKT_BUFFER", at: 0x988, bits: 32, reset: 0, kind: Kind::Counter };
/// Beyond the window.
pub const NACK_SENT_PSN_OOR_WINDOW: Register = Register { name: "NACK_SENT_PSN_OOR_WINDOW", at: 0x98c, bits: 32, reset: 0, kind: Kind::Counter };
/// QP_BUSY was NO_BITMAP.
pub const NACK_SENT_NO_BITMAP: Register = Register { name: "NACK_SENT_NO_BITMAP", at: 0x990, bits: 32, reset: 0, kind: Kind::Counter };
/// QP_BUSY was NO_RESOURCE.
pub const NACK_SENT_NO_RESOURCE: Register = Register { name: "NACK_SENT_NO_RESOURCE", at: 0x994, bits: 32, reset: 0, kind: Kind::Counter };
/// Queued a work request.
pub const REQUESTER_POSTED: Register = Register { name: "REQUESTER_POSTED", at: 0xa00, bits: 32, reset: 0, kind: Kind::Counter };
/// Refused a work request.
pub const REQUESTER_REFUSED: Register = Register { name: "REQUESTER_REFUSED", at: 0xa04, bits: 32, reset: 0, kind: Kind::Counter };
/// Issued a packet for the first time.
pub const REQUESTER_NEW: Register = Register { name: "REQUESTER_NEW", at: 0xa08, bits: 32, reset: 0, kind: Kind::Counter };
/// Issued a packet again.
pub const REQUESTER_RESEND: Register = Register { name: "REQUESTER_RESEND", at: 0xa0c, bits: 32, reset: 0, kind: Kind::Counter };
/// ACK retry: resent a packet to replace a lost ACK.
pub const REQUESTER_NUDGE: Register = Register { name: "REQUESTER_NUDGE", at: 0xa10, bits: 32, reset: 0, kind: Kind::Counter };
/// Learnt that a packet had left.
pub const REQUESTER_SENT: Register = Register { name: "REQUESTER_SENT", at: 0xa14, bits: 32, reset: 0, kind: Kind::Counter };
/// Took back a packet that had no usable EV.
pub const REQUESTER_PUT_BACK: Register = Register { name: "REQUESTER_PUT_BACK", at: 0xa18, bits: 32, reset: 0, kind: Kind::Counter };
/// Took a SACK.
pub const REQUESTER_SACK: Register = Register { name: "REQUESTER_SACK", at: 0xa1c, bits: 32, reset: 0, kind: Kind::Counter };
/// Took an ACK.
pub const REQUESTER_ACK: Register = Register { name: "REQUESTER_ACK", at: 0xa20, bits: 32, reset: 0, kind: Kind::Counter };
/// Took a NAK.
pub const REQUESTER_NAK: Register = Register { name: "REQUESTER_NAK", at: 0xa24, bits: 32, reset: 0, kind: Kind::Counter };
/// Ignored feedback.
pub const REQUESTER_IGNORED: Register = Register { name: "REQUESTER_IGNORED", at: 0xa28, bits: 32, reset: 0, kind: Kind::Counter };
/// Timed a packet out.
pub const REQUESTER_TIMEOUT: Register = Register { name: "REQUESTER_TIMEOUT", at: 0xa2c, bits: 32, reset: 0, kind: Kind::Counter };
/// Declared an overtaken packet lost.
pub const REQUESTER_FAST_LOSS: Register = Register { name: "REQUESTER_FAST_LOSS", at: 0xa30, bits: 32, reset: 0, kind: Kind::Counter };
/// Timed out with no retry left.
pub const REQUESTER_GAVE_UP: Register = Register { name: "REQUESTER_GAVE_UP", at: 0xa34, bits: 32, reset: 0, kind: Kind::Counter };
/// Met a local error.
pub const REQUESTER_FAILED: Register = Register { name: "REQUESTER_FAILED", at: 0xa38, bits: 32, reset: 0, kind: Kind::Counter };
/// Retired a work request.
pub const REQUESTER_COMPLETED: Register = Register { name: "REQUESTER_COMPLETED", at: 0xa3c, bits: 32, reset: 0, kind: Kind::Counter };
/// Resends a trimmed packet.
pub const NACK_TRIMMED: Register = Register { name: "NACK_TRIMMED", at: 0xa80, bits: 32, reset: 0, kind: Kind::Counter };
/// Resends a packet trimmed by the last switch.
pub const NACK_TRIMMED_LASTHOP: Register = Register { name: "NACK_TRIMMED_LASTHOP", at: 0xa84, bits: 32, reset: 0, kind: Kind::Counter };
/// Resends for another reason.
pub const NACK_RETRY: Register = Register { name: "NACK_RETRY", at: 0xa88, bits: 32, reset: 0, kind: Kind::Counter };
/// The NACK concerns no packet in flight.
pub const NACK_STALE: Register = Register { name: "NACK_STALE", at: 0xa8c, bits: 32, reset: 0, kind: Kind::Counter };
/// The NACK's reason is unknown.
pub const NACK_RESERVED: Register = Register { name: "NACK_RESERVED", at: 0xa90, bits: 32, reset: 0, kind: Kind::Counter };
/// The NACK fails the QP.
pub const NACK_FATAL: Register = Register { name: "NACK_FATAL", at: 0xa94, bits: 32, reset: 0, kind: Kind::Counter };
/// No retry was left.
pub const NACK_GAVE_UP: Register = Register { name: "NACK_GAVE_UP", at: 0xa98, bits: 32, reset: 0, kind: Kind::Counter };
/// Sent a data packet.
pub const SPRAY_DATA: Register = Register { name: "SPRAY_DATA", at: 0xb00, bits: 32, reset: 0, kind: Kind::Counter };
/// Sent a SACK, NACK, ACK or endpoint frame.
pub const SPRAY_CONTROL: Register = Register { name: "SPRAY_CONTROL", at: 0xb04, bits: 32, reset: 0, kind: Kind::Counter };
/// Sent a probe.
pub const SPRAY_PROBE: Register = Register { name: "SPRAY_PROBE", at: 0xb08, bits: 32, reset: 0, kind: Kind::Counter };
/// Passed over an EV.
pub const SPRAY_SKIPPED: Register = Register { name: "SPRAY_SKIPPED", at: 0xb0c, bits: 32, reset: 0, kind: Kind::Counter };
/// Found no usable EV for a data packet.
pub const SPRAY_PUT_BACK: Register = Register { name: "SPRAY_PUT_BACK", at: 0xb10, bits: 32, reset: 0, kind: Kind::Counter };
/// Dropped a frame that could no longer be sent.
pub const SPRAY_DROPPED: Register = Register { name: "SPRAY_DROPPED", at: 0xb14, bits: 32, reset: 0, kind: Kind::Counter };
/// Sent a reverse-path probe.
pub const SPRAY_SCOUT: Register = Register { name: "SPRAY_SCOUT", at: 0xb18, bits: 32, reset: 0, kind: Kind::Counter };
/// Took an unmarked SACK.
pub const SCORE_CLEAN: Register = Register { name: "SCORE_CLEAN", at: 0xb80, bits: 32, reset: 0, kind: Kind::Counter };
/// Took an ECN mark.
pub const SCORE_MARKED: Register = Register { name: "SCORE_MARKED", at: 0xb84, bits: 32, reset: 0, kind: Kind::Counter };
/// Took a trim.
pub const SCORE_TRIMMED: Register = Register { name: "SCORE_TRIMMED", at: 0xb88, bits: 32, reset: 0, kind: Kind::Counter };
/// Set an EV to ASSUMED_BAD.
pub const SCORE_DEMOTED: Register = Register { name: "SCORE_DEMOTED", at: 0xb8c, bits: 32, reset: 0, kind: Kind::Counter };
/// Kept a suspect EV, to keep QP_MIN_ACTIVE in use.
pub const SCORE_SPARED: Register = Register { name: "SCORE_SPARED", at: 0xb90, bits: 32, reset: 0, kind: Kind::Counter };
/// Brought an EV back.
pub const SCORE_RESTORED: Register = Register { name: "SCORE_RESTORED", at: 0xb94, bits: 32, reset: 0, kind: Kind::Counter };
/// Found a reverse path.
pub const SCORE_SCOUTED: Register = Register { name: "SCORE_SCOUTED", at: 0xb98, bits: 32, reset: 0, kind: Kind::Counter };
/// Held a loss against a plane whose EVs are all bad.
pub const SCORE_BLAMED: Register = Register { name: "SCORE_BLAMED", at: 0xb9c, bits: 32, reset: 0, kind: Kind::Counter };
/// Neither increased nor decreased.
pub const CC_HOLD: Register = Register { name: "CC_HOLD", at: 0xc00, bits: 32, reset: 0, kind: Kind::Counter };
/// Increased, as delay was below the target.
pub const CC_PROPORTIONAL_INCREASE: Register = Register { name: "CC_PROPORTIONAL_INCREASE", at: 0xc04, bits: 32, reset: 0, kind: Kind::Counter };
/// Increased at once, as there was no delay.
pub const CC_FAST_INCREASE: Register = Register { name: "CC_FAST_INCREASE", at: 0xc08, bits: 32, reset: 0, kind: Kind::Counter };
/// Increased a little, as there was delay but no mark.
pub const CC_FAIR_INCREASE: Register = Register { name: "CC_FAIR_INCREASE", at: 0xc0c, bits: 32, reset: 0, kind: Kind::Counter };
/// Decreased, as there was delay and a mark.
pub const CC_DECREASE: Register = Register { name: "CC_DECREASE", at: 0xc10, bits: 32, reset: 0, kind: Kind::Counter };
/// Left the sample to quick adapt.
pub const CC_QUICK_ADAPT: Register = Register { name: "CC_QUICK_ADAPT", at: 0xc14, bits: 32, reset: 0, kind: Kind::Counter };
/// Cut the window by a trimmed packet.
pub const CC_TRIM: Register = Register { name: "CC_TRIM", at: 0xc18, bits: 32, reset: 0, kind: Kind::Counter };
/// Took a NACK that was not for a trim.
pub const CC_NACK: Register = Register { name: "CC_NACK", at: 0xc1c, bits: 32, reset: 0, kind: Kind::Counter };
/// Cut the window by a lost packet.
pub const CC_LOSS: Register = Register { name: "CC_LOSS", at: 0xc20, bits: 32, reset: 0, kind: Kind::Counter };
/// Began an EV probe.
pub const ENDPOINT_PROBED: Register = Register { name: "ENDPOINT_PROBED", at: 0xc80, bits: 32, reset: 0, kind: Kind::Counter };
/// Began a port status update.
pub const ENDPOINT_ANNOUNCED: Register = Register { name: "ENDPOINT_ANNOUNCED", at: 0xc84, bits: 32, reset: 0, kind: Kind::Counter };
/// Answered a request by the route of a QP.
pub const ENDPOINT_ANSWERED: Register = Register { name: "ENDPOINT_ANSWERED", at: 0xc88, bits: 32, reset: 0, kind: Kind::Counter };
/// Answered a request from a node with no QP here.
pub const ENDPOINT_ANSWERED_DIRECTLY: Register = Register { name: "ENDPOINT_ANSWERED_DIRECTLY", at: 0xc8c, bits: 32, reset: 0, kind: Kind::Counter };
/// Could not answer, as the arrival plane was down.
pub const ENDPOINT_UNANSWERED: Register = Register { name: "ENDPOINT_UNANSWERED", at: 0xc90, bits: 32, reset: 0, kind: Kind::Counter };
/// Took a response.
pub const ENDPOINT_RESPONSE: Register = Register { name: "ENDPOINT_RESPONSE", at: 0xc94, bits: 32, reset: 0, kind: Kind::Counter };

/// All of them, by address.
pub const ALL: &[Register] = &[
    BEAT_BYTES, PLANES, QPS, WINDOW,
    PROFILES, EVS, SENDS, RECEIVES,
    IMMEDIATES, REGIONS, READS, STAGING_BYTES,
    RX_BYTES, RECORDS,
    NOW, QP_LIMIT, COMMAND_STATUS, QP_STATE,
    EV_STATE, EV_SCORE,
    COMMAND,
    ENABLE, CYCLES_PER_TICK, PLANE_CREDITS, QPN_BASE,
    MAC, IPV4, IPV6, UDP_PORT,
    HOP_LIMIT, CONTROL_PKEY, ENTROPY_SWAP, NACK_BEYOND_WINDOW,
    DSCP_NO_TRIM, DSCP_TRIMMABLE, DSCP_RETX, DSCP_TRIMMED,
    DSCP_TRIMMED_LASTHOP, DSCP_CONTROL, PORT_STATUS_PERIOD, PORTS_FROM_ZERO,
    ENDPOINT_SERVICE_TIME, PACKET_INTERVAL,
    QP_PROFILE, QP_SEED, QP_SPRAY_MODE, QP_MIN_ACTIVE,
    QP_PROBE_PERIOD, QP_EV_EVENTS, QP_ACTIVE_ROWS, QP_SCOUT_PERIOD,
    QP_DOMAIN,
    QP_PEER_QPN, QP_PEER_MAC, QP_PEER_IP, QP_ENVELOPE,
    QP_USID_TEMPLATE, QP_SEGMENT_TEMPLATE, QP_PKEY, QP_PMTU,
    QP_TIMESTAMPS, QP_DYNAMIC_MPR, QP_PEER_TRIM_NACK, QP_RQ_PSN,
    QP_RQ_MSN, QP_MPR_DEST, QP_MAX_WIMM_DEST, QP_SACK_THRESHOLD,
    QP_TRIM_NACK, QP_SERVICE_TIME, QP_PENALTY, QP_AUTO_PENALTY,
    QP_RESTORE_CWND, QP_BUSY, QP_UDP_PORT, QP_CONTROL_PKEY,
    QP_ENTROPY_ORDER, QP_PORT_NUMBERING,
    QP_SQ_PSN, QP_SQ_MSN, QP_SQ_RQMSN, QP_MPR,
    QP_MAX_WIMM, QP_TIMEOUT, QP_LINEAR_RETRIES, QP_EXPONENTIAL_RETRIES,
    QP_FAST_LOSS_AGE, QP_FAST_LOSS_GAP, QP_CWND, QP_NSCC,
    QP_PEER_SACK_THRESHOLD, QP_PEER_SERVICE_TIME,
    CC_BASE_RTT, CC_TARGET, CC_WINDOW_PER_TICK, CC_ALPHA,
    CC_FI, CC_FI_SCALE, CC_FAST_DELAY, CC_ETA,
    CC_GAMMA, CC_MAX_MD_JUMP, CC_AVERAGE_SHIFT, CC_ADJUST_BYTES,
    CC_ADJUST_PERIOD, CC_QA_ENABLE, CC_QA_GATE, CC_QA_THRESHOLD,
    CC_MAX_WND,
    PROFILE_EVS, EV_INDEX, EV_UDP_PORT, EV_FLOW_LABEL,
    EV_USID, EV_SEGMENT, FIELD_TARGET, FIELD_SOURCE,
    FIELD_SHIFT, FIELD_WIDTH, FIELD_MIN, FIELD_MAX,
    DENIED_PORTS, ENDPOINT_ID, PORT_MAC, PORT_NEXT_HOP,
    REGION_KEY, REGION_BASE, REGION_LENGTH, REGION_REMOTE_WRITE,
    REGION_DOMAIN,
    RX_REQUEST, RX_FEEDBACK, RX_DISABLED, RX_BAD_FRAME,
    RX_OVERSIZE, RX_NOT_MRC, RX_NOT_OURS, RX_BAD_ICRC,
    RX_MALFORMED, RX_ENDPOINT, RX_UNKNOWN_QP, RX_OVERFLOW,
    RX_WRONG_SOURCE, RX_WRONG_OPCODE, RX_BAD_CHECKSUM, RX_NOT_CONNECTED,
    REQUEST_IN_ORDER, REQUEST_OUT_OF_ORDER, REQUEST_DUPLICATE, REQUEST_BEYOND_WINDOW,
    REQUEST_TRIMMED, REQUEST_PROBE, REQUEST_NOT_READY, REQUEST_BAD_PKEY,
    REQUEST_NO_BUFFER, REQUEST_REFUSED, REQUEST_BUSY,
    REPLY_QUIET, REPLY_SACK, REPLY_NAK,
    NACK_SENT_TRIMMED, NACK_SENT_TRIMMED_LASTHOP, NACK_SENT_NO_PKT_BUFFER, NACK_SENT_PSN_OOR_WINDOW,
    NACK_SENT_NO_BITMAP, NACK_SENT_NO_RESOURCE,
    REQUESTER_POSTED, REQUESTER_REFUSED, REQUESTER_NEW, REQUESTER_RESEND,
    REQUESTER_NUDGE, REQUESTER_SENT, REQUESTER_PUT_BACK, REQUESTER_SACK,
    REQUESTER_ACK, REQUESTER_NAK, REQUESTER_IGNORED, REQUESTER_TIMEOUT,
    REQUESTER_FAST_LOSS, REQUESTER_GAVE_UP, REQUESTER_FAILED, REQUESTER_COMPLETED,
    NACK_TRIMMED, NACK_TRIMMED_LASTHOP, NACK_RETRY, NACK_STALE,
    NACK_RESERVED, NACK_FATAL, NACK_GAVE_UP,
    SPRAY_DATA, SPRAY_CONTROL, SPRAY_PROBE, SPRAY_SKIPPED,
    SPRAY_PUT_BACK, SPRAY_DROPPED, SPRAY_SCOUT,
    SCORE_CLEAN, SCORE_MARKED, SCORE_TRIMMED, SCORE_DEMOTED,
    SCORE_SPARED, SCORE_RESTORED, SCORE_SCOUTED, SCORE_BLAMED,
    CC_HOLD, CC_PROPORTIONAL_INCREASE, CC_FAST_INCREASE, CC_FAIR_INCREASE,
    CC_DECREASE, CC_QUICK_ADAPT, CC_TRIM, CC_NACK,
    CC_LOSS,
    ENDPOINT_PROBED, ENDPOINT_ANNOUNCED, ENDPOINT_ANSWERED, ENDPOINT_ANSWERED_DIRECTLY,
    ENDPOINT_UNANSWERED, ENDPOINT_RESPONSE,
];
