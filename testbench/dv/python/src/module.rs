//! What `mrc_dv` offers. Comments become docstrings; `_native.pyi` has the types.

use std::sync::{Mutex, MutexGuard, PoisonError};

use mrc_dv_core::frame;
use pyo3::exceptions::{PyAttributeError, PyKeyError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::convert::{self, UsageError, Violation, raise};

/// A kind, and fields that are read as `record.name` or `record["name"]`. It never changes:
/// `Record(old, name=value)` makes a copy with other fields.
#[pyclass(module = "mrc_dv", frozen, eq, mapping)]
#[derive(PartialEq)]
struct Record(mrc_dv_core::Record);

#[pymethods]
impl Record {
    #[new]
    #[pyo3(signature = (kind, fields=None, /, **more))]
    fn new(
        kind: &Bound<'_, PyAny>,
        fields: Option<&Bound<'_, PyAny>>,
        more: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let mut record = match kind.cast::<Self>() {
            Ok(old) => old.get().0.clone(),
            Err(_) => mrc_dv_core::Record::new(kind.extract::<String>()?),
        };
        for mapping in fields.into_iter().chain(more.map(Bound::as_any)) {
            convert::set_fields(&mut record, mapping)?;
        }
        Ok(Self(record))
    }

    /// The record's kind, such as "inject".
    #[getter]
    fn kind(&self) -> &str {
        self.0.kind()
    }

    /// The names of the record's fields, so that `dict(record)` works.
    fn keys(&self) -> Vec<&str> {
        self.0.fields().map(|(name, _)| name).collect()
    }

    /// A field's value, or `default` if there is no such field.
    #[pyo3(signature = (name, default=None, /))]
    fn get(&self, py: Python<'_>, name: &str, default: Option<Py<PyAny>>) -> PyResult<Py<PyAny>> {
        match self.0.find(name) {
            Some(value) => convert::object(py, value),
            None => Ok(default.unwrap_or_else(|| py.None())),
        }
    }

    fn __getattr__(&self, py: Python<'_>, name: &str) -> PyResult<Py<PyAny>> {
        let absent = |error: mrc_dv_core::Error| PyAttributeError::new_err(error.to_string());
        convert::object(py, self.0.get(name).map_err(absent)?)
    }

    fn __getitem__(&self, py: Python<'_>, name: &str) -> PyResult<Py<PyAny>> {
        let absent = |error: mrc_dv_core::Error| PyKeyError::new_err(error.to_string());
        convert::object(py, self.0.get(name).map_err(absent)?)
    }

    fn __contains__(&self, name: &str) -> bool {
        self.0.find(name).is_some()
    }

    fn __repr__(&self) -> String {
        format!("<{}>", self.0)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

/// The vectors, the rule checker, a link partner or one block. Iterating over it pulls records.
#[pyclass(module = "mrc_dv", frozen)]
struct Component(Mutex<mrc_dv_core::Component>);

impl Component {
    fn inner(&self) -> MutexGuard<'_, mrc_dv_core::Component> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Component {
    #[new]
    #[pyo3(signature = (kind, /, **settings))]
    fn new(kind: &Bound<'_, PyAny>, settings: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let opened = mrc_dv_core::Component::open(&Record::new(kind, None, settings)?.0);
        Ok(Self(opened.map_err(raise)?.into()))
    }

    /// Tells the component what the design or the bench did. Raises `Violation` for a broken rule.
    #[pyo3(signature = (kind, /, **fields))]
    fn push(&self, kind: &Bound<'_, PyAny>, fields: Option<&Bound<'_, PyDict>>) -> PyResult<()> {
        let record = Record::new(kind, None, fields)?;
        let pushed = self.inner().push(&record.0);
        pushed.map_err(raise)
    }

    /// The next step, frame or prediction, or None.
    fn pull(&self) -> PyResult<Option<Record>> {
        let pulled = self.inner().pull();
        Ok(pulled.map_err(raise)?.map(Record))
    }

    /// The verdict so far: `passed`, `checks`, `text`, and the first broken `rule`.
    fn report(&self) -> PyResult<Record> {
        let report = self.inner().report();
        report.map(Record).map_err(raise)
    }

    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&self) -> PyResult<Option<Record>> {
        self.pull()
    }
}

/// The frame whose opcode `kind` names, with these fields and legal values for the rest.
#[pyfunction]
#[pyo3(signature = (kind, fields=None, /, **more))]
fn build<'py>(
    kind: &Bound<'py, PyAny>,
    fields: Option<&Bound<'py, PyAny>>,
    more: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyBytes>> {
    let built = frame::build(&Record::new(kind, fields, more)?.0).map_err(raise)?;
    Ok(PyBytes::new(kind.py(), &built))
}

/// The fields of an Ethernet frame without its FCS. The kind is its opcode's name.
#[pyfunction]
#[pyo3(signature = (frame, /))]
fn decode(frame: &Bound<'_, PyAny>) -> PyResult<Record> {
    let bytes = convert::bytes(frame)?.ok_or_else(|| PyTypeError::new_err("a frame is bytes"))?;
    frame::decode(&bytes).map(Record).map_err(raise)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("UsageError", module.py().get_type::<UsageError>())?;
    module.add("Violation", module.py().get_type::<Violation>())?;
    module.add_class::<Record>()?;
    module.add_class::<Component>()?;
    module.add_function(wrap_pyfunction!(build, module)?)?;
    module.add_function(wrap_pyfunction!(decode, module)?)
}
