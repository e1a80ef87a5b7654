//! A value that tasks set and components read.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::thread::LocalKey;

use yew::prelude::*;

#[derive(Default)]
pub struct Signal<T> {
    value: RefCell<Rc<T>>,
    readers: Readers,
}

/// The components to draw again. One that has gone has dropped its handle.
#[derive(Default)]
struct Readers(RefCell<Vec<Weak<UseForceUpdateHandle>>>);

impl Readers {
    fn add(&self, redraw: UseForceUpdateHandle) -> Rc<UseForceUpdateHandle> {
        let redraw = Rc::new(redraw);
        self.0.borrow_mut().push(Rc::downgrade(&redraw));
        redraw
    }

    fn redraw(&self) {
        self.0.borrow_mut().retain(|reader| reader.upgrade().inspect(|redraw| redraw.force_update()).is_some());
    }
}

impl<T> Signal<T> {
    pub fn get(&self) -> Rc<T> {
        self.value.borrow().clone()
    }

    pub fn set(&self, value: T) {
        self.value.replace(Rc::new(value));
        self.readers.redraw();
    }
}

/// The value, for a component, which is drawn again whenever it is set.
#[hook]
pub fn use_signal<T: 'static>(signal: &'static LocalKey<Signal<T>>) -> Rc<T> {
    let redraw = use_force_update();
    use_ref(|| signal.with(|signal| signal.readers.add(redraw)));
    signal.with(Signal::get)
}
