//! Dice probabilities.
