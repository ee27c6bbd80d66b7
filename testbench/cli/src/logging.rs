//! Sends the `tracing` events that `-v` and `MRC_LOG` choose to standard error.

use std::env;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::output::Stderr;

/// The level for each count of `-v`.
const LEVELS: [LevelFilter; 4] = [
    LevelFilter::WARN,
    LevelFilter::INFO,
    LevelFilter::DEBUG,
    LevelFilter::TRACE,
];
/// The top-level targets that anything logs to.
const TARGETS: [&str; 6] = ["block", "driver", "frame", "rtl", "work", "mrc"];

/// Starts the log. `MRC_LOG` sets the level of the targets that it names, and `verbosity` the rest.
pub fn start(verbosity: u8) -> Result<(), String> {
    let setting = env::var_os("MRC_LOG").unwrap_or_default();
    let setting = setting.to_string_lossy().replace(' ', "");
    let refuse = |cause| {
        let setting = mrc_text::one_line(&setting);
        format!(
            "MRC_LOG is `{setting}`: {cause}; write it like `frame,block::requester,work=debug`"
        )
    };
    let mut filter = Targets::new().with_default(LEVELS[usize::from(verbosity).min(3)]);
    for directive in setting.split(',').filter(|it| !it.is_empty()) {
        let chosen: Targets = (directive.parse()).map_err(|error| refuse(format!("{error}")))?;
        if let Some(level) = chosen.default_level() {
            filter = filter.with_default(level);
        }
        for (target, level) in &chosen {
            if !TARGETS.iter().any(|known| target.starts_with(known)) {
                return Err(refuse(format!(
                    "`{target}` is none of {}",
                    TARGETS.join(", ")
                )));
            }
            filter = filter.with_target(target, level);
        }
    }
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(|| Stderr)
        .with_level(false)
        .log_internal_errors(false)
        .without_time();
    tracing_subscriber::registry()
        .with(lines)
        .with(filter)
        .init();
    Ok(())
}
