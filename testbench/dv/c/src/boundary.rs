//! Statuses, messages, and the checks on what C passes in.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use mrc_dv_core::Error;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// How a call ended. With any but `MRC_DV_OK`, `mrc_dv_message` says why.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The call succeeded.
    MrcDvOk = 0,
    /// There is no such field, or nothing to pull.
    MrcDvNone = 1,
    /// The record was taken, and the design broke the rule that the message starts with.
    MrcDvViolation = 2,
    /// The call was wrong, and changed nothing.
    MrcDvError = 3,
}

pub(crate) struct Failure(pub Status, pub String);

impl Failure {
    pub fn error(message: String) -> Self {
        Self(Status::MrcDvError, message)
    }

    pub fn none(message: impl ToString) -> Self {
        Self(Status::MrcDvNone, message.to_string())
    }

    fn null(parameter: &str) -> Self {
        Self::error(format!("`{parameter}` is null"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Violation { .. } => Self(Status::MrcDvViolation, error.to_string()),
            Error::Usage(message) => Self::error(message),
        }
    }
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn mrc_dv_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The cause of this thread's latest status other than `MRC_DV_OK`. Valid until the next one.
#[unsafe(no_mangle)]
pub extern "C" fn mrc_dv_message() -> *const c_char {
    let message = MESSAGE.try_with(|message| message.borrow().as_ptr());
    message.unwrap_or(c"".as_ptr())
}

/// Runs the body of a call. No panic leaves it.
pub(crate) fn call(body: impl FnOnce() -> Result<(), Failure>) -> Status {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let cause = owned.or(panic.downcast_ref().copied()).unwrap_or("a panic");
        Err(Failure::error(format!("a bug in libmrc_dv: {cause}")))
    });
    let Err(Failure(status, message)) = result else {
        return Status::MrcDvOk;
    };
    // A call from an exit handler may outlive the thread's storage.
    _ = MESSAGE.try_with(|latest| latest.replace(c_string(&message)));
    status
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

pub(crate) unsafe fn shared<'a, T>(pointer: *const T, parameter: &str) -> Result<&'a T, Failure> {
    unsafe { pointer.as_ref() }.ok_or_else(|| Failure::null(parameter))
}

pub(crate) unsafe fn unique<'a, T>(pointer: *mut T, parameter: &str) -> Result<&'a mut T, Failure> {
    unsafe { pointer.as_mut() }.ok_or_else(|| Failure::null(parameter))
}

pub(crate) unsafe fn string<'a>(text: *const c_char, parameter: &str) -> Result<&'a str, Failure> {
    if text.is_null() {
        return Err(Failure::null(parameter));
    }
    let text = unsafe { CStr::from_ptr(text) }.to_str();
    text.map_err(|_| Failure::error(format!("`{parameter}` is not UTF-8")))
}

/// Where a result goes. It is checked before the call has any effect, and may be uninitialised.
pub(crate) struct Output<T>(NonNull<T>);

impl<T> Output<T> {
    pub unsafe fn new(pointer: *mut T, parameter: &str) -> Result<Self, Failure> {
        (NonNull::new(pointer).map(Self)).ok_or_else(|| Failure::null(parameter))
    }

    pub fn set(self, value: T) {
        // SAFETY: whoever called `new` vouched for the pointer.
        unsafe { self.0.write(value) }
    }
}

impl Output<*const c_char> {
    /// Empty until it is set: a simulator copies an output string whatever the status.
    pub unsafe fn string(pointer: *mut *const c_char, parameter: &str) -> Result<Self, Failure> {
        let output = unsafe { Self::new(pointer, parameter)? };
        Self(output.0).set(c"".as_ptr());
        Ok(output)
    }
}

impl<T> Output<*mut T> {
    /// Gives the caller a handle to own.
    pub fn give(self, value: impl Into<T>) {
        self.set(Box::into_raw(Box::new(value.into())));
    }
}

/// Takes back what [`Output::give`] gave. Null is ignored.
pub(crate) unsafe fn release<T>(handle: *mut T) {
    call(|| {
        if !handle.is_null() {
            drop(unsafe { Box::from_raw(handle) });
        }
        Ok(())
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_with_its_cause() {
        assert_eq!(call(|| panic!("slot {}", 7)), Status::MrcDvError);
        let message = unsafe { CStr::from_ptr(mrc_dv_message()) };
        assert_eq!(message, c"a bug in libmrc_dv: slot 7");
    }
}
