//! Tells sources from included files, among files that are dropped together.

use mirx_core::explore::Include;

/// A file, with the names that its `.include` directives write.
pub struct Dropped {
    pub name: String,
    pub includes: Vec<String>,
}

/// The indices of the files that are sources. If there are none, all belong to the open text, which includes or lacks
/// the files named in `wanted`.
pub fn sources(files: &[Dropped], wanted: &[String]) -> Vec<usize> {
    let names = || files.iter().map(|file| file.name.as_str());
    let named = |written: &String| Include::position(names(), written);
    let mut is_included = vec![false; files.len()];
    for (at, file) in files.iter().enumerate() {
        file.includes.iter().filter_map(named).filter(|&other| other != at).for_each(|other| is_included[other] = true);
    }
    let is_wanted: Vec<_> = names().map(|name| wanted.iter().any(|it| names_file(it, name))).collect();
    let rest = |is_known: &dyn Fn(usize) -> bool| (0..files.len()).filter(|&at| !is_known(at)).collect::<Vec<_>>();
    // People drop a whole folder of headers, of which the source needs only some.
    let is_header = |at: usize| [".inc", ".h"].iter().any(|ending| files[at].name.ends_with(ending));
    if is_wanted.contains(&true) && rest(&|at| is_wanted[at] || is_included[at] || is_header(at)).is_empty() {
        return Vec::new();
    }
    let has_directives = files.iter().any(|file| !file.includes.is_empty());
    let choices = [rest(&|at| is_included[at] || (has_directives && is_header(at))), rest(&|at| is_included[at])];
    choices.into_iter().find(|sources| !sources.is_empty()).unwrap_or_else(|| vec![0])
}

/// Whether an `.include` of `written` would read a file of this name.
pub fn names_file(written: &str, name: &str) -> bool {
    Include::position([name].into_iter(), written).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file is its name, and then the names that it includes.
    fn sources_of(files: &[&str], wanted: &str) -> Vec<usize> {
        let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let file = |text: &&str| Dropped { name: words(text).remove(0), includes: words(text).split_off(1) };
        sources(&files.iter().map(file).collect::<Vec<_>>(), &words(wanted))
    }

    #[test]
    fn two_sources_are_compared() {
        assert_eq!(sources_of(&["old.s", "new.s"], ""), [0, 1]);
        assert_eq!(sources_of(&["old.inc", "new.inc"], ""), [0, 1]);
        assert_eq!(sources_of(&["old.s a.inc", "a.inc", "new.s a.inc"], "a.inc"), [0, 2]);
    }

    #[test]
    fn what_a_source_includes_is_no_source() {
        assert_eq!(sources_of(&["b.s", "a.s lib/b.s", "k.s a.s", "unused.inc"], ""), [2]);
        assert_eq!(sources_of(&["a.inc b.inc", "b.inc a.inc"], ""), [0]);
    }

    #[test]
    fn what_the_open_text_wants_joins_it() {
        assert_eq!(sources_of(&["a.s b.s", "b.s", "unused.inc"], "lib/a.s"), [0; 0]);
        assert_eq!(sources_of(&["other.inc"], "lib/a.s"), [0]);
    }
}
