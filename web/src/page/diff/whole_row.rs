//! Under the diff: the selected row in full if it is too long, and what the text calls its registers if llc differs.

use mirx_core::explore::{Row, Token};
use yew::prelude::*;

use super::spelling::Spelling;
use crate::widgets::document::message;

/// About how many characters the source line takes at the right edge, and the frame of a note.
const SOURCE_COLUMNS: usize = 14;
const NOTE_COLUMNS: usize = 4;

/// `columns` is how many characters the diff has room for.
pub fn whole_row(row: &Row, spelling: &Spelling, is_brief: bool, columns: u32) -> Html {
    let is_shown = |token: &&Token| !is_brief || token.aside.is_none();
    let code: usize = spelling.tokens(row).iter().filter(is_shown).map(|token| token.text.len()).sum();
    let notes = row.wait.iter().chain(&row.remark).chain(row.renumbered.first().map(|result| &result.written));
    let width = usize::from(row.indent)
        + 2 * row.depth as usize
        + code
        + notes.map(|note| note.len() + NOTE_COLUMNS).sum::<usize>()
        + row.source.as_ref().map_or(0, |_| SOURCE_COLUMNS);
    let is_cut_off = width > columns as usize;
    let both =
        row.renumbered.iter().map(|it| format!("`{}` is `{}`", it.shown, it.written)).collect::<Vec<_>>().join(", ");
    html! {
        if is_cut_off || !both.is_empty() {
            <section class={classes!("whole-row", is_brief.then_some("brief"))} aria-label="The selected row" tabindex="0">
                if is_cut_off { <code>{spelling.code(row)}</code> }
                if !both.is_empty() { <p>{message(&format!("llc renumbers registers as it reads: {both} in the text."))}</p> }
            </section>
        }
    }
}
