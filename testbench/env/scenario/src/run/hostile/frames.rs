//! Builds a hostile peer's frames, and corrupts some of them.

use fastrand::Rng;
use mrc_wire::*;

use super::allowed::{AllowedResources, PEER_IPV4, PEER_IPV6};
use super::rates::pick;

/// A header whose every bit is random.
pub fn random_header<H: Header>(random: &mut Rng) -> H {
    let bytes: Vec<u8> = (0..H::LEN).map(|_| random.u8(..)).collect();
    H::read(&bytes).expect("any bits are a header")
}

/// Headers from the peer, in any envelope. Now and then the IP version is not the QP's.
pub fn headers(
    random: &mut Rng,
    to: &AllowedResources,
    is_ipv4: bool,
    mut bth: Bth,
    transport: Transport,
) -> Headers {
    bth.pkey = 0xffff;
    let mut ip = match is_ipv4 != (random.u8(..32) == 0) {
        true => Ip::V4(Ipv4::new(PEER_IPV4, to.nic_ipv4)),
        false => Ip::V6(Ipv6::new(PEER_IPV6, to.nic_ipv6)),
    };
    ip.set_flow_label(random.u32(..1 << 20));
    let srv6 = random.bool().then(|| Srv6 {
        outer: Ipv6::new(PEER_IPV6, random.u128(..).into()),
        routing: random
            .bool()
            .then(|| SegmentRouting::new(random.u128(..).into(), 0)),
    });
    let eth = Eth::new(source_mac(random), Mac::new(1));
    Headers {
        eth,
        srv6,
        ip,
        udp: Udp::new(random.u16(..), pick(random, &[ROCE_PORT, ALTERNATE_PORT])),
        bth,
        transport,
    }
}

/// A random MAC address. One in 64 is a group address, which no sender should have.
fn source_mac(random: &mut Rng) -> Mac {
    let group_bit = u64::from(random.u8(..32) > 0) << 40;
    Mac::new(random.u64(..1 << 48) & !group_bit)
}

/// Transport headers of random bits, for an opcode.
pub fn any_transport(random: &mut Rng, opcode: Opcode) -> Transport {
    match opcode {
        Opcode::ACK => Transport::Ack(random_header(random)),
        Opcode::SACK => Transport::Sack(random_header(random), random_header(random)),
        Opcode::NACK => Transport::Nack(random_header(random)),
        Opcode::PROBE => Transport::Probe(*random_header::<Peth>(random).set_ftype(random.u8(..2))),
        Opcode::ENDPOINT_REQUEST => {
            let mut erth: Erth = random_header(random);
            erth.port_status_mask |= pick(random, &[0, !4, u32::MAX]);
            Transport::EndpointRequest(*erth.set_op(random.u8(..2)).set_ftype(random.u8(..2)))
        }
        Opcode::ENDPOINT_RESPONSE => {
            Transport::EndpointResponse(*random_header::<Eeth>(random).set_op(random.u8(..2)))
        }
        _ => Transport::Write(WriteHeaders {
            meth: random_header(random),
            tseth: random.bool().then(|| random_header(random)),
            reth: random_header(random),
            immdt: opcode.has_immediate().then(|| random_header(random)),
        }),
    }
}

/// Changes a frame. Its iCRC mostly stays good, so that the change gets past the parser.
pub fn mutate(random: &mut Rng, bytes: &mut Vec<u8>) {
    let Ok(layout) = Frame::parse(bytes).map(|frame| frame.layout()) else {
        return;
    };
    match random.u8(..16) {
        0 => return bytes.truncate(random.usize(1..=bytes.len())),
        1 => return bytes.resize(bytes.len() + pick(random, &[1, 4, 130, 4600]), 0xa5),
        2 => {
            let at = random.usize(..bytes.len());
            return bytes[at] ^= 1 << random.u8(..8);
        }
        _ => {}
    }
    let is_deep = random.u8(..4) > 0;
    let is_target = |field: &&Field| {
        let start = field.range(&layout).map(|range| range.start);
        let is_number = field
            .get(&layout, bytes)
            .is_some_and(|it| it.as_integer().is_some());
        is_number && field.width().is_some() && (!is_deep || start >= Some(layout.bth()))
    };
    let fields: Vec<&'static Field> = Field::all().iter().filter(is_target).collect();
    for _ in 0..random.u8(1..=2) {
        let field = pick(random, &fields);
        let old = field.get(&layout, bytes).and_then(|it| it.as_integer());
        let (old, width) = (old.unwrap_or(0), field.width().unwrap_or(1) as u32);
        let edge = pick(random, &[1, 1, 2, 63, 64, 127, 128, 512, 1024, 2048]);
        let (flipped, any) = (old ^ (1 << random.u32(..width)), random.i128(..));
        let new = pick(random, &[old + edge, old - edge, flipped, any, 0, -1]);
        let unused = 128 - width;
        let value = match field.kind() {
            Kind::Signed => Value::Signed(((new << unused) >> unused) as i64),
            _ => Value::Unsigned(((new << unused).cast_unsigned() >> unused) as u64),
        };
        field
            .set(&layout, bytes, &value)
            .expect("the value was cut to fit");
    }
    // New lengths may have moved the iCRC.
    let moved = Frame::parse(bytes).map_or(layout, |frame| frame.layout());
    moved.refresh_icrc(bytes);
}
