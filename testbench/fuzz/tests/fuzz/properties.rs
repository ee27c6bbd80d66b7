//! Each property finds a NIC that acts on another setting than its driver wrote, with no model.

use mrc_bench::{Check, Failure, Preset, Scenario};
use mrc_fuzz::options;
use mrc_lockstep::{EngineKind, Lockstep};
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};
use mrc_registers::{Register, map};

/// The model, with its inputs changed.
struct Misled<F> {
    nic: Nic,
    change: F,
}

impl<F: Fn(&mut Inputs)> Engine for Misled<F> {
    fn config(&self) -> &Config {
        self.nic.config()
    }

    fn outputs(&self) -> &Outputs {
        Engine::outputs(&self.nic)
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        let mut inputs = inputs.clone();
        (self.change)(&mut inputs);
        Engine::step(&mut self.nic, &inputs)
    }
}

/// Asserts that a scenario passes, and breaks a property with these words once `change` is made.
#[track_caller]
fn breaks(keys: &str, change: impl Fn(&mut Inputs) + Copy + Send + 'static, words: [&str; 2]) {
    let text = format!("format = 1\nnetwork.base_rtt = '1us'\nnetwork.paths = 2\n{keys}");
    let scenario = Scenario::parse("it.toml", text.as_bytes(), Preset::FPGA100).unwrap();
    let options = options(EngineKind::Model);
    assert_eq!(scenario.run(&options).unwrap().failure, None);
    let engines = [(); 2].map(|()| {
        let nic = Nic::new(&Config::FPGA100).unwrap();
        Lockstep::alone(Misled { nic, change }).into()
    });
    let failure = scenario.run_on(engines, &options).failure;
    let Some(Failure::Check { check, message, .. }) = failure else {
        panic!("{failure:?}");
    };
    let name = format!("property `{}`", words[0]);
    let is_named = message.contains(&name) && message.contains(words[1]);
    assert!(check == Check::Property && is_named, "{message}");
}

/// No host stalls here, so a write's address and data come in the same cycle. The driver writes
/// no value that a register already holds.
fn misread(register: Register, change: fn(u32) -> u32) -> impl Fn(&mut Inputs) + Copy {
    move |inputs| {
        if let (Some(aw), Some(w)) = (inputs.aw, &mut inputs.w)
            && aw.address == register.at
        {
            w.data = change(w.data);
        }
    }
}

const ONE_LOST: &str = "flow = [{ size = 64, count = 1 }]
    network.path = [{ data_loss = '100%', until = '5us' }]
    qp.timeout = 4";

#[test]
fn a_timer_is_neither_early_nor_late() {
    let (early, late) = (|it| it - 1, |it| it + 1);
    breaks(
        ONE_LOST,
        misread(map::QP_TIMEOUT, early),
        ["timers", "should wait"],
    );
    breaks(
        ONE_LOST,
        misread(map::QP_TIMEOUT, late),
        ["timers", "was idle"],
    );
}

#[test]
fn timeouts_and_nacks_use_just_the_retries_that_are_set() {
    let keys = |fault| {
        format!(
            "flow = [{{ size = 64, count = 1, fault = 'retries' }}]
             network.path = [{{ {fault} = '100%' }}]
             qp = {{ linear_retries = 2, exponential_retries = 0 }}"
        )
    };
    let retries = |change| misread(map::QP_LINEAR_RETRIES, change);
    breaks(
        &keys("data_loss"),
        retries(|it| it + 1),
        ["resends", "retries used"],
    );
    breaks(
        &keys("data_loss"),
        retries(|it| it - 1),
        ["resends", "gives up"],
    );
    breaks(
        &keys("trim"),
        retries(|it| it + 1),
        ["feedback", "not GAVE_UP"],
    );
}

const SKEWED: &str = "flow = [{ size = '16KiB', count = 4 }]
    network.skew = '5us'
    qp = { pmtu = 256, timeout = 9, fast_loss_age = '100us', fast_loss_gap = 1 }";

#[test]
fn a_packet_that_is_only_late_is_not_resent() {
    let hasty = misread(map::QP_FAST_LOSS_AGE, |_| 1);
    breaks(SKEWED, hasty, ["resends", "only late"]);
    // With the sender's own decisions unwatched, the run as a whole still shows the waste.
    let unwatched = format!("lockstep = [1]\n{SKEWED}");
    breaks(&unwatched, hasty, ["waste", "were resent"]);
}

#[test]
fn both_windows_are_obeyed() {
    let keys = |qp| {
        format!(
            "flow = [{{ size = '64KiB', count = 1 }}]
             network.skew = '20us'
             qp = {{ pmtu = 256, nscc = false, {qp} }}"
        )
    };
    let wider = |register| misread(register, |it| 2 * it);
    breaks(&keys("cwnd = 8000"), wider(map::QP_CWND), ["windows", ""]);
    breaks(&keys("window = 128"), wider(map::QP_MPR), ["windows", ""]);
    let narrow = keys("receive_window = 128");
    breaks(
        &narrow,
        wider(map::QP_MPR_DEST),
        ["responder", "window of 128"],
    );
}

#[test]
fn each_gain_of_nscc_is_as_it_was_set() {
    let keys = "flow = [{ size = '64KiB', count = 40 }]
        network.path = [{ rate = '4Gbps', queue = '10KiB', at = '20us', until = '150us' }]
        qp.pmtu = 1024";
    let operands = [
        map::CC_TARGET,
        map::CC_BASE_RTT,
        map::CC_ALPHA,
        map::CC_FI,
        map::CC_ETA,
        map::CC_FI_SCALE,
        map::CC_ADJUST_PERIOD,
    ];
    for operand in operands {
        println!("{}", operand.name);
        breaks(keys, misread(operand, |it| it / 2), ["congestion", ""]);
    }
}

#[test]
fn a_failed_path_is_left_and_comes_back() {
    let keys = "flow = [{ size = '8KiB', until = '20us' }]
        network.path = [{ planes = [0], paths = [0], failed = true, until = '10us' }]
        qp = { min_active = 2, probe_period = '500ns' }
        during = [{ until = '400us', expect.host.ev_bad = '>= 1' }]";
    breaks(
        keys,
        misread(map::QP_MIN_ACTIVE, |_| 8),
        ["paths", "spares"],
    );
    let never = misread(map::QP_PROBE_PERIOD, |_| 1 << 20);
    breaks(keys, never, ["healing", "still taken for bad"]);
}

#[test]
fn data_takes_every_allowed_ev_and_no_other() {
    let keys = "flow = [{ size = '64KiB', count = 4, at = '1us' }]
        qp = { pmtu = 1024, active_rows = 2 }";
    let one_row = misread(map::QP_ACTIVE_ROWS, |_| 1);
    breaks(keys, one_row, ["paths", "leaves the usable EV"]);
    let no_spares = misread(map::QP_ACTIVE_ROWS, |_| 2);
    let with_spares = keys.replace("active_rows = 2", "active_rows = 1");
    breaks(&with_spares, no_spares, ["paths", "a spare"]);
    let denying = format!("{keys}\naction = [{{ do.deny_evs = [2] }}]");
    let other_ev = misread(map::EV_INDEX, |it| it ^ 4);
    breaks(&denying, other_ev, ["paths", "picks EV 2"]);
}

#[test]
fn a_damaged_frame_is_not_taken() {
    let keys = "flow = [{ size = 64, count = 200 }]
        network.path = [{ corrupt = '20%' }]";
    let ignore_fcs = |inputs: &mut Inputs| inputs.rx.iter_mut().for_each(|rx| rx.bad = false);
    breaks(keys, ignore_fcs, ["frames", "not BAD_FRAME"]);
}

const ONE_WRITE: &str = "flow = [{ size = 64, count = 1 }]";

#[test]
fn a_sound_frame_is_not_dropped() {
    let spoil_fcs = |inputs: &mut Inputs| inputs.rx.iter_mut().for_each(|rx| rx.bad = rx.beat.last);
    breaks(ONE_WRITE, spoil_fcs, ["frames", "BAD_FRAME, not REQUEST"]);
}

#[test]
fn each_frame_has_the_addresses_that_were_set() {
    let locator = Register {
        at: map::QP_USID_TEMPLATE.at + 12,
        ..map::QP_USID_TEMPLATE
    };
    let fields = [
        (map::PORT_MAC, "eth.src"),
        (map::PORT_NEXT_HOP, "eth.dst"),
        (locator, "outer.dst"),
        (map::QP_PEER_IP, "ipv6.dst"),
        (map::EV_UDP_PORT, "udp.sport"),
        (map::QP_PEER_QPN, "bth.dqp"),
    ];
    for (register, field) in fields {
        breaks(
            ONE_WRITE,
            misread(register, |it| it ^ 0x40),
            ["frames", field],
        );
    }
}

#[test]
fn accesses_and_commands_are_answered_as_the_map_says() {
    let lose_a_strobe = |inputs: &mut Inputs| {
        (inputs.w.iter_mut().filter(|w| w.data == 0x7777)).for_each(|w| w.strobes = 7);
    };
    let poking = format!("{ONE_WRITE}\naction = [{{ do.write.QP_SEED = 0x7777 }}]");
    breaks(&poking, lose_a_strobe, ["registers", "refuses a write"]);
    let unknown = misread(map::COMMAND, |it| it | 0x100);
    breaks(ONE_WRITE, unknown, ["registers", "should be OK"]);
    let next_counter = |inputs: &mut Inputs| {
        let reads = inputs
            .ar
            .iter_mut()
            .filter(|it| it.address == map::RX_REQUEST.at);
        reads.for_each(|it| it.address = map::RX_FEEDBACK.at);
    };
    breaks(ONE_WRITE, next_counter, ["registers", "RX_REQUEST"]);
}

#[test]
fn sound_work_is_accepted() {
    let spoil_opcode = |inputs: &mut Inputs| inputs.work.iter_mut().for_each(|it| it.opcode = 3);
    breaks(ONE_WRITE, spoil_opcode, ["work", "not ACCEPTED"]);
}

#[test]
fn a_nack_follows_each_verdict_that_calls_for_one() {
    let keys = "flow = [{ size = '64KiB', count = 1 }]
        network.skew = '20us'
        nic.nack_beyond_window = true
        qp = { pmtu = 256, nscc = false, receive_window = 128 }";
    let silent = misread(map::NACK_BEYOND_WINDOW, |_| 0);
    breaks(keys, silent, ["responder", "NACK missing"]);
}
