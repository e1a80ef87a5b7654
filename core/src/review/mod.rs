//! Is this patch right? Its two sides are cut into changes, each of one function under one RUN line. For each, the waits
//! are compared, and the code is audited on both sides, so that the patch is blamed only for what is new.
//!
//! CHECK lines stand for the compiler's output only as far as they spell it out: each a `-NEXT` of the last, and none
//! with a regex. A race within such a stretch is real whatever surrounds it. That there is none means nothing, unless
//! the stretch is the whole function.

mod judge;
mod listing;
mod side;
mod waits;
mod wording;

use rustc_hash::{FxHashMap, FxHashSet};

use self::listing::Listing;
use self::side::Side;
use crate::findings::offsets::Locator;
use crate::ir::Span;
use crate::lit::Script;
use crate::lit::prefixes::{Prefixes, attributes};
use crate::lit::test::live;
use crate::pipeline::Options;
use crate::records::{CheckLine, Review, ReviewedChange};
use crate::syntax::paste::{Line, PatchedFile, Plain};

/// The CHECK lines of further RUN lines are judged prefix by prefix, so that the time stays linear.
const MAX_RUN_LINES: usize = 64;

/// A [`Review`], with what it means for the rest of the input.
#[derive(Default)]
pub struct Reviewed {
    pub review: Review,
    /// Whether it judges CHECK lines, which are comments to any other reader of the text.
    pub has_checks: bool,
    /// Whether the text is also worth reading as code: it is one new file, or two that differ in more than comments.
    pub has_own_code: bool,
    pub check_lines: Vec<CheckLine>,
}

/// `options` give the GPU where the patch does not.
pub fn of_patch(text: &Locator, options: &Options) -> Reviewed {
    let plain = Plain::new(text.text());
    let files = plain.repair().patch;
    let mut reviewed = Reviewed::default();
    for file in &files {
        let sides = [false, true].map(|is_new| Side::of_patch(file, is_new));
        reviewed.has_own_code = files.len() == 1 && sides[0].lines().next().is_none();
        let changes = changes_of(file.name, &sides, [text, text], options, true);
        reviewed.review.changes.extend(if changes.is_empty() { not_judged(file, text) } else { changes });
        let (lines, new) = (file.lines().map(|(_, line)| line).collect::<Vec<_>>(), sides[1].text());
        let prefixes = Prefixes::of_script(&Script::parse(&new), options);
        reviewed.check_lines.extend(live::describe(&lines, &new, prefixes, None, options));
    }
    reviewed.finish()
}

/// `None` unless the two texts differ in their CHECK lines.
pub fn of_versions(texts: [&Locator; 2], options: &Options) -> Option<Reviewed> {
    if !texts.iter().any(|text| ["RUN:", "-NEXT:", "-LABEL:"].iter().any(|word| text.text().contains(word))) {
        return None;
    }
    let plain = texts.map(|text| Plain::new(text.text()));
    let sides = plain.each_ref().map(|plain| Side::of_file(plain.repair().lines));
    let review = Review { changes: changes_of(None, &sides, texts, options, false), ..Review::default() };
    if review.changes.is_empty() {
        return None;
    }
    let [old, new] = sides.each_ref().map(|side| side.code(true));
    let has_own_code = old.iter().zip(&new).any(|(old, new)| old.differs_from(new));
    Some(Reviewed { review, has_own_code, ..Reviewed::default() }.finish())
}

impl Reviewed {
    fn finish(mut self) -> Self {
        let changes = &mut self.review.changes;
        self.has_checks = changes.iter().any(|change| !change.prefixes.is_empty());
        changes.sort_by_cached_key(|change| {
            std::cmp::Reverse((!change.is_other_file, change.severity(), change.weakens(), !change.waits.is_empty()))
        });
        (self.review.summary, self.review.severity) = wording::summary(changes);
        self
    }
}

fn not_judged(file: &PatchedFile, text: &Locator) -> Vec<ReviewedChange> {
    vec![ReviewedChange {
        file: file.name.map(String::from),
        location: file.first_change().and_then(|line: Line| text.locate(&Span::line(line.number))),
        limit: Some(wording::OTHER_FILE.to_owned()),
        is_other_file: true,
        ..ReviewedChange::default()
    }]
}

/// With `reads_code`, also the lines that are no comments.
fn changes_of(
    file: Option<&str>,
    sides: &[Side; 2],
    texts: [&Locator; 2],
    options: &Options,
    reads_code: bool,
) -> Vec<ReviewedChange> {
    let [old, new] = sides.each_ref().map(Side::text);
    let test = if new.contains("RUN:") { new } else { old };
    let (ir, mut all) = (attributes(&test), Prefixes::of_script(&Script::parse(&test), options));
    all.truncate(MAX_RUN_LINES);
    let known: FxHashSet<String> = all.iter().flat_map(|prefixes| prefixes.names.clone()).collect();
    let checks = sides.each_ref().map(|side| side.checks(&|name| known.contains(name)));
    let mut others: Vec<_> = checks.iter().flat_map(|it| it.prefixes()).filter(|name| !known.contains(*name)).collect();
    others.sort_unstable();
    others.dedup();
    all.extend(others.into_iter().map(|name| Prefixes::by_name(name, options)));

    let (mut changes, mut seen) = (Vec::new(), FxHashSet::default());
    for prefixes in &all {
        let mut pairs: FxHashMap<_, [Listing; 2]> = FxHashMap::default();
        for (at, checks) in checks.iter().enumerate() {
            for (function, listing) in checks.listings(prefixes) {
                pairs.entry(function).or_default()[at] = listing;
            }
        }
        for (function, listings) in pairs.into_iter().filter(|(_, [old, new])| old.differs_from(new)) {
            let options = prefixes.options_for(&ir, function.name.as_deref());
            // RUN lines often differ only in what does not matter here, such as `-global-isel`.
            let lines =
                listings.each_ref().map(|listing| listing.lines.iter().map(|line| line.number).collect::<Vec<_>>());
            if seen.insert((lines, options.gpu_override.or(options.gpu).map(|gpu| gpu.name()))) {
                let change = judge::change(&listings, texts, &options);
                let gpu = wording::gpu(prefixes, &options);
                let is_used = |name: &&String| listings.iter().any(|listing| listing.prefixes.contains(name));
                let prefixes = prefixes.names.iter().filter(is_used).cloned().collect();
                changes.push(ReviewedChange { function: function.name, prefixes, gpu, ..change });
            }
        }
    }
    if reads_code && file.is_none_or(side::may_be_machine_code) {
        let is_test = checks.iter().any(|checks| checks.prefixes().next().is_some());
        let [old, new] = sides.each_ref().map(|side| side.code(is_test));
        let pairs = old.into_iter().zip(new).map(<[Listing; 2]>::from).filter(|[old, new]| old.differs_from(new));
        let pairs = pairs.filter(|pair| pair.iter().any(|listing| listing.language().is_some()));
        // A test's input is no compiler's output, so there only a change of its waits is of interest.
        changes.extend(pairs.map(|pair| judge::change(&pair, texts, options)).filter(|it| !is_test || it.weakens()));
    }
    changes.iter_mut().for_each(|change| change.file = file.map(String::from));
    changes.sort_by_cached_key(|change| (change.location.map(|at| at.line), change.gpu.clone()));
    changes
}
