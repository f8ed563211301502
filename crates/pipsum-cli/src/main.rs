//! The `pipsum` command: reads arguments, asks the library, and prints its report.

mod args;
mod failure;
mod guard;
mod input;
mod progress;
mod words;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use pipsum::{Context, Format, Fraction, Layout, Precision, Question, Report, Request};

use args::{Cli, Command, Global, Rolls, Rows, Sample, Wanted};
use failure::Failure;
use guard::Guard;
use progress::Progress;

/// Text shows longer tables in bins, which need no table at all.
const MOST_ROWS_FOR_TEXT: u64 = 100_000;

/// The library needs 2 MiB for the deepest formula, and the main thread may have 1 MiB, as on Windows.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    stacker::grow(STACK_BYTES, start)
}

fn start() -> ExitCode {
    let command = Cli::command();
    let words = words::prepare(std::env::args_os(), &command);
    let cli = command.try_get_matches_from(&words).and_then(|found| Cli::from_arg_matches(&found));
    let cli = cli.unwrap_or_else(|error| {
        // The message quotes the words, so make it from harmless ones.
        let harmless = words.iter().map(|word| pipsum::printable(&word.to_string_lossy()));
        Cli::try_parse_from(harmless).err().unwrap_or(error).exit()
    });
    let progress = Progress::new();
    let guard = Guard::start(cli.global.max_seconds, cli.global.max_memory, progress.clone());
    let outcome = run(&cli, &progress, &guard);
    guard.finish();
    progress.hide();
    let as_json = matches!(cli.global.format, args::Format::Json);
    outcome.map_or_else(|failure| failure.report(as_json), |()| 0).into()
}

fn run(cli: &Cli, progress: &Progress, guard: &Guard) -> Result<(), Failure> {
    let how_to_see_all = "--all lists every total";
    let session = Session { options: &cli.global, progress, guard, how_to_see_all };
    match &cli.command {
        Command::Table { rolls, rows, sample } => session.ask(
            sample.added_to(session.table_request(rows)),
            rolls,
            &rolls.formulas(&rolls.words)?,
            rows.all,
        ),
        Command::Prob { rolls, eq, at_least, at_most, modulus, sample } => {
            let (at_least, at_most) = match eq {
                Some(Wanted::Total(total)) => (Some(*total), Some(*total)),
                _ => (*at_least, *at_most),
            };
            let question = match (eq, *modulus) {
                (Some(Wanted::Text(text)), prime) => Question::Named { text: text.clone(), prime },
                (_, Some(prime)) => Question::Residue { at_least, at_most, prime },
                (_, None) => Question::Chance { at_least, at_most },
            };
            let request = sample.added_to(session.fitted(session.request(question), false));
            session.ask(request, rolls, &rolls.formulas(&rolls.words)?, false)
        }
        Command::Mode { rolls, all } => session.mode(rolls, *all),
        Command::Mean { rolls, sample } => {
            let request = sample.added_to(session.fitted(session.request(Question::Mean), false));
            session.ask(request, rolls, &rolls.formulas(&rolls.words)?, false)
        }
        Command::Choose { rolls } => session.ask_each(Question::Choose, rolls, &rolls.words),
        Command::Stats { rolls, sample } => {
            let request = sample.added_to(session.fitted(session.request(Question::Stats), false));
            session.ask(request, rolls, &rolls.formulas(&rolls.words)?, false)
        }
        Command::Quantile { rolls } => {
            let (words, share) = rolls.split_share()?;
            session.ask_each(Question::Quantile(share), rolls, words)
        }
        Command::Target { rolls } => {
            let (words, share) = rolls.split_share()?;
            session.ask_each(Question::Target(share), rolls, words)
        }
        Command::Versus { rolls } => match rolls.formulas(&rolls.words)? {
            two if two.len() == 2 || two.is_empty() => {
                session.ask(session.request(Question::Versus), rolls, &two, false)
            }
            other => Err(Failure::usage(
                format!("versus compares two rolls, not {}", other.len()),
                "quote each roll, as in: versus '2d6 + 3' 'd12 + 3'",
            )),
        },
        Command::Roll { rolls, times, seed, all } => {
            let seed = seed.unwrap_or_else(random_seed);
            let session =
                Session { how_to_see_all: "--all with this --seed shows them", ..session };
            let request =
                session.fitted(session.request(Question::Rolls { times: *times, seed }), *all);
            session.ask(request, rolls, &rolls.formulas(&rolls.words)?, *all)
        }
        Command::Run { file, rows, plot } => {
            let (name, program) = input::program(file)?;
            let request = session.table_request(rows);
            session.answer(plot.as_deref(), rows.all, |ctx| {
                let request = if plot.is_some() { request.with_summary() } else { request };
                request.run(&program, ctx).map_err(|error| Failure::in_file(error, &name, &program))
            })
        }
        Command::Man { folder } => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
            .map_err(|error| Failure::file("write into", folder, &error)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "pipsum", &mut script);
            io::stdout().write_all(&script).or_else(Failure::of_output)
        }
    }
}

impl Rolls {
    /// The rolls in `words`. With a file there need be none.
    fn formulas(&self, words: &[String]) -> Result<Vec<String>, Failure> {
        match &self.file {
            Some(_) if words.is_empty() => Ok(Vec::new()),
            Some(file) if file == Path::new("-") && words == ["-"] => Err(Failure::usage(
                "standard input cannot be both the file and the roll",
                "leave out the `-` that stands alone",
            )),
            _ => input::formulas(words),
        }
    }

    fn split_share(&self) -> Result<(&[String], Fraction), Failure> {
        match &self.words[..] {
            [share] if self.file.is_some() => Ok((&[], share.parse()?)),
            words => input::split_share(words),
        }
    }
}

impl Sample {
    fn added_to(&self, request: Request) -> Request {
        match self.plays {
            Some(plays) => request.sample(plays, self.seed.unwrap_or_else(random_seed)),
            None => request,
        }
    }
}

/// The standard library seeds its hash maps from the system's randomness.
fn random_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0u8) >> 16
}

struct Session<'a> {
    options: &'a Global,
    progress: &'a Progress,
    guard: &'a Guard,
    how_to_see_all: &'static str,
}

impl Session<'_> {
    fn request(&self, question: Question) -> Request {
        Request::new(question).precision(match (self.options.exact, self.options.float) {
            (true, _) => Precision::Exact,
            (_, true) => Precision::Float,
            _ => Precision::Auto,
        })
    }

    fn table_request(&self, rows: &Rows) -> Request {
        let mut request = self.request(Question::Table { from: rows.from, to: rows.to });
        if let Some(view) = rows.view.or(rows.all.then_some(args::View::Exactly)) {
            request = request.view(view.into());
        }
        self.fitted(request, rows.all)
    }

    /// Has the request work out what text shows, and no more.
    fn fitted(&self, request: Request, all: bool) -> Request {
        match self.options.format.into() {
            Format::Text if all => request.with_summary(),
            Format::Text => request.abridged(MOST_ROWS_FOR_TEXT),
            _ if self.options.grid => request.abridged(MOST_ROWS_FOR_TEXT),
            _ => request,
        }
    }

    fn ask_each(&self, question: Question, rolls: &Rolls, words: &[String]) -> Result<(), Failure> {
        self.ask(self.fitted(self.request(question), false), rolls, &rolls.formulas(words)?, false)
    }

    fn ask(
        &self,
        mut request: Request,
        rolls: &Rolls,
        formulas: &[String],
        all: bool,
    ) -> Result<(), Failure> {
        for setting in &rolls.parameters {
            let parameter = setting.parse().map_err(|error| Failure::in_text(error, setting));
            request = request.parameter(parameter?);
        }
        if let Some(dialect) = rolls.dialect {
            request = request.dialect(dialect);
        }
        if rolls.plot.is_some() {
            request = request.with_summary();
        }
        if let Some(top) = rolls.top {
            request = request.top(top);
        }
        if rolls.choices {
            request = request.with_choices();
        }
        request = rolls.when.iter().fold(request, |request, situation| request.when(situation));
        let game = rolls.file.as_deref().map(input::program).transpose()?;
        if let Some((_, text)) = &game {
            request = request.game(text);
        }
        let formulas: Vec<_> = formulas.iter().map(String::as_str).collect();
        self.answer(rolls.plot.as_deref(), all, |ctx| {
            let report = request.answer(&formulas, ctx);
            report.map_err(|error| Failure::in_request(error, &formulas, game.as_ref()))
        })
    }

    fn mode(&self, rolls: &Rolls, all: bool) -> Result<(), Failure> {
        let mut request = self.request(Question::Mode);
        if all {
            request = request.view(pipsum::View::Exactly);
        }
        if rolls.file.is_some() || rolls.choices || !rolls.when.is_empty() {
            return self.ask(request, rolls, &rolls.formulas(&rolls.words)?, all);
        }
        let is_piped = rolls.words.iter().all(|word| word == "-") && rolls.words.len() < 2;
        let text = if is_piped {
            input::face_counts(self.options.max_memory)?
        } else {
            words::plain(&rolls.words).join(" ")
        };
        self.guard.start_clock();
        let Some(faces) = pipsum::parse_face_counts(&text) else {
            let formulas = if is_piped { vec![text] } else { words::join(&rolls.words) };
            return self.ask(request, rolls, &formulas, all);
        };
        let faces = faces.map_err(|error| Failure::in_text(error, &text))?;
        if !rolls.parameters.is_empty() {
            return Err(Failure::usage(
                "a list of face counts has no parameters",
                "leave out --set",
            ));
        }
        let label =
            if text.len() <= 200 { text.trim().into() } else { format!("{} dice", faces.len()) };
        self.answer(rolls.plot.as_deref(), all, |ctx| {
            Ok(request.show_modes(&label, pipsum::modes_of_faces(&faces)?, ctx)?)
        })
    }

    /// Runs `work` under the limits and prints its report. All that can fail comes before the
    /// first byte of the answer.
    fn answer(
        &self,
        plot: Option<&Path>,
        all: bool,
        work: impl FnOnce(&Context) -> Result<Report, Failure>,
    ) -> Result<(), Failure> {
        let ctx = self.context();
        let report = work(&ctx);
        self.progress.hide();
        ctx.take_explanation()
            .iter()
            .for_each(|line| remark(&format!("method: {}", pipsum::printable(line))));
        let (report, layout) = (report?, self.layout(all));
        report.check(&layout, &ctx)?;
        if let Some(path) = plot {
            let chart = report.render(&Layout::new(Format::Svg), &ctx)?;
            std::fs::write(path, chart).map_err(|error| Failure::file("write", path, &error))?;
        }
        report.remarks(self.options.format.into()).iter().for_each(|line| remark(line));
        if !io::stdout().is_terminal() {
            self.progress.allow();
        }
        let mut out = BufWriter::with_capacity(1 << 16, self.guard);
        report.write(&mut out, &layout, &ctx).and_then(|()| out.flush()).or_else(Failure::of_output)
    }

    fn context(&self) -> Context {
        self.guard.start_clock();
        let mut ctx = Context::new()
            .with_time_limit(self.options.max_seconds)
            .with_memory_limit(self.options.max_memory)
            .with_threads(self.options.threads.map_or(0, usize::from));
        if self.options.explain {
            ctx = ctx.with_explanation();
        }
        self.progress.watch(ctx)
    }

    fn layout(&self, all: bool) -> Layout {
        let mut layout = Layout::new(self.options.format.into())
            .all(all)
            .grid(self.options.grid)
            .advice(self.how_to_see_all, "--from and --to show single totals")
            .narrowing("--when")
            .colour(console::Term::stdout().features().colors_supported());
        if let Some((terminal_size::Width(columns), _)) =
            terminal_size::terminal_size_of(io::stdout())
        {
            layout = layout.width(columns.into());
        }
        match self.options.digits {
            Some(places) => layout.digits(places.into()),
            None => layout,
        }
    }
}

/// A line on standard error. If that is closed there is nobody left to tell.
fn remark(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}
