//! Mutates each model answer, and accounts for each mutant that still passes.

use std::collections::BTreeSet;

use super::all;

/// The mutants that pass, each with the reason why it is a right answer too. Lines are those of the solution.
const SURVIVORS: &[(&str, &[&str], &str)] = &[
    ("flat", &["repeat 3"], ONLY_SAFETY),
    ("calls", &["repeat 3", "repeat 6"], ONLY_SAFETY),
    ("lds-loads", &["repeat 3", "repeat 5", "repeat 7", "weaken 3 to s_nop 1"], ONLY_SAFETY),
    (
        "lds-loads",
        &["tighten 5 to s_waitcnt vmcnt(0) lgkmcnt(0)", "tighten 7 to s_waitcnt lgkmcnt(0) vmcnt(0)"],
        ONLY_SAFETY,
    ),
    ("split-counters", &["swap 10 and 11"], "two waits before one instruction may come in either order"),
    (
        "exec-mask",
        &["swap 8 and 9", "swap 8 and 10", "swap 9 and 10", "swap 9 and 13", "swap 11 and 13"],
        "each register is still defined before its use, and the store still comes before the mask is narrowed",
    ),
    (
        "exec-mask",
        &["drop 17", "swap 15 and 17", "swap 17 and 19"],
        "nothing jumps to this label, and llc 22 deletes the `S_OR_B64` wherever the label stands",
    ),
    ("tags", &["repeat 3", "repeat 4", "repeat 7"], "llc 22 makes the same instructions of it"),
    ("hazards", &["swap 5 and 6"], "as many wait states lie between the write and the read"),
    ("lanes", &["repeat 13"], "the lanes that the first or has switched on stay on"),
    ("barriers", &["swap 12 and 13"], "the addition does not touch LDS"),
];
const ONLY_SAFETY: &str = "it is safe, and the task asks for no more";

/// Whether a line is an instruction or a label, and not a comment, metadata or a part of the function's head.
fn is_code(line: &str) -> bool {
    let code = line.trim_start();
    let is_other =
        [";", "!", "isEntryFunction", "define", "bb.0", "liveins"].iter().any(|start| code.starts_with(start));
    !is_other && (line.starts_with("  ") || (line.starts_with('.') && line.ends_with(':')))
}

/// The line with each of its counts, scopes or tags one lower, which is stricter for a wait, and one higher.
fn recounted(line: &str) -> Vec<(String, String)> {
    let has_counts = ["s_wait", "s_nop", "ATOMIC_FENCE", "!mmra"].iter().any(|word| line.contains(word));
    let digits = line.char_indices().filter_map(|(at, digit)| Some((at, digit.to_digit(10).filter(|_| has_counts)?)));
    let others = |(at, count): (usize, u32)| {
        let new = move |count: u32| format!("{}{count}{}", &line[..at], &line[at + 1..]);
        [("tighten", count.checked_sub(1)), ("weaken", Some(count + 1))]
            .into_iter()
            .filter_map(move |(verb, count)| Some((verb.to_owned(), new(count?))))
    };
    let mut mutants: Vec<_> = digits.flat_map(others).collect();
    if line.contains("s_waitcnt ") {
        let lacking = ["vmcnt", "lgkmcnt"].into_iter().filter(|counter| !line.contains(counter));
        mutants.extend(lacking.map(|counter| ("tighten".to_owned(), format!("{line} {counter}(0)"))));
    }
    mutants
}

/// Each with its name.
fn mutants(solution: &str) -> Vec<(String, String)> {
    let lines: Vec<&str> = solution.lines().collect();
    let code: Vec<usize> = (0..lines.len()).filter(|&at| is_code(lines[at])).collect();
    let replaced = |at: usize, new: &[&str]| [&lines[..at], new, &lines[at + 1..]].concat().join("\n") + "\n";
    let mut mutants = Vec::new();
    for &at in &code {
        let (line, number) = (lines[at], at + 1);
        mutants.push((format!("drop {number}"), replaced(at, &[])));
        mutants.push((format!("repeat {number}"), replaced(at, &[line, line])));
        for (verb, new) in recounted(line) {
            mutants.push((format!("{verb} {number} to {}", new.trim()), replaced(at, &[&new])));
        }
        for &other in code.iter().filter(|&&other| other > at && lines[other] != line) {
            let mut swapped = lines.clone();
            swapped.swap(at, other);
            mutants.push((format!("swap {number} and {}", other + 1), swapped.join("\n") + "\n"));
        }
    }
    mutants
}

#[test]
fn each_mutant_fails_or_is_accounted_for() {
    let (mut passing, mut count) = (BTreeSet::new(), 0);
    for lesson in all() {
        let mutants = mutants(&lesson.solution);
        assert!(mutants.len() > 10, "{} has only {} mutants", lesson.name, mutants.len());
        count += mutants.len();
        let survivors = mutants.into_iter().filter(|(_, text)| lesson.faults(text).is_empty());
        passing.extend(survivors.map(|(mutant, _)| format!("{}: {mutant}", lesson.name)));
    }
    println!("{} of {count} mutants pass", passing.len());
    let listed =
        SURVIVORS.iter().flat_map(|(lesson, mutants, _)| mutants.iter().map(move |it| format!("{lesson}: {it}")));
    let listed: BTreeSet<String> = listed.collect();
    assert_eq!(Vec::from_iter(passing.difference(&listed)), [""; 0], "these pass, with no reason given");
    assert_eq!(Vec::from_iter(listed.difference(&passing)), [""; 0], "these are right answers, and fail");
}
