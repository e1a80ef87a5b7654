//! Pairs the lines of two listings, and compares the waits before each pair.
//!
//! Unlike the diff's pairing, this never follows a wait to another place: one that has moved past its consumer must
//! count as taken away. It also needs no GPU, and takes waits that are patterns.

use rustc_hash::FxHashMap;

use super::listing::{Expected, Listing};
use crate::diff::{Language, Stall, TextRow, match_rows, opcode};
use crate::findings::offsets::Locator;
use crate::ir::Span;
use crate::lit::expected::{Decoder, is_stall};
use crate::records::{ReviewedWait, RowKind};

pub struct Pairing<'a> {
    /// From the number of a new line that is no wait to that of the old line that it was.
    pub origins: FxHashMap<u32, u32>,
    /// Whether all that is no wait is the same, and in the same order.
    pub only_waits_change: bool,
    /// Each is the waits before a line that both sides have, or those at the end.
    points: Vec<Point<'a>>,
    language: Language,
}

struct Point<'a> {
    sides: [Vec<&'a Expected>; 2],
    next: Option<&'a Expected>,
}

fn is_wait(line: &Expected) -> bool {
    !line.is_forbidden && is_stall(&line.code)
}

impl<'a> Pairing<'a> {
    pub fn new(listings: &'a [Listing; 2], language: Language) -> Self {
        let [old, new] = listings.each_ref().map(|it| it.filled().filter(|line| !is_wait(line)).collect::<Vec<_>>());
        let rows = |lines: &[&Expected]| -> Vec<_> {
            lines.iter().map(|line| TextRow::new(&line.code, RowKind::Instruction, language)).collect()
        };
        let pairs = new.iter().zip(match_rows(&rows(&old), &rows(&new))).filter_map(|(new, at)| Some((*new, old[at?])));
        let (mut points, mut places, mut origins) =
            (Vec::new(), [FxHashMap::default(), FxHashMap::default()], FxHashMap::default());
        for (new, old) in pairs {
            origins.insert(new.number, old.number);
            places[0].insert(old.number, points.len());
            places[1].insert(new.number, points.len());
            points.push(Point { sides: Default::default(), next: Some(new) });
        }
        points.push(Point { sides: Default::default(), next: None });
        for (side, listing) in listings.iter().enumerate() {
            let mut point = points.len() - 1;
            for line in listing.filled().rev() {
                point = places[side].get(&line.number).copied().unwrap_or(point);
                if is_wait(line) {
                    points[point].sides[side].push(line);
                }
            }
        }
        points.iter_mut().flat_map(|point| &mut point.sides).for_each(|waits| waits.reverse());
        let only_waits_change = old.iter().map(|line| &line.code).eq(new.iter().map(|line| &line.code));
        Self { origins, only_waits_change, points, language }
    }

    /// Each with the numbers of its old lines.
    pub fn changed_waits(&self, decoder: &mut Decoder, texts: [&Locator; 2]) -> Vec<(ReviewedWait, Vec<u32>)> {
        let changed = |point: &Point| {
            let sides = point.differing();
            let written = sides.map(|waits| waits.iter().map(|line| &*line.code).collect::<Vec<_>>());
            if written[0] == written[1] {
                return None;
            }
            let decode = |waits: &Vec<&str>| waits.iter().map(|code| decoder.stall(code)).collect::<Option<Vec<_>>>();
            let stalls = written.each_ref().map(decode);
            let spell = |waits: &Vec<&str>| if waits.is_empty() { "no wait".to_owned() } else { waits.join("; ") };
            let (strictness, [before, after]) = match (stalls, &decoder.subtarget) {
                ([Some(old), Some(new)], Some(gpu)) if sides.into_iter().all(are_adjacent) => {
                    let [old, new] =
                        [old, new].map(|run| run.into_iter().fold(Stall::default(), |all, next| all.then(next, gpu)));
                    (Some(new.compared_with(old, gpu)), [old, new].map(|stall| stall.spelling(gpu)))
                }
                _ => (None, written.each_ref().map(spell)),
            };
            let place = |side: usize| {
                let line = sides[side].iter().find(|line| !written[1 - side].contains(&&*line.code))?;
                texts[side].locate(&Span::line(line.number))
            };
            let next = point.next.filter(|line| !line.is_forbidden).and_then(|line| opcode(&line.code, self.language));
            let wait = ReviewedWait {
                before,
                after,
                strictness,
                location: place(1).or_else(|| place(0)),
                next: next.map(String::from),
            };
            Some((wait, sides[0].iter().map(|line| line.number).collect()))
        };
        self.points.iter().filter_map(changed).collect()
    }
}

fn are_adjacent(waits: &[&Expected]) -> bool {
    waits.iter().skip(1).all(|line| line.follows)
}

impl Point<'_> {
    /// Waits add up only if no code can stand between them. Of others, those that both sides have are left out.
    fn differing(&self) -> [&[&Expected]; 2] {
        let [old, new] = self.sides.each_ref().map(Vec::as_slice);
        if are_adjacent(old) && are_adjacent(new) {
            return [old, new];
        }
        let start = old.iter().zip(new).take_while(|(old, new)| old.code == new.code).count();
        let [old, new] = [&old[start..], &new[start..]];
        let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old.code == new.code).count();
        [&old[..old.len() - end], &new[..new.len() - end]]
    }
}
