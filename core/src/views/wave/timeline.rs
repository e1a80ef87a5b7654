//! The modelled time of a wave, before the passes and after them.

use super::Course;
use super::words::Words;
use crate::audit::stepper::{Script, timing};
use crate::explain::plain;
use crate::records::{Activity, Latencies, TimeSpan, Timeline};
use crate::versions::machine::Machine;

/// Times the input and, if any pass ran, the result. Both follow the blocks that the wave of `after` and `script`
/// has been through, and go on from there to the end.
pub fn timelines(machine: &Machine, after: bool, script: &str, latencies: Latencies) -> Vec<Timeline> {
    let courses = [false, true].map(|after| Course::new(machine, after));
    let mut leader = courses[usize::from(after)].wave();
    Script::play(script, &mut leader);
    let route = timing::complete_route(&leader, leader.route.clone());
    let latencies = timing::Latencies {
        issue: latencies.issue.into(),
        vector: latencies.vector_memory.into(),
        scalar: latencies.scalar_memory.into(),
        lds: latencies.lds.into(),
    };
    let timeline = |course: &Course| {
        let wave = course.wave();
        let words = Words::new(course, &wave);
        let route = timing::follow_route(&wave, leader.function, &route);
        let timing = timing::time(course.wave(), &route, latencies);
        let mut busy_until: Vec<u32> = Vec::new();
        let span = |span: &timing::Span| {
            let (activity, track) = match span.activity {
                timing::Activity::Stall => (Activity::Stalled, 0),
                timing::Activity::MissingWait => (Activity::MissingWait, 0),
                timing::Activity::Flight => {
                    let free = busy_until.iter().position(|&until| until <= span.start).unwrap_or(busy_until.len());
                    busy_until.resize(busy_until.len().max(free + 1), 0);
                    busy_until[free] = span.end;
                    (Activity::InFlight, free as u32 + 1)
                }
            };
            TimeSpan { activity, start: span.start, end: span.end, track, label: plain(&words.step(span.step)) }
        };
        let spans: Vec<_> = timing.spans.iter().map(span).collect();
        let stalled = spans.iter().filter(|span| span.track == 0).map(|span| span.end - span.start).sum();
        Timeline { is_after: course.version > 0, cycles: timing.cycles, stalled, is_cut: timing.is_cut, spans }
    };
    courses.iter().take(1 + usize::from(!machine.run.stages.is_empty())).map(timeline).collect()
}
