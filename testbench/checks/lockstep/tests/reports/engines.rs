//! Choosing and pairing engines.

use mrc_lockstep::{AnyEngine, BuildError, EngineKind, Lockstep};
use mrc_model::Config;

use crate::rig::{CONFIG, model};

#[test]
fn names_parse_in_any_case_and_a_slip_gets_advice() {
    for kind in EngineKind::ALL {
        assert_eq!(kind.name().to_uppercase().parse(), Ok(kind));
    }
    let error = "lokstep".parse::<EngineKind>().unwrap_err();
    assert_eq!(
        error.to_string(),
        "unknown engine; did you mean `lockstep`?"
    );
}

#[test]
fn sides_of_different_sizes_are_refused() {
    let wide = AnyEngine::new(EngineKind::Model, &Config::ASIC800, 1).unwrap();
    let refusal = Lockstep::new(model(), wide).err();
    assert!(matches!(refusal, Some(BuildError::Sizes { .. })));
}

#[test]
fn impossible_sizes_are_refused() {
    let mut config = CONFIG;
    config.planes = 3;
    for kind in EngineKind::ALL {
        let refusal = AnyEngine::new(kind, &config, 1).err();
        assert!(matches!(refusal, Some(BuildError::Config(_))));
    }
}

#[test]
#[cfg(not(feature = "rtl"))]
fn rtl_needs_its_feature() {
    for kind in [EngineKind::Rtl, EngineKind::Lockstep] {
        assert_eq!(kind.check_built(), Err(BuildError::NoRtl));
        assert_eq!(
            AnyEngine::new(kind, &CONFIG, 1).err(),
            Some(BuildError::NoRtl)
        );
    }
}
