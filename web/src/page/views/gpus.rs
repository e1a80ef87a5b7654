//! The same input on two GPUs, side by side.

use mirx_core::explore::{GpuComparison, PairedRow, Side};
use mirx_web::queries::CompareGpus;
use yew::prelude::*;

use crate::state::{self, use_page, use_query};
use crate::widgets::document::message;
use crate::widgets::{gpu_options, picked, tokens, use_selected};

/// Its key in a permalink.
const OTHER: &str = "other-gpu";

#[component]
pub fn GpusView() -> Html {
    let page = use_page();
    let answer = use_query(Some(CompareGpus(page.view(OTHER).map(str::to_owned))));
    let (compared, answer) = answer.as_deref().map(|(other, answer)| (other.as_str(), answer)).unzip();
    let select = use_selected(page.view(OTHER).or(compared).unwrap_or_default().to_owned());
    let onchange = |event: Event| state::set_view(OTHER, Some(&picked(&event)));
    let summary = match answer {
        Some(Ok(comparison)) => summary(comparison),
        Some(Err(why)) => format!("Nothing to show: {why}."),
        None => String::new(),
    };
    html! {
        <>
            <div class="view-bar">
                <label class="option">
                    {"Compare with"}
                    <select ref={select} {onchange}>{gpu_options()}</select>
                </label>
                <small role="status">{summary}</small>
            </div>
            if let Some(Ok(comparison)) = answer {
                <div class="paired" tabindex="0" role="region" aria-label="Two GPUs">
                    <table>
                        <thead><tr><td />{for comparison.gpus.iter().map(|gpu| html!(<th scope="col">{gpu}</th>))}</tr></thead>
                        <tbody>
                            {for comparison.rows.iter().map(|row| paired(row, &comparison.gpus))}
                            {gap(comparison.omitted)}
                        </tbody>
                    </table>
                </div>
            }
        </>
    }
}

fn summary(comparison: &GpuComparison) -> String {
    let mut summary = match comparison.differences {
        0 => "No row differs.".to_owned(),
        1 => "1 row differs.".to_owned(),
        rows => format!("{rows} rows differ."),
    };
    for (gpu, count) in comparison.gpus.iter().zip(comparison.refused).filter(|&(_, count)| count > 0) {
        summary += &format!(" llvm-mc would refuse {count} on {gpu}.");
    }
    summary
}

fn gap(rows: u32) -> Html {
    html! { if rows > 0 { <tr class="gap"><td /><td colspan="2">{format!("{rows} more rows")}</td></tr> } }
}

fn paired(row: &PairedRow, gpus: &[String; 2]) -> Html {
    html! {
        <>
            {gap(row.skipped)}
            <tr class={classes!(row.differs.then_some("differs"))}>
                <td>if row.differs { <span role="img" aria-label="differs">{"≠"}</span> }</td>
                {for row.sides.iter().zip(gpus).map(|(side, gpu)| cell(side.as_ref(), gpu))}
            </tr>
        </>
    }
}

fn cell(side: Option<&Side>, gpu: &str) -> Html {
    let Some(side) = side else { return html!(<td />) };
    html! {
        <td>
            <code>{if side.is_inserted { "+ " } else { "" }}{tokens(&side.tokens)}</code>
            if let Some(wait) = &side.wait { {" "}<b>{wait}</b> }
            if side.is_missing { {" "}<mark>{format!("not on {gpu}")}</mark> }
            if let Some(fault) = &side.fault { <small>{message(fault)}</small> }
        </td>
    }
}
