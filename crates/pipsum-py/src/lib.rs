//! `pipsum._core`: the native half of the Python package.
//!
//! The classes that users see are in `python/pipsum`, which checks arguments and holds the
//! documentation. `_core.pyi` there describes this module.

mod compose;
mod convert;
mod data;
mod error;
mod faces;
mod game;
mod outcomes;
mod roll;
mod sample;
mod search;
mod table;
mod work;

#[pyo3::pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::compose::{combine, from_weights};
    #[pymodule_export]
    use crate::data::spelled;
    #[pymodule_export]
    use crate::faces::modes_of_faces;
    #[pymodule_export]
    use crate::game::Game;
    #[pymodule_export]
    use crate::roll::Roll;
    #[pymodule_export]
    use crate::sample::Sample;
    #[pymodule_export]
    use crate::search::find;
    #[pymodule_export]
    use crate::table::{Table, render, run};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::convert::register_lowest_terms(module.py())
    }
}
