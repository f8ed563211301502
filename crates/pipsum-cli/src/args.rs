//! The commands and their options.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use pipsum::{Dialect, Total};

const EXAMPLES: &str = "\
Examples:
  pipsum 3d6                             every total with its chance
  pipsum 2d6+3 d12+3 --view at-least     two rolls side by side
  pipsum prob 'd20+5 >= 15'              the chance of a yes
  pipsum prob 1000000000d6 --eq 3500000000
  pipsum stats 4d6kh3 '3d6!'             keep the highest three; exploding dice
  echo 3 2 3 | pipsum mode               the likeliest total of d3 + d2 + d3
  pipsum prob 'd20+7 >= @AC' --set AC=12..22 --plot hit.svg
  pipsum --file game.dice                the rolls of a file, with its defs
  pipsum run program.txt                 an AnyDice program

`pipsum help COMMAND` lists a command's own options.
Exit status: 0 an answer, 1 a file error, 2 wrong input, 3 past a limit.";

/// Exact, fast dice probabilities
#[derive(Parser)]
#[command(name = "pipsum", version, after_help = EXAMPLES, arg_required_else_help = true, max_term_width = 100)]
#[command(override_usage = "pipsum [OPTIONS] <ROLL>...\n       pipsum <COMMAND> [OPTIONS] [ARGS]")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: Global,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Every total with its chance (the default command)
    #[command(after_help = "Examples:\n  pipsum 3d6\n  pipsum 2d6 d12 --view at-least\n  \
        pipsum 1000d6 --from 3490 --to 3510 --exact --format csv")]
    Table {
        #[command(flatten)]
        rolls: Rolls,
        #[command(flatten)]
        rows: Rows,
        #[command(flatten)]
        sample: Sample,
    },
    /// The chance of one total, a tail, a range, or a yes/no formula
    #[command(after_help = "Examples:\n  pipsum prob 3d6 --eq 10\n  \
        pipsum prob 3d6 --at-least 9 --at-most 12\n  pipsum prob 'd20+5 >= 15'\n  \
        pipsum prob 100d6 --eq 350 --mod 998244353")]
    Prob {
        #[command(flatten)]
        rolls: Rolls,
        /// Exactly this total, or this named outcome
        #[arg(long, value_name = "T", conflicts_with_all = ["at_least", "at_most"])]
        eq: Option<Wanted>,
        /// This total or more
        #[arg(long, value_name = "T")]
        at_least: Option<Total>,
        /// This total or less
        #[arg(long, value_name = "T")]
        at_most: Option<Total>,
        /// Print the exact chance modulo this prime
        #[arg(long = "mod", value_name = "P", conflicts_with = "float")]
        modulus: Option<u64>,
        #[command(flatten)]
        sample: Sample,
    },
    /// The smallest most likely total of a roll, or of a list of face counts
    #[command(after_help = "With no argument it reads standard input.\n\n\
        Examples:\n  pipsum mode 3d6 --all\n  pipsum mode 3 2 3\n  echo 3 2 3 | pipsum mode")]
    Mode {
        #[command(flatten)]
        rolls: Rolls,
        /// List every tie, as ranges
        #[arg(long)]
        all: bool,
    },
    /// The mean alone, which for a large game is far quicker than stats
    #[command(
        after_help = "Examples:\n  pipsum mean 4d6kh3 --exact\n  pipsum mean --file game.dice --float"
    )]
    Mean {
        #[command(flatten)]
        rolls: Rolls,
        #[command(flatten)]
        sample: Sample,
    },
    /// Minimum, maximum, mean, variance, deviation, median and mode
    #[command(after_help = "Examples:\n  pipsum stats 4d6kh3 3d6\n  pipsum stats '1d6!' --exact")]
    Stats {
        #[command(flatten)]
        rolls: Rolls,
        #[command(flatten)]
        sample: Sample,
    },
    /// The smallest total t with P(total <= t) >= Q
    #[command(override_usage = "pipsum quantile [OPTIONS] <ROLL>... <Q>")]
    #[command(
        after_help = "Q is a chance: 0.9, 90% or 9/10.\n\nExample:\n  pipsum quantile 3d6 90%"
    )]
    Quantile {
        #[command(flatten)]
        rolls: Rolls,
    },
    /// The highest total t with P(total >= t) >= Q: the DC that succeeds that often
    #[command(override_usage = "pipsum target [OPTIONS] <ROLL>... <Q>")]
    #[command(
        after_help = "Q is a chance: 0.65, 65% or 13/20.\n\nExample:\n  pipsum target d20+5 65%"
    )]
    Target {
        #[command(flatten)]
        rolls: Rolls,
    },
    /// The chances that the first of two rolls is higher, equal or lower
    #[command(after_help = "Example:\n  pipsum versus 2d6+3 d12+3")]
    Versus {
        #[command(flatten)]
        rolls: Rolls,
    },
    /// The options of the first `best` or `least`, best first, each with its mean and its loss
    #[command(after_help = "No dice may be rolled before the choice, so say how they fell.\n\n\
        Examples:\n  pipsum choose 'best(\"keep\": 3, \"roll again\": d6)'\n  \
        pipsum choose --file farkle.dice 'decide(3, 400)'")]
    Choose {
        #[command(flatten)]
        rolls: Rolls,
    },
    /// Random rolls that show each die, or plays of a game that show each move
    #[command(after_help = "Example:\n  pipsum roll 4d6kh3 --times 6 --seed 1")]
    Roll {
        #[command(flatten)]
        rolls: Rolls,
        /// How many times to roll
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
        times: u64,
        /// The same seed gives the same rolls on every machine
        #[arg(long, value_name = "S")]
        seed: Option<u64>,
        /// In text, show every move of every play
        #[arg(long)]
        all: bool,
    },
    /// The outputs of an AnyDice program
    #[command(
        after_help = "Examples:\n  pipsum run program.txt\n  echo 'output [highest 3 of 4d6]' | pipsum run -"
    )]
    Run {
        /// The program, or - for standard input
        file: PathBuf,
        #[command(flatten)]
        rows: Rows,
        /// Also write a chart
        #[arg(long, value_name = "FILE.svg")]
        plot: Option<PathBuf>,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  pipsum completions bash > ~/.local/share/bash-completion/completions/pipsum"
    )]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Write the man pages into a folder
    #[command(after_help = "Example:\n  pipsum man ~/.local/share/man/man1")]
    Man {
        /// The folder, which is made if need be
        folder: PathBuf,
    },
}

#[derive(Args)]
pub(crate) struct Rolls {
    /// Rolls such as 2d6+3 or 4d6kh3, or - for standard input
    #[arg(value_name = "ROLL")]
    pub(crate) words: Vec<String>,
    /// A file of defs and rolls, or - for standard input. Any ROLL is answered in place of its rolls
    #[arg(long, value_name = "FILE")]
    pub(crate) file: Option<PathBuf>,
    /// Also list what each `best` and `least` chooses, situation by situation
    #[arg(long)]
    pub(crate) choices: bool,
    /// As --choices, for the situations with this value: n=3, pot=100..500 or 'hand={1,5,5}'
    #[arg(long, value_name = "NAME=V")]
    pub(crate) when: Vec<String>,
    /// Read rolls as this program does
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = dialects())]
    pub(crate) dialect: Option<Dialect>,
    /// The value of @NAME: a number, a roll or a choice; a range (12..22, '0..1 by 0.1') or a list (4,6,8) sweeps over them
    #[arg(long = "set", value_name = "NAME=V")]
    pub(crate) parameters: Vec<String>,
    /// How many of its best combinations a `find` gives [default: 10]
    #[arg(long, value_name = "N")]
    pub(crate) top: Option<usize>,
    /// Also write a chart of a table, a sweep or a strategy
    #[arg(long, value_name = "FILE.svg")]
    pub(crate) plot: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Sample {
    /// Estimate from this many random plays, with 95% intervals: for what is too large to solve
    #[arg(long = "sample", value_name = "N")]
    pub(crate) plays: Option<u64>,
    /// The same seed gives the same estimate, on any number of threads
    #[arg(long, value_name = "S", requires = "plays")]
    pub(crate) seed: Option<u64>,
}

#[derive(Args)]
pub(crate) struct Rows {
    /// Only totals from this one up
    #[arg(long, value_name = "A")]
    pub(crate) from: Option<Total>,
    /// Only totals up to this one
    #[arg(long, value_name = "B")]
    pub(crate) to: Option<Total>,
    /// Which chance text and charts show [default: exactly]
    #[arg(long)]
    pub(crate) view: Option<View>,
    /// In text, list every row: no bins, no trimming
    #[arg(long)]
    pub(crate) all: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub(crate) struct Global {
    /// The form of the answer
    #[arg(long, global = true, default_value = "text", ignore_case = true)]
    pub(crate) format: Format,
    /// In CSV, lay a sweep out as a grid, as text does
    #[arg(long, global = true)]
    pub(crate) grid: bool,
    /// Answer in fractions, or refuse
    #[arg(long, global = true, conflicts_with = "float")]
    pub(crate) exact: bool,
    /// Answer in floating point. With neither flag: exact where that is cheap
    #[arg(long, global = true)]
    pub(crate) float: bool,
    /// Decimal places in text and CSV
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1000))]
    pub(crate) digits: Option<u16>,
    /// Say on standard error which method was chosen, and why
    #[arg(long, global = true)]
    pub(crate) explain: bool,
    /// Give up after this long
    #[arg(long, global = true, value_name = "S", default_value = "60", value_parser = seconds)]
    pub(crate) max_seconds: Duration,
    /// Use at most this much memory
    #[arg(long, global = true, value_name = "SIZE", default_value = "2GiB", value_parser = size)]
    pub(crate) max_memory: u64,
    /// Use at most this many threads [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    pub(crate) threads: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum View {
    Exactly,
    AtLeast,
    AtMost,
}

impl From<Format> for pipsum::Format {
    fn from(format: Format) -> Self {
        match format {
            Format::Text => Self::Text,
            Format::Json => Self::Json,
            Format::Csv => Self::Csv,
        }
    }
}

impl From<View> for pipsum::View {
    fn from(view: View) -> Self {
        match view {
            View::Exactly => Self::Exactly,
            View::AtLeast => Self::AtLeast,
            View::AtMost => Self::AtMost,
        }
    }
}

/// The outcome that `--eq` asks for.
#[derive(Clone)]
pub(crate) enum Wanted {
    Total(Total),
    Text(String),
}

impl From<&str> for Wanted {
    /// Quotes make text of what would be a number.
    fn from(word: &str) -> Self {
        let quotes = ['"', '“', '”'];
        match word.strip_prefix(quotes).and_then(|rest| rest.strip_suffix(quotes)) {
            Some(text) => Self::Text(text.into()),
            None => word.parse().map_or_else(|_| Self::Text(word.into()), Self::Total),
        }
    }
}

fn dialects() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::ALL.iter().map(ToString::to_string))
        .try_map(|name| name.to_lowercase().parse::<Dialect>())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    let seconds = seconds.ok_or("write a number of seconds above 0, such as 5 or 0.2")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn size(text: &str) -> Result<u64, &'static str> {
    parse_size::parse_size(text).map_err(|_| "write a size such as 500MB or 2GiB")
}
