//! Chooses the method for a question about a sum.
