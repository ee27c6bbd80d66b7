//! The driver, against the model.

use mrc_host::{Error, Host, HostConfig, QpAttributes, Settings, Stall, Stalls};
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};
use mrc_registers::{QpState, map};

fn nic() -> Nic {
    Nic::new(&Config::ASIC800).unwrap()
}

fn enabled(config: &HostConfig) -> Host<Nic> {
    let mut host = Host::new(nic(), config, 1);
    host.enable(&Settings::default());
    host.check_sizes().unwrap();
    host
}

#[test]
fn a_qp_goes_to_rts_and_back_over_a_stalling_bus() {
    let stalls = Stalls::all(Stall {
        chance: 0.5,
        after_valid: true,
        ..Stall::default()
    });
    let mut host = enabled(&HostConfig {
        stalls,
        ..HostConfig::default()
    });
    let mut attributes = QpAttributes::default();
    attributes.rtr.peer_ip = 0x1111_2222_3333_4444_5555_6666_7777_8888;
    let qp = host.create_qp();
    host.connect(qp, &attributes);
    assert_eq!(host.qp_state(qp), Ok(QpState::Rts));
    assert_eq!(host.read(map::QP_PEER_IP), Ok(attributes.rtr.peer_ip));
    host.reset_qp(qp);
    assert_eq!(host.qp_state(qp), Ok(QpState::Reset));
    assert!(host.stalls() > 20);
}

#[test]
fn sixty_four_qps_take_under_a_hundred_cycles_each() {
    let mut host = enabled(&HostConfig::default());
    let mut attributes = QpAttributes::default();
    for _ in 0..64 {
        let qp = host.create_qp();
        attributes.rtr.peer_qpn = qp.qpn;
        host.connect(qp, &attributes);
    }
    assert_eq!(host.read(map::QP_LIMIT), Ok(64));
    assert!(host.cycle() < 6400, "{} cycles", host.cycle());
}

#[test]
fn a_refusal_names_its_cause() {
    let mut host = enabled(&HostConfig::default());
    let mut attributes = QpAttributes::default();
    attributes.rts.timeout = 25;
    let qp = host.create_qp();
    host.connect(qp, &attributes);
    assert_eq!(
        host.settle(),
        Err(Error::Refused("QP_RTS 0: BAD_OPERAND".into()))
    );

    let mut host = enabled(&HostConfig::default());
    host.set(map::QP_SQ_PSN, 1 << 24);
    assert_eq!(
        host.settle(),
        Err(Error::Refused("0x1000000 for QP_SQ_PSN".into()))
    );
}

/// A NIC that claims the sizes of another.
struct Mislabelled(Nic);

impl Engine for Mislabelled {
    fn config(&self) -> &Config {
        &Config::FPGA100
    }

    fn outputs(&self) -> &Outputs {
        Engine::outputs(&self.0)
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        Engine::step(&mut self.0, inputs)
    }
}

#[test]
fn a_nic_with_the_wrong_sizes_is_detected() {
    let mut host = Host::new(Mislabelled(nic()), &HostConfig::default(), 1);
    let expected = Error::Size {
        name: "BEAT_BYTES",
        found: 128,
        expected: 64,
    };
    assert_eq!(host.check_sizes(), Err(expected));
}
