//! `--waves` and the options that go with it.

use std::error::Error;
use std::ops::Range;

use mrc_lockstep::{EngineKind, WaveRequest, Waves};
use mrc_text::Count;

use crate::target::TargetArgs;

/// Of many vectors, or of the runs of a sweep, only this many failures are replayed for a waveform.
/// The `replay` command of any other leaves its own.
pub const MAX_REPLAYS: usize = 8;

#[derive(clap::Args)]
pub struct WaveArgs {
    /// Write the RTL's signals and the model's pins as FST to the --out folder, even if the run
    /// passes
    #[arg(long)]
    waves: bool,

    /// Like --waves, for only these NICs, as in 0,3
    #[arg(long, value_name = "NICS", value_delimiter = ',')]
    wave_nics: Vec<usize>,

    /// Like --waves, for these cycles since reset, as in 5000..6000 or 5000.. [default: 100,000
    /// of them, from 0]
    #[arg(long, value_name = "FIRST..LAST", value_parser = cycles)]
    wave_cycles: Option<Range<u64>>,

    /// Like --waves, for only these instances and all below them, as in requester,sprayer.picker
    #[arg(long, value_name = "INSTANCES", value_delimiter = ',')]
    wave_scope: Vec<String>,

    /// Do not replay a failure for its waveform
    #[arg(long, conflicts_with_all = ["waves", "wave_nics", "wave_cycles", "wave_scope"])]
    no_waves: bool,
}

impl WaveArgs {
    /// The waveforms to leave, in a job in which the NICs `on_rtl` take the engine of `target`.
    pub fn waves(
        &self,
        target: &TargetArgs,
        on_rtl: impl IntoIterator<Item = usize>,
    ) -> Result<Waves, Box<dyn Error>> {
        let is_narrowed =
            !self.wave_nics.is_empty() || self.wave_cycles.is_some() || !self.wave_scope.is_empty();
        if self.no_waves {
            return Ok(Waves::Never);
        } else if !self.waves && !is_narrowed {
            return Ok(Waves::OnFailure);
        }
        EngineKind::Rtl.check_built()?;
        if target.engine == EngineKind::Model {
            return Err(
                "a waveform shows the RTL, which --engine model does not run\n  \
                 fix: use --engine lockstep, which gives the same run"
                    .into(),
            );
        }
        let on_rtl = Vec::from_iter(on_rtl);
        if let Some(nic) = self.wave_nics.iter().find(|nic| !on_rtl.contains(nic)) {
            return Err(format!(
                "--wave-nics names NIC {nic}, which does not run on the RTL\n  \
                 fix: name one that the scenario's `lockstep` key takes; a vector has only NIC 0"
            )
            .into());
        }
        Ok(Waves::Always(WaveRequest {
            nics: self.wave_nics.clone(),
            cycles: self.wave_cycles.clone(),
            scopes: mrc_lockstep::find_wave_scopes(&target.config.config(), &self.wave_scope)?,
        }))
    }
}

/// Reads `FIRST..LAST`, of which either may be left out.
fn cycles(text: &str) -> Result<Range<u64>, String> {
    let (first, last) = (text.split_once("..")).ok_or("use a range, as in 5000..6000")?;
    let number = |text: &str| match text.trim() {
        "" => Ok(None),
        text => text.parse().map(|Count(cycle)| Some(cycle)),
    };
    let first = number(first)?.unwrap_or(0);
    match number(last)? {
        None => Ok(first..first.saturating_add(WaveRequest::DEFAULT_CYCLES)),
        Some(last) if last >= first => Ok(first..last.saturating_add(1)),
        Some(_) => Err("the last cycle comes before the first".into()),
    }
}

#[test]
fn a_range_of_cycles_includes_its_last_and_may_lack_either_end() {
    assert_eq!(cycles("5..7"), Ok(5..8));
    assert_eq!(cycles("..7"), Ok(0..8));
    assert_eq!(cycles("5.."), Ok(5..100_005));
    for bad in ["5", "7..5", "a..b", "-1..3"] {
        assert!(cycles(bad).is_err(), "{bad}");
    }
}
