//! SVG plots. Labels stay text, as the backend escapes them.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::display::printable;
use crate::metrics::{Estimate, five_numbers};

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const FONT: (&str, u32) = ("sans-serif", 15);
const TITLE_FONT: (&str, u32) = ("sans-serif", 20);
const GRID: RGBColor = RGBColor(228, 228, 228);
/// About the width of a letter, in pixels.
const LETTER: u32 = 7;

pub struct Axes<'a> {
    pub title: &'a str,
    pub x: &'a str,
    pub y: &'a str,
    /// Whether x and y count things.
    pub whole: [bool; 2],
}

/// At each x, the values of all repeats.
pub type Points = Vec<(f64, Vec<f64>)>;

pub struct Series {
    pub label: String,
    pub points: Points,
}

/// A value that changes in steps, from each x on.
pub struct Band {
    pub label: String,
    pub points: Vec<(f64, Estimate)>,
}

fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    if low > high {
        return 0.0..1.0;
    }
    let margin = if high > low { (high - low) * 0.04 } else { high.abs().max(1.0) * 0.04 };
    low - margin..high + margin
}

fn tick(value: &f64) -> String {
    format!("{}", (value * 1e9).round() / 1e9 + 0.0)
}

fn label_width<'a>(labels: impl Iterator<Item = &'a String>) -> u32 {
    labels.map(|label| label.chars().count() as u32).max().unwrap_or(0) * LETTER + 20
}

type Chart<'a, 'svg> = ChartContext<'a, SVGBackend<'svg>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

fn grid<'a, 'svg>(
    area: &'a DrawingArea<SVGBackend<'svg>, Shift>,
    axes: &Axes<'_>,
    xs: Range<f64>,
    ys: Range<f64>,
) -> Result<Chart<'a, 'svg>> {
    let mut chart =
        ChartBuilder::on(area).margin(12).x_label_area_size(44).y_label_area_size(72).build_cartesian_2d(xs, ys)?;
    let tick_of = |is_whole: bool| {
        move |value: &f64| if is_whole && (value - value.round()).abs() > 1e-9 { String::new() } else { tick(value) }
    };
    let [x_tick, y_tick] = axes.whole.map(tick_of);
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(axes.x).y_desc(axes.y).label_style(FONT).x_label_formatter(&x_tick).y_label_formatter(&y_tick);
    mesh.max_light_lines(0).bold_line_style(GRID).draw()?;
    Ok(chart)
}

/// The corners of a line on which each value holds from its x to the next, and the last until `end`.
fn corners(points: &[(f64, f64)], end: f64) -> Vec<(f64, f64)> {
    let ends = points.iter().skip(1).map(|(x, _)| *x).chain([end]);
    points.iter().zip(ends).flat_map(|((x, y), until)| [(*x, *y), (until, *y)]).collect()
}

/// Each value holds from its x to the next, and the last until `end`.
pub fn steps(axes: &Axes<'_>, points: &[(f64, f64)], end: f64) -> Result<String> {
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, (480, 320)).into_drawing_area();
        let area = root.titled(&printable(axes.title), TITLE_FONT)?;
        let ys = span(points.iter().map(|(_, y)| *y).chain([0.0, 1.0]));
        let line = LineSeries::new(corners(points, end), COLOURS[0].stroke_width(2));
        grid(&area, axes, 0.0..end.max(1e-3), ys)?.draw_series(line)?;
        root.present()?;
    }
    Ok(svg)
}

/// A chart with a legend beside it. `draw` gets each label's number, and the style of its line.
fn with_legend(
    axes: &Axes<'_>,
    (xs, ys): (Range<f64>, Range<f64>),
    labels: &[&String],
    draw: impl Fn(&mut Chart<'_, '_>, usize, ShapeStyle) -> Result<()>,
) -> Result<String> {
    let size = (680 + label_width(labels.iter().copied()), 420.max(80 + 22 * labels.len() as u32));
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        root.fill(&WHITE)?;
        let (area, legend) = root.titled(&printable(axes.title), TITLE_FONT)?.split_horizontally(640);
        let mut chart = grid(&area, axes, xs, ys)?;
        for (number, label) in labels.iter().enumerate() {
            let line = COLOURS[number % COLOURS.len()].stroke_width(if number < COLOURS.len() { 2 } else { 1 });
            draw(&mut chart, number, line)?;
            let y = 24 + 22 * number as i32;
            legend.draw(&PathElement::new([(4, y), (28, y)], line))?;
            legend.draw(&Text::new(printable(label), (34, y - 6), FONT))?;
        }
        root.present()?;
    }
    Ok(svg)
}

/// Lines as in [`steps`], each within the band of its intervals.
pub fn bands(axes: &Axes<'_>, bands: &[Band], end: f64) -> Result<String> {
    let ends = |estimate: &Estimate| estimate.interval.unwrap_or([estimate.value; 2]);
    let ys = span(bands.iter().flat_map(|band| &band.points).map(|(_, estimate)| ends(estimate)[1]).chain([0.0, 1.0]));
    let labels: Vec<&String> = bands.iter().map(|band| &band.label).collect();
    with_legend(axes, (0.0..end, ys), &labels, |chart, number, line| {
        let edge = |of: &dyn Fn(&Estimate) -> f64| {
            let mut points: Vec<_> = bands[number].points.iter().map(|(x, estimate)| (*x, of(estimate))).collect();
            points.dedup_by_key(|(_, y)| *y);
            corners(&points, end)
        };
        let outline = edge(&|it| ends(it)[0]).into_iter().chain(edge(&|it| ends(it)[1]).into_iter().rev());
        chart.draw_series([Polygon::new(outline.collect::<Vec<_>>(), line.color.mix(0.15))])?;
        chart.draw_series(LineSeries::new(edge(&|it| it.value), line))?;
        Ok(())
    })
}

/// A line through the medians, with a bar from the lower to the upper quartile.
pub fn lines(axes: &Axes<'_>, series: &[Series]) -> Result<String> {
    let spreads = |series: &Series| -> Vec<(f64, [f64; 5])> {
        series.points.iter().filter_map(|(x, values)| Some((*x, five_numbers(values)?))).collect()
    };
    let all = || series.iter().flat_map(spreads);
    let (xs, ys) = (span(all().map(|(x, _)| x)), span(all().flat_map(|(_, numbers)| [0.0, numbers[3]])));
    let labels: Vec<&String> = series.iter().map(|series| &series.label).collect();
    with_legend(axes, (xs.clone(), ys), &labels, |chart, number, line| {
        // Side by side, so that bars at one x do not hide each other.
        let shift =
            (number as f64 - (series.len() - 1) as f64 / 2.0) * (xs.end - xs.start) * 0.02 / series.len() as f64;
        let points = spreads(&series[number]);
        chart.draw_series(LineSeries::new(points.iter().map(|(x, numbers)| (x + shift, numbers[2])), line))?;
        for (x, numbers) in points.iter().filter(|_| points.len() <= 40) {
            let bar = [(x + shift, numbers[1]), (x + shift, numbers[3])];
            chart.draw_series([PathElement::new(bar, line.color.mix(0.6))])?;
            chart.draw_series([Circle::new((x + shift, numbers[2]), 3, line.color.filled())])?;
        }
        Ok(())
    })
}

/// One box for each label, from top to bottom: the quartiles, with whiskers to the extremes.
pub fn boxes(title: &str, measure: &str, rows: &[(String, Vec<f64>)]) -> Result<String> {
    let width = label_width(rows.iter().map(|(label, _)| label));
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, (600 + width, 110 + 28 * rows.len() as u32)).into_drawing_area();
        root.fill(&WHITE)?;
        let xs = span(rows.iter().flat_map(|(_, values)| values.iter().copied()));
        let mut chart = ChartBuilder::on(&root);
        chart.caption(printable(title), TITLE_FONT).margin(14).margin_left(width).x_label_area_size(44);
        let mut chart = chart.build_cartesian_2d(xs.clone(), 0.0..rows.len().max(1) as f64)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(measure)
            .label_style(FONT)
            .x_label_formatter(&tick)
            .disable_y_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .draw()?;
        for (number, (label, values)) in rows.iter().enumerate() {
            let y = (rows.len() - number) as f64 - 0.5;
            root.draw(&Text::new(printable(label), (8, chart.backend_coord(&(xs.start, y)).1 - 6), FONT))?;
            let Some([least, lower, median, upper, most]) = five_numbers(values) else { continue };
            chart.draw_series([PathElement::new([(least, y), (most, y)], COLOURS[0])])?;
            chart.draw_series([Rectangle::new([(lower, y - 0.3), (upper, y + 0.3)], COLOURS[5].filled())])?;
            chart.draw_series([PathElement::new([(median, y - 0.3), (median, y + 0.3)], BLACK.stroke_width(2))])?;
        }
        root.present()?;
    }
    Ok(svg)
}
