//! Writing a report under limits. Time comes from a clock that the tests wind.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use pipsum::{Context, Error, ErrorKind, Format, Layout, Question, Report, Request};

fn table(formula: &str) -> Report {
    let request = Request::new(Question::Table { from: None, to: None });
    request.with_summary().answer(&[formula], &Context::new()).unwrap()
}

#[test]
fn writing_that_runs_out_of_time_leaves_no_partial_answer() {
    let report = table("d200000");
    for format in [Format::Text, Format::Json, Format::Csv] {
        let readings = AtomicU64::new(0);
        let slow = move || Duration::from_millis(10 * readings.fetch_add(1, Relaxed));
        let ctx = Context::new().with_time_limit(Duration::from_millis(250)).with_clock(slow);
        let mut out = Vec::new();
        let error = report.write(&mut out, &Layout::new(format).all(true), &ctx).unwrap_err();
        assert_eq!((error.downcast::<Error>().unwrap().kind(), out.len()), (ErrorKind::Limit, 0));
    }
}

#[test]
fn a_short_answer_is_not_blamed_for_the_time_that_its_work_took() {
    let refusal = |formula, limit, spent| {
        let now = Arc::new(AtomicU64::new(0));
        let clock = now.clone();
        let ctx = Context::new().with_time_limit(Duration::from_millis(limit));
        let ctx = ctx.with_clock(move || Duration::from_millis(clock.load(Relaxed)));
        now.store(spent, Relaxed);
        let layout = Layout::new(Format::Text).all(true);
        let error = table(formula).write(&mut Vec::new(), &layout, &ctx).unwrap_err();
        let error = error.downcast::<Error>().unwrap();
        assert_eq!(error.code(), "time-limit");
        error.message().to_owned()
    };
    assert!(refusal("d3", 1000, 1001).starts_with("working out the answer used up"));
    assert!(refusal("d100000", 60_000, 59_999).starts_with("working out the answer used up"));
    assert!(refusal("d100000", 10, 0).starts_with("writing out the answer"));
}

#[test]
fn an_answer_that_has_begun_is_finished() {
    /// Takes an hour over each write.
    struct Pager(Arc<AtomicU64>, Vec<u8>);
    impl Write for Pager {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.fetch_add(3600, Relaxed);
            self.1.write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let seconds = Arc::new(AtomicU64::new(0));
    let mut pager = Pager(seconds.clone(), Vec::new());
    let ctx = Context::new().with_clock(move || Duration::from_secs(seconds.load(Relaxed)));
    table("d50000").write(&mut pager, &Layout::new(Format::Json), &ctx).unwrap();
    assert!(pager.1.ends_with(b"]}\n]}\n"));
}

#[test]
fn a_rendered_string_counts_against_the_memory_limit() {
    let ctx = Context::new().with_memory_limit(2_000_000);
    let error = table("d100000").render(&Layout::new(Format::Csv), &ctx).unwrap_err();
    assert!(error.message().contains("memory"), "{error}");
}

#[test]
fn advice_is_the_front_ends_own() {
    let (report, layout) = (table("300d6"), Layout::new(Format::Text));
    let text = |layout: &Layout| report.render(layout, &Context::new()).unwrap();
    assert!(text(&layout).ends_with("each line is a range of totals\n"));
    assert!(text(&layout.advice("press More", "zoom in")).ends_with("of totals; press More\n"));
}

#[test]
fn an_endless_roll_in_long_strides_is_not_put_in_bins() {
    assert!(pipsum::Roll::parse("d6! * 500").unwrap().row_estimate() < Some(200));
}

/// The corners of the first curve of a chart, which follows the two lines of its legend.
fn first_curve(view: pipsum::View) -> Vec<(f64, f64)> {
    let (ctx, request) = (Context::new(), Request::new(Question::Table { from: None, to: None }));
    let report = request.view(view).answer(&["if d4 > 1 then d2 + 5 else 0", "d2"], &ctx).unwrap();
    let svg = report.render(&Layout::new(Format::Svg), &ctx).unwrap();
    let points = svg.split("<polyline points=\"").nth(3).unwrap().split('"').next().unwrap();
    let corner =
        |pair: &str| pair.split_once(',').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()));
    points.split(' ').filter_map(corner).collect()
}

#[test]
fn no_line_of_a_chart_bridges_impossible_totals() {
    // The totals 0, 1, 2, 3, 5, 6 and 7, of which this roll has only the first and the last two.
    let heights: Vec<_> =
        first_curve(pipsum::View::Exactly).iter().map(|corner| corner.1).collect();
    let floor = heights[1];
    assert_eq!(
        heights.iter().map(|&y| y == floor).collect::<Vec<_>>(),
        [false, true, true, true, true, false, false]
    );
    for view in [pipsum::View::AtLeast, pipsum::View::AtMost] {
        let corners = first_curve(view);
        assert!(corners.len() > 5);
        assert!(corners.windows(2).all(|pair| pair[0].0 == pair[1].0 || pair[0].1 == pair[1].1));
    }
}

#[test]
fn a_rounded_mean_does_not_pass_for_a_whole_number() {
    let (ctx, text) = (Context::new(), Layout::new(Format::Text));
    for (formula, line) in [
        ("100d6kh1", "mean: 6.0000 (exact before rounding)"),
        ("if chance(0.001%) then 7 else 6", "mean: 6.0000 (exactly 600001/100000)"),
        ("d6", "mean: 3.5 (exactly 7/2)"),
        ("2d6", "mean: 7 (exact)"),
    ] {
        let report = Request::new(Question::Mean).answer(&[formula], &ctx).unwrap();
        assert_eq!(report.render(&text, &ctx).unwrap().lines().last(), Some(line));
    }
}

#[test]
fn a_sweep_marks_every_estimate_that_may_be_the_highest() {
    let (ctx, request) = (Context::new(), Request::new(Question::Mean).sample(1000, 1));
    let request = request.parameter("n=1,2".parse().unwrap());
    let report = request.answer(&["d20 + @n", "d20 + @n + 1/100", "d4"], &ctx).unwrap();
    let text = report.render(&Layout::new(Format::Text), &ctx).unwrap();
    assert_eq!(text.lines().filter(|line| line.matches('*').count() == 2).count(), 2, "{text}");
}
