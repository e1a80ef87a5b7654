//! Where the player is, and the ways to move it.
//!
//! The page's state has the edit that was played last, which is all that a link keeps. The scene is kept here, and
//! holds only as long as the run and that edit are the same.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mirx_core::explore::{Change, Inline, RowKey, Scene, SceneKind, StepScenes};
use mirx_web::queries::{Reveal, Scenes};

use super::intro;
use crate::state::{self, Latest, State, engine};

/// One scene of one step.
#[derive(Clone)]
pub struct Moment {
    run: u32,
    /// Of the step, counted from 1.
    pub number: u32,
    pub step: Rc<StepScenes>,
    pub at: usize,
    /// The selection as the player left it. Any other is the user's.
    pub selection: Option<RowKey>,
    /// Whether its caption has the words of the one before, and only names other code.
    pub is_repeat: bool,
}

/// The moves that wait for the engine.
#[derive(Clone, Copy, Default)]
struct Moves {
    /// The edit to show first. One past the last stands for the result.
    to_edit: Option<u32>,
    by_scenes: i32,
}

thread_local! {
    static MOMENT: RefCell<Option<Moment>> = const { RefCell::new(None) };
    static MOVES: Cell<Moves> = Cell::default();
    static TASKS: Latest = Latest::default();
}

impl Moment {
    pub fn scene(&self) -> &Scene {
        &self.step.scenes[self.at]
    }

    pub fn played(&self) -> u32 {
        self.scene().kind.played(self.number)
    }

    /// The caption, but for the code and the rows that it names.
    fn words(&self) -> impl Iterator<Item = &Inline> {
        self.scene().caption.iter().filter(|inline| matches!(inline, Inline::Words(_)))
    }

    /// Tells it from every other.
    pub fn id(&self) -> (u32, u32, usize) {
        (self.run, self.number, self.at)
    }
}

pub fn played(state: &State) -> u32 {
    state.cursor.step.unwrap_or(state.report().steps)
}

/// The scene on show. While the next edit is being fetched the last scene stays, so that nothing flickers.
pub fn moment(state: &State) -> Option<Moment> {
    let moment = MOMENT.with_borrow(Clone::clone).filter(|moment| moment.run == state.run.number)?;
    (moment.played() == played(state) || MOVES.get().to_edit.is_some() || intro::is_on(state)).then_some(moment)
}

pub fn is_idle() -> bool {
    MOVES.get().to_edit.is_none() && MOVES.get().by_scenes == 0
}

/// Leaves the scene, and drops the moves that are under way.
pub fn forget() {
    MOMENT.set(None);
    MOVES.take();
}

/// Shows the frame after `number` edits, with the scene of the last, and selects its row.
pub fn go_to(number: u32) {
    intro::stop();
    let steps = state::get().report().steps;
    MOVES.set(Moves { to_edit: Some(number.min(steps + 1)), by_scenes: 0 });
    state::change(|state| {
        (state.cursor.step, state.playing) = ((number < steps).then_some(number), false);
        state.reveal.make(Reveal::Step(number.min(steps)));
    });
    catch_up();
}

pub fn step_by(edits: i32) {
    go_to(played(&state::get()).saturating_add_signed(edits));
}

/// Goes on or back by so many scenes, and pauses there. On from the result is the input.
pub fn advance(scenes: i32) {
    intro::stop();
    let state = state::get();
    if scenes > 0 && state.cursor.step.is_none() && moment(&state).is_none() && is_idle() {
        return go_to(0);
    }
    state::update(|state| state.playing = false);
    move_by(scenes);
}

pub fn move_by(scenes: i32) {
    MOVES.set(Moves { by_scenes: MOVES.get().by_scenes + scenes, ..MOVES.get() });
    catch_up();
}

/// From the last edit, playing starts over.
pub fn play_or_pause() {
    intro::stop();
    let state = state::get();
    if !state.playing {
        if state.cursor.step.is_none() { go_to(0) } else { move_by(1) }
    }
    state::update(|now| now.playing = !state.playing && state.report().steps > 0);
}

/// Shows the scene of the edit that a link has opened on, and leaves its selection alone.
pub async fn restore() {
    let asked = state::get();
    let Some(edit) = fetch(&asked, played(&asked)).await else { return };
    if moment(&state::get()).is_none() {
        MOMENT.set(Some(Moment { selection: Some(edit.step.row), ..edit }));
        state::redraw();
    }
}

fn catch_up() {
    TASKS.with(|tasks| {
        tasks.submit(async {
            while !is_idle() {
                make_one_move().await;
            }
        });
    });
}

/// An answer is dropped if the user has asked for something else meanwhile.
async fn make_one_move() {
    let (asked, Moves { to_edit, by_scenes }) = (state::get(), MOVES.get());
    let steps = asked.report().steps;
    let next = match to_edit {
        Some(number) => fetch(&asked, number.min(steps)).await,
        None => neighbour(&asked, by_scenes > 0).await,
    };
    let now = MOVES.get();
    if state::get().run.number != asked.run.number {
        return forget();
    }
    match to_edit {
        _ if now.to_edit != to_edit || (to_edit.is_none() && now.by_scenes == 0) => {}
        Some(number) => {
            MOVES.set(Moves { to_edit: None, ..now });
            let row = next.as_ref().map(|edit| edit.step.row);
            MOMENT.set(if number <= steps { next.map(|edit| Moment { selection: row, ..edit }) } else { None });
            state::change(|state| state.cursor.row = row);
        }
        None => {
            MOVES.set(Moves { by_scenes: now.by_scenes - by_scenes.signum(), ..now });
            show(next);
        }
    }
}

/// A step, at the scene of its edit.
async fn fetch(state: &State, number: u32) -> Option<Moment> {
    let step = engine::ask_about(&state.run, Scenes(number, state.frame())).await??;
    let at = step.scenes.iter().position(|scene| scene.kind == SceneKind::Edit)?;
    Some(Moment { run: state.run.number, number, step: Rc::new(step), at, selection: None, is_repeat: false })
}

/// The next scene or the one before. `None` is past the last, or before the first.
async fn neighbour(state: &State, is_next: bool) -> Option<Moment> {
    let number = match moment(state) {
        Some(now) if is_next && now.at + 1 < now.step.scenes.len() => return Some(Moment { at: now.at + 1, ..now }),
        Some(now) if !is_next && now.at > 0 => return Some(Moment { at: now.at - 1, ..now }),
        Some(now) if is_next => now.number + 1,
        Some(now) => now.number - 1,
        None if intro::is_on(state) => 1,
        None => played(state) + u32::from(is_next),
    };
    let step = fetch(state, number).await?;
    Some(Moment { at: if is_next { 0 } else { step.step.scenes.len() - 1 }, ..step })
}

fn show(next: Option<Moment>) {
    let before = state::get();
    let Some(mut next) = next else {
        // The first scene is of the input and the last of the result, so the frame is already right.
        MOMENT.set(None);
        if played(&before) == 0 && before.cursor.row.is_some() {
            state::change(|state| state.cursor.row = None);
        }
        intro::finish();
        return state::update(|state| state.playing = false);
    };
    let mut cursor = before.cursor;
    if intro::is_on(&before) {
        intro::note(&next);
    } else {
        cursor.step = Some(next.played()).filter(|&played| played < before.report().steps);
        if next.scene().kind >= SceneKind::Edit {
            cursor.row = Some(next.step.row);
        } else if next.step.change == Change::Inserted {
            cursor.row.take_if(|row| *row == next.step.row);
        }
    }
    next.selection = cursor.row;
    next.is_repeat = moment(&before).is_some_and(|last| last.words().eq(next.words()));
    let row = next.scene().row.key;
    MOMENT.set(Some(next));
    let edit = |state: &mut State| {
        state.cursor = cursor;
        state.reveal.make(Reveal::Row(row));
    };
    if cursor == before.cursor { state::update(edit) } else { state::change(edit) }
}
