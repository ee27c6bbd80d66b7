//! A command is refused just if its index, its QP's state or an operand is wrong.

use mrc_model::Config;
use mrc_registers::*;

use crate::registers::{PSNS_PER_MPR, Registers, Stage};
use crate::violation::{Checked, require};

const MAX_TIMEOUT: u32 = 24;
const MAX_EXPONENTIAL_RETRIES: u32 = 25;
const MAX_FIELD_BITS: u32 = 16;

pub(crate) struct Commands {
    config: Config,
    /// The state that commands have given each slot. A connected QP may have failed since.
    states: Vec<QpState>,
    /// The key at each index of the region table.
    keys: Vec<Option<u32>>,
    /// The status of the latest command, if its QP had not failed and if it had.
    statuses: [CommandStatus; 2],
    queried: QpState,
    answered: u64,
    is_in_progress: bool,
}

/// A state, and what a failure would make of it.
fn or_failed(state: QpState) -> [QpState; 2] {
    match state {
        QpState::Rtr | QpState::Rts => [state, QpState::Error],
        _ => [state; 2],
    }
}

impl Commands {
    pub fn new(config: &Config) -> Self {
        Self {
            config: *config,
            states: Vec::new(),
            keys: vec![None; config.regions],
            statuses: [CommandStatus::Ok; 2],
            queried: QpState::Reset,
            answered: 0,
            is_in_progress: false,
        }
    }

    /// A number that rises with each command; `None` while one is in progress.
    pub fn edition(&self) -> Option<u64> {
        (!self.is_in_progress).then_some(self.answered)
    }

    /// The states that a slot may be in, if it exists.
    pub fn states(&self, slot: usize) -> Option<[QpState; 2]> {
        self.states.get(slot).copied().map(or_failed)
    }

    /// Whether a status register may hold `data`.
    pub fn may_show(&self, register: Register, data: u32) -> bool {
        match register {
            map::QP_LIMIT => data as usize == self.states.len(),
            map::COMMAND_STATUS => self.statuses.iter().any(|&it| it as u32 == data),
            map::QP_STATE => or_failed(self.queried).iter().any(|&it| it as u32 == data),
            _ => true,
        }
    }

    /// Takes a stage of the command `word`.
    pub fn take(&mut self, word: u32, stage: Stage, registers: &Registers) -> Checked {
        self.is_in_progress = stage == Stage::Written;
        if self.is_in_progress {
            return Ok(());
        }
        self.answered += 1;
        let (operation, index) = (u8::try_from(word as u16).ok(), (word >> 16) as usize);
        let operation = operation.and_then(Operation::from_code);
        let states = self.states(index).unwrap_or([QpState::Reset; 2]);
        self.statuses = states.map(|state| self.status(operation, index, state, registers));
        let is_done = stage == Stage::Done;
        require!(
            Registers,
            (self.statuses.iter()).any(|&it| is_done == (it == CommandStatus::Ok)),
            "{} {} for index {index}, whose status should be {}",
            if is_done { "carries out" } else { "refuses" },
            operation.map_or("an unknown command", Code::name),
            self.statuses[0].name()
        );
        if let Some(operation) = operation.filter(|_| is_done) {
            self.carry_out(operation, index, registers);
        }
        Ok(())
    }

    fn status(
        &self,
        operation: Option<Operation>,
        index: usize,
        state: QpState,
        registers: &Registers,
    ) -> CommandStatus {
        let key = registers.get(map::REGION_KEY);
        let collides = self.keys[self.place_of(key)].is_some_and(|it| it != key);
        match operation {
            _ if !registers.is_set(map::ENABLE) => CommandStatus::Disabled,
            None => CommandStatus::BadCommand,
            Some(it) if index >= self.indices(it) => CommandStatus::BadIndex,
            Some(it) if !starts_from(it, state) => CommandStatus::BadState,
            Some(it) if !self.has_sound_operands(it, registers) => CommandStatus::BadOperand,
            Some(Operation::RegionSet) if collides => CommandStatus::KeyCollision,
            Some(_) => CommandStatus::Ok,
        }
    }

    fn place_of(&self, key: u32) -> usize {
        key as usize % self.keys.len()
    }

    fn indices(&self, operation: Operation) -> usize {
        use Operation::*;
        match operation {
            QpReset => self.config.qps.min(self.states.len() + 1),
            ProfileSet | ProfileFill | ProfileAuto | ProfileField | EvSet | EvDeny | EvAllow => {
                self.config.profiles
            }
            PortSet => self.config.planes,
            PortDeny | RegionSet | RegionClear => 1,
            _ => self.states.len(),
        }
    }

    fn has_sound_operands(&self, operation: Operation, registers: &Registers) -> bool {
        use Operation::*;
        let (config, get) = (&self.config, |register| registers.get(register));
        let is_below = |register, limit| (get(register) as usize) < limit;
        let is_window = |mpr| (1..=config.window as u32 / PSNS_PER_MPR).contains(&get(mpr));
        let has_pmtu = registers.code::<Pmtu>(map::QP_PMTU).is_some();
        let can_receive =
            is_window(map::QP_MPR_DEST) && registers.code::<Busy>(map::QP_BUSY).is_some();
        match operation {
            QpInit => {
                is_below(map::QP_PROFILE, config.profiles)
                    && registers.code::<SprayMode>(map::QP_SPRAY_MODE).is_some()
            }
            QpRtr => {
                has_pmtu
                    && can_receive
                    && is_below(map::QP_MAX_WIMM_DEST, config.immediates + 1)
                    && (registers.code::<Envelope>(map::QP_ENVELOPE)).is_some()
                    && (registers.code::<QpEntropyOrder>(map::QP_ENTROPY_ORDER)).is_some()
                    && (registers.code::<QpPortNumbering>(map::QP_PORT_NUMBERING)).is_some()
            }
            QpRts => {
                has_pmtu
                    && is_window(map::QP_MPR)
                    && get(map::QP_TIMEOUT) <= MAX_TIMEOUT
                    && get(map::QP_EXPONENTIAL_RETRIES) <= MAX_EXPONENTIAL_RETRIES
            }
            QpUpdate => can_receive,
            EvQuery | EvSet | EvDeny | EvAllow | EvProbe => is_below(map::EV_INDEX, config.evs),
            ProfileSet => is_below(map::PROFILE_EVS, config.evs + 1),
            ProfileField => {
                let width = get(map::FIELD_WIDTH);
                (1..=MAX_FIELD_BITS).contains(&width)
                    && (get(map::FIELD_MIN)..1 << width).contains(&get(map::FIELD_MAX))
                    && registers.code::<FieldTarget>(map::FIELD_TARGET).is_some()
                    && registers.code::<FieldSource>(map::FIELD_SOURCE).is_some()
            }
            PortDeny => is_below(map::DENIED_PORTS, 1 << config.planes),
            RegionSet => {
                registers.wide(map::REGION_BASE) + registers.wide(map::REGION_LENGTH) <= 1 << 64
            }
            _ => true,
        }
    }

    fn carry_out(&mut self, operation: Operation, index: usize, registers: &Registers) {
        use Operation::*;
        let key = registers.get(map::REGION_KEY);
        let place = self.place_of(key);
        match operation {
            QpReset if index == self.states.len() => self.states.push(QpState::Reset),
            QpReset => self.states[index] = QpState::Reset,
            QpInit => self.states[index] = QpState::Init,
            QpRtr => self.states[index] = QpState::Rtr,
            QpRts => self.states[index] = QpState::Rts,
            QpError => self.states[index] = QpState::Error,
            QpQuery => self.queried = self.states[index],
            RegionSet => self.keys[place] = Some(key),
            RegionClear => _ = self.keys[place].take_if(|it| *it == key),
            _ => {}
        }
    }
}

fn starts_from(operation: Operation, state: QpState) -> bool {
    match operation {
        Operation::QpInit => state == QpState::Reset,
        Operation::QpRtr => state == QpState::Init,
        Operation::QpRts => state == QpState::Rtr,
        Operation::QpError => state != QpState::Reset,
        Operation::QpUpdate | Operation::EvProbe => matches!(state, QpState::Rtr | QpState::Rts),
        _ => true,
    }
}
