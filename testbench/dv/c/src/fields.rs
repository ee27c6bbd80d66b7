//! The C functions that set and get one field. Getting an absent one gives `MRC_DV_NONE`.

use std::ffi::c_char;

use mrc_dv_core::Value;

use crate::boundary::{Failure, Output, call, shared, string, unique};
use crate::{Record, Status};

unsafe fn set(record: *mut Record, name: *const c_char, value: Value) -> Result<(), Failure> {
    unsafe { (unique(record, "record")?.inner).set(string(name, "name")?, value) };
    Ok(())
}

/// The record, and the name of a field that it has.
unsafe fn field<'a>(
    record: *const Record,
    name: *const c_char,
) -> Result<(&'a Record, &'a str), Failure> {
    let (record, name) = unsafe { (shared(record, "record")?, string(name, "name")?) };
    record.inner.get(name).map_err(Failure::none)?;
    Ok((record, name))
}

/// Sets a field to a number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_set_number(
    record: *mut Record,
    name: *const c_char,
    value: u64,
) -> Status {
    call(|| unsafe { set(record, name, value.into()) })
}

/// Sets a field to a number of 128 bits: four words, the least significant first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_set_wide(
    record: *mut Record,
    name: *const c_char,
    words: *const u32,
) -> Status {
    call(|| unsafe {
        let words = shared(words.cast::<[u32; 4]>(), "words")?.iter().rev();
        let number = words.fold(0, |number, &word| number << 32 | u128::from(word));
        set(record, name, number.into())
    })
}

/// Sets a field to text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_set_text(
    record: *mut Record,
    name: *const c_char,
    text: *const c_char,
) -> Status {
    call(|| unsafe { set(record, name, string(text, "text")?.into()) })
}

/// Sets a field to its first `offset` bytes, and then these. `data` may be null if `length` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_set_bytes(
    record: *mut Record,
    name: *const c_char,
    offset: u32,
    data: *const u8,
    length: u32,
) -> Status {
    call(|| unsafe {
        let data = match length {
            0 => &[],
            _ => shared(data, "data").map(|_| std::slice::from_raw_parts(data, length as usize))?,
        };
        if offset == 0 {
            return set(record, name, data.into());
        }
        let name = string(name, "name")?;
        match unique(record, "record")?.inner.find_mut(name) {
            Some(Value::Bytes(bytes)) if bytes.len() >= offset as usize => {
                bytes.truncate(offset as usize);
                bytes.extend_from_slice(data);
                Ok(())
            }
            _ => Err(past_the_end(name, offset)),
        }
    })
}

/// Gets a number, which must fit in 64 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_get_number(
    record: *const Record,
    name: *const c_char,
    value: *mut u64,
) -> Status {
    call(|| unsafe {
        let (value, (record, name)) = (Output::new(value, "value")?, field(record, name)?);
        let too_wide = |_| Failure::error(format!("`{name}` has over 64 bits; get it as wide"));
        value.set(record.inner.number(name)?.try_into().map_err(too_wide)?);
        Ok(())
    })
}

/// Gets any number as four words, the least significant first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_get_wide(
    record: *const Record,
    name: *const c_char,
    words: *mut u32,
) -> Status {
    call(|| unsafe {
        let words = Output::new(words.cast::<[u32; 4]>(), "words")?;
        let (record, name) = field(record, name)?;
        let number = record.inner.number(name)?;
        words.set([0, 32, 64, 96].map(|shift| (number >> shift) as u32));
        Ok(())
    })
}

/// Gets text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_get_text(
    record: *const Record,
    name: *const c_char,
    text: *mut *const c_char,
) -> Status {
    call(|| unsafe {
        let (text, (record, name)) = (Output::string(text, "text")?, field(record, name)?);
        text.set(record.lend(record.inner.text(name)?));
        Ok(())
    })
}

/// Copies up to `capacity` bytes of a field, from `offset` on, and gets the field's whole `length`.
/// `buffer` may be null if `capacity` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mrc_dv_get_bytes(
    record: *const Record,
    name: *const c_char,
    offset: u32,
    buffer: *mut u8,
    capacity: u32,
    length: *mut u32,
) -> Status {
    call(|| unsafe {
        let (length, (record, name)) = (Output::new(length, "length")?, field(record, name)?);
        let bytes = record.inner.bytes(name)?;
        let too_long = |_| Failure::error(format!("`{name}` has 4 GiB or more"));
        let whole = bytes.len().try_into().map_err(too_long)?;
        let rest = (bytes.get(offset as usize..)).ok_or_else(|| past_the_end(name, offset))?;
        if capacity > 0 {
            Output::new(buffer, "buffer")?;
            buffer.copy_from_nonoverlapping(rest.as_ptr(), rest.len().min(capacity as usize));
        }
        length.set(whole);
        Ok(())
    })
}

fn past_the_end(name: &str, offset: u32) -> Failure {
    Failure::error(format!("`{name}` does not have {offset} bytes"))
}
