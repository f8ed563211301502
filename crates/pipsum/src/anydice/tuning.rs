//! The speed-ups, each with a switch so that tests can show that it changes no answer.

#[derive(Clone, Copy, Debug)]
pub(super) struct SpeedUps {
    /// Keep sums of dice as descriptions until their table is needed.
    pub(super) symbolic_sums: bool,
    /// Remember tables and the results of operators, and build on them.
    pub(super) reuse_tables: bool,
    /// Use a formula, not every pair of outcomes, for comparisons and for builtins given dice.
    pub(super) formulas: bool,
    /// Weigh the runs of an expansion in machine words where their counts fit.
    pub(super) machine_words: bool,
    /// Remember the results of calls.
    pub(super) memoise: bool,
    /// Run a body once for all faces of a `:n` parameter that it cannot tell apart.
    pub(super) merge_faces: bool,
    /// Run a body once for all rolls of a `:s` parameter that it cannot tell apart.
    pub(super) merge_rolls: bool,
    /// How many steps finding those rolls may take, for each run that it could save.
    pub(super) merge_budget: f64,
    /// Add up a rolled count of dice by Horner's rule, not from a table for each count.
    pub(super) horner: bool,
    /// Give a `:n` parameter a value only when a run reads it.
    pub(super) lazy_parameters: bool,
    /// Scales the sizes from which those two are used. Tests set it to 0, so that small dice do.
    pub(super) long_from: f64,
    /// Treat runs as independent until one is seen to read what another may have left.
    pub(super) assume_independence: bool,
    /// Share a long expansion among threads.
    pub(super) threads: bool,
}

impl SpeedUps {
    pub(super) const ALL: Self = Self {
        symbolic_sums: true,
        reuse_tables: true,
        formulas: true,
        machine_words: true,
        memoise: true,
        merge_faces: true,
        merge_rolls: true,
        merge_budget: 0.3,
        horner: true,
        lazy_parameters: true,
        long_from: 1.0,
        assume_independence: true,
        threads: true,
    };
}
