//! The way from a line of a macro or an included file out to its use in the text. Each stop is a link.

use mirx_core::explore::{Include, OriginLine};
use yew::prelude::*;

use crate::state::{self, Which};

/// Of a longer chain, these many are shown from the inside, and then the outermost.
const INNERMOST: usize = 4;

/// As in "gemm.inc:12 in FETCH, from line 7". `in_other` says that the text meant is the second.
pub fn origin_links(chain: &[OriginLine], in_other: bool) -> Html {
    let stops = chain.iter().enumerate().map(|(at, stop)| match at {
        0 => link(stop, in_other),
        _ if at < INNERMOST || at + 1 == chain.len() => html!(<>{", from "}{link(stop, in_other)}</>),
        INNERMOST => html!(", …"),
        _ => Html::default(),
    });
    stops.collect()
}

fn link(stop: &OriginLine, in_other: bool) -> Html {
    let (file, line) = (stop.file.clone(), stop.line);
    let label = file.as_ref().map_or_else(|| format!("line {line}"), |file| format!("{file}:{line}"));
    let onclick = move |_| {
        let which = match &file {
            Some(written) => included(written),
            None => Some(if in_other { Which::Second } else { Which::First }),
        };
        if let Some(which) = which {
            state::go_to_line(which, line);
        }
    };
    html! {
        <>
            <button class="link" title="Go there" {onclick}>{label}</button>
            if let Some(name) = &stop.within { {" in "}<code>{name}</code> }
        </>
    }
}

fn included(written: &str) -> Option<Which> {
    let state = state::get();
    let files = &state.document.source.includes;
    let at = Include::position(files.iter().map(|file| file.name.as_str()), written)?;
    Some(Which::Included(files[at].name.clone()))
}
