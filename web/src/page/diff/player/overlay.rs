//! What a scene draws over the rows: where the pass is, the rows that take part, and the register that is reached for.

use gloo::utils::document;
use mirx_core::explore::{Arrow, Change, RowKey, short_tuples};
use yew::prelude::*;

use super::pace::Speed;
use super::playback::moment;
use super::{elements, intro};
use crate::diff::row::element_id;
use crate::diff::viewport::Shown;
use crate::state;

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

pub fn overlay(shown: &Shown) -> Html {
    let state = state::get();
    let (moment, is_intro) = (moment(&state), intro::is_on(&state));
    if moment.is_none() && !is_intro {
        return Html::default();
    }
    let scene = moment.as_ref().map(|moment| moment.scene());
    let bar = |class: &'static str, key: RowKey| {
        let style = format!("--at:{}", shown.index_of(key)?);
        Some(html!(<div key={key.0} {class} {style} />))
    };
    let mut marks: Vec<_> = scene.iter().flat_map(|scene| &scene.marks).map(|row| row.key).collect();
    marks.sort_unstable();
    marks.dedup();
    let inserted = shown.rows.rows.iter().filter(|row| is_intro && row.change == Change::Inserted);
    let cover = |key| bar(if intro::has_shown(key) { "cover lifted" } else { "cover" }, key);
    let pointer = scene.and_then(|scene| shown.index_of(scene.row.key).or(scene.row.index));
    let ends = |arrow: &Arrow| {
        [(arrow.from.key, false), (arrow.to.key, true)].map(|(row, is_use)| Register {
            row,
            name: short_tuples(&arrow.label),
            is_use,
        })
    };
    let registers =
        scene.iter().flat_map(|scene| &scene.arrows).flat_map(ends).filter(|end| shown.row(end.row).is_some());
    let is_own = moment.as_ref().is_none_or(|moment| moment.selection == state.cursor.row);
    html! {
        <div class={classes!("scene-overlay", is_own.then_some("alone"))} aria-hidden="true" style={Speed::stored().style()}>
            <div>{for inserted.filter_map(|row| cover(row.key))}</div>
            <div>{for marks.into_iter().filter_map(|key| bar("part", key))}</div>
            if let Some(index) = pointer { <div class="pointer" style={format!("--at:{index}")} /> }
            <Reached registers={registers.collect::<Vec<_>>()} />
        </div>
    }
}

/// What an arrow carries, at one of its ends.
#[derive(Clone, PartialEq)]
struct Register {
    row: RowKey,
    name: String,
    /// Results come first in a row, so a use is the last operand of that name.
    is_use: bool,
}

#[derive(Properties, PartialEq)]
struct ReachedProps {
    registers: Vec<Register>,
}

/// Marks registers in the rows' own text.
#[component]
fn Reached(props: &ReachedProps) -> Html {
    use_effect_with(props.registers.clone(), |registers| {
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
    Html::default()
}
