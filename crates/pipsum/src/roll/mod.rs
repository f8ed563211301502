//! The description of a roll, and the choice of method for a question.
