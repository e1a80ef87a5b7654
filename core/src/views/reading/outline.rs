//! The loops and the waits of the function that is shown, once all steps are played.

use rustc_hash::FxHashMap;

use crate::analysis::{Cfg, LoopId, Loops};
use crate::diff::{Entry, Line, pieces};
use crate::explain::counted;
use crate::ir::{BlockId, Function};
use crate::records::{Change, Frame, Landmark, Outline, RowKey, RowKind, TokenKind};
use crate::versions::listing::Listing;
use crate::versions::window::{Code, View};

/// The blocks of the last version that is shown, each with the row of its label.
struct Blocks {
    labels: Vec<RowKey>,
    loops: Loops,
}

/// What a loop holds, with its inner loops.
#[derive(Clone, Copy, Default)]
struct Size {
    instructions: usize,
    waits: usize,
}

pub fn outline(view: View) -> Outline {
    let diff = &view.window.diff;
    let rows = diff.all_rows(&view, diff.played(Frame::default()));
    let blocks = blocks(view);
    let block_of: FxHashMap<_, _> = blocks.labels.iter().copied().zip((0..).map(BlockId)).collect();
    let (mut outline, mut headers, mut sizes) = (Outline::default(), Vec::new(), Vec::<Size>::new());
    // The waits from `unclaimed` on have no other instruction after them yet.
    let (mut innermost, mut unclaimed) = (None, 0);
    for &(Entry { key, kind }, change) in &rows {
        if let Some(&block) = block_of.get(&key) {
            innermost = blocks.loops.innermost(block);
            headers.extend(innermost.filter(|&id| blocks.loops.header(id) == block).map(|id| (id, key, change)));
        }
        if kind != RowKind::Instruction {
            continue;
        }
        let (is_wait, remains) = (is_wait(view, key), change != Change::Removed);
        if remains && let Some(LoopId(id)) = innermost {
            sizes.resize(sizes.len().max(id as usize + 1), Size::default());
            sizes[id as usize].instructions += 1;
            sizes[id as usize].waits += usize::from(is_wait);
        }
        if is_wait {
            let within = innermost.map(|id| blocks.labels[blocks.loops.header(id).index()]);
            outline.waits.extend(wait(view, key, change, within));
        } else if remains && unclaimed < outline.waits.len() {
            let next = name(view, key);
            outline.waits[unclaimed..]
                .iter_mut()
                .for_each(|wait| wait.detail = format!("before {next}{}", wait.detail));
            unclaimed = outline.waits.len();
        }
    }
    outline.loops = loops(view, &blocks.loops, &headers, sizes);
    outline
}

/// `sizes` has what each loop holds outside its inner loops.
fn loops(view: View, loops: &Loops, headers: &[(LoopId, RowKey, Change)], mut sizes: Vec<Size>) -> Vec<Landmark> {
    sizes.resize(headers.len().max(sizes.len()), Size::default());
    let parent = |id: usize| loops.parent(LoopId(id as u32)).map(|parent| parent.0 as usize);
    // A loop's id is below its parent's.
    for inner in 0..sizes.len() {
        let size = sizes[inner];
        if let Some(outer) = parent(inner).and_then(|outer| sizes.get_mut(outer)) {
            outer.instructions += size.instructions;
            outer.waits += size.waits;
        }
    }
    let mut depths = vec![0; sizes.len()];
    for id in (0..sizes.len()).rev() {
        depths[id] = parent(id).and_then(|outer| depths.get(outer)).map_or(0, |depth| depth + 1);
    }
    let record = |&(LoopId(id), row, change): &(LoopId, RowKey, Change)| {
        let (line, Size { instructions, waits }) = (line(view, row)?, *sizes.get(id as usize)?);
        let detail = format!("{}, {}", counted(instructions, "instruction"), counted(waits, "wait"));
        let (label, depth) = (name(view, row), depths[id as usize]);
        Some(Landmark { row, line: own_line(&line), change, label, detail, depth })
    };
    headers.iter().filter_map(record).collect()
}

/// `within` is the header of its innermost loop.
fn wait(view: View, row: RowKey, change: Change, within: Option<RowKey>) -> Option<Landmark> {
    let detail = within.map(|header| format!(" in loop {}", name(view, header))).unwrap_or_default();
    let line = line(view, row)?;
    Some(Landmark {
        row,
        line: own_line(&line),
        change,
        label: line.wait.as_deref().map_or(line.text, String::from),
        detail,
        depth: 0,
    })
}

fn line(view: View, key: RowKey) -> Option<Line> {
    view.window.diff.line(&view, view.window.diff.played(Frame::default()), key)
}

fn own_line(line: &Line) -> Option<u32> {
    if line.is_input { line.line.or(line.other_line) } else { line.other_line }
}

/// An instruction's opcode, or a block's name.
fn name(view: View, key: RowKey) -> String {
    view.reference(Frame::default(), key).map(|row| row.label).unwrap_or_default()
}

/// By the opcode's name, so that the waits in any release's log are listed. Where it can, it prints nothing.
fn is_wait(view: View, key: RowKey) -> bool {
    let own = match view.code {
        Code::Machine(machine) => machine.own(view.window.stages.end).and_then(|version| machine.inst(version, key)),
        Code::Texts(_) => None,
    };
    own.map_or_else(|| name(view, key), |(_, inst)| inst.opcode.name()).to_ascii_lowercase().starts_with("s_wait")
}

fn blocks(view: View) -> Blocks {
    let last = view.window.stages.end;
    let found = match view.code {
        Code::Machine(machine) => machine.own(last).map(|version| {
            let function = machine.run.before(version);
            of_function(function, function.blocks().map(|block| function.block_key(block).into()).collect())
        }),
        Code::Texts(texts) => match &texts.comparison {
            Some(comparison) => (0..2).rev().find_map(|side| {
                let function = &comparison.sides[side].as_ref()?.machine.run.input;
                Some(of_function(function, labels(&texts.versions[side])))
            }),
            None => Some(of_dump(&texts.versions[last])),
        },
    };
    found.unwrap_or_else(|| of_dump(&Listing::default()))
}

fn labels(listing: &Listing) -> Vec<RowKey> {
    listing.entries().iter().filter(|entry| entry.kind == RowKind::Label).map(|entry| entry.key).collect()
}

fn of_function(function: &Function, labels: Vec<RowKey>) -> Blocks {
    Blocks { labels, loops: Loops::new(&Cfg::new(function)) }
}

/// A log's dumps are only text, in which each block lists its successors.
fn of_dump(listing: &Listing) -> Blocks {
    /// The numbers of the blocks that a line names: 3 for `bb.3.for.body` and for `%bb.3`.
    fn numbers(line: &Line) -> impl Iterator<Item = u32> {
        let blocks = pieces(&line.text, line.language).filter(|piece| piece.kind == TokenKind::Block);
        blocks.filter_map(|piece| piece.text.split('.').nth(1)?.parse().ok())
    }
    let labels = labels(listing);
    let numbered = |(&key, block)| Some((numbers(listing.line(key)?).next()?, BlockId(block)));
    let by_number: FxHashMap<_, _> = labels.iter().zip(0..).filter_map(numbered).collect();
    let mut successors: Vec<Vec<BlockId>> = Vec::new();
    for entry in listing.entries() {
        if entry.kind == RowKind::Label {
            successors.push(Vec::new());
        } else if let Some(line) = listing.line(entry.key).filter(|line| line.text.starts_with("successors:"))
            && let Some(of_block) = successors.last_mut()
        {
            of_block.extend(numbers(line).filter_map(|number| by_number.get(&number)));
        }
    }
    let cfg = Cfg::from_successors(labels.len(), |block| successors[block.index()].iter().copied());
    Blocks { labels, loops: Loops::new(&cfg) }
}
