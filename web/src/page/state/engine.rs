//! The worker that hosts the engine. It answers in the order of asking.
//!
//! If it crashes, or the user cancels it, it is ended and all that was asked of it is dropped. The next question
//! starts a new one, to which the next run sends the text again.

use std::cell::RefCell;
use std::collections::VecDeque;

use futures_channel::oneshot;
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use js_sys::Array;
use mirx_web::queries::Run;
use mirx_web::{Registered, wire};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

/// How long an answer may take before the page says that the engine is working.
const PATIENCE_MS: u32 = 500;

#[wasm_bindgen(js_namespace = bridge)]
extern "C" {
    #[wasm_bindgen(js_name = startWorker)]
    fn start_worker() -> Worker;
}

#[derive(Clone, PartialEq)]
pub enum Status {
    Ready,
    /// An answer is taking a while.
    Working,
    /// With the reason. What is shown may be out of date.
    Stopped(String),
}

struct Connection {
    worker: Worker,
    waiting: VecDeque<oneshot::Sender<Array>>,
    has_run: bool,
    patience: Option<Timeout>,
    progress: String,
    _listeners: [EventListener; 2],
}

thread_local! {
    static CONNECTION: RefCell<Option<Connection>> = const { RefCell::new(None) };
}

impl Connection {
    fn open() -> Self {
        let worker = start_worker();
        let _listeners = [
            EventListener::new(&worker, "message", |event| receive(event.unchecked_ref::<MessageEvent>().data())),
            EventListener::new(&worker, "error", |_| stop("The engine could not be loaded.")),
        ];
        Self { worker, waiting: VecDeque::new(), has_run: false, patience: None, progress: String::new(), _listeners }
    }
}

/// The engine's answer, or `None` if it stopped first, which the page has then said.
pub async fn ask<Q: Registered>(query: Q) -> Option<Q::Answer> {
    let answer = wire::read(&send(Q::NAME, &wire::write(&query)?).await.ok()?);
    if answer.is_none() {
        stop("The engine's answer could not be read.");
    }
    answer
}

/// As [`ask`], but `None` too if the engine has gone on from this run, so that its answer would be about another.
/// Answers come in order, so the page has by then taken in any run that was ahead of the question.
pub async fn ask_about<Q: Registered>(run: &super::Run, query: Q) -> Option<Q::Answer> {
    ask(query).await.filter(|_| super::get().run.number == run.number)
}

/// Whether the present worker has been given the text.
pub fn has_run() -> bool {
    CONNECTION.with_borrow(|connection| connection.as_ref().is_some_and(|connection| connection.has_run))
}

/// How far the worker is with the question at hand, as in "function 3 of 7, auditing". It may be empty.
pub fn progress() -> String {
    CONNECTION.with_borrow(|connection| connection.as_ref().map(|it| it.progress.clone()).unwrap_or_default())
}

/// Ends the worker, whatever it is doing.
pub fn stop(reason: &str) {
    if let Some(connection) = CONNECTION.take() {
        connection.worker.terminate();
    }
    set_status(Status::Stopped(reason.to_owned()));
}

fn send(name: &str, query: &Array) -> oneshot::Receiver<Array> {
    let (sender, receiver) = oneshot::channel();
    let is_stopped = matches!(super::get().engine, Status::Stopped(_));
    let restarts = name == Run::NAME && !has_run();
    CONNECTION.with_borrow_mut(|connection| {
        let connection = connection.get_or_insert_with(Connection::open);
        if connection.worker.post_message(&Array::of2(&name.into(), query)).is_ok() {
            connection.waiting.push_back(sender);
            connection.has_run |= restarts;
            // After a stop, its reason stays on show until the text is run again.
            if connection.has_run || !is_stopped {
                connection.patience.get_or_insert_with(|| Timeout::new(PATIENCE_MS, || set_status(Status::Working)));
            }
        }
    });
    if restarts {
        set_status(Status::Ready);
    }
    receiver
}

fn receive(message: JsValue) {
    if let Some(reason) = message.as_string() {
        return stop(&reason);
    }
    let is_idle = CONNECTION.with_borrow_mut(|connection| {
        let Some(connection) = connection else { return false };
        let message: Array = message.unchecked_into();
        if let Some(words) = wire::read_progress(&message) {
            connection.progress = words;
            return false;
        }
        connection.progress.clear();
        if let Some(asker) = connection.waiting.pop_front() {
            // An asker that has gone needs no answer.
            let _ = asker.send(message);
        }
        connection.patience.take_if(|_| connection.waiting.is_empty()).is_some()
    });
    if is_idle {
        set_status(Status::Ready);
    }
}

fn set_status(status: Status) {
    if super::get().engine != status {
        super::update(|state| state.engine = status);
    }
}
