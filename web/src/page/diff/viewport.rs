//! Which rows are on screen: fetching them as the user scrolls, and scrolling as the rows change.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mirx_core::explore::{Change, Frame, Row, RowKey, Rows};
use mirx_web::queries::{Aim, OVERSCAN, Window};
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

use super::motion::Motions;
use crate::state::{self, Latest, Run, SCREEN, Screen, engine, use_page};

/// In pixels. All rows are alike, so that a row's index gives its place.
pub const ROW_HEIGHT: u32 = 22;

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
    let viewport = use_memo((), |()| Viewport {
        scroller: NodeRef::default(),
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
    use_effect_with((page.run.number, page.frame(), page.reveal.1), {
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

    pub fn shown(&self) -> Rc<Shown> {
        self.shown.borrow().clone()
    }

    pub fn on_scroll(self: &Rc<Self>) -> Callback<Event> {
        let viewport = self.clone();
        Callback::from(move |_| viewport.refresh())
    }

    /// Refreshes whenever the pane is resized, until the returned function is called.
    fn watch_size(self: Rc<Self>) -> impl FnOnce() {
        let scroller = self.scroller.cast::<Element>();
        let on_resize = Closure::<dyn Fn()>::new(move || self.refresh());
        let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok();
        if let (Some(observer), Some(scroller)) = (&observer, scroller) {
            observer.observe(&scroller);
        }
        move || {
            observer.iter().for_each(ResizeObserver::disconnect);
            drop(on_resize);
        }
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
        let height = (scroller.client_height() as u32).div_ceil(ROW_HEIGHT);
        Some((Screen { top: top / ROW_HEIGHT, height }, top % ROW_HEIGHT))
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
        if SCREEN.replace(screen) != screen {
            self.redraw.force_update();
        }
        let reveal = state.reveal.0.filter(|_| self.revealed.get() != state.reveal.1);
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
        let pin = old.pin(screen, state.cursor.row).filter(|_| keys_hold && !is_step);
        let asked = if is_same_function { screen.top } else { 0 };
        let window = Window { frame, top: asked, height: screen.height, pin, reveal };
        let (top, rows) = match state.run.foreseen.take() {
            Some((foreseen, answer)) if foreseen == window => answer,
            _ => engine::ask_about(&state.run, window).await?,
        };
        self.revealed.set(state.reveal.1);

        let motions = match (is_same_frame, keys_hold, is_same_function) {
            (true, ..) => old.motions.still_in(&rows),
            (_, true, _) => old.motions.between((&old.rows, screen.top), (&rows, top), screen.height),
            (_, _, true) => Motions::default(),
            _ => old.motions.entrance(&rows),
        };
        // Where the user is merely scrolling, the scroll position is theirs, and has moved on since we asked.
        if top != screen.top && (reveal.is_some() || !is_same_frame) {
            self.new_top.set(Some(if top == 0 { 0 } else { top * ROW_HEIGHT + within_row }));
            screen.top = top;
            SCREEN.set(screen);
        }
        self.shown.replace(Rc::new(Shown { rows, motions, run: state.run.clone(), frame }));
        self.redraw.force_update();
        Some(())
    }
}
