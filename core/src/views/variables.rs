//! Follows a variable of the source through the passes, to the one that drops it.
//!
//! It goes by the text of the rows, so it serves our own passes and the log of any LLVM alike. A variable is known by
//! its name and the line that declares it, so the copies that inlining makes count as one.

use rustc_hash::FxHashSet;

use crate::diff::{Language, Line, pieces};
use crate::explain::{Doc, code, counted, text};
use crate::pipeline::unnumbered;
use crate::records::{Frame, Presence, RowKey, RowKind, Severity, Stretch, Text, TokenKind, VariableTrail};
use crate::versions::window::View;

/// The passes whose dump is the first without debug values, in one release or another.
const ALLOCATORS: [&str; 3] = ["livedebugvars", "greedy", "regallocbasic"];
/// More locations than this are only counted.
const MAX_LOCATIONS: usize = 3;

/// Each variable that has a debug value in some version, in the order of the alphabet.
pub fn names(view: View) -> Vec<String> {
    let mut names = FxHashSet::default();
    for version in view.machine_versions().filter(|&version| !view.code.repeats(version)) {
        names.extend(lines(view, version, RowKind::Debug).filter_map(|(_, line)| variable(&line)));
    }
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort_unstable();
    names
}

/// `None` if there is no such variable. The frame only gives the indices of the rows.
pub fn follow(view: View, name: &str, frame: Frame) -> Option<VariableTrail> {
    let pass = |version: usize| Some(view.ids[version.checked_sub(1)?].as_str());
    let mut states: Vec<State> = Vec::new();
    let mut keys = FxHashSet::default();
    for version in view.machine_versions() {
        let state = (states.is_empty() || !view.code.repeats(version)).then(|| State::new(view, version, name));
        keys.extend(state.iter().flat_map(|state| &state.values).map(|value| value.key));
        let Some(mut state) = state else {
            states.last_mut()?.later_passes += 1;
            continue;
        };
        let is_allocating = states.last().is_some_and(|last| last.is_set_aside)
            || pass(version).is_some_and(|pass| ALLOCATORS.contains(&unnumbered(pass)));
        state.is_set_aside &= is_allocating;
        match states.last_mut() {
            Some(last) if (last.presence(), last.locations()) == (state.presence(), state.locations()) => {
                last.later_passes += 1
            }
            _ => states.push(state),
        }
    }
    if keys.is_empty() {
        return None;
    }
    let mut doc = Doc::default();
    let dropped_by = summarize(&mut doc, name, &states, &pass).map(str::to_owned);
    let stretch = |state: &State| Stretch {
        pass: pass(state.version).map(str::to_owned),
        later_passes: state.later_passes,
        presence: state.presence(),
        locations: state.locations(),
        line: state.values.iter().min_by_key(|value| value.location.is_ok()).and_then(|value| value.line),
    };
    // A row that moves is among the entries twice.
    let rows = view.window.diff.entries().filter(|(entry, _)| keys.remove(&entry.key));
    let mut values: Vec<_> = rows.filter_map(|(entry, _)| view.reference(frame, entry.key)).collect();
    values.retain(|row| row.index.is_some());
    values.sort_by_cached_key(|row| row.index);
    Some(VariableTrail { summary: doc.section, dropped_by, stretches: states.iter().map(stretch).collect(), values })
}

fn lines(view: View<'_>, version: usize, kind: RowKind) -> impl Iterator<Item = (RowKey, Line)> {
    let entries = view.code.entries(version).into_owned().into_iter().filter(move |entry| entry.kind == kind);
    entries.filter_map(move |entry| Some((entry.key, view.code.line(version, entry.key)?)))
}

/// Its name with its declaration, or else its metadata node.
fn variable(line: &Line) -> Option<String> {
    let mut pieces = pieces(&line.text, Language::Mir).skip_while(|piece| piece.kind != TokenKind::Opcode);
    pieces.next().filter(|opcode| opcode.text.starts_with("DBG_VALUE") || opcode.text == "DBG_INSTR_REF")?;
    line.remark.as_deref().or_else(|| Some(pieces.find(|piece| piece.text.starts_with('!'))?.text)).map(String::from)
}

/// One debug value.
struct Value {
    key: RowKey,
    line: Option<u32>,
    location: Result<String, Loss>,
}

/// Why a debug value gives no location.
#[derive(PartialEq)]
enum Loss {
    NoRegister,
    MarkedUndef(String),
    NoDefinition(String),
}

/// A variable in one version, and in those after it that leave it alone.
struct State {
    version: usize,
    later_passes: u32,
    values: Vec<Value>,
    is_set_aside: bool,
}

impl State {
    fn new(view: View, version: usize, name: &str) -> Self {
        let mut virtuals = FxHashSet::default();
        for (_, line) in lines(view, version, RowKind::Instruction) {
            let registers = pieces(&line.text, Language::Mir).filter(|piece| piece.kind == TokenKind::Register);
            virtuals.extend(registers.filter_map(|piece| virtual_register(piece.text)).map(str::to_owned));
        }
        let debug: Vec<_> = lines(view, version, RowKind::Debug).collect();
        let own = debug.iter().filter(|(_, line)| variable(line).as_deref() == Some(name));
        let value = |(key, line): &(_, Line)| Value { key: *key, line: line.line, location: location(line, &virtuals) };
        let is_set_aside = debug.is_empty() && !virtuals.is_empty();
        Self { version, later_passes: 0, values: own.map(value).collect(), is_set_aside }
    }

    fn located(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter_map(|value| value.location.as_deref().ok())
    }

    fn losses(&self) -> impl Iterator<Item = &Loss> {
        self.values.iter().filter_map(|value| value.location.as_ref().err())
    }

    fn presence(&self) -> Presence {
        match (self.located().next(), self.losses().next()) {
            _ if self.is_set_aside => Presence::SetAside,
            (None, _) => Presence::Lost,
            (Some(_), None) => Presence::Located,
            (Some(_), Some(_)) => Presence::Partly,
        }
    }

    /// Each only once.
    fn places(&self) -> String {
        let mut seen = FxHashSet::default();
        let places: Vec<_> = self.located().filter(|&place| seen.insert(place)).collect();
        match places.split_at_checked(MAX_LOCATIONS) {
            Some((shown, more @ [_, ..])) => format!("{} and {} more", shown.join(", "), more.len()),
            _ => places.join(", "),
        }
    }

    fn locations(&self) -> String {
        match self.presence() {
            Presence::Located => self.places(),
            Presence::Partly => format!("{} ({} without)", self.places(), counted(self.losses().count(), "value")),
            Presence::Lost => "no location".to_owned(),
            Presence::SetAside => "set aside".to_owned(),
        }
    }
}

/// `%4` of `%4.sub0:sreg_64(s64)`.
fn virtual_register(operand: &str) -> Option<&str> {
    let piece = pieces(operand, Language::Mir).next().filter(|piece| piece.kind == TokenKind::Register)?;
    piece.text.split('.').next().filter(|name| name.starts_with('%'))
}

/// `virtuals` are the virtual registers that the real instructions name.
fn location(line: &Line, virtuals: &FxHashSet<String>) -> Result<String, Loss> {
    let code = pieces(&line.text, Language::Mir).filter(|piece| piece.aside.is_none()).map(|piece| piece.text);
    let code: String = code.collect();
    let (opcode, operands) = code.split_once(' ').unwrap_or_default();
    let (operands, is_indirect) = match opcode {
        "DBG_VALUE" => {
            operands.split_once(", ").map_or((operands, false), |(first, rest)| (first, rest.starts_with('0')))
        }
        // The variable and the expression come first.
        _ => (operands.split_once("), ").ok_or(Loss::NoRegister)?.1, false),
    };
    let place = |operand: &str| {
        let operand = operand.trim_start_matches("debug-use ").split(':').next().unwrap_or_default();
        match (operand.strip_prefix("undef "), virtual_register(operand)) {
            _ if matches!(operand, "$noreg" | "%noreg" | "_") => Err(Loss::NoRegister),
            (Some(register), _) => Err(Loss::MarkedUndef(register.to_owned())),
            (_, Some(register)) if is_numbered(register) && !virtuals.contains(register) => {
                Err(Loss::NoDefinition(register.to_owned()))
            }
            _ => Ok(operand.to_owned()),
        }
    };
    let places = operands.split(", ").map(place).collect::<Result<Vec<_>, _>>()?.join(" with ");
    Ok(if is_indirect { format!("memory at {places}") } else { places })
}

/// Up to LLVM 6, physical registers start with `%` too.
fn is_numbered(register: &str) -> bool {
    !["%vgpr", "%sgpr"].iter().any(|bank| register.starts_with(bank))
}

/// Returns the pass that drops it.
fn summarize<'a>(doc: &mut Doc, name: &str, all: &[State], pass: &dyn Fn(usize) -> Option<&'a str>) -> Option<&'a str> {
    let name = code(name.split(", ").next().unwrap_or(name));
    let seen: Vec<_> = all.iter().filter(|state| !state.is_set_aside).collect();
    let last_located = seen.iter().rposition(|state| state.presence() != Presence::Lost);
    // Who stands between two states: one pass, or all of register allocation.
    let culprit = |before: &State, after: &State| {
        let allocator =
            all.iter().find(|state| (before.version..after.version).contains(&state.version) && state.is_set_aside);
        let ended = pass(after.version).map(code);
        match allocator.and_then(|state| pass(state.version)) {
            Some(first) => text!["Register allocation, from ", code(first), " to ", ended, ","],
            None => text![ended],
        }
    };
    let dropped = last_located.and_then(|at| Some((seen[at], *seen.get(at + 1)?)));
    match (last_located, dropped) {
        (_, Some((before, after))) => {
            doc.headline(text![culprit(before, after), " drops ", name, "."]);
            doc.say(text!["Before, its location is ", code(before.places()), ". ", what_is_left(before, after)]);
        }
        (Some(at), None) if all.last().is_some_and(|state| state.is_set_aside) => {
            doc.headline(text![name, " has the location ", code(seen[at].places()), " until register allocation."]);
            doc.say(text!["The allocator sets all debug values aside, and the log ends before it puts them back."]);
        }
        (Some(at), None) => {
            doc.headline(text![name, " is kept. In the end its location is ", code(seen[at].places()), "."])
        }
        (None, _) => doc.headline(text![name, " has no location from the first machine code on: it is lost before."]),
    }
    for pair in seen[..=last_located.unwrap_or(0)].windows(2) {
        let [before, after] = [pair[0], pair[1]];
        let loses_some = after.losses().count() > before.losses().count() || after.presence() == Presence::Lost;
        if loses_some && after.located().count() < before.located().count() {
            let words = text![culprit(before, after), " takes the location from some of its values. "];
            doc.callout(Severity::Warning, text![words, what_is_left(before, after)]);
        }
    }
    pass(dropped?.1.version)
}

fn what_is_left(before: &State, after: &State) -> Text {
    let is_new = |loss: &&Loss| !before.losses().any(|old| old == *loss);
    let has_more = after.losses().count() > before.losses().count();
    match after.losses().find(is_new).or_else(|| if has_more { after.losses().next() } else { None }) {
        Some(Loss::NoRegister) => text!["Its debug value is set to ", code("$noreg"), "."],
        Some(Loss::MarkedUndef(register)) => {
            text![code(register), " is marked ", code("undef"), " in its debug value."]
        }
        Some(Loss::NoDefinition(register)) => {
            text!["The definition of ", code(register), " is gone, and its debug value still names it."]
        }
        None => text!["Its debug value is removed."],
    }
}
