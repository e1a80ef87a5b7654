//! Arrows that run side by side, in the margin of the diff or beside the graph.

use std::ops::Range;

/// The track of each span, from 0 for the innermost. Short spans lie inside long ones, and spans share a track only
/// if they do not overlap.
pub fn tracks(spans: &[Range<u32>]) -> Vec<usize> {
    let mut by_length: Vec<(u32, u32)> = spans.iter().map(|span| span.end - span.start).zip(0..).collect();
    by_length.sort_unstable();
    let order: Vec<usize> = by_length.into_iter().map(|(_, at)| at as usize).collect();
    let mut tracks = vec![0; spans.len()];
    for (placed, &at) in order.iter().enumerate() {
        let overlaps = |&&other: &&usize| spans[other].start < spans[at].end && spans[at].start < spans[other].end;
        tracks[at] = order[..placed].iter().filter(overlaps).map(|&other| tracks[other] + 1).max().unwrap_or(0);
    }
    tracks
}

#[cfg(test)]
mod tests {
    use super::tracks;

    #[test]
    fn long_arrows_pass_outside_short_ones() {
        assert_eq!(tracks(&[0..9, 4..9, 8..9]), [2, 1, 0]);
    }

    #[test]
    fn arrows_that_only_touch_share_a_track() {
        assert_eq!(tracks(&[0..4, 4..5]), [0, 0]);
    }
}
