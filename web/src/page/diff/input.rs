//! What a click or a key does in the diff.

use mirx_core::explore::{Direction, RowKey, RowKind};
use mirx_web::queries::SetOpen;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::player::{advance, play_or_pause, step_by};
use super::viewport::Shown;
use super::{row, search};
use crate::browser::closest;
use crate::state::{self, engine};
use crate::widgets::search::Search;

/// Opens or closes a use, and selects it. Any other row is left alone.
fn toggle_use(shown: &Shown, key: RowKey) {
    let Some(expansion) = shown.row(key).and_then(|row| row.expansion) else { return };
    spawn_local(async move {
        engine::ask(SetOpen(key, !expansion.is_open)).await;
        state::select(key);
    });
}

pub fn on_click(event: &MouseEvent, shown: &Shown) {
    let Some(row) = closest(event, "[role=option]") else { return };
    let Some(key) = row::key_of(&row) else { return };
    if row.class_name().contains("fold") {
        state::set_flag(state::FOLD, false);
    } else if shown.row(key).is_some_and(|row| row.kind == RowKind::Use) {
        toggle_use(shown, key);
    } else {
        // The row is on screen, and scrolling would take it from under the pointer.
        state::change(|state| state.cursor.row = Some(key));
    }
}

pub fn on_key(event: &KeyboardEvent, shown: &Shown, top: u32, search: &Search) {
    if event.alt_key() || event.ctrl_key() || event.meta_key() || event.shift_key() {
        return;
    }
    match &*event.key() {
        "ArrowDown" => select_neighbour(shown, top, true),
        "ArrowUp" => select_neighbour(shown, top, false),
        "ArrowRight" => step_by(1),
        "ArrowLeft" => step_by(-1),
        "." => advance(1),
        "," => advance(-1),
        "n" => search::go_to_change(Direction::Next),
        "p" => search::go_to_change(Direction::Previous),
        "/" => search.open(),
        "Enter" if let Some(key) = state::get().cursor.row => toggle_use(shown, key),
        " " => play_or_pause(),
        "Escape" => state::change(|state| state.cursor.row = None),
        _ => return,
    }
    event.prevent_default();
}

/// Selects the next row or the one before. With no selection near the screen, it starts at the top row.
fn select_neighbour(shown: &Shown, top: u32, down: bool) {
    let selected = state::get().cursor.row.and_then(|key| shown.index_of(key));
    let mut rows = shown.rows.rows.iter().zip(shown.rows.start..).filter(|(row, _)| row.kind != RowKind::Fold);
    let next = match selected {
        Some(selected) if down => rows.find(|&(_, index)| index > selected),
        Some(selected) => rows.take_while(|&(_, index)| index < selected).last(),
        None => rows.find(|&(_, index)| index >= top),
    };
    if let Some((row, _)) = next {
        state::select(row.key);
    }
}
