//! The AnyDice language.
