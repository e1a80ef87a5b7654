//! Waiting for an answer in a component.

use std::any::Any;
use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;

use mirx_web::Registered;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{Latest, Pause, engine, get, use_page};

type Answering = Pin<Box<dyn Future<Output = Option<Rc<dyn Any>>>>>;

/// What a component has asked, and the last answer. It knows neither's type, so all queries share its code.
struct Asker {
    /// The query, and the number of the run that it is about.
    asked: RefCell<Option<(Box<dyn Any>, u32)>>,
    answer: RefCell<Option<Rc<dyn Any>>>,
    tasks: Latest,
    redraw: UseForceUpdateHandle,
}

impl Asker {
    fn has_asked<Q: PartialEq + 'static>(&self, query: &Q) -> bool {
        let is_same =
            |(asked, run): &(Box<dyn Any>, u32)| *run == get().run.number && asked.downcast_ref() == Some(query);
        self.asked.borrow().as_ref().is_some_and(is_same)
    }

    fn ask(self: &Rc<Self>, query: Box<dyn Any>, answering: Answering, pause: Pause) {
        let (asker, run) = (self.clone(), get().run.clone());
        self.asked.replace(Some((query, run.number)));
        self.tasks.submit(async move {
            // The next run, if one has come or is on its way, asks again.
            if run.is_latest_after(pause).await {
                let answer = answering.await;
                if asker.asked.borrow().is_some() {
                    asker.answer.replace(answer);
                    asker.redraw.force_update();
                }
            }
        });
    }

    fn forget(&self) {
        self.asked.take();
        self.answer.take();
    }

    fn follow<Q: Registered + Clone + PartialEq>(
        self: &Rc<Self>,
        query: Option<Q>,
        pause: Pause,
    ) -> Option<Rc<Q::Answer>> {
        match query {
            None => self.forget(),
            Some(query) if self.has_asked(&query) => {}
            Some(query) => {
                let asked = Box::new(query.clone());
                self.ask(asked, Box::pin(async { Some(Rc::new(engine::ask(query).await?) as Rc<dyn Any>) }), pause);
            }
        }
        self.answer.borrow().clone()?.downcast().ok()
    }
}

#[hook]
fn use_asker() -> Rc<Asker> {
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
