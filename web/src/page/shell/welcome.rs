//! The line that tells a newcomer what mirx is, while the diff plays. It stays until the first example is edited or left.

use yew::prelude::*;

use crate::diff;
use crate::state::use_page;

#[component]
pub fn Welcome() -> Html {
    let is_first_screen = use_page().example.as_ref().is_some_and(|example| example.is_first_screen);
    use_effect_with(is_first_screen, |&is_first_screen| {
        if is_first_screen {
            diff::introduce();
        }
    });
    html! {
        if is_first_screen {
            <p class="welcome">
                <b>{"See what LLVM's AMDGPU passes do to your code, and why."}</b>
                {" Paste MIR, assembly, a dump or LLVM IR as the input."}
            </p>
        }
    }
}
