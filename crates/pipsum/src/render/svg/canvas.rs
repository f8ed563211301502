//! Draws a plot. The chart brings its own background, so it is legible on any page, and follows a
//! dark colour scheme where the viewer has one.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::axis::ChartAxis;
use super::{Curve, Panel, Plot};
use crate::render::safe::{shortened, xml};

pub(super) const WIDTH: f64 = 760.0;
const PLOT_HEIGHT: f64 = 320.0;
/// The least height from one tick to the next.
const TICK_ROOM: f64 = 40.0;
pub(super) const MARGIN: f64 = 20.0;
pub(super) const LEGEND_ROW: f64 = 20.0;
/// A generous width for one column of 13-pixel text.
pub(super) const GLYPH: f64 = 7.4;
/// More markers than this would touch.
const MOST_MARKERS: usize = 45;

/// Okabe and Ito's palette for colour-blind readers, less its yellow, which fades on white.
/// Marker shapes and dashes tell curves apart too.
pub(super) const COLOURS: [&str; 7] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#888888"];
const DASHES: [&str; 3] = ["none", "7 4", "2 3"];
const MARKERS: [&str; 4] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.5l4.2 7.5h-8.4z",
    "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
];

const STYLE: &str = "<style>@media (prefers-color-scheme:dark){.pipsum-paper{fill:#16181d}\
    .pipsum-ink{fill:#e4e6eb}.pipsum-grid{stroke:#363a43}.pipsum-axis{stroke:#9aa0ab}}</style>";

/// The room that some text takes.
pub(super) fn length(words: &str) -> f64 {
    GLYPH * words.width() as f64
}

/// The panels one above the other.
pub(super) fn picture(panels: &[Panel]) -> String {
    let height: f64 = panels.iter().map(|panel| panel.height).sum();
    let titles: Vec<_> = panels.iter().map(|panel| panel.title.as_str()).collect();
    let title = xml(&titles.join("; "));
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
         viewBox=\"0 0 {WIDTH} {height}\" font-family=\"system-ui, sans-serif\" font-size=\"13\" \
         role=\"img\">\n<title>{title}</title>\n{STYLE}\n\
         <rect class=\"pipsum-paper\" width=\"{WIDTH}\" height=\"{height}\" rx=\"6\" fill=\"#fff\"/>\n"
    );
    let mut top = 0.0;
    for Panel { height, body, .. } in panels {
        match top {
            0.0 => svg += body,
            _ => _ = writeln!(svg, "<g transform=\"translate(0 {top})\">\n{body}</g>"),
        }
        top += height;
    }
    svg + "</svg>\n"
}

/// A line that names the panels below it.
pub(super) fn heading(name: &str) -> Panel {
    let (mut body, title) = (String::new(), shortened(name, 95));
    text(&mut body, (MARGIN, MARGIN + 4.0), "start", &title);
    Panel { title, height: MARGIN + 8.0, body }
}

pub(super) fn draw(plot: &Plot) -> Panel {
    let curves: Vec<_> = plot.curves.iter().enumerate().collect();
    let names = plot.curves.iter().map(|curve| {
        let mark = if curve.is_cut_short { " (cut short)" } else { "" };
        shortened(&curve.name, 90 - mark.len()) + mark
    });
    let (legend, top) = legend(names, plot.bar_width.map(|_| 1.0), 0.0);
    let chart = chart(plot, &curves, WIDTH, (top, top + PLOT_HEIGHT));
    Panel { body: legend + &chart.body, ..chart }
}

/// Some curves, each with the number of its style, on axes that would hold all of the plot's.
pub(super) fn chart(
    plot: &Plot,
    curves: &[(usize, &Curve)],
    width: f64,
    (top, bottom): (f64, f64),
) -> Panel {
    let points =
        || plot.curves.iter().flat_map(|curve| curve.corners.as_ref().unwrap_or(&curve.points));

    let (y_low, y_high) = extent(points().map(|point| point.1));
    // Chances, and figures that lie near enough to it, are drawn from zero.
    let from_zero = plot.y_is_chance || (y_low > 0.0 && y_low < 0.6 * y_high);
    let y_range =
        if from_zero { (0.0, if y_high > 0.0 { y_high } else { 1.0 }) } else { (y_low, y_high) };
    let y = ChartAxis::new(y_range, (bottom, top), (bottom - top) / TICK_ROOM, 0.0).rounded_out();
    let (scale, unit) = if plot.y_is_chance { (100.0, "%") } else { (1.0, "") };
    let y_ticks = y.ticks(scale);
    let left = 2.0 * MARGIN + 12.0 + GLYPH * (longest(&y_ticks) + unit.len()) as f64;

    let (x_low, x_high) = extent(points().map(|point| point.0));
    let pad = plot.bar_width.unwrap_or(0.0) * 0.6 + (x_high - x_low) * 0.015;
    let finest = if points().all(|point| point.0.fract() == 0.0) { 1.0 } else { 0.0 };
    let x_axis = |ticks| {
        ChartAxis::new((x_low - pad, x_high + pad), (left, width - 1.5 * MARGIN), ticks, finest)
    };
    let x = x_axis((width - left) / (GLYPH * longest(&x_axis(20.0).ticks(1.0)) as f64 + 18.0));

    let height = bottom + 2.0 * MARGIN + 16.0;
    let mut svg = String::new();
    for (at, label) in y_ticks {
        rule(&mut svg, "grid", (left, at), (x.ends.1, at));
        text(&mut svg, (left - 8.0, at + 4.0), "end", &(label + unit));
    }
    for (at, label) in x.ticks(1.0) {
        rule(&mut svg, "axis", (at, bottom), (at, bottom + 5.0));
        text(&mut svg, (at, bottom + 19.0), "middle", &label);
    }
    rule(&mut svg, "axis", (left, bottom), (x.ends.1, bottom));
    text(
        &mut svg,
        ((left + x.ends.1) / 2.0, bottom + 41.0),
        "middle",
        &shortened(&plot.x_title, (width / 9.5) as usize),
    );
    let y_title = shortened(&plot.y_title, ((bottom - top + 2.0 * MARGIN) / GLYPH) as usize);
    svg += "<g transform=\"rotate(-90)\">";
    text(&mut svg, (-(top + bottom) / 2.0, MARGIN + 6.0), "middle", &y_title);
    svg += "</g>\n";
    for &(index, curve) in curves {
        match plot.bar_width {
            Some(width) => bars(&mut svg, curve, width, &x, &y),
            None => {
                let placed = |points: &[(f64, f64)]| -> Vec<_> {
                    points.iter().map(|point| (x.place(point.0), y.place(point.1))).collect()
                };
                let marked =
                    if curve.points.len() <= MOST_MARKERS { &curve.points[..] } else { &[] };
                line(
                    &mut svg,
                    index,
                    &placed(curve.corners.as_ref().unwrap_or(&curve.points)),
                    &placed(marked),
                );
            }
        }
    }
    Panel { title: format!("{} by {}", plot.y_title, plot.x_title), height, body: svg }
}

pub(super) fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((0.0, 1.0))
}

fn longest(ticks: &[(f64, String)]) -> usize {
    ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(1)
}

/// The legend, flowed into rows below `start`, and the place where the plot can begin. It shows
/// blocks of this `strength`, or else lines.
pub(super) fn legend(
    names: impl Iterator<Item = String>,
    strength: Option<f64>,
    start: f64,
) -> (String, f64) {
    let (mut svg, mut x, mut y) = (String::new(), MARGIN, start + MARGIN + 4.0);
    for (index, name) in names.enumerate() {
        let width = 34.0 + length(&name);
        if x > MARGIN && x + width > WIDTH - MARGIN {
            (x, y) = (MARGIN, y + LEGEND_ROW);
        }
        if let Some(strength) = strength {
            block(&mut svg, (x + 10.0, y - 6.0), (16.0, 12.0), index, strength);
        } else {
            line(&mut svg, index, &[(x, y), (x + 26.0, y)], &[(x + 13.0, y)]);
        }
        text(&mut svg, (x + 32.0, y + 4.0), "start", &name);
        x += width + 14.0;
    }
    (svg, y + 1.3 * LEGEND_ROW)
}

pub(super) fn text(svg: &mut String, (x, y): (f64, f64), anchor: &str, words: &str) {
    let attributes = format!("x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" fill=\"#22252b\"");
    _ = writeln!(svg, "<text class=\"pipsum-ink\" {attributes}>{}</text>", xml(words));
}

/// Centred words on a [`block`], which at full strength is the same in any colour scheme.
pub(super) fn text_on_fill(svg: &mut String, (x, y): (f64, f64), index: usize, words: &str) {
    let ink = match index {
        0 => "#fff",
        _ if index < COLOURS.len() => "#000",
        _ => return text(svg, (x, y), "middle", words),
    };
    let place = format!("x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"middle\"");
    _ = writeln!(svg, "<text {place} fill=\"{ink}\">{}</text>", xml(words));
}

pub(super) fn rule(svg: &mut String, class: &str, from: (f64, f64), to: (f64, f64)) {
    let colour = if class == "grid" { "#e1e3e8" } else { "#5c626d" };
    let path = format!("M{:.1} {:.1}L{:.1} {:.1}", from.0, from.1, to.0, to.1);
    _ = writeln!(svg, "<path class=\"pipsum-{class}\" d=\"{path}\" stroke=\"{colour}\"/>");
}

/// In the colour with this `index`. Past the last colour, they come again at half the `strength`.
pub(super) fn block(
    svg: &mut String,
    (x, y): (f64, f64),
    (width, height): (f64, f64),
    index: usize,
    strength: f64,
) {
    let path = format!("M{x:.1} {y:.1}h{width:.1}v{height:.1}H{x:.1}z");
    let opacity = match if index < COLOURS.len() { strength } else { 0.45 * strength } {
        1.0 => String::new(),
        part => format!(" fill-opacity=\"{part:.3}\""),
    };
    _ = writeln!(svg, "<path d=\"{path}\" fill=\"{}\"{opacity}/>", COLOURS[index % COLOURS.len()]);
}

/// Starts a group that shows `words` under the pointer. `</g>` ends it.
pub(super) fn tip(svg: &mut String, words: &str) {
    _ = writeln!(svg, "<g><title>{}</title>", xml(words));
}

fn bars(svg: &mut String, curve: &Curve, width: f64, x: &ChartAxis, y: &ChartAxis) {
    let width = (0.85 * (x.place(width) - x.place(0.0))).clamp(2.0, 120.0);
    for &(at, height) in &curve.points {
        let (left, top) = (x.place(at) - width / 2.0, y.place(height));
        block(svg, (left, top), (width, y.ends.0 - top), 0, 1.0);
    }
}

fn line(svg: &mut String, index: usize, points: &[(f64, f64)], marked: &[(f64, f64)]) {
    let colour = COLOURS[index % COLOURS.len()];
    let (dash, marker) =
        (DASHES[index / COLOURS.len() % DASHES.len()], MARKERS[index % MARKERS.len()]);
    let points: String = points.iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
    let stroke = format!(
        "stroke=\"{colour}\" stroke-width=\"2\" stroke-linejoin=\"round\" stroke-dasharray=\"{dash}\""
    );
    _ = writeln!(svg, "<polyline points=\"{}\" fill=\"none\" {stroke}/>", points.trim_end());
    let markers: String = marked.iter().map(|(x, y)| format!("M{x:.1} {y:.1}{marker}")).collect();
    if !markers.is_empty() {
        _ = writeln!(svg, "<path d=\"{markers}\" fill=\"{colour}\"/>");
    }
}
