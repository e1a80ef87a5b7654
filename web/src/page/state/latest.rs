//! Back pressure: typing, scrolling and scrubbing all ask faster than the worker may answer.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;

type Task = Pin<Box<dyn Future<Output = ()>>>;

/// Runs tasks one at a time. Of those that arrive meanwhile, it keeps only the latest.
#[derive(Clone, Default)]
pub struct Latest(Rc<Queue>);

#[derive(Default)]
struct Queue {
    running: Cell<bool>,
    next: RefCell<Option<Task>>,
}

impl Latest {
    pub fn submit(&self, task: impl Future<Output = ()> + 'static) {
        let queue = self.0.clone();
        queue.next.replace(Some(Box::pin(task)));
        if !queue.running.replace(true) {
            spawn_local(async move {
                while let Some(task) = queue.next.take() {
                    task.await;
                }
                queue.running.set(false);
            });
        }
    }
}
