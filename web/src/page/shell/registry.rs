//! Where the page is extended: its views, and the entries of its Tools menu.

use mirx_core::explore::Form;
use yew::prelude::*;

use crate::state::{self, State};
use crate::{diff, input, repro, views};

/// A tab of the middle pane.
pub struct View {
    /// Its name in permalinks, so it must not change.
    pub id: &'static str,
    pub title: &'static str,
    pub applies: fn(&State) -> bool,
    pub render: fn() -> Html,
}

/// The first that applies is the default.
const VIEWS: &[View] = &[
    View {
        id: "patch",
        title: "Patch",
        applies: |state| state.report().has_review,
        render: || html!(<views::PatchView />),
    },
    View {
        id: "diff",
        title: "Diff",
        applies: |state| state.report().form != Form::Patch,
        render: || html!(<diff::Diff />),
    },
    View { id: "wave", title: "Wave", applies: has_run, render: || html!(<views::WaveView />) },
    View { id: "loops", title: "Loops", applies: has_run, render: || html!(<views::LoopsView />) },
    View { id: "graph", title: "Graph", applies: has_run, render: || html!(<views::GraphView />) },
    View { id: "gpus", title: "Two GPUs", applies: has_run, render: || html!(<views::GpusView />) },
    View { id: "output", title: "Output", applies: has_run, render: || html!(<views::OutputView />) },
    View {
        id: "debug-check",
        title: "Debug check",
        applies: |state| matches!(state.report().form, Form::Mir | Form::Dump),
        render: || html!(<views::DebugCheckView />),
    },
    View { id: "calculator", title: "Calculator", applies: |_| true, render: || html!(<views::CalculatorView />) },
    View { id: "export", title: "Export", applies: repro::is_exporting, render: || html!(<repro::ExportView />) },
];

pub fn offered_views(state: &State) -> impl Iterator<Item = &'static View> {
    VIEWS.iter().filter(|view| (view.applies)(state))
}

pub fn shown_view(state: &State) -> &'static View {
    let chosen = offered_views(state).find(|view| state.view(state::VIEW) == Some(view.id));
    chosen.or_else(|| offered_views(state).next()).unwrap_or(&VIEWS[0])
}

pub fn show_view(id: &str) {
    let is_default = offered_views(&state::get()).next().is_some_and(|default| default.id == id);
    state::set_view(state::VIEW, (!is_default).then_some(id));
}

/// Whether the diff is of our own passes, rather than between given texts.
fn has_run(state: &State) -> bool {
    !matches!(state.report().form, Form::Timeline | Form::Comparison | Form::Patch)
}

pub struct Tool {
    pub title: &'static str,
    /// A line on what it does.
    pub detail: &'static str,
    pub applies: fn(&State) -> bool,
    pub run: fn(&State),
}

pub const TOOLS: &[Tool] = &[
    Tool {
        title: "Copy the llc command",
        detail: "Save the text as input.mir, and llc confirms the result",
        applies: |state| state.report().llc_command.is_some(),
        run: |state| state::copy(state.report().llc_command.clone().unwrap_or_default(), "the llc command"),
    },
    Tool {
        title: "Copy the output",
        detail: "The whole result, as mirx run prints it",
        applies: |state| state.report().function.is_some(),
        run: |_| views::copy_output(),
    },
    Tool {
        title: "Compare with a second text",
        detail: "Before and after a patch, in the same diff",
        applies: |state| state.document.source.other.is_none(),
        run: |_| input::start_comparison(),
    },
    Tool {
        title: "Reduce",
        detail: "Shrink the text while the selected wait or finding remains",
        applies: repro::can_reduce,
        run: |_| repro::reduce(),
    },
    Tool {
        title: "This function only",
        detail: "Drop the other functions, and the IR that this one does not need",
        applies: repro::can_keep_function,
        run: |_| repro::keep_function(),
    },
];
