//! Waveforms of the RTL: those that are asked for, and that of a failure, which a replay makes.

#[cfg(feature = "rtl")]
mod draft;
#[cfg(not(feature = "rtl"))]
#[path = "no_draft.rs"]
mod draft;
mod files;
#[cfg(feature = "rtl")]
mod hierarchy;
mod options;
mod recorder;
#[cfg(feature = "rtl")]
mod view;

pub use draft::find_wave_scopes;
pub use files::{WaveFiles, Waveform};
pub use options::{FailurePoint, WaveRequest, Waves};
pub use recorder::WaveRecorder;
