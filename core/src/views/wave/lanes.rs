//! A wave's masks, and the lanes that its user may pick.

use super::words::Words;
use crate::analysis::values::{Mask, Shown};
use crate::audit::stepper::{Script, Wave, Workgroup};
use crate::explain::{code, text};
use crate::records::{LaneChoice, WaveLanes, WaveMask};
use crate::target::PhysReg;

/// A mask with more runs of lanes than this is told by its count.
const MOST_RUNS: usize = 4;
const EVEN_LANES: u64 = 0x5555_5555_5555_5555;

pub fn lanes(group: &Workgroup, words: &Words, script: &Script) -> Option<WaveLanes> {
    let wave = group.wave();
    let trace = wave.trace.as_ref().filter(|trace| trace.plan.has_masks)?;
    let count = wave.subtarget.wave_size();
    let masks = |wave: &Wave| wave.masks().into_iter().map(|shown| record(shown, count, words));
    let first = group.turn as u32 * count;
    let ids = trace.plan.has_ids.then(|| {
        text![
            ", and ",
            PhysReg::vgpr(0).map(|v0| code(words.register(v0.into()))),
            " holds the ids of work-items ",
            first,
            "–",
            first + count - 1
        ]
    });
    let question = if script.0.len() < Script::MAX_MOVES { wave.question() } else { None };
    let choice = question.map(|question| LaneChoice {
        mask: words.operand(question.register),
        open: question.open,
        is_uniform: question.is_uniform,
        steers: question.steers,
        script: script.to_string(),
    });
    Some(WaveLanes {
        count,
        start: (!trace.has_started()).then(|| text!["The wave starts with all ", count, " lanes on", ids, "."]),
        masks: masks(wave).collect(),
        other_exec: group.other().and_then(|(_, other)| masks(other).next()),
        choice,
    })
}

fn record(Shown { register, now, before }: Shown, count: u32, words: &Words) -> WaveMask {
    WaveMask {
        name: words.operand(register),
        on: now.on,
        unknown: now.unknown,
        changed: before.map_or(0, |before| (before.on ^ now.on) | (before.unknown ^ now.unknown)),
        description: describe(now, count),
    }
}

fn describe(Mask { on, unknown }: Mask, count: u32) -> String {
    match (on, unknown) {
        (_, 0) => listed(on, count),
        (0, _) => format!("{} unknown", listed(unknown, count)),
        _ => format!("{}, with {} unknown", listed(on, count), listed(unknown, count)),
    }
}

/// "lanes 0–15", of a wave of `count`.
pub fn listed(lanes: u64, count: u32) -> String {
    let all = u64::MAX >> (u64::BITS - count);
    let numbers: Vec<u32> = (0..count).filter(|lane| lanes >> lane & 1 == 1).collect();
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<String> = numbers.chunk_by(|a, b| a + 1 == *b).map(run).collect();
    match numbers[..] {
        [] => "no lane".to_owned(),
        [only] => format!("lane {only}"),
        _ if lanes == all => "all lanes".to_owned(),
        _ if lanes == EVEN_LANES & all => "the even lanes".to_owned(),
        _ if lanes == !EVEN_LANES & all => "the odd lanes".to_owned(),
        _ if runs.len() > MOST_RUNS => format!("{} lanes", numbers.len()),
        _ => format!("lanes {}", runs.join(", ")),
    }
}
