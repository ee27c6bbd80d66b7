//! Builds an [`Outline`]. A construct that cannot be translated is an [`Obstacle`], and is never
//! left out.

use std::time::Duration;

use super::evaluate::FieldValue;
use super::proxy::Coroutine;
use super::state::RunState;
use super::stop::Stop;
use crate::format::condition::Condition;
use crate::format::expr::{Expr, Operator};
use crate::format::field::{Derived, Field, Subject};
use crate::format::step::{Action, Check, Expectation, Inject, Step, Window};
use crate::outline::{self as plain, Obstacle, Operand, Outline};
use crate::{Device, Vector};

impl Vector {
    /// Sets `device` up as [`run`](Self::run) would with this seed, and works out the script
    /// without playing it. The device gets no work or frame, and is never advanced.
    pub fn outline(&self, device: &mut dyn Device, seed: u64) -> Result<Outline, Obstacle> {
        let (vector, profile) = (&self.parsed(), device.profile());
        let set_up =
            async |device| RunState::set_up(vector, &device, profile, vector.rng(seed)).await;
        let mut state = Coroutine::new(device.now(), set_up).play_on(device)?;
        if vector.header.qps > 1 {
            return unsupported("a second QP");
        }
        let mut steps = Vec::new();
        for step in &vector.steps {
            let line = step.place.line();
            let outlined = state.outline(step, steps.len());
            steps.push((line, outlined.map_err(|obstacle| at(line, obstacle))?));
        }
        let shortages = vector.header.inconclusive_on.iter();
        Ok(Outline {
            qp: state.qp,
            connection: state.connection,
            inconclusive_on: shortages.map(|&reason| reason as u8).collect(),
            answers_probes: vector.header.peer.answer_probes,
            steps,
        })
    }
}

impl From<Stop> for Obstacle {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Skipped(skip_reason) => Self::Skipped(skip_reason),
            Stop::Fault(cause) => Self::Fault(cause),
            _ => Self::Interactive("it uses a field of what the device sends".into()),
        }
    }
}

fn at(line: usize, mut obstacle: Obstacle) -> Obstacle {
    use Obstacle::*;
    let (Interactive(why) | Skipped(why) | Unsupported(why) | Fault(why)) = &mut obstacle;
    *why = format!("line {line}: {why}");
    obstacle
}

fn unsupported<T>(what: &str) -> Result<T, Obstacle> {
    Err(Obstacle::Unsupported(format!(
        "{what} cannot be translated"
    )))
}

#[allow(unreachable_patterns, reason = "the format grows")]
impl RunState {
    fn outline(&mut self, step: &Step, index: usize) -> Result<plain::Step, Obstacle> {
        Ok(match &step.action {
            _ if step.count.is_some() => return unsupported("`count`"),
            Action::Expect(expect) if expect.acknowledge.is_some() => {
                let why = "the peer must acknowledge what the device sends";
                return Err(Obstacle::Interactive(why.into()));
            }
            Action::Expect(expect) if expect.last => return unsupported("`last`"),
            Action::Post(post) => {
                let work = self.work_for(post)?;
                let span = post.write.as_ref().and(self.outbound.posted.last());
                plain::Step::Post(work, span.map(|span| span.first_psn.get()))
            }
            Action::Inject(inject) => self.outline_inject(inject, index)?,
            Action::Wait(time) => plain::Step::Wait(self.fixed_duration(time)?),
            Action::Expect(expect) => plain::Step::Expect {
                expectation: self.outline_expectation(&expect.expectation, step.repetition)?,
                repetition: step.repetition,
                capture: expect.capture.clone(),
                checks: self.outline_checks(&expect.checks)?,
            },
            Action::ExpectNone(expectation) => {
                plain::Step::ExpectNone(self.outline_expectation(expectation, 1)?)
            }
            Action::Inspect(window, checks) => {
                let window = self.outline_window(window, 1)?;
                plain::Step::Inspect(window, self.outline_checks(checks)?)
            }
            Action::Host(_) => return unsupported("a `host` action"),
            _ => return unsupported("this kind of step"),
        })
    }

    fn outline_inject(&mut self, inject: &Inject, index: usize) -> Result<plain::Step, Obstacle> {
        let name = inject.subject.name();
        if inject.reply_to.is_some() || matches!(inject.subject, Subject::Sack | Subject::Nack) {
            let why = format!("the {name} must reflect a packet that the device sends");
            return Err(Obstacle::Interactive(why));
        }
        let is_fixed = [Subject::Write, Subject::Ack, Subject::Probe].contains(&inject.subject);
        if !is_fixed && !inject.subject.is_endpoint_operation() {
            return unsupported(&format!("an injected {name}"));
        }
        let (packet, bytes) = self.compose(inject, None)?;
        // No clock runs, so the step's index serves to tell this arrival from earlier ones.
        let (plane, psn, stamp) = (packet.plane, packet.psn(), index as u64);
        self.injected(inject, packet, Duration::from_nanos(stamp));
        let arrival = self.inbound.latest_arrival(psn);
        let arrival = arrival.filter(|it| it.at == Duration::from_nanos(stamp));
        let gap = inject.gap.as_ref().map(|gap| self.fixed_duration(gap));
        Ok(plain::Step::Inject {
            plane,
            bytes,
            capture: inject.capture.clone(),
            arrival: arrival.map(|it| (psn.get(), it.is_legal)),
            gap: gap.transpose()?,
        })
    }

    fn outline_expectation(
        &self,
        expectation: &Expectation,
        windows: u32,
    ) -> Result<plain::Expectation, Obstacle> {
        let test = |(field, condition): &(Field, Condition)| self.outline_test(*field, condition);
        Ok(plain::Expectation {
            subject: expectation.subject.name(),
            matches: expectation
                .matches
                .iter()
                .map(test)
                .collect::<Result<_, _>>()?,
            window: self.outline_window(&expectation.window, windows)?,
            rule: expectation.rule.clone(),
        })
    }

    fn outline_window(&self, window: &Window, count: u32) -> Result<plain::Window, Obstacle> {
        Ok(plain::Window {
            from: window.from.clone(),
            length: self.fixed_duration(&window.length)?.saturating_mul(count),
        })
    }

    fn outline_checks(&self, checks: &[Check]) -> Result<Vec<plain::Check>, Obstacle> {
        let mut outlined = Vec::new();
        for check in checks {
            let test = self.outline_test(check.field, &check.condition)?;
            let with = |any_of| plain::Check {
                rule: check.rule.clone(),
                line: check.place.line(),
                test: plain::Test {
                    any_of,
                    ..test.clone()
                },
            };
            match (check.field, &check.condition) {
                (Field::Derived(Derived::Placed), Condition::Psns(set)) => {
                    for psn in self.psns(set)? {
                        let (message, bytes, payload) = self.peer_packet(psn)?;
                        let region = self.memory.buffer(message.region).region;
                        let address = region.address + bytes.start as u64;
                        outlined.push(with(vec![plain::Condition::Holds(address, payload)]));
                    }
                }
                _ => outlined.push(with(test.any_of.clone())),
            }
        }
        Ok(outlined)
    }

    fn outline_test(&self, field: Field, condition: &Condition) -> Result<plain::Test, Obstacle> {
        let choices = match condition {
            Condition::AnyOf(choices) => choices.as_slice(),
            only => std::slice::from_ref(only),
        };
        let choices = choices.iter().map(|choice| self.outline_condition(choice));
        Ok(plain::Test {
            field: field.name(),
            range: field.range(),
            wraps: field.modulus().is_some(),
            any_of: choices.collect::<Result<_, _>>()?,
        })
    }

    fn outline_condition(&self, condition: &Condition) -> Result<plain::Condition, Obstacle> {
        use plain::Condition::*;
        Ok(match condition {
            Condition::Compare(relation, expr) => Compare(relation.1, self.operand(expr)?),
            Condition::Between(low, high) => Between(self.operand(low)?, self.operand(high)?),
            Condition::Present => Present,
            Condition::Absent => Absent,
            Condition::Truthful => Truthful,
            Condition::Psns(set) => Psns(self.psns(set)?.iter().map(|psn| psn.get()).collect()),
            _ => return unsupported("this kind of condition"),
        })
    }

    fn fixed_duration(&self, expr: &Expr) -> Result<Duration, Obstacle> {
        match self.awaits_device(expr) {
            true => unsupported("a length of time that depends on an event"),
            false => Ok(self.duration(expr)?),
        }
    }

    /// Whether `expr` cannot be evaluated until the device runs. Only injected frames are among the
    /// captures, and even their times are not known yet.
    fn awaits_device(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Captured(_, Field::Derived(Derived::Time)) => true,
            Expr::Binary(left, _, right) => self.awaits_device(left) || self.awaits_device(right),
            other => self.evaluate(other) == FieldValue::Unknown,
        }
    }

    fn operand(&self, expr: &Expr) -> Result<Operand, Obstacle> {
        use Operand::{Captured, Number};
        let (left, operator, right) = match expr {
            _ if !self.awaits_device(expr) => match self.evaluate(expr) {
                FieldValue::Number(number) => return Ok(Number(number)),
                FieldValue::Other(value) => return Ok(Operand::Other(value)),
                _ => return unsupported("a comparison with an absent field"),
            },
            Expr::Captured(name, field) => return Ok(Captured(name.clone(), field.name(), 0)),
            Expr::Binary(left, operator, right) => (left, operator, right),
            _ => return unsupported("this kind of value"),
        };
        match (self.operand(left)?, operator, self.operand(right)?) {
            (Captured(name, field, a), Operator::Add, Number(b))
            | (Number(b), Operator::Add, Captured(name, field, a)) => {
                Ok(Captured(name, field, a.saturating_add(b)))
            }
            (Captured(name, field, a), Operator::Subtract, Number(b)) => {
                Ok(Captured(name, field, a.saturating_sub(b)))
            }
            _ => unsupported("more than adding a number to a captured field"),
        }
    }
}
