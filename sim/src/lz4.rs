//! The functions that `cpp/lz4.h` gives to Verilator's FST writer.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::slice;

// The writer also calls zlib, which is linked only if the crate is named.
use libz_sys as _;
use lz4_flex::block;

#[unsafe(no_mangle)]
extern "C" fn mrc_lz4_bound(length: c_int) -> c_int {
    block::get_maximum_output_size(length as usize) as c_int
}

/// Returns the length of the compressed block, or 0 if it does not fit.
///
/// # Safety
///
/// `input` must have `length` bytes, and `output` must have `capacity` others.
#[unsafe(no_mangle)]
unsafe extern "C" fn mrc_lz4_compress(
    input: *const u8,
    output: *mut u8,
    length: c_int,
    capacity: c_int,
) -> c_int {
    let input = match length {
        // An empty C++ vector has a null pointer.
        0 => &[],
        // SAFETY: the caller promises these bytes.
        _ => unsafe { slice::from_raw_parts(input, length as usize) },
    };
    // SAFETY: the caller promises these too, and a bound is never 0.
    let output = unsafe { slice::from_raw_parts_mut(output, capacity as usize) };
    block::compress_into(input, output).map_or(0, |length| length as c_int)
}
