//! The tests of the public API, as one program: each program linked costs seconds.

mod anydice;
mod anydice_errors;
mod choices;
mod compose;
mod examples;
mod extremes;
mod game_syntax;
mod games;
mod large;
mod lists;
mod misread;
mod near_ties;
mod notation_limits;
mod notation_meaning;
mod notation_tokens;
mod notation_wording;
mod plays;
mod pools;
mod reports;
mod reports_of_games;
mod rolls;
mod steps;
mod strategies;
