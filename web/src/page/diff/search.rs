//! Going from match to match and from change to change. The engine finds them, since the page has few of the rows.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use mirx_core::explore::{Direction, Sought};
use mirx_web::queries::Seek;
use yew::prelude::*;

use crate::browser::focus;
use crate::state::{self, Latest, engine, use_page, use_query};
use crate::widgets::search::{Search, Tally};

thread_local! {
    /// Each move starts where the one before it ends, so they are made one by one.
    static MOVES: RefCell<VecDeque<(Sought, Direction)>> = RefCell::default();
    static MOVING: Latest = Latest::default();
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

#[hook]
pub fn use_search_bar(search: Rc<Search>) -> Html {
    let page = use_page();
    let (text, from) = (search.text(), page.cursor.row);
    let query = Seek { frame: page.frame(), sought: Sought::Text(text.clone()), from, direction: Direction::Nearest };
    let tally = use_query((!text.is_empty()).then_some(query)).map(|nearest| Tally {
        index: nearest.filter(|found| Some(found.row) == from).map(|found| found.index),
        count: nearest.map_or(0, |found| found.count),
    });
    let step = Callback::from({
        let search = search.clone();
        move |direction| go(Sought::Text(search.text()), direction)
    });
    search.bar("Find in the diff".to_owned(), tally, step, Callback::from(|()| focus(".diff-scroller")))
}
