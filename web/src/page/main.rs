//! The page. [`state`] holds what is shown and talks to the worker; the modules below it draw that.

// Each module uses only those above it.
mod browser;

mod state;

mod widgets;

mod verdict;

mod views;

mod why;

mod diff;

mod repro;

mod input;

mod lessons;

mod shell;

/// The engine allocates much, and talc is made for WebAssembly on one thread.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    // The page and its worker are one module, so that what both need is downloaded once.
    match web_sys::window() {
        Some(_) => shell::start(),
        None => mirx_web::worker::start(),
    }
}
