//! Plots of the registers that are live along a block, before the scheduler and after it.

use std::sync::Arc;

use super::{Doc, Index, counted};
use crate::ir::InstId;
use crate::passes::scheduler::{Profile, RegUsage};
use crate::records::{Plot, Series};

/// A series of a longer block has the peak of each stretch.
const MAX_VALUES: usize = 256;

/// The plots of the block that was drawn last. Its instructions differ only in where they are marked.
#[derive(Default)]
pub struct Pressure {
    profile: Arc<Profile>,
    plots: Vec<Plot>,
    /// For each instruction, its place in the series before and after.
    markers: [Index; 2],
}

impl Pressure {
    pub fn draw(&mut self, doc: &mut Doc, id: InstId, profile: &Arc<Profile>) {
        if !Arc::ptr_eq(&self.profile, profile) {
            let plots = [
                plot(profile, "VGPRs", profile.vgpr_limit, |usage| usage.vgprs),
                plot(profile, "SGPRs", profile.sgpr_limit, |usage| usage.sgprs),
            ];
            let markers = [&profile.before, &profile.after].map(|usages| {
                let marker = |(at, (id, _)): (usize, &(InstId, _))| (id.0, (at / stretch(usages)) as u32);
                Index::new(usages.iter().enumerate().map(marker).collect())
            });
            *self = Self { profile: Arc::clone(profile), plots: plots.into_iter().flatten().collect(), markers };
        }
        for mut plot in self.plots.iter().cloned() {
            plot.series.iter_mut().zip(&self.markers).for_each(|(series, all)| series.marker = all.of(id.0).next());
            doc.plot(plot);
        }
    }
}

/// How many instructions one value stands for.
fn stretch(usages: &[(InstId, RegUsage)]) -> usize {
    usages.len().div_ceil(MAX_VALUES).max(1)
}

fn plot(profile: &Profile, file: &str, limit: u32, count: fn(&RegUsage) -> u32) -> Option<Plot> {
    let series = [("before", &profile.before), ("after", &profile.after)].map(|(name, usages)| {
        let peak = |stretch: &[(InstId, RegUsage)]| stretch.iter().map(|(_, usage)| count(usage)).max();
        Series {
            name: name.to_owned(),
            values: usages.chunks(stretch(usages)).filter_map(peak).collect(),
            marker: None,
        }
    });
    let [before, after] = series.each_ref().map(|series| series.values.iter().copied().max().unwrap_or(0));
    let waves = counted(profile.waves as usize, "wave");
    (before.max(after) > 0).then(|| Plot {
        title: format!("{file} live along the block"),
        caption: format!(
            "At most {before} before and {after} after. The function's occupancy is {waves}, which allows {limit}."
        ),
        series: series.into(),
        // A line far above the curves would flatten them.
        limit: (limit <= 2 * before.max(after)).then_some((waves, limit)),
    })
}
