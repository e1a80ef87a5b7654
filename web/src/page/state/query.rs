//! Waiting for an answer in a component.

use std::rc::Rc;

use mirx_web::Registered;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{Latest, engine, use_page};

/// The answer to `query`, asked again whenever it changes or the engine has run. Until the new answer is there,
/// the one before is returned, so that nothing flickers. `None` asks nothing.
#[hook]
pub fn use_query<Q>(query: Option<Q>) -> Option<Rc<Q::Answer>>
where
    Q: Registered + Clone + PartialEq,
{
    let run = use_page().run.number;
    let answer = use_state(|| None);
    let tasks = use_memo((), |()| Latest::default());
    let shown = query.as_ref().and((*answer).clone());
    use_effect_with((query, run), move |(query, _)| {
        let query = query.clone();
        tasks.submit(async move {
            match query {
                Some(query) if engine::has_run() => answer.set(engine::ask(query).await.map(Rc::new)),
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
