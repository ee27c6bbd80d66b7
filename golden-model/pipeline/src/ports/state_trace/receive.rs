//! The entries of the queues that follow RX, as the state trace shows them. A field that an entry's
//! kind does not use is 0.

use mrc_protocol::bundle;

const PENDING: &[(u8, &str)] = &[(0, "RESET"), (1, "WRITE"), (2, "ACK"), (3, "COMPLETION")];

bundle! {
    /// A SACK, NACK or ACK, received or to be sent; or a probe or an endpoint frame to be sent. In
    /// the frames queue it has no `qp`, `generation` or `plane`.
    ControlEntry {
        /// The slot.
        qp: u16 = 12,
        /// The slot's generation.
        generation: u8 = 8,
        /// The plane on which a reply's request arrived.
        plane: u8 = 3,
        /// The P_Key of a received ACK.
        pkey: u16 = 16,
        /// The framer adds the time of sending to `timestamp`.
        stamped: bool = 1,
        /// The UDP length that a trim NACK is sent with.
        trimmed_udp_length: u16 = 16,
        /// `bth.opcode`.
        opcode: u8 = 8,
        /// `seth.cack_psn`, `neth.nack_psn`, an ACK's `bth.psn`, or an endpoint frame's id.
        psn: u32 = 24,
        /// `bth.rtx`.
        rtx: bool = 1,
        /// `seth.mpr`, `neth.nack_reason`, `aeth.syndrome`, or an endpoint frame's `op`.
        code: u8 = 8,
        /// The entropy that is reflected, or a port mask.
        entropy: u32 = 32,
        /// The timestamp that is reflected.
        timestamp: u16 = 16,
        /// `seth.m`.
        m: u8 = 2,
        /// `seth.pr`.
        pr: bool = 1,
        /// `seth.ack_psn_offset`, or a probe's id.
        ack_psn_offset: u16 = 16,
        /// `seth.sack_offset`.
        sack_offset: u16 = 16,
        /// `seth.sack_bitmap`.
        bitmap: u64 = 64,
        /// `cc_state.ooo_count`.
        ooo_count: u16 = 15,
        /// `cc_state.rcv_cwnd_pen`.
        penalty: u8 = 7,
        /// `cc_state.restore_cwnd`.
        restore: bool = 1,
        /// `cc_state.rcvd_bytes` or `aeth.msn`.
        count: u32 = 24,
    }
}

bundle! {
    /// A write packet or a probe, for the responder.
    RequestEntry {
        /// The slot.
        qp: u16 = 12,
        /// The slot's generation.
        generation: u8 = 8,
        /// The plane on which the packet arrived.
        plane: u8 = 3,
        /// `bth.opcode`.
        opcode: u8 = 8,
        /// `bth.psn`.
        psn: u32 = 24,
        /// `bth.pkey`.
        pkey: u16 = 16,
        /// The AR bit.
        ack_request: bool = 1,
        /// `bth.rtx`.
        rtx: bool = 1,
        /// `bth.se`.
        solicited: bool = 1,
        /// The packet was trimmed.
        trimmed: bool = 1,
        /// The last switch trimmed the packet.
        last_hop: bool = 1,
        /// The packet is ECN-marked.
        marked: bool = 1,
        /// The entropy of the packet's path.
        entropy: u32 = 32,
        /// `udp.length`.
        udp_length: u16 = 16,
        /// The packet's timestamp.
        timestamp: u16 = 16,
        /// The timestamp's `tsr`.
        tsr: bool = 1,
        /// The low bits of `now` at the verdict.
        arrival_time: u16 = 16,
        /// A probe's id.
        probe_id: u16 = 16,
        /// `reth.va`.
        remote_address: u64 = 64,
        /// `reth.rkey`.
        rkey: u32 = 32,
        /// `reth.dmalen`.
        dmalen: u32 = 32,
        /// The immediate.
        immediate: u32 = 32,
        /// The bytes of payload.
        length: u16 = 13,
        /// The RX buffer had no room for the payload.
        no_buffer: bool = 1,
        /// The words kept in the RX buffer.
        words: u8 = 7,
    }
}

bundle! {
    /// An endpoint frame that has arrived. A response has only the fields as far as `plane`.
    EndpointEntry {
        /// The frame is a response.
        is_response: bool = 1,
        /// The operation is an EV probe.
        is_ev_probe: bool = 1,
        /// The operation's id.
        id: u16 = 16,
        /// A request's timestamp, or a response's round trip in ticks.
        timestamp: u16 = 16,
        /// The plane on which the frame arrived.
        plane: u8 = 3,
        /// `erth.port_status_mask`.
        port_mask: u32 = 32,
        /// The timestamp's `tsr`.
        tsr: bool = 1,
        /// The low bits of `now` at the verdict.
        arrival_time: u16 = 16,
        /// The Ethernet source.
        source_mac: u64 = 48,
        /// The inner header is IPv4.
        is_ipv4: bool = 1,
        /// The IP source.
        source: u128 = 128,
        /// The UDP source port.
        udp_port: u16 = 16,
        /// The UDP destination port.
        destination_port: u16 = 16,
        /// The low bits of the flow label.
        flow_label: u16 = 16,
        /// `bth.pkey`.
        pkey: u16 = 16,
    }
}

bundle! {
    /// What the placer is to do with a payload.
    PlacementEntry {
        /// The payload is not written.
        discard: bool = 1,
        /// The words to free in the RX buffer.
        words: u8 = 7,
        /// Where the payload is written.
        address: u64 = 64,
        /// The bytes of payload.
        length: u16 = 13,
    }
}

bundle! {
    /// What the retirer holds until the memory writes before it are done.
    PendingEntry {
        /// The kind of entry.
        kind: u8 = 2 named PENDING,
        /// The slot.
        qp: u16 = 12,
        /// The slot's generation, for a write or an ACK.
        generation: u8 = 8,
        /// The plane on which the request arrived.
        plane: u8 = 3,
        /// The PSN of a write or an ACK.
        psn: u32 = 24,
        /// The write was a retransmission.
        rtx: bool = 1,
        /// The entropy of the write's path.
        entropy: u32 = 32,
        /// The timestamp that a NACK of the write reflects.
        timestamp: u16 = 16,
        /// The framer adds the time of sending to `timestamp`.
        stamped: bool = 1,
        /// `aeth.syndrome`.
        syndrome: u8 = 8,
        /// `aeth.msn`.
        msn: u32 = 24,
        /// The receive is flushed.
        flushed: bool = 1,
        /// The receive's id.
        wr_id: u64 = 64,
        /// The bytes in the message.
        length: u32 = 32,
        /// The immediate.
        immediate: u32 = 32,
        /// The sender asked for an event.
        solicited: bool = 1,
    }
}

bundle! {
    /// The queues of the receive path that were popped.
    ReceivePops {
        /// `requester` took an entry.
        feedback_popped: bool = 1,
        /// `responder` took an entry.
        request_popped: bool = 1,
        /// `endpoint` took an entry.
        endpoint_popped: bool = 1,
        /// `sprayer` took an entry.
        reply_popped: bool = 1,
        /// `placer` took an entry.
        placement_popped: bool = 1,
        /// `retirer` took an entry.
        pending_popped: bool = 1,
        /// `sprayer` took an entry.
        ack_popped: bool = 1,
    }
}
