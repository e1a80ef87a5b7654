//! Quantities along a block, as a small plot. Its lines differ in their dashes as well as in colour.

use mirx_core::explore::{Plot, Series};
use yew::prelude::*;

const WIDTH: u32 = 300;
const HEIGHT: u32 = 72;
/// Room for the scale at the left, and for a line's thickness above and below.
const LEFT: u32 = 26;
const PAD: u32 = 6;

fn peak(series: &Series) -> u32 {
    series.values.iter().copied().max().unwrap_or(0)
}

pub fn plot(plot: &Plot) -> Html {
    let highest = plot.series.iter().map(peak).max().unwrap_or(0).max(1);
    // A limit far above the values would flatten them.
    let limit = plot.limit.as_ref().filter(|(_, level)| *level <= 3 * highest);
    let top = highest.max(limit.map_or(0, |&(_, level)| level));
    let y = |value: u32| PAD + HEIGHT - value * HEIGHT / top;

    let lines = plot.series.iter().enumerate().map(|(at, series)| {
        let count = series.values.len() as u32;
        let x = |index: u32| LEFT + index * (WIDTH - LEFT) / count.max(1);
        let mut path = format!("M{LEFT} {}", y(series.values.first().copied().unwrap_or(0)));
        path.extend(series.values.iter().zip(1..).map(|(&value, end)| format!("V{}H{}", y(value), x(end))));
        let marker = series
            .marker
            .and_then(|index| Some(((x(index) + x(index + 1)) / 2, y(*series.values.get(index as usize)?))));
        html! {
            <g class={style(at)}>
                <path d={path} />
                if let Some((x, y)) = marker { <circle cx={x.to_string()} cy={y.to_string()} r="3" /> }
            </g>
        }
    });
    let legend = plot.series.iter().enumerate().map(|(at, series)| {
        html! { <li>{sample(style(at))}{format!("{}, peak {}", series.name, peak(series))}</li> }
    });
    let scale = |value: u32| html!(<text x={(LEFT - 5).to_string()} y={(y(value) + 3).to_string()}>{value}</text>);
    html! {
        <figure class="plot">
            <figcaption><b>{&plot.title}</b></figcaption>
            <svg viewBox={format!("0 0 {WIDTH} {}", HEIGHT + 2 * PAD)} role="img" aria-label={plot.title.clone()}>
                <path class="axis" d={format!("M{LEFT} {PAD}V{}H{WIDTH}", y(0))} />
                {scale(0)}{scale(top)}
                if let Some(&(_, level)) = limit { <path class="limit" d={format!("M{LEFT} {}H{WIDTH}", y(level))} /> }
                {for lines}
            </svg>
            <ul>
                {for legend}
                if let Some((name, level)) = &plot.limit {
                    <li>{limit.map(|_| sample("limit".to_owned()))}{format!("{name}: {level}")}</li>
                }
            </ul>
            <p class="muted">{&plot.caption}</p>
        </figure>
    }
}

/// A piece of a line, for the legend.
fn sample(class: String) -> Html {
    html! { <svg viewBox="0 0 22 8" aria-hidden="true"><path {class} d="M0 4H22" /></svg> }
}

fn style(series: usize) -> String {
    format!("hue-{0} dash-{0}", series % 4)
}
