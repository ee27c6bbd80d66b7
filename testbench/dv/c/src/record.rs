//! The C functions that make, inspect and free a record, and that build and decode frames.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::{CString, c_char};

use mrc_dv_core::{Value, frame};

use crate::Status;
use crate::boundary::{Failure, Output, c_string, call, release, shared, string};

/// A kind, and fields with names. A string that is got from it is valid until it is freed.
pub struct Record {
    pub(crate) inner: mrc_dv_core::Record,
    lent: RefCell<BTreeSet<CString>>,
}

impl From<mrc_dv_core::Record> for Record {
    fn from(inner: mrc_dv_core::Record) -> Self {
        let lent = RefCell::default();
        Self { inner, lent }
    }
}

impl Record {
    /// A copy of `text` that lives as long as the record.
    pub(crate) fn lend(&self, text: &str) -> *const c_char {
        let (text, mut lent) = (c_string(text), self.lent.borrow_mut());
        lent.insert(text.clone());
        lent.get(&text).map_or(c"".as_ptr(), |kept| kept.as_ptr())
    }
}

/// What a field holds.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    /// A number of up to 128 bits.
    MrcDvNumber = 0,
    /// Text.
    MrcDvText = 1,
    /// Bytes.
    MrcDvBytes = 2,
}

/// Makes a record with no fields.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_record_new(
    kind: *const c_char,
    record: *mut *mut Record,
) -> Status {
    call(|| unsafe {
        let made = mrc_dv_core::Record::new(string(kind, "kind")?);
        Output::new(record, "record")?.give(made);
        Ok(())
    })
}

/// Frees a record. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_record_free(record: *mut Record) {
    unsafe { release(record) }
}

/// Gets a record's kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_record_kind(
    record: *const Record,
    kind: *mut *const c_char,
) -> Status {
    call(|| unsafe {
        let (kind, record) = (Output::string(kind, "kind")?, shared(record, "record")?);
        kind.set(record.lend(record.inner.kind()));
        Ok(())
    })
}

/// Gets a record's kind and fields as one line, for a log.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_record_text(
    record: *const Record,
    text: *mut *const c_char,
) -> Status {
    call(|| unsafe {
        let (text, record) = (Output::string(text, "text")?, shared(record, "record")?);
        text.set(record.lend(&record.inner.to_string()));
        Ok(())
    })
}

/// Gets the name and type of the field at `index`, from 0. Past the last it gives `MRC_DV_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_record_field(
    record: *const Record,
    index: u32,
    name: *mut *const c_char,
    holds: *mut FieldType,
) -> Status {
    call(|| unsafe {
        let (name, holds) = (Output::string(name, "name")?, Output::new(holds, "holds")?);
        let record = shared(record, "record")?;
        let field = record.inner.fields().nth(index as usize);
        let (found, value) = field.ok_or_else(|| Failure::none("there are no more fields"))?;
        name.set(record.lend(found));
        holds.set(match value {
            Value::Number(_) => FieldType::MrcDvNumber,
            Value::Text(_) => FieldType::MrcDvText,
            Value::Bytes(_) => FieldType::MrcDvBytes,
        });
        Ok(())
    })
}

/// Builds a frame from a record whose kind is an opcode. The result, `frame`, has it in `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_build(fields: *const Record, frame: *mut *mut Record) -> Status {
    call(|| unsafe {
        let data = frame::build(&shared(fields, "fields")?.inner)?;
        Output::new(frame, "frame")?.give(mrc_dv_core::Record::new("frame").with("data", data));
        Ok(())
    })
}

/// Decodes the frame in the `data` of a record of any kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_decode(frame: *const Record, fields: *mut *mut Record) -> Status {
    call(|| unsafe {
        let decoded = frame::decode(shared(frame, "frame")?.inner.bytes("data")?)?;
        Output::new(fields, "fields")?.give(decoded);
        Ok(())
    })
}
