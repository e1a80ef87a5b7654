//! The verdicts here are FileCheck 22's. The ignored test asks it again, and also on random checks:
//! `cargo test -p mirx-core --lib filecheck -- --ignored`.

use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Options, the check file without its `CHECK` prefixes, inputs that pass, inputs that fail. `~` ends a line.
const CASES: &[(&str, &str, &[&str], &[&str])] = &[
    ("", ": a  b~: c", &["a\tb~x~c", "a bc"], &["c~a b", "ab~c", ""]),
    ("", ": a~-NEXT: b~-SAME: c", &["a~b c", "a\r~bc"], &["a b~b c", "a~~b c", "a~b~c"]),
    ("", ": a~-EMPTY:~-EMPTY:~-NEXT: b", &["a~~~b"], &["a~~b", "a~ ~~b"]),
    ("", ": a~-NOT: x~: b~-NOT: y", &["x a y b x"], &["a x b", "a b y"]),
    ("", "-COUNT-3: a~-NOT: a", &["aa~a"], &["aa", "aaaa"]),
    ("", "-DAG: a~-DAG: b~-DAG: a~: c", &["b a a c"], &["a b c", "a b c a"]),
    ("", "-DAG: a~-DAG: b~-NOT: x~-DAG: c~-DAG: d", &["b x a d x c"], &["a b x d c", "a c b d"]),
    ("--allow-deprecated-dag-overlap", "-DAG: ab~-DAG: bc", &["abc"], &["ab"]),
    ("", "-LABEL: f~: a~-LABEL: g~: b", &["f a g b"], &["f g a b", "f a b"]),
    ("", ": [[X:a|ab]]{{b?}}~-NEXT: <[[X]]>", &["ab~<ab>"], &["ab~<a>"]),
    ("", ": {{a|ab}}~-NOT: b", &["ab"], &["abb"]),
    ("", ": [[X:[0-9]+]][[Y:[0-9]+]]~: [[X]]-[[Y]]", &["123~12-3"], &["123~1-23"]),
    ("", ": [[R:v[0-9]+]], [[R]]{{$}}", &["v1, v2~v12, v12"], &["v1, v12"]),
    ("", ": [[X:a+]]{{.*}}b[[X]]c", &["aaabac"], &["aaabc"]),
    ("", ": v[[[N:[0-9]]]:{{[[:digit:]]}}]~: [[N]]", &["v[4:5] 4"], &["v[4:5] 5"]),
    ("", ": a{{[^x]*}}b{{[[:space:]]+}}c", &["a b~~c"], &["a~b c"]),
    ("", r": {{\d[\d]x{2,3} }}", &[r"d\xx "], &["1dxx ", "ddx "]),
    ("", ": {{[[:<:]]a[[:>:]]}}", &["b a."], &["ba ab"]),
    ("", "-NOT: [[X]]~: [[X:[a-z]]]=", &["b a="], &["a a="]),
    ("", "-NOT: [[X]]", &[], &["a"]),
    ("", ": s[[#R:]]~: s[[#R+1]] [[#%#.4x,mul(R, 0x10) - (1)]]", &["s4 s5 0x003f"], &["s4 s6 0x003f", "s4 s5 0x3f"]),
    ("", ": [[#%X,A:]]~: [[#A+1]] [[#%d,0-A]]", &["FE FF -254"], &["FE ff -254"]),
    ("", ": [[#A:]]~: [[#A-2]]", &["2 0"], &["1 -1"]),
    ("", ": x~: [[@LINE]] [[@LINE+1]] [[#@LINE-1]]", &["x 2 3 1"], &["x 1 2 0"]),
    ("", "{LITERAL}: [[a]] {{b}}", &["[[a]] {{b}}"], &["a b"]),
    ("", ": a~S: b~-OTHER: c~ COM: CHECK: d~ RUN: CHECK: e~ X-CHECK: f", &["a"], &["b"]),
    ("--enable-var-scope", ": [[$G:.]][[L:.]]~-LABEL: f~: [[$G]]", &["ab f a"], &["ab f b"]),
    ("--enable-var-scope", ": [[L:.]]~-LABEL: f~: [[L]]", &[], &["a f a"]),
    ("--implicit-check-not=w{{.}}", ": a~: w1", &["a w1"], &["w2 a w1", "a w2 w1", "a w1 w2"]),
    ("--implicit-check-not w", "-DAG: a~: b", &["a w b"], &["w a b"]),
    ("--match-full-lines", ": a b~-NOT: x~: c", &["  a  b ~c"], &["a bb~c", "a b~ x y~c"]),
    ("--match-full-lines --strict-whitespace", ": a", &[" a"], &["a", " a "]),
    ("--strict-whitespace", ": a  b", &["a  b"], &["a b"]),
    ("--ignore-case", ": Ab{{[^C]D}}", &["aBxd"], &["abcd"]),
    ("-DX=a.b -D#%x,N=15", ": [[X]] [[#N+1]]", &["a.b 10"], &["axb 10", "a.b 16"]),
    ("--check-prefixes=CHECK,B", ": a", &[], &["a"]),
    ("--check-prefixes=CHECK,B --allow-unused-prefixes", ": a", &["a"], &["b"]),
    ("-check-prefix CHECK -check-prefix=CHECK-A", "-A: a~-A-NEXT: b~: c", &["a~b c"], &["a b c"]),
    ("--comment-prefixes=OFF", ": a~ OFF: CHECK: b~ COM: CHECK: c", &["a c"], &["a b"]),
    ("--allow-empty", "-NOT: a", &[""], &["a"]),
];

/// Check files that FileCheck refuses whatever the input.
const MISTAKES: &[&str] = &[
    "-NEXT: a",
    ":",
    ": a~-EMPTY: a",
    "_NOT: b",
    "-NOT-DAG: b",
    "-COUNT-0: a",
    "-LABEL: [[X:a]]",
    ": {{a",
    ": {{a|}}",
    ": {{a{1}}}",
    ": {{a+?}}",
    ": [[X:a]",
    ": [[1X:a]]",
    ": [[X:a]]~: [[#X:]]",
    ": [[#N:]] [[#N]]",
    ": [[#pow(1,1)]]",
];

fn check_file(directives: &str) -> String {
    directives.split('~').map(|directive| format!("CHECK{directive}\n")).collect()
}

fn checks(args: &str, directives: &str, input: &str) -> Vec<Check> {
    let args: Vec<String> = args.split_whitespace().map(String::from).collect();
    check(&check_file(directives), &input.replace('~', "\n"), &Options::parse(&args).unwrap())
}

fn ours(args: &str, directives: &str, input: &str) -> bool {
    checks(args, directives, input).iter().all(|check| check.failure().is_none())
}

fn llvm(args: &str, directives: &str, input: &str) -> bool {
    let paths =
        ["checks", "input"].map(|name| std::env::temp_dir().join(format!("mirx-{}-{name}", std::process::id())));
    std::fs::write(&paths[0], check_file(directives)).unwrap();
    std::fs::write(&paths[1], input.replace('~', "\n")).unwrap();
    let mut command = Command::new("FileCheck-22");
    let output = command.args(args.split_whitespace()).arg(&paths[0]).arg("--input-file").arg(&paths[1]).output();
    paths.iter().for_each(|path| std::fs::remove_file(path).unwrap());
    output.expect("FileCheck-22 is installed").status.success()
}

fn gives_the_recorded_verdicts(passes: fn(&str, &str, &str) -> bool) {
    for (args, directives, good, bad) in CASES {
        for input in good.iter().chain(*bad) {
            assert_eq!(passes(args, directives, input), good.contains(input), "{args} `{directives}` on `{input}`");
        }
    }
    for directives in MISTAKES {
        assert!(!passes("", directives, "a\na 1 1"), "{directives}");
    }
}

#[test]
fn verdicts_are_filechecks() {
    gives_the_recorded_verdicts(ours);
}

#[test]
fn a_mistake_is_reported_at_its_line() {
    for directives in MISTAKES {
        let last = checks("", directives, "a").pop().unwrap();
        assert!(matches!(last.failure(), Some(Failure { why: Why::Mistake(_), .. })), "{directives}");
        assert_eq!(last.line, Some(directives.split('~').count()));
    }
}

#[test]
fn a_failure_stops_only_its_own_section() {
    let checks = checks("", "-LABEL: f~-NEXT: a~: b~-LABEL: g~-NOT: x~: c", "f~~a~b~g~c");
    let verdicts: Vec<_> = checks.into_iter().map(|check| check.verdict).collect();
    let late = Verdict::Failed(Failure { why: Why::WrongLine { wanted: 2, found: 3 }, bindings: Vec::new() });
    let expected =
        [Verdict::Found(1), late, Verdict::NotReached, Verdict::Found(5), Verdict::Absent, Verdict::Found(6)];
    assert_eq!(verdicts, expected);
}

#[test]
fn endless_backtracking_gives_up() {
    let checks =
        checks("", ": [[A:a*]][[B:a*]][[C:a*]][[D:a*]]b[[A]][[B]][[C]][[D]]xc{{$}}", &("a".repeat(400) + "b xc"));
    assert_eq!(checks[0].failure().map(|failure| &failure.why), Some(&Why::TooCostly));
}

fn random_directives() -> impl Strategy<Value = String> {
    const KINDS: &[&str] = &[": ", ": ", "-NEXT: ", "-SAME: ", "-NOT: ", "-DAG: ", "-DAG: ", "-LABEL: ", "-COUNT-2: "];
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "a", "b", "a", "b", " ", "1", "{{a|ab}}", "{{(a|b1)*}}", "{{.*}}", "{{^}}", "{{$}}", "{{[^a]+}}", "{{b?}}",
        "{{[[:space:]]}}", "[[X:a|ab|b+]]", "[[X:.]]", "[[Y:[ab]*]]", "[[X]]", "[[Y]]", "[[#N:]]", "[[#N+1]]",
    ];
    let directive = (select(KINDS), prop::collection::vec(select(PIECES), 1..4));
    prop::collection::vec(directive.prop_map(|(kind, pieces)| kind.to_owned() + &pieces.concat()), 1..4)
        .prop_map(|directives| directives.join("~"))
}

proptest! {
    #[test]
    fn no_check_file_panics(directives in r"[-:\[\]{}#%@$,.*+?|()\\^ ~0-9aXé]{0,40}", input in "[a1é ~]{0,20}") {
        let checks = checks("", &format!(": {directives}"), &input);
        prop_assert_eq!(checks[0].line, Some(1));
    }
}

#[test]
#[ignore = "needs FileCheck-22"]
fn agrees_with_the_real_filecheck() {
    gives_the_recorded_verdicts(llvm);
    let args = select(&["", "", "--match-full-lines", "--enable-var-scope", "--implicit-check-not=2", "-DX=a"][..]);
    proptest!(|(args in args, directives in random_directives(), input in "[aaabbb12 ~]{1,30}")| {
        prop_assert_eq!(ours(args, &directives, &input), llvm(args, &directives, &input));
    });
}
