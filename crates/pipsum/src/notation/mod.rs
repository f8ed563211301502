//! Dice notation: text to roll.
