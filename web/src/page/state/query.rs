//! Waiting for an answer in a component.

use std::cell::RefCell;
use std::rc::Rc;

use mirx_web::Registered;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{Latest, Pause, engine, get, use_page};

/// What a component has asked, and the last answer.
struct Asker<Q: Registered> {
    /// The query, and the number of the run that it is about.
    asked: RefCell<Option<(Q, u32)>>,
    answer: RefCell<Option<Rc<Q::Answer>>>,
    tasks: Latest,
    redraw: UseForceUpdateHandle,
}

impl<Q: Registered + Clone + PartialEq> Asker<Q> {
    fn has_asked(&self, query: &Q) -> bool {
        self.asked.borrow().as_ref().is_some_and(|(asked, run)| *run == get().run.number && asked == query)
    }

    fn ask(self: &Rc<Self>, query: Q, pause: Pause) {
        let (asker, run) = (self.clone(), get().run.clone());
        self.asked.replace(Some((query.clone(), run.number)));
        self.tasks.submit(async move {
            // The next run, if one has come or is on its way, asks again.
            if run.is_latest_after(pause).await {
                let answer = engine::ask(query).await;
                if asker.asked.borrow().is_some() {
                    asker.answer.replace(answer.map(Rc::new));
                    asker.redraw.force_update();
                }
            }
        });
    }

    fn forget(&self) {
        self.asked.take();
        self.answer.take();
    }

    fn follow(self: &Rc<Self>, query: Option<Q>, pause: Pause) -> Option<Rc<Q::Answer>> {
        match query {
            None => self.forget(),
            Some(query) if self.has_asked(&query) => {}
            Some(query) => self.ask(query, pause),
        }
        self.answer.borrow().clone()
    }
}

#[hook]
fn use_asker<Q>() -> Rc<Asker<Q>>
where
    Q: Registered,
{
    use_page();
    let redraw = use_force_update();
    use_ref(|| Asker { asked: RefCell::default(), answer: RefCell::default(), tasks: Latest::default(), redraw })
}

/// The answer to `query`, asked again whenever it changes or the engine has run. Until the new answer is there,
/// the one before is returned, so that nothing flickers. `None` asks nothing.
#[hook]
pub fn use_query<Q>(query: Option<Q>) -> Option<Rc<Q::Answer>>
where
    Q: Registered + Clone + PartialEq,
{
    use_asker().follow(query, Pause::Frame)
}

/// As [`use_query`], for work on the whole text, which is not started while the user types.
#[hook]
pub fn use_slow_query<Q>(query: Option<Q>) -> Option<Rc<Q::Answer>>
where
    Q: Registered + Clone + PartialEq,
{
    use_asker().follow(query, Pause::Typing)
}

/// What `load` gives, once it has. It is called when the component is first drawn.
#[hook]
pub fn use_loaded<F>(load: fn() -> F) -> Option<Rc<F::Output>>
where
    F: Future + 'static,
{
    let loaded = use_state(|| None);
    let setter = loaded.setter();
    use_effect_with((), move |()| spawn_local(async move { setter.set(Some(Rc::new(load().await))) }));
    (*loaded).clone()
}
