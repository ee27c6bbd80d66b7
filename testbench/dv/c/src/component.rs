//! The C functions that open, use and close a component.

use crate::boundary::{Failure, Output, call, release, shared, unique};
use crate::{Record, Status};

/// The vectors, the rule checker, a link partner or one block.
pub struct Component {
    inner: mrc_dv_core::Component,
}

/// Opens the component that the kind of `settings` names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_open(
    settings: *const Record,
    component: *mut *mut Component,
) -> Status {
    call(|| unsafe {
        let component = Output::new(component, "component")?;
        let inner = mrc_dv_core::Component::open(&shared(settings, "settings")?.inner)?;
        component.give(Component { inner });
        Ok(())
    })
}

/// Closes a component. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_close(component: *mut Component) {
    unsafe { release(component) }
}

/// Tells a component what the design or the bench did. The record stays yours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_push(component: *mut Component, record: *const Record) -> Status {
    call(|| unsafe {
        let component = unique(component, "component")?;
        Ok(component.inner.push(&shared(record, "record")?.inner)?)
    })
}

/// Gets the next step, frame or prediction, or gives `MRC_DV_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_pull(
    component: *mut Component,
    record: *mut *mut Record,
) -> Status {
    call(|| unsafe {
        let record = Output::new(record, "record")?;
        let pulled = unique(component, "component")?.inner.pull()?;
        record.give(pulled.ok_or_else(|| Failure::none("there is nothing to pull"))?);
        Ok(())
    })
}

/// Gets the verdict so far: `passed`, `checks`, `text`, and the first broken `rule`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_report(
    component: *const Component,
    report: *mut *mut Record,
) -> Status {
    call(|| unsafe {
        let made = shared(component, "component")?.inner.report()?;
        Output::new(report, "report")?.give(made);
        Ok(())
    })
}
