//! Going from match to match and from change to change. The engine finds them, since the page has few of the rows.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use mirx_core::explore::{Direction, Sought};
use mirx_web::queries::{Aim, Bookmark, Seek};
use yew::prelude::*;

use super::elsewhere::use_elsewhere;
use crate::browser::focus;
use crate::state::{self, Latest, engine, use_page, use_query};
use crate::widgets::search::{Search, Tally};

thread_local! {
    /// Each move starts where the one before it ends, so they are made one by one.
    static MOVES: RefCell<VecDeque<(Sought, Direction)>> = RefCell::default();
    static MOVING: Latest = Latest::default();
    /// Whether the next run is of a function that was chosen for its matches.
    static AWAITS_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

/// Selects the first row of the next run of changes, or of the one before.
pub fn go_to_change(direction: Direction) {
    go(Sought::Changes, direction);
}

fn go(sought: Sought, direction: Direction) {
    MOVES.with_borrow_mut(|moves| {
        // Of the texts that were typed meanwhile, only the last matters.
        moves.retain(|&(_, waiting)| waiting != Direction::Nearest || direction != Direction::Nearest);
        moves.push_back((sought, direction));
    });
    MOVING.with(|tasks| tasks.submit(make_moves()));
}

async fn make_moves() {
    while let Some((sought, direction)) = MOVES.with_borrow_mut(VecDeque::pop_front) {
        let asked = state::get();
        let frame = if sought == Sought::Changes { asked.last_frame() } else { asked.frame() };
        let query = Seek { frame, sought, from: asked.cursor.row, direction };
        if let Some(Some(found)) = engine::ask_about(&asked.run, query).await {
            state::change(|state| {
                (state.cursor.step, state.playing) = (frame.step, false);
                state.select(found.row);
            });
        }
    }
}

/// Shows a function, to go to its first match once it has run.
fn search_in(function: String) {
    AWAITS_FUNCTION.set(state::get().run.function_name() != Some(&function));
    // The link is about to go.
    focus(".view-pane > .search-bar input");
    state::change(|state| {
        state.aim_at_function(function);
        state.aim = Some(Aim::Bookmark(Bookmark::default()));
    });
}

#[hook]
pub fn use_search_bar(search: Rc<Search>) -> Html {
    let page = use_page();
    let (text, from) = (search.text(), page.cursor.row);
    let query = Seek { frame: page.frame(), sought: Sought::Text(text.clone()), from, direction: Direction::Nearest };
    let tally = use_query((!text.is_empty()).then_some(query)).map(|nearest| Tally {
        index: nearest.filter(|found| Some(found.row) == from).map(|found| found.index),
        count: nearest.map_or(0, |found| found.count),
    });
    let elsewhere = use_elsewhere(text.clone(), search_in);
    use_effect_with(page.run.number, move |_| {
        if AWAITS_FUNCTION.take() {
            go(Sought::Text(text), Direction::Nearest);
        }
    });
    let step = Callback::from({
        let search = search.clone();
        move |direction| go(Sought::Text(search.text()), direction)
    });
    let bar = search.bar("Find in the diff".to_owned(), tally, step, Callback::from(|()| focus(".diff-scroller")));
    html!(<>{bar}{elsewhere}</>)
}
