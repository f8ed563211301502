//! What a parameter can be set to.

use std::fmt;
use std::sync::Arc;

use super::data::{Data, DataKind};
use super::text::{fold, name_key};
use crate::number::Total;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ParameterValue {
    /// With `signed`, it was written with a sign, and with `is_ratio` as `1/8`.
    Number { value: Total, signed: bool, is_ratio: bool },
    /// A formula, or the label of a choice.
    Text(Arc<str>),
    /// Never a plain number.
    Data(Data),
}

impl From<Data> for ParameterValue {
    fn from(data: Data) -> Self {
        match *data.kind {
            DataKind::Number(value) => {
                Self::Number { value, signed: value < Total::ZERO, is_ratio: false }
            }
            _ => Self::Data(data),
        }
    }
}

impl ParameterValue {
    pub(crate) fn of(text: &str) -> Self {
        match name_key(text).parse() {
            Ok(value) => {
                Self::Number { value, signed: starts_with_sign(text), is_ratio: text.contains('/') }
            }
            Err(_) => Self::Text(text.trim().into()),
        }
    }

    pub(crate) fn number(&self) -> Option<Total> {
        match self {
            Self::Number { value, .. } => Some(*value),
            _ => None,
        }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn data(&self) -> Option<&Data> {
        if let Self::Data(data) = self { Some(data) } else { None }
    }

    /// Whether it picks the choice with this label, which it may have in quotes.
    pub(super) fn picks(&self, label: &str) -> bool {
        match self {
            Self::Number { value, .. } => Self::of(label).number() == Some(*value),
            Self::Text(text) => {
                let (text, label) = (name_key(text), name_key(label));
                text == label || text == format!("\"{label}\"")
            }
            Self::Data(data) => matches!(&*data.kind, DataKind::Text(text) if text == label),
        }
    }
}

pub(crate) fn starts_with_sign(text: &str) -> bool {
    text.trim_start().starts_with(|first| matches!(fold(first), '+' | '-'))
}

impl fmt::Display for ParameterValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number { value, is_ratio: false, .. } => f.pad(&value.decimal()),
            Self::Number { value, .. } => value.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Data(data) => data.fmt(f),
        }
    }
}
