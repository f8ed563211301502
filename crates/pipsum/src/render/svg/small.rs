//! A sweep with too many curves for one chart, as small charts on the same axes.

use std::fmt::Write;

use indexmap::{IndexMap, IndexSet};

use super::canvas::{self, GLYPH, LEGEND_ROW, MARGIN, WIDTH};
use super::{Curve, Panel, Plot};
use crate::error::{Error, Result};
use crate::render::safe::shortened;

/// So many curves always share a chart.
const FEW_CURVES: usize = 8;

/// More curves than this cannot be told apart, even if they differ in just one thing.
pub(super) const MOST_CURVES: usize = 14;
const MOST_CHARTS: usize = 24;

const PLOT_HEIGHT: f64 = 180.0;

/// The curves of a chart differ in one of their traits: that with the most values that fit.
pub(super) fn draw(plot: &Plot) -> Result<Panel> {
    let Some(first) = plot.curves.first().filter(|_| plot.curves.len() > FEW_CURVES) else {
        return Ok(canvas::draw(plot));
    };
    let values_of = |at: usize| plot.curves.iter().map(|curve| &curve.traits[at]).collect();
    let values: Vec<IndexSet<_>> = (0..first.traits.len()).map(values_of).collect();
    let varied: Vec<_> = (0..values.len()).filter(|&at| values[at].len() > 1).collect();
    let fitting = varied.iter().copied().filter(|&at| values[at].len() <= MOST_CURVES);
    let inner = fitting.max_by_key(|&at| values[at].len());

    let mut charts = IndexMap::<_, Vec<(usize, &Curve)>>::new();
    for curve in &plot.curves {
        let shared = varied.iter().filter(|&&at| Some(at) != inner);
        let title = shared.map(|&at| &curve.traits[at][..]).collect::<Vec<_>>().join(", ");
        let style = inner.and_then(|at| values[at].get_index_of(&curve.traits[at]));
        charts.entry(title).or_default().push((style.unwrap_or(0), curve));
    }
    if charts.len() == 1 {
        return Ok(canvas::draw(plot));
    }
    if charts.len() > MOST_CHARTS {
        let curves = plot.curves.len();
        return Err(Error::input(format!("{curves} curves are too many to chart"))
            .with_help("sweep fewer values, or fewer parameters"));
    }
    let names = inner.into_iter().flat_map(|at| &values[at]).map(|name| shortened(name, 90));
    let (mut body, mut top) = canvas::legend(names, None, 0.0);
    let (width, mut title, mut height) = (WIDTH / 2.0, String::new(), top);
    for (index, (name, curves)) in charts.iter().enumerate() {
        let mut chart = canvas::chart(plot, curves, width, (LEGEND_ROW, LEGEND_ROW + PLOT_HEIGHT));
        let name = shortened(name, ((width - MARGIN) / GLYPH) as usize);
        canvas::text(&mut chart.body, (width / 2.0 + MARGIN, 8.0), "middle", &name);
        let left = if index % 2 == 0 { 0.0 } else { width };
        _ = writeln!(body, "<g transform=\"translate({left} {top})\">\n{}</g>", chart.body);
        (title, height) = (chart.title, top + chart.height);
        if index % 2 == 1 {
            top = height + MARGIN;
        }
    }
    Ok(Panel { title, height, body })
}
