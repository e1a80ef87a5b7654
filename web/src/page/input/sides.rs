//! The two texts of a comparison: their names, and changing their places.

use mirx_web::queries::Aim;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::browser::typed;
use crate::state::{self, use_page};
use crate::widgets::{Icon, icon_button};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// 0 for the first text.
    pub side: usize,
}

/// The heading of one text, with a button to change it.
#[component]
pub fn SideName(&Props { side }: &Props) -> Html {
    let name = use_page().document.settings.side_names()[side].to_owned();
    let (is_editing, field) = (use_state_eq(|| false), use_node_ref());
    use_effect_with((*is_editing, field.clone()), move |(_, field)| {
        if let Some(field) = field.cast::<HtmlInputElement>() {
            field.set_value(state::get().document.settings.side_names()[side]);
            _ = field.focus();
            field.select();
        }
    });
    if !*is_editing {
        let rename = Callback::from(move |_| is_editing.set(true));
        let label = ["Rename the first", "Rename the second"][side];
        return html!(<><h2 class="side-name">{name}</h2>{icon_button(label, Icon::Rename, rename)}</>);
    }
    let onkeydown = move |event: KeyboardEvent| {
        let field: HtmlInputElement = event.target_unchecked_into();
        match &*event.key() {
            "Escape" => field.set_value(&name),
            "Enter" => {}
            _ => return,
        }
        _ = field.blur();
    };
    let onblur = move |event: FocusEvent| {
        let name = typed(&event);
        is_editing.set(false);
        state::set_settings(|settings| settings.names.get_or_insert_default()[side] = name);
    };
    html!(<input class="side-name" aria-label="Name" ref={field} {onkeydown} {onblur} />)
}

pub fn swap() {
    state::edit_source(Aim::FirstChange, |document| {
        if let Some(other) = &mut document.source.other {
            std::mem::swap(&mut document.source.text, other);
            document.settings.names.iter_mut().for_each(|names| names.reverse());
        }
    });
}
