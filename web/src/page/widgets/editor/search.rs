//! Search in an editor. The matches are found here, and web/ts/matches.ts draws them.

use std::cell::OnceCell;
use std::rc::Rc;

use mirx_core::explore::{Direction, Pattern};
use mirx_web::Text;
use yew::prelude::*;

use super::CodeMirror;
use crate::widgets::search::{Tally, use_search};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The editor's name.
    pub label: &'static str,
    pub area: NodeRef,
    /// It is set before anyone can search.
    pub view: Rc<OnceCell<CodeMirror>>,
    /// When this changes, the matches are found again.
    pub text: Text,
}

/// Where each match starts and ends, in UTF-16 code units.
#[derive(Default)]
struct Matches {
    starts: Vec<u32>,
    ends: Vec<u32>,
}

impl Matches {
    fn new(view: &CodeMirror, wanted: &str) -> Self {
        let mut matches = Self::default();
        let Some(pattern) = Pattern::new(wanted) else { return matches };
        let (text, mut byte, mut unit) = (view.text(), 0, 0);
        let mut advance = |to: usize| {
            unit += text[byte..to].encode_utf16().count() as u32;
            byte = to;
            unit
        };
        for found in pattern.find(&text) {
            matches.starts.push(advance(found.start));
            matches.ends.push(advance(found.end));
        }
        matches
    }

    /// Selects a match, going from the selection.
    fn go(&self, view: &CodeMirror, direction: Direction) {
        if let Some(index) = direction.choose(&self.starts, Some(view.selection_start())) {
            view.select_match(self.starts[index], self.ends[index]);
        }
    }
}

#[component]
pub fn EditorSearch(props: &Props) -> Html {
    let search = use_search(props.area.clone());
    let redraw = use_force_update();
    let matches = use_memo((search.text(), props.text.clone()), |(wanted, _)| {
        let Some(view) = props.view.get() else { return Matches::default() };
        let matches = Matches::new(view, wanted);
        view.show_matches(&matches.starts, &matches.ends);
        matches
    });
    // The matches of a text that was just typed are only known once the bar is drawn again.
    let is_typed = use_mut_ref(|| false);
    let Some(view) = props.view.get() else { return Html::default() };
    if is_typed.take() {
        matches.go(view, Direction::Nearest);
    }
    let index = matches.starts.binary_search(&view.selection_start()).ok().map(|index| index as u32);
    let tally = Tally { index, count: matches.starts.len() as u32 };
    let go = Callback::from({
        let view = view.clone();
        move |direction| {
            match direction {
                Direction::Nearest => _ = is_typed.replace(true),
                _ => matches.go(&view, direction),
            }
            redraw.force_update();
        }
    });
    let view = view.clone();
    search.bar(format!("Find in {}", props.label), Some(tally), go, Callback::from(move |()| view.focus()))
}
