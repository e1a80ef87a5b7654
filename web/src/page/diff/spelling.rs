//! How the code of a row is written: with tuples short or in full, and with the matches of the search marked.

use std::borrow::Cow;
use std::rc::Rc;

use mirx_core::explore::{Pattern, Row, RowKind, Token, short_tuples};
use yew::prelude::*;

use crate::state::{self, State, TUPLES};
use crate::widgets::{Marks, checkbox, marked_text, marked_tokens, spelled};

#[derive(Clone, PartialEq)]
pub struct Spelling {
    has_short_tuples: bool,
    pattern: Option<Rc<Pattern>>,
}

impl Spelling {
    pub fn new(state: &State, searched: &str) -> Self {
        Self { has_short_tuples: state.has_short_tuples(), pattern: Pattern::new(searched).map(Rc::new) }
    }

    /// The checkbox for short tuples, if the function may have any.
    pub fn option(&self, state: &State) -> Html {
        let (is_on, report) = (self.has_short_tuples, state.report());
        let is_allocated_mir = report.can_show_assembly && !state.run.settings.assembly;
        let flip = Callback::from(move |_| state::set_view(TUPLES, Some(if is_on { "full" } else { "short" })));
        html! {
            if is_on || is_allocated_mir || state.run.matrix_opcode_end > 0 {
                {checkbox("Short tuples", "Write $vgpr4_vgpr5 as v[4:5]", is_on, flip)}
            }
        }
    }

    pub fn spell(&self, text: &str) -> String {
        if self.has_short_tuples { short_tuples(text) } else { text.to_owned() }
    }

    pub fn tokens<'a>(&self, row: &'a Row) -> Cow<'a, [Token]> {
        spelled(&row.tokens, self.has_short_tuples)
    }

    pub fn code(&self, row: &Row) -> Html {
        let pattern = if row.kind == RowKind::Fold { None } else { self.pattern.as_deref() };
        let marks = Marks { pattern, renumbered: &row.renumbered, is_plain: row.kind == RowKind::Detail };
        marked_tokens(&self.tokens(row), marks)
    }

    /// For the words that stand beside the code.
    pub fn note(&self, text: &str) -> Html {
        marked_text(text, self.pattern.as_deref())
    }
}
