//! Questions about a sum other than its whole table.
