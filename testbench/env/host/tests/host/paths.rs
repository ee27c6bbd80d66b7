//! EV profiles, as they show on the wire.

use std::collections::BTreeSet;
use std::net::Ipv6Addr;

use mrc_host::{
    Activity, Ev, FormatError, FormatField, GeneratedField, Host, HostConfig, Qp, QpAttributes,
    Settings, Srv6Format,
};
use mrc_model::ports::Work;
use mrc_model::{Config, Nic};
use mrc_registers::{EvState, FieldSource, FieldTarget};
use mrc_wire::{Frame, Headers};

fn enabled() -> Host<Nic> {
    let nic = Nic::new(&Config::FPGA100).unwrap();
    let mut host = Host::new(nic, &HostConfig::default(), 1);
    host.enable(&Settings::default());
    host
}

fn connected(host: &mut Host<Nic>, usid_template: u128) -> Qp {
    let mut attributes = QpAttributes::default();
    attributes.rtr.usid_template = usid_template;
    let qp = host.create_qp();
    host.connect(qp, &attributes);
    qp
}

/// Sends `count` empty writes, and gives the plane and headers of each.
fn spray(host: &mut Host<Nic>, qp: Qp, count: usize) -> Vec<(u8, Headers)> {
    host.settle().unwrap();
    (0..count).for_each(|_| {
        host.post(Work {
            qpn: qp.qpn,
            ..Work::default()
        })
    });
    let mut sent = Vec::new();
    for _ in 0..4000 {
        host.step().unwrap();
        while let Some(seen) = host.poll() {
            if let Activity::Sent(frame) = seen.activity {
                host.return_credits(1 << frame.plane);
                sent.push((frame.plane, Frame::parse(&frame.bytes).unwrap().headers));
            }
        }
    }
    assert_eq!(sent.len(), count);
    sent
}

fn field(width: u32, init: u64, mask: u64) -> FormatField {
    FormatField { width, init, mask }
}

#[test]
fn a_qp_with_no_profile_gets_an_automatic_one() {
    let mut host = enabled();
    let qp = connected(&mut host, 0);
    let sent = spray(&mut host, qp, 64);
    let ports: BTreeSet<u16> = sent.iter().map(|(_, it)| it.udp.sport).collect();
    assert_eq!(ports.len(), 64);
    assert!(ports.first() >= Some(&0xc000));
}

#[test]
fn a_generated_profile_keeps_each_field_within_its_range() {
    let mut host = enabled();
    let entropy = |source, shift, min, max| GeneratedField {
        target: FieldTarget::Entropy,
        source,
        shift,
        width: 4,
        min,
        max,
    };
    let fields = [
        entropy(FieldSource::Plane, 16, 2, 5),
        entropy(FieldSource::Row, 20, 7, 9),
        entropy(FieldSource::Random, 0, 12, 14),
    ];
    let base = Ev {
        udp_port: 0xd0ff,
        flow_label: 0x123f,
        ..Ev::default()
    };
    host.set_generated_profile(0, 32, &base, &fields);
    let qp = connected(&mut host, 0);
    let (mut rows, mut labels) = (BTreeSet::new(), BTreeSet::new());
    for (plane, headers) in spray(&mut host, qp, 32) {
        assert_eq!(headers.udp.sport & 0xff0f, 0xd002 + u16::from(plane));
        rows.insert((headers.udp.sport >> 4) & 15);
        labels.insert(headers.ip.flow_label());
    }
    assert_eq!(rows, [7, 8, 9].into());
    assert_eq!(labels, [0x123c, 0x123d, 0x123e].into());
}

#[test]
fn a_format_spreads_an_ev_over_the_masks_of_the_address() {
    let fields = [
        field(32, 0xfcbb_bb00, 0),
        field(16, 0x1f0f, 0x0101),
        field(16, 0x2000, 0x00f0),
    ];
    let format = Srv6Format::new(&fields).unwrap();
    let ev = |bits| Ev {
        usid: format.ev_bits(bits).unwrap(),
        ..Ev::default()
    };
    let mut host = enabled();
    host.set_profile(0, &[ev(0b10_1010), ev(0b01_0001)]);
    let qp = connected(&mut host, format.template());
    let expected = ["fcbb:bb00:1f0e:20a0::", "fcbb:bb00:1e0f:2010::"];
    for (plane, headers) in spray(&mut host, qp, 4) {
        let expected: Ipv6Addr = expected[usize::from(plane)].parse().unwrap();
        assert_eq!(headers.srv6.unwrap().outer.dst, expected);
    }
}

#[test]
fn what_does_not_fit_a_format_is_refused() {
    let refusal = |fields: &[FormatField]| Srv6Format::new(fields).unwrap_err();
    assert_eq!(refusal(&[field(0, 0, 0)]), FormatError::Field(0));
    assert_eq!(
        refusal(&[field(8, 0, 0), field(4, 0, 16)]),
        FormatError::Field(1)
    );
    assert_eq!(refusal(&[field(64, 0, 0); 3]), FormatError::TooWide(2));
    let format = Srv6Format::new(&[field(8, 0, 0x81)]).unwrap();
    assert_eq!(format.ev_bits(4), Err(FormatError::Ev { ev: 4, bits: 2 }));
}

#[test]
fn a_denied_ev_reads_as_denied_until_it_is_allowed() {
    let mut host = enabled();
    let qp = connected(&mut host, 0);
    host.deny_ev(0, 5);
    assert_eq!(host.ev_state(qp, 5), Ok((EvState::Denied, 0)));
    host.allow_ev(0, 5);
    assert_eq!(host.ev_state(qp, 5), Ok((EvState::Good, 0)));
}
