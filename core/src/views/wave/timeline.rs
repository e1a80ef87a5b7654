//! The modelled time of a wave, before the passes and after them.

use super::Course;
use crate::audit::StepId;
use crate::audit::stepper::{Script, Workgroup};
use crate::explain::inst_name;
use crate::ir::BlockId;
use crate::pipeline::Trait;
use crate::records::{Activity, Latencies, TimeSpan, Timeline};
use crate::timing::{Clock, StallCause, Timed, complete_route, follow_route};
use crate::versions::machine::Machine;

/// The whole route is timed, but only this much of it is drawn.
const MOST_SPANS: usize = 2_000;

/// Times the input and, if any pass ran, the result. Both follow the blocks that the wave of `after` and `script`
/// has been through, and go on from there to the end.
pub fn timelines(machine: &Machine, after: bool, script: &str, latencies: Latencies) -> Vec<Timeline> {
    let run = &machine.run;
    let timed = |function| Timed::new(function, &run.target.subtarget, &machine.source.ir, latencies);
    let mut versions = vec![timed(&run.input)];
    versions.extend(run.stages.last().map(|stage| timed(&stage.function)));
    // The waits that MIR has before the wait pass are not yet all that its loads into LDS get.
    if run.input.assembly.is_none() && run.stages.iter().any(|stage| stage.pass.has(Trait::PlacesWaits)) {
        versions[0].has_lds_waits = false;
    }

    let course = Course::new(machine, after);
    let mut group = Workgroup::new(course.wave());
    Script::play(script, &mut group);
    let wave = group.waves.swap_remove(0);
    let leader = &versions[if after { versions.len() - 1 } else { 0 }];
    let route = complete_route(leader, wave.route);
    let each = |(version, timed)| timeline(timed, &follow_route(timed, leader.function, &route), version > 0);
    versions.iter().enumerate().map(each).collect()
}

fn timeline(timed: &Timed, route: &[BlockId], is_after: bool) -> Timeline {
    let mut timeline = Timeline { is_after, issue: timed.issue, ..Timeline::default() };
    let label = |step: StepId| {
        let line = timed.function[timed.program[step].inst].line;
        format!("{} at line {line}", inst_name(timed.inst(step), timed.subtarget))
    };
    let mut clock = Clock::new(timed);
    // When each track but the wave's own is free.
    let mut tracks: Vec<u64> = Vec::new();
    for step in timed.steps(route) {
        let issue = clock.issue(step);
        timeline.stalled += issue.stall.map_or(0, |stall| stall.cycles);
        if timeline.spans.len() >= MOST_SPANS {
            timeline.is_cut = true;
            continue;
        }
        let mut add = |activity, start, end, track: usize| {
            timeline.spans.push(TimeSpan { activity, start, end, track: track as u32, label: label(step) });
        };
        if let Some(stall) = issue.stall {
            let is_missing = stall.cause == StallCause::MissingWait;
            let activity = if is_missing { Activity::MissingWait } else { Activity::Stalled };
            add(activity, issue.arrival, issue.arrival + stall.cycles, 0);
        }
        if let Some(end) = issue.lands {
            let free = tracks.iter().position(|&until| until <= issue.start).unwrap_or(tracks.len());
            tracks.resize(tracks.len().max(free + 1), 0);
            tracks[free] = end;
            add(Activity::InFlight, issue.start, end, free + 1);
        }
    }
    Timeline { cycles: clock.now, ..timeline }
}
