//! The grading of the lessons in static/lessons, and of those that others write.

mod answers;
mod authors;
mod mutants;

use std::fs;
use std::path::Path;

use mirx_core::explore::grade;

#[derive(Clone)]
struct Lesson {
    name: String,
    start: String,
    goals: String,
    solution: String,
}

/// The built-in lessons. Only their fences matter here; the browser's tests read the whole files.
fn all() -> Vec<Lesson> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../static/lessons")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let read = |file: &Path| {
        let text = fs::read_to_string(file).unwrap();
        let fence = |role: &str| {
            let mut fences = text.split("```").skip(1).step_by(2).filter_map(|fence| fence.split_once('\n'));
            fences.find(|(info, _)| info.ends_with(role)).unwrap().1.to_owned()
        };
        let name = file.file_stem().unwrap().to_str().unwrap().split_once('-').unwrap().1.to_owned();
        Lesson { name, start: fence("start"), goals: fence("goals"), solution: fence("solution") }
    };
    files.iter().map(|file| read(file)).collect()
}

fn lesson(name: &str) -> Lesson {
    all().into_iter().find(|lesson| lesson.name == name).unwrap()
}

impl Lesson {
    /// The words of the marks that are not met.
    fn faults(&self, answer: &str) -> Vec<String> {
        let marks = grade(&self.start, answer, &self.goals);
        marks.into_iter().filter(|mark| !mark.is_met).map(|mark| mark.words).collect()
    }

    #[track_caller]
    fn accepts(&self, answer: &str) {
        assert_eq!(self.faults(answer), [""; 0], "for:\n{answer}");
    }

    #[track_caller]
    fn refuses(&self, answer: &str, words: &str) {
        let faults = self.faults(answer);
        assert!(faults.iter().any(|fault| fault.contains(words)), "no `{words}` in {faults:#?}\nfor:\n{answer}");
    }
}

/// Edits a text by lines. Each is named by a part of it, and is the first that has that part.
trait Lines {
    fn without(&self, line: &str) -> String;
    fn with_before(&self, line: &str, new: &str) -> String;
    fn moved_before(&self, moved: &str, line: &str) -> String;
    fn changed(&self, old: &str, new: &str) -> String;
}

#[track_caller]
fn line_with<'a>(text: &'a str, part: &str) -> &'a str {
    text.split_inclusive('\n').find(|line| line.contains(part)).unwrap_or_else(|| panic!("no `{part}` in:\n{text}"))
}

impl Lines for str {
    fn without(&self, line: &str) -> String {
        self.changed(line_with(self, line), "")
    }

    fn with_before(&self, line: &str, new: &str) -> String {
        let line = line_with(self, line);
        self.changed(line, &format!("    {}\n{line}", new.trim()))
    }

    fn moved_before(&self, moved: &str, line: &str) -> String {
        self.without(moved).with_before(line, line_with(self, moved))
    }

    fn changed(&self, old: &str, new: &str) -> String {
        assert!(self.contains(old), "no `{old}` in:\n{self}");
        self.replacen(old, new, 1)
    }
}
