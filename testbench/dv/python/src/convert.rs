//! Between Python's values and exceptions, and the core's.

use std::path::PathBuf;

use mrc_dv_core::{Error, Record, Value};
use pyo3::exceptions::{PyAssertionError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView, PyString};
use pyo3::{IntoPyObjectExt, create_exception};

create_exception!(
    mrc_dv,
    UsageError,
    PyValueError,
    "The call was wrong, and changed nothing."
);
create_exception!(
    mrc_dv,
    Violation,
    PyAssertionError,
    "The record was taken, and the design broke the rule whose id is in `rule`."
);

pub fn raise(error: Error) -> PyErr {
    let Error::Violation { rule, .. } = error else {
        return UsageError::new_err(error.to_string());
    };
    let violation = Violation::new_err(error.to_string());
    let named = Python::attach(|py| violation.value(py).setattr("rule", rule));
    named.err().unwrap_or(violation)
}

/// Sets each item of a mapping as a field, but for those that are `None`.
pub fn set_fields(record: &mut Record, mapping: &Bound<'_, PyAny>) -> PyResult<()> {
    for item in mapping.call_method0("items")?.try_iter()? {
        let (name, object): (String, Bound<'_, PyAny>) = item?.extract()?;
        if !object.is_none() {
            record.set(&name, value(&name, &object)?);
        }
    }
    Ok(())
}

fn value(name: &str, object: &Bound<'_, PyAny>) -> PyResult<Value> {
    if object.is_instance_of::<PyString>() {
        return object.extract().map(Value::Text);
    } else if let Some(bytes) = bytes(object)? {
        return Ok(Value::Bytes(bytes));
    } else if object.hasattr("__fspath__")? {
        return Ok(object.extract::<PathBuf>()?.display().to_string().into());
    }
    // For 128 bits, PyO3 does not call `__index__` itself.
    let number = object.call_method0("__index__").and_then(|it| it.extract());
    number.map(Value::Number).map_err(|cause: PyErr| {
        let wanted = "text, bytes or a whole number of up to 128 bits, with no sign";
        let error = UsageError::new_err(format!("`{name}` is {object:?}, not {wanted}"));
        error.set_cause(object.py(), Some(cause));
        error
    })
}

/// The contents of `bytes`, a `bytearray` or a `memoryview`.
pub fn bytes(object: &Bound<'_, PyAny>) -> PyResult<Option<Vec<u8>>> {
    let is_bytes = object.is_instance_of::<PyBytes>()
        || object.is_instance_of::<PyByteArray>()
        || object.is_instance_of::<PyMemoryView>();
    let copy = || Ok(PyByteArray::from(object)?.to_vec());
    is_bytes.then(copy).transpose()
}

pub fn object(py: Python<'_>, value: &Value) -> PyResult<Py<PyAny>> {
    match value {
        Value::Number(number) => number.into_py_any(py),
        Value::Text(text) => text.into_py_any(py),
        Value::Bytes(bytes) => PyBytes::new(py, bytes).into_py_any(py),
    }
}
