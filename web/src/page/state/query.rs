//! Waiting for an answer in a component.

use std::any::Any;
use std::rc::Rc;

use js_sys::Array;
use mirx_web::{Registered, wire};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{Latest, engine, use_page};

/// The answer to `query`, asked again whenever it changes or the engine has run. Until the new answer is there,
/// the one before is returned, so that nothing flickers. `None` asks nothing.
#[hook]
pub fn use_query<Q>(query: Option<Q>) -> Option<Rc<Q::Answer>>
where
    Q: Registered + PartialEq,
{
    use_answer(query.map(|query| Rc::new(query) as _))?.downcast().ok()
}

/// A query of any type. Each use of a hook with another type adds its code to the download again.
trait AnyQuery: Any {
    fn equals(&self, other: &dyn Any) -> bool;
    fn name(&self) -> &'static str;
    fn write(&self) -> Option<Array>;
    fn read(&self, answer: &Array) -> Option<Rc<dyn Any>>;
}

impl<Q: Registered + PartialEq> AnyQuery for Q {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn name(&self) -> &'static str {
        Q::NAME
    }

    fn write(&self) -> Option<Array> {
        wire::write(self)
    }

    fn read(&self, answer: &Array) -> Option<Rc<dyn Any>> {
        Some(Rc::new(engine::read::<Q>(answer)?))
    }
}

impl PartialEq for dyn AnyQuery {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

async fn ask(query: &dyn AnyQuery) -> Option<Rc<dyn Any>> {
    query.read(&engine::exchange(query.name(), query.write()?).await?)
}

#[hook]
fn use_answer(query: Option<Rc<dyn AnyQuery>>) -> Option<Rc<dyn Any>> {
    let run = use_page().run.number;
    let answer = use_state(|| None);
    let tasks = use_memo((), |()| Latest::default());
    let shown = query.as_ref().and((*answer).clone());
    use_effect_with((query, run), move |(query, _)| {
        let query = query.clone();
        tasks.submit(async move {
            match query {
                Some(query) if engine::has_run() => answer.set(ask(&*query).await),
                Some(_) => {}
                None => answer.set(None),
            }
        });
    });
    shown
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
