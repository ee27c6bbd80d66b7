//! What passes through a NIC's ports, as `tracing` events.
//!
//! The targets are `driver`, `work`, `frame` and `block::NAME`. With logging off, a cycle pays for
//! one comparison.

use std::fmt;

use mrc_model::ports::{Bundle, Trace};
use mrc_model::{Inputs, Outputs};
use mrc_registers::{Code, Operation, map};
use tracing::level_filters::LevelFilter;
use tracing::{Level, Span, debug, trace};

use crate::mac::Frame;

/// Whether anything in a cycle may be logged.
#[inline]
pub(crate) fn is_on() -> bool {
    LevelFilter::current() >= Level::DEBUG
}

/// Runs `action` in the span of one `cycle` of the NIC whose span is `nic`.
#[cold]
pub(crate) fn in_cycle<T>(nic: &Span, cycle: u64, action: impl FnOnce() -> T) -> T {
    // A span at the top level survives any filter, and so labels the events of every target.
    tracing::error_span!(parent: nic, "cycle", n = cycle).in_scope(action)
}

/// Logs the cycle's transfers on the work ports, and each block's trace event.
#[cold]
pub(crate) fn ports(outputs: &Outputs, inputs: &Inputs) {
    macro_rules! transfers {
        ($($name:literal: $port:expr, $ready:expr;)*) => {$(
            if let Some(payload) = $port.filter(|_| $ready) {
                debug!(target: "work", "{} {}", $name, Fields(payload));
            }
        )*};
    }
    macro_rules! blocks {
        ($($block:ident),*) => {
            let Trace { $($block),* } = outputs.trace;
            $(if let Some(event) = $block {
                trace!(target: concat!("block::", stringify!($block)), "{}", Fields(event));
            })*
        };
    }
    transfers! {
        "post": inputs.work, outputs.work_ready;
        "result": outputs.result, inputs.result_ready;
        "completion": outputs.completion, inputs.completion_ready;
        "event": outputs.event, inputs.event_ready;
    }
    blocks! {
        rx_parser, responder, reorder_buffer, stub, nack, requester, congestion, endpoint,
        path_scorer, sprayer, srv6_insert
    }
}

/// Logs a frame that leaves the NIC (`direction` "tx") or reaches its RX port ("rx").
pub(crate) fn frame(direction: &str, Frame { plane, bad, bytes }: &Frame) {
    trace!(target: "frame", "{direction} plane={plane} {}{}", match mrc_wire::Frame::parse(bytes) {
        Ok(frame) => frame.to_string(),
        Err(error) => format!("{} bytes: {error}", bytes.len()),
    }, if *bad { ", with a bad FCS" } else { "" });
}

/// Logs a register write as it is issued.
pub(crate) fn register_write(address: u16, data: u32) {
    match Operation::from_code(data as u8).filter(|_| address == map::COMMAND.at) {
        Some(operation) => debug!(target: "driver", "{} {}", operation.name(), data >> 16),
        None => trace!(target: "driver", "{} = {data:#x}", register_name(address)),
    }
}

/// The name of the register that has a word at `address`, or else the address itself.
pub(crate) fn register_name(address: u16) -> String {
    let register = (map::ALL.iter()).find(|it| it.words().any(|(at, _)| at == address));
    register.map_or_else(|| format!("address {address:#x}"), |it| it.name.to_owned())
}

/// Shows a port's payload as `name=value` pairs, with codes by name.
struct Fields<B>(B);

impl<B: Bundle> fmt::Display for Fields<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (signal, value)) in B::SIGNALS.iter().zip(self.0.values()).enumerate() {
            write!(f, "{}{}=", if index == 0 { "" } else { " " }, signal.name)?;
            match signal.codes.iter().find(|it| u128::from(it.0) == value) {
                Some((_, name)) => f.write_str(name)?,
                None if signal.bits > 32 => write!(f, "{value:#x}")?,
                None => write!(f, "{value}")?,
            }
        }
        Ok(())
    }
}
