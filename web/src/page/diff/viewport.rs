//! Which rows are on screen: fetching them as the user scrolls, and scrolling as the rows change.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mirx_core::explore::{Change, Frame, Row, RowKey, Rows};
use mirx_web::queries::{Aim, OVERSCAN, Reveal, Window};
use web_sys::Element;
use yew::prelude::*;

use super::motion::Motions;
use crate::browser::watch_size;
use crate::state::{self, Latest, Run, SCREEN, Screen, engine, use_page};

/// About how many characters wide the line number, the arrows' margin and the sign are.
const GUTTER_COLUMNS: u32 = 16;
/// In pixels, until the rows are measured.
const USUAL_ROW_HEIGHT: u32 = 22;

/// The rows that are in the document.
#[derive(Default)]
pub struct Shown {
    pub rows: Rows,
    pub motions: Motions,
    run: Rc<Run>,
    frame: Frame,
}

impl Shown {
    pub fn index_of(&self, key: RowKey) -> Option<u32> {
        self.rows.rows.iter().zip(self.rows.start..).find_map(|(row, index)| (row.key == key).then_some(index))
    }

    pub fn row(&self, key: RowKey) -> Option<&Row> {
        self.rows.rows.iter().find(|row| row.key == key)
    }

    /// Whether the screen, and half of the overscan beyond it, has its rows.
    fn covers(&self, Screen { top, height }: Screen) -> bool {
        let Rows { start, total, ref rows, .. } = self.rows;
        start <= top.saturating_sub(OVERSCAN / 2) && start + rows.len() as u32 >= total.min(top + height + OVERSCAN / 2)
    }

    /// Whether a row has left the screen only because that became shorter. Its last row is seldom whole.
    fn is_squeezed_out(&self, key: RowKey, before: Screen, now: Screen) -> bool {
        let lost = (now.top + now.height).saturating_sub(1)..before.top + before.height;
        before.top == now.top && now.height < before.height && self.index_of(key).is_some_and(|it| lost.contains(&it))
    }

    /// The row that holds the reader's place, and how far below the top it is: the selection if it is on screen, or
    /// else the first row. An inserted row will not do, since a toggle may take it away.
    fn pin(&self, Screen { top, height }: Screen, selected: Option<RowKey>) -> Option<(RowKey, u32)> {
        let from = selected.and_then(|key| self.index_of(key)).filter(|index| (top..top + height).contains(index));
        let from = from.unwrap_or(top);
        let mut rows = self.rows.rows.iter().zip(self.rows.start..);
        let (row, index) = rows.find(|&(row, index)| index >= from && row.change != Change::Inserted)?;
        // At the very top, the reader's place is the top.
        (top > 0).then_some((row.key, index - top))
    }
}

pub struct Viewport {
    scroller: NodeRef,
    /// An element of the size of one character of a row.
    ruler: NodeRef,
    /// In pixels. All rows are alike, so that a row's index gives its place.
    row_height: Cell<u32>,
    shown: RefCell<Rc<Shown>>,
    /// The number of the last request to reveal a row that was met.
    revealed: Cell<u32>,
    /// Where to scroll, in pixels, once the new rows are in the document.
    new_top: Cell<Option<u32>>,
    tasks: Latest,
    redraw: UseForceUpdateHandle,
}

#[hook]
pub fn use_viewport() -> Rc<Viewport> {
    let page = use_page();
    let redraw = use_force_update();
    let viewport = use_ref(|| Viewport {
        scroller: NodeRef::default(),
        ruler: NodeRef::default(),
        row_height: Cell::new(USUAL_ROW_HEIGHT),
        shown: RefCell::default(),
        revealed: Cell::new(0),
        new_top: Cell::new(None),
        tasks: Latest::default(),
        redraw,
    });
    use_effect({
        let viewport = viewport.clone();
        move || viewport.scroll_to_new_top()
    });
    use_effect_with((page.run.number, page.frame(), page.reveal.number), {
        let viewport = viewport.clone();
        move |_| viewport.refresh()
    });
    use_effect_with((), {
        let viewport = viewport.clone();
        move |()| viewport.watch_size()
    });
    viewport
}

impl Viewport {
    pub fn scroller(&self) -> NodeRef {
        self.scroller.clone()
    }

    pub fn ruler(&self) -> NodeRef {
        self.ruler.clone()
    }

    pub fn row_height(&self) -> u32 {
        self.row_height.get()
    }

    pub fn shown(&self) -> Rc<Shown> {
        self.shown.borrow().clone()
    }

    pub fn on_scroll(self: &Rc<Self>) -> Callback<Event> {
        let viewport = self.clone();
        Callback::from(move |_| viewport.refresh())
    }

    /// Refreshes whenever the pane or the type is resized, until the returned function is called.
    fn watch_size(self: Rc<Self>) -> impl FnOnce() {
        self.take_metrics();
        let stops = [&self.scroller, &self.ruler].map(|node| {
            let viewport = self.clone();
            let on_resize = move || {
                viewport.take_metrics();
                viewport.refresh();
            };
            watch_size(node.cast(), Box::new(on_resize))
        });
        move || stops.into_iter().for_each(|stop| stop())
    }

    /// The row at the top stays there when rows change their height. A pane that is hidden has no metrics.
    fn take_metrics(&self) -> Option<()> {
        let character =
            Some(self.ruler.cast::<Element>()?.get_bounding_client_rect()).filter(|it| it.height() >= 1.0)?;
        let columns = (f64::from(self.scroller.cast::<Element>()?.client_width()) / character.width()) as u32;
        let (columns, row_height) = (columns.saturating_sub(GUTTER_COLUMNS), character.height().round() as u32);
        let (screen, _) = self.measure()?;
        if self.row_height.replace(row_height) != row_height {
            self.new_top.set(Some(screen.top * row_height));
            self.redraw.force_update();
        }
        (state::get().columns != columns).then(|| state::update(|state| state.columns = columns))
    }

    fn scroll_to_new_top(&self) {
        if let (Some(top), Some(scroller)) = (self.new_top.take(), self.scroller.cast::<Element>()) {
            scroller.set_scroll_top(top as i32);
        }
    }

    /// The screen, and how many pixels of its top row are scrolled away.
    fn measure(&self) -> Option<(Screen, u32)> {
        let scroller = self.scroller.cast::<Element>()?;
        let top = self.new_top.get().unwrap_or(scroller.scroll_top().max(0) as u32);
        let row_height = self.row_height();
        let height = (scroller.client_height() as u32).div_ceil(row_height);
        Some((Screen { top: top / row_height, height }, top % row_height))
    }

    fn refresh(self: &Rc<Self>) {
        let viewport = self.clone();
        self.tasks.submit(async move {
            viewport.fetch().await;
        });
    }

    async fn fetch(&self) -> Option<()> {
        let state = state::get();
        let (old, frame) = (self.shown(), state.frame());
        let (mut screen, within_row) = self.measure()?;
        let earlier = SCREEN.replace(screen);
        if earlier != screen {
            self.redraw.force_update();
        }
        let squeezed_out = state.cursor.row.filter(|&key| old.is_squeezed_out(key, earlier, screen));
        let requested = if self.revealed.get() == state.reveal.number { None } else { state.reveal.wanted };
        let reveal = requested.or(squeezed_out.map(Reveal::Row));
        let is_same_run = old.run.number == state.run.number;
        let is_same_frame = is_same_run && old.frame == frame;
        if !engine::has_run() || (is_same_frame && reveal.is_none() && old.covers(screen)) {
            return None;
        }

        let is_same_function =
            old.run.opened == state.run.opened && old.run.function_name() == state.run.function_name();
        // While an edit has left the function with an error, its last diff stays.
        let is_edit = old.run.opened == state.run.opened && state.run.aim != Aim::FirstChange;
        if state.report().error.is_some() && is_edit && (is_same_function || state.report().function.is_none()) {
            return None;
        }
        // Keys are given out in the order of the text, so after an edit they say nothing of what moved.
        let keys_hold = is_same_function && old.run.source == state.run.source;
        let is_step = is_same_run && old.frame.context == frame.context;
        let pin = if keys_hold && !is_step { old.pin(screen, state.cursor.row) } else { None };
        let asked = if is_same_function { screen.top } else { 0 };
        let window = Window { frame, top: asked, height: screen.height, pin, reveal };
        let (top, rows) = match state.run.foreseen.take() {
            Some((foreseen, answer)) if foreseen == window => answer,
            _ => {
                // The engine may be on the next run by now, in which the key would open another row's use or fold.
                let reveal = if state.is_current() { reveal } else { None };
                engine::ask_about(&state.run, Window { reveal, ..window }).await?
            }
        };
        self.revealed.set(state.reveal.number);

        let motions = match (is_same_frame, keys_hold, is_same_function) {
            (true, ..) => old.motions.still_in(&rows),
            (_, true, _) => old.motions.between((&old.rows, screen.top), (&rows, top), screen.height),
            (_, _, true) => Motions::default(),
            _ => old.motions.entrance(&rows),
        };
        // Where the user is merely scrolling, the scroll position is theirs, and has moved on since we asked.
        if top != screen.top && (reveal.is_some() || !is_same_frame) {
            self.new_top.set(Some(if top == 0 { 0 } else { top * self.row_height() + within_row }));
            screen.top = top;
            SCREEN.set(screen);
        }
        self.shown.replace(Rc::new(Shown { rows, motions, run: state.run.clone(), frame }));
        self.redraw.force_update();
        Some(())
    }
}
