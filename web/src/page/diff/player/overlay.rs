//! What a scene draws over the rows: where the pass is, the rows that take part, and the register that is reached for.

use std::rc::Rc;

use gloo::utils::document;
use mirx_core::explore::{Arrow, Change, RowKey, short_tuples};
use yew::prelude::*;

use super::playback::moment;
use super::{elements, intro, pace};
use crate::diff::row::element_id;
use crate::diff::viewport::Shown;
use crate::state::{self, State};

const REACHED: &str = "data-reached";

/// The scene's arrows, unless the user has selected another row since it began.
pub fn arrows(of_selection: Vec<Arrow>) -> Vec<Arrow> {
    let state = state::get();
    match moment(&state) {
        Some(moment) if moment.selection == state.cursor.row => moment.scene().arrows.clone(),
        None if intro::is_on(&state) => Vec::new(),
        _ => of_selection,
    }
}

pub fn overlay(state: &State, shown: &Shown) -> Html {
    let (moment, is_intro) = (moment(state), intro::is_on(state));
    if moment.is_none() && !is_intro {
        return Html::default();
    }
    let scene = moment.as_ref().map(|moment| moment.scene());
    let bar = |class: &'static str, key: RowKey| {
        let style = format!("--at:{}", shown.index_of(key)?);
        Some(html!(<div key={key.0} {class} {style} />))
    };
    let is_marked = |key: &RowKey| scene.is_some_and(|scene| scene.marks.iter().any(|row| row.key == *key));
    let marks = shown.rows.rows.iter().map(|row| row.key).filter(is_marked);
    let inserted = shown.rows.rows.iter().filter(|row| is_intro && row.change == Change::Inserted);
    let cover = |key| bar(if intro::has_shown(key) { "cover lifted" } else { "cover" }, key);
    let pointer = scene.and_then(|scene| shown.index_of(scene.row.key).or(scene.row.index));
    let is_own = moment.as_ref().is_none_or(|moment| moment.selection == state.cursor.row);
    html! {
        <div class={classes!("scene-overlay", is_own.then_some("alone"))} aria-hidden="true" style={pace::style(state.speed)}>
            <div>{for inserted.filter_map(|row| cover(row.key))}</div>
            <div>{for marks.filter_map(|key| bar("part", key))}</div>
            if let Some(index) = pointer { <div class="pointer" style={format!("--at:{index}")} /> }
        </div>
    }
}

/// What an arrow carries, at one of its ends.
#[derive(PartialEq)]
struct Register {
    row: RowKey,
    name: String,
    /// Results come first in a row, so a use is the last operand of that name.
    is_use: bool,
}

/// Marks, in the rows' own text, the registers that the scene's arrows carry.
#[hook]
pub fn use_reached(shown: Rc<Shown>) {
    let moment = moment(&state::get());
    let ends = |arrow: &Arrow| {
        let end = |row, is_use| Register { row, name: short_tuples(&arrow.label), is_use };
        [end(arrow.from.key, false), end(arrow.to.key, true)]
    };
    let registers = moment.iter().flat_map(|moment| &moment.scene().arrows).flat_map(ends);
    let registers: Vec<_> = registers.filter(|end| shown.row(end.row).is_some()).collect();
    use_effect_with(registers, |registers| {
        let find = |Register { row, name, is_use }: &Register| {
            let tokens = elements(&document().get_element_by_id(&element_id(*row))?, ".t-register");
            let mut named =
                tokens.filter(|token| token.text_content().is_some_and(|text| short_tuples(text.trim()) == *name));
            if *is_use { named.last() } else { named.next() }
        };
        let tokens: Vec<_> = registers.iter().filter_map(find).collect();
        tokens.iter().for_each(|token| _ = token.set_attribute(REACHED, ""));
        move || tokens.iter().for_each(|token| _ = token.remove_attribute(REACHED))
    });
}
