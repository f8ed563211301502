//! The sizes from which a quantity is reasoned about instead of listed. Tests lower them, so that
//! dice small enough to enumerate take the routes of huge ones.

#[derive(Debug)]
pub(crate) struct Tuning {
    /// Up to this many rows, listing takes microseconds and beats any reasoning.
    pub(crate) narrow_rows: f64,
    /// From this many rows, listing takes milliseconds, so a formula for one figure is worth finding.
    pub(crate) wide_rows: f64,
    /// The kernels for sums take a custom die as its table, which must stay within some megabytes.
    pub(crate) longest_die: f64,
    /// From this many endless dice, doubling their listing costs more than cutting each one short.
    pub(crate) many_dice: f64,
    /// From this many faces, a few small pools give a pool's moments sooner than its own table.
    pub(crate) many_faces: f64,
    /// Up to this many totals, building a body for each is quicker than cutting the roll up.
    pub(crate) few_totals: f64,
    /// Up to this many rolls of a named pool, a formula may well read its figures one by one.
    pub(crate) few_pool_rolls: f64,
    /// Up to this many rolls of a pool, reading each is quicker than planning a walk.
    pub(crate) listed_pool_rolls: f64,
    /// A pool that has been through more functions than this is listed before the next.
    pub(crate) deepest_view: u32,
    /// With this many nodes under way, a call leaves the native stack, which a browser cannot grow. A
    /// node takes up to some kilobytes, and a def's own body may be as deep as any formula.
    pub(crate) deepest_call: usize,
    /// Up to this many rows, one table is cheaper than a chance for every step of a search.
    pub(crate) listed_for_search: f64,
    /// Past this many parts, a search that asks each of them for its chances takes about a second.
    pub(crate) many_cases: u64,
    /// From this many counts of one die, Horner's rule repays its own setting up.
    pub(crate) many_counts: usize,
    /// From this many states, a process in floats keeps only their means, if those say all.
    pub(crate) many_states: u64,
    /// From this many, a graph takes too long for the median and the mode that it would add to `stats`.
    pub(crate) beyond_graph: u64,
    /// Work out a node once for each value of the names that it mentions.
    pub(crate) remember: bool,
    /// Take as one case the values of a name that the rest of the formula cannot tell apart.
    pub(crate) merge_cases: bool,
    /// Add up records as numbers with a digit for each field.
    pub(crate) pack_records: bool,
    /// Read totals and counts of a pool from the kernels for sums and ranks.
    pub(crate) pool_formulas: bool,
    /// Tell of a named pool only what is read of it.
    pub(crate) hide_pools: bool,
}

impl Tuning {
    pub(crate) const USUAL: Self = Self {
        narrow_rows: 4096.0,
        wide_rows: 1e5,
        longest_die: 1e6,
        many_dice: 4e3,
        many_faces: 2e3,
        few_totals: 32.0,
        few_pool_rolls: 1000.0,
        listed_pool_rolls: 64.0,
        deepest_view: 16,
        deepest_call: 120,
        listed_for_search: 3e4,
        many_cases: 256,
        many_counts: 16,
        many_states: 16_000,
        beyond_graph: 500_000,
        remember: true,
        merge_cases: true,
        pack_records: true,
        pool_formulas: true,
        hide_pools: true,
    };

    #[cfg(test)]
    pub(crate) const EAGER: Self = Self {
        narrow_rows: 2.0,
        wide_rows: 3.0,
        longest_die: 4.0,
        many_dice: 1.0,
        many_faces: 2.0,
        few_totals: 2.0,
        few_pool_rolls: 0.0,
        listed_pool_rolls: 0.0,
        deepest_view: 1,
        deepest_call: 5,
        listed_for_search: 2.0,
        many_cases: 4,
        many_counts: 2,
        many_states: 1,
        beyond_graph: 1,
        ..Self::USUAL
    };

    /// Every name and pool is taken outcome by outcome.
    #[cfg(test)]
    pub(crate) const PLAIN: Self = Self {
        remember: false,
        merge_cases: false,
        pack_records: false,
        pool_formulas: false,
        hide_pools: false,
        ..Self::USUAL
    };
}
