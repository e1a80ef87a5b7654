//! Arrows between lines, drawn down the margin.

/// The margin of a listing. Each arrow runs in a lane; those that end on one line share it.
pub struct Gutter {
    /// The lane nearest the code comes first. Each holds its arrows in order.
    lanes: Vec<Vec<Bundle>>,
}

/// The arrows to one line.
struct Bundle {
    /// Sorted, and including `head`.
    ends: Vec<usize>,
    head: usize,
}

/// More would push the code off the screen. The reasons name each end of an arrow that is left out.
const MAX_LANES: usize = 5;

impl Bundle {
    fn top(&self) -> usize {
        self.ends[0]
    }

    fn bottom(&self) -> usize {
        self.ends[self.ends.len() - 1]
    }
}

impl Gutter {
    /// Takes each arrow as the numbers of its two lines, from and to.
    pub fn new(mut arrows: Vec<(usize, usize)>) -> Self {
        arrows.retain(|(from, to)| from != to);
        arrows.sort_unstable_by_key(|&(_, to)| to);
        let bundle = |same_head: &[(usize, usize)]| {
            let mut ends: Vec<_> = same_head.iter().flat_map(|&(from, to)| [from, to]).collect();
            ends.sort_unstable();
            Bundle { ends, head: same_head[0].1 }
        };
        let mut bundles: Vec<_> = arrows.chunk_by(|a, b| a.1 == b.1).map(bundle).collect();
        bundles.sort_by_key(Bundle::bottom);
        let mut lanes: Vec<Vec<Bundle>> = Vec::new();
        for bundle in bundles {
            match lanes.iter().position(|lane| lane.last().is_some_and(|last| last.bottom() < bundle.top())) {
                Some(free) => lanes[free].push(bundle),
                None if lanes.len() < MAX_LANES => lanes.push(vec![bundle]),
                None => {}
            }
        }
        Self { lanes }
    }

    pub fn at(&self, line: usize) -> String {
        let mut margin = String::new();
        let mut tip = None;
        for lane in self.lanes.iter().rev() {
            let passing = lane.get(lane.partition_point(|bundle| bundle.bottom() < line)).filter(|b| b.top() <= line);
            let crossed = tip.is_some();
            margin.push(match passing {
                None => [' ', '─'][usize::from(crossed)],
                Some(bundle) if bundle.ends.binary_search(&line).is_err() => ['│', '┼'][usize::from(crossed)],
                Some(bundle) => {
                    tip = Some(if bundle.head == line { '▶' } else { tip.unwrap_or('─') });
                    match line {
                        _ if line == bundle.top() => ['╭', '┬'][usize::from(crossed)],
                        _ if line == bundle.bottom() => ['╰', '┴'][usize::from(crossed)],
                        _ => ['├', '┼'][usize::from(crossed)],
                    }
                }
            });
        }
        margin.extend((!self.lanes.is_empty()).then(|| tip.unwrap_or(' ')));
        margin
    }
}

#[cfg(test)]
mod tests {
    use super::Gutter;

    #[test]
    fn overlapping_arrows_get_lanes_and_a_back_edge_points_up() {
        let gutter = Gutter::new(vec![(0, 3), (1, 3), (2, 4), (6, 5)]);
        let drawn: Vec<_> = (0..7).map(|line| gutter.at(line)).collect();
        assert_eq!(drawn, [" ╭─", " ├─", "╭┼─", "│╰▶", "╰─▶", " ╭▶", " ╰─"]);
    }
}
