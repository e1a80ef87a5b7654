//! Keeps the diff at the line that the editor's cursor is on, in whichever function that is.

use mirx_web::queries::{Aim, CheckedFunction, RowAtLine};

use super::{State, engine};

/// Selects the row of an input line, going to its function if need be.
pub async fn select_line(line: u32) {
    let state = super::get();
    if !state.is_current() {
        return;
    }
    match engine::ask_about(&state.run, RowAtLine(line)).await {
        Some(Some(row)) if super::get().cursor.row != Some(row) => super::select(row),
        Some(None) => show_function_at(&state, line).await,
        _ => {}
    }
}

/// For a line that has no row in the function that is shown.
pub(super) async fn show_function_at(state: &State, line: u32) {
    let report = state.report();
    // A log returns to each function many times, so there a line does not tell the function.
    if report.functions.len() < 2 || state.is_of_logs() {
        return;
    }
    let above = report.functions.iter().filter(|function| !function.in_other && function.line <= line);
    // One use of a macro may give several functions, which then share its line.
    let holder = above.max_by_key(|function| (function.line, Some(&*function.name) == state.run.function_name()));
    // A CHECK line may stand above its function, or anywhere else.
    let Some(checked) = engine::ask_about(&state.run, CheckedFunction(line)).await else { return };
    let name = checked.or(holder.map(|function| function.name.clone()));
    if let Some(name) = name
        && Some(&*name) != state.run.function_name()
        && super::get().is_current()
    {
        super::change(|state| {
            state.document.settings.function = Some(name);
            state.aim = Some(Aim::Line(line));
        });
    }
}
