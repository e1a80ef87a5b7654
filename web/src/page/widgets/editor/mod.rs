//! CodeMirror as a component. web/ts/editor.ts is the other half.

mod search;

use std::cell::OnceCell;
use std::rc::Rc;

use js_sys::{Array, JsString};
use mirx_core::explore::{CheckLine, Location, MAX_INPUT_BYTES, Severity};
use mirx_web::Text;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use super::search::SEARCHABLE;
use crate::state;
use crate::state::editing::{Edit, EditKind};

type OnEdit = Closure<dyn Fn(JsString, u32, EditKind)>;
type OnCursor = Closure<dyn Fn(u32)>;
type MayPaste = Closure<dyn Fn(usize) -> bool>;

#[wasm_bindgen(js_namespace = bridge)]
extern "C" {
    #[wasm_bindgen(js_name = Editor)]
    #[derive(Clone, PartialEq)]
    type CodeMirror;

    #[wasm_bindgen(constructor, js_class = Editor)]
    fn new(
        parent: &Element,
        label: &str,
        hint: &str,
        on_edit: Option<&JsValue>,
        on_cursor: &OnCursor,
        may_paste: &MayPaste,
    ) -> CodeMirror;
    #[wasm_bindgen(method)]
    fn open(this: &CodeMirror, text: &JsString);
    #[wasm_bindgen(method)]
    fn show(this: &CodeMirror, text: &JsString, is_step: bool);
    #[wasm_bindgen(method)]
    fn mark(this: &CodeMirror, line: Option<u32>);
    #[wasm_bindgen(method, js_name = goTo)]
    fn go_to(this: &CodeMirror, offset: u32);
    #[wasm_bindgen(method, js_name = goToLine)]
    fn go_to_line(this: &CodeMirror, line: u32);
    #[wasm_bindgen(method)]
    fn underline(this: &CodeMirror, text: &JsString, problems: &Array);
    #[wasm_bindgen(method, js_name = setGutter)]
    fn set_gutter(this: &CodeMirror, marks: &Array);
    #[wasm_bindgen(method, js_name = setRemarks)]
    fn set_remarks(this: &CodeMirror, remarks: &Array);
    #[wasm_bindgen(method)]
    fn reveal(this: &CodeMirror, line: u32);
    #[wasm_bindgen(method)]
    fn wrap(this: &CodeMirror, wraps: bool);
    #[wasm_bindgen(method)]
    fn text(this: &CodeMirror) -> String;
    #[wasm_bindgen(method, js_name = showMatches)]
    fn show_matches(this: &CodeMirror, starts: &[u32], ends: &[u32]);
    #[wasm_bindgen(method, js_name = selectMatch)]
    fn select_match(this: &CodeMirror, start: u32, end: u32);
    #[wasm_bindgen(method, js_name = selectionStart)]
    fn selection_start(this: &CodeMirror) -> u32;
    #[wasm_bindgen(method)]
    fn focus(this: &CodeMirror);
    #[wasm_bindgen(method)]
    fn destroy(this: &CodeMirror);
}

#[derive(Clone, PartialEq)]
pub struct Problem {
    pub severity: Severity,
    pub message: String,
    pub location: Location,
}

/// A sign in the gutter. The style sheet draws it by its class.
#[derive(PartialEq)]
pub struct LineMark {
    pub line: u32,
    pub class: &'static str,
    pub title: String,
}

/// The problems of a text. They are underlined once that text is the editor's.
#[derive(Default, PartialEq)]
pub struct Problems(pub Text, pub Vec<Problem>);

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Its accessible name.
    pub label: &'static str,
    /// Shown while it is empty.
    #[prop_or_default]
    pub hint: &'static str,
    pub text: Text,
    /// When this changes, the text is another document: the cursor and the undo history start afresh.
    #[prop_or_default]
    pub document: u32,
    /// Counts the edits that the page has made. Each is a step of the undo history.
    #[prop_or_default]
    pub page_edits: u32,
    /// The line to mark.
    #[prop_or_default]
    pub marked: Option<u32>,
    /// A line to scroll to if none is marked, and a number that tells one such request from the next.
    #[prop_or_default]
    pub reveal: Option<(u32, u32)>,
    /// Whether long lines wrap.
    #[prop_or_default]
    pub wraps: bool,
    /// An offset to put the cursor at, and a number that tells one such request from the next.
    #[prop_or_default]
    pub go_to: Option<(u32, u32)>,
    /// The same for a line. That is no move of the user's, so `on_cursor` does not hear of it.
    #[prop_or_default]
    pub go_to_line: Option<(u32, u32)>,
    #[prop_or_default]
    pub problems: Rc<Problems>,
    #[prop_or_default]
    pub gutter: Rc<Vec<LineMark>>,
    /// Those that do not apply are dimmed, and each wait is decoded after its line.
    #[prop_or_default]
    pub checks: Rc<Vec<CheckLine>>,
    /// Without it the text is read-only. The callbacks are those of the first render.
    #[prop_or_default]
    pub on_edit: Option<Callback<Edit>>,
    #[prop_or_default]
    pub on_cursor: Callback<u32>,
}

pub struct Editor {
    area: NodeRef,
    parent: NodeRef,
    /// Set once it is drawn.
    view: Rc<OnceCell<CodeMirror>>,
    _callbacks: Option<(Option<OnEdit>, OnCursor, MayPaste)>,
}

impl Component for Editor {
    type Message = ();
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self { area: NodeRef::default(), parent: NodeRef::default(), view: Rc::default(), _callbacks: None }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Props { label, text, .. } = context.props();
        html! {
            <div class={classes!("editor", SEARCHABLE)} ref={&self.area}>
                <search::EditorSearch {label} area={&self.area} view={&self.view} text={text.clone()} />
                <div class="editor-text" ref={&self.parent} />
            </div>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        let (props, Some(parent), true) = (context.props(), self.parent.cast::<Element>(), is_first) else { return };
        let on_edit = props
            .on_edit
            .clone()
            .map(|on_edit| OnEdit::new(move |text, line, kind| on_edit.emit(Edit { text: Text(text), line, kind })));
        let on_cursor = props.on_cursor.clone();
        let on_cursor = OnCursor::new(move |line| on_cursor.emit(line));
        let may_paste = MayPaste::new(may_paste);
        let view = CodeMirror::new(
            &parent,
            props.label,
            props.hint,
            on_edit.as_ref().map(AsRef::as_ref),
            &on_cursor,
            &may_paste,
        );
        follow(self.view.get_or_init(|| view), props, None);
        self._callbacks = Some((on_edit, on_cursor, may_paste));
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        if let Some(view) = self.view.get() {
            follow(view, context.props(), Some(old));
        }
        old.text != context.props().text
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.view.get().into_iter().for_each(CodeMirror::destroy);
    }
}

/// Of so many UTF-16 code units, each of which is at least a byte.
fn may_paste(length: usize) -> bool {
    let fits = length <= MAX_INPUT_BYTES;
    if !fits {
        let most = MAX_INPUT_BYTES >> 20;
        state::alert(Severity::Error, format!("That text is larger than {most} MiB, the most that mirx reads."));
    }
    fits
}

/// Tells CodeMirror what has changed since `old`.
fn follow(view: &CodeMirror, new: &Props, old: Option<&Props>) {
    let is_replaced = old.is_some_and(|old| old.document != new.document);
    let old = old.filter(|old| old.document == new.document);
    match old {
        None => view.open(&new.text.0),
        Some(old) if old.page_edits != new.page_edits => view.show(&new.text.0, true),
        Some(old) if old.text != new.text => view.show(&new.text.0, false),
        Some(_) => {}
    }
    if is_replaced && new.on_edit.is_some() && new.text.0.length() == 0 {
        view.go_to(0);
    }
    if old.is_none_or(|old| old.wraps != new.wraps) {
        view.wrap(new.wraps);
    }
    if old.is_none_or(|old| old.marked != new.marked) {
        view.mark(new.marked);
    }
    if let Some((line, _)) = new.reveal
        && old.is_none_or(|old| old.reveal != new.reveal)
    {
        view.reveal(new.marked.unwrap_or(line));
    }
    if let Some((offset, _)) = new.go_to
        && old.is_some_and(|old| old.go_to != new.go_to)
    {
        view.go_to(offset);
    }
    if let Some((line, _)) = new.go_to_line
        && old.is_none_or(|old| old.go_to_line != new.go_to_line)
    {
        view.go_to_line(line);
    }
    if old.is_none_or(|old| old.gutter != new.gutter) {
        let mark = |mark: &LineMark| Array::of3(&mark.line.into(), &mark.class.into(), &(&mark.title).into());
        view.set_gutter(&new.gutter.iter().map(mark).collect());
    }
    if old.is_none_or(|old| old.checks != new.checks) {
        let remark = |check: &CheckLine| {
            Array::of3(&check.line.into(), &(!check.applies).into(), &check.wait.as_deref().unwrap_or_default().into())
        };
        view.set_remarks(
            &new.checks.iter().filter(|check| !check.applies || check.wait.is_some()).map(remark).collect(),
        );
    }
    if old.is_none_or(|old| old.problems != new.problems) {
        let Problems(text, problems) = &*new.problems;
        let problems = problems.iter().map(|Problem { severity, message, location }| {
            let severity = JsValue::from(match severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Note => "note",
            });
            Array::of4(&location.start_utf16.into(), &location.end_utf16.into(), &severity, &message.into())
        });
        view.underline(&text.0, &problems.collect());
    }
}
