//! FileCheck's command line.

use super::Mistake;

/// Each word of the check file is compared with each prefix.
const MAX_PREFIXES: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub check_file: Option<String>,
    pub input_file: Option<String>,
    /// As given: empty stands for `CHECK`.
    prefixes: Vec<String>,
    comment_prefixes: Vec<String>,
    pub implicit_nots: Vec<String>,
    /// `NAME=text` or `#NAME=expression`.
    pub defines: Vec<String>,
    pub allow_empty: bool,
    pub allow_dag_overlap: bool,
    pub allow_unused_prefixes: bool,
    pub ignore_case: bool,
    pub match_full_lines: bool,
    pub scoped_variables: bool,
    pub strict_whitespace: bool,
}

impl Options {
    pub fn parse(args: &[String]) -> Result<Self, Mistake> {
        let mut options = Self::default();
        let mut args = args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            let bad = || Mistake::Option(arg.into());
            let Some(flag) = arg.strip_prefix("--").or(arg.strip_prefix('-')) else {
                if options.check_file.replace(arg.into()).is_some() {
                    return Err(bad());
                }
                continue;
            };
            if let Some(define) = flag.strip_prefix('D') {
                options.defines.push(if define.is_empty() { args.next().ok_or_else(bad)? } else { define }.into());
                continue;
            }
            let (name, joined) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            if let Some(switch) = options.switch(name) {
                *switch = match joined {
                    None | Some("true" | "True" | "TRUE" | "1") => true,
                    Some("false" | "False" | "FALSE" | "0") => false,
                    Some(_) => return Err(bad()),
                };
                continue;
            }
            let mut value = || joined.or_else(|| args.next()).ok_or_else(bad);
            match name {
                "check-prefix" => options.prefixes.push(value()?.into()),
                "check-prefixes" => options.prefixes.extend(value()?.split(',').map(String::from)),
                "comment-prefixes" => options.comment_prefixes.extend(value()?.split(',').map(String::from)),
                "implicit-check-not" => options.implicit_nots.push(value()?.into()),
                "input-file" => options.input_file = Some(value()?.into()),
                // These only shape FileCheck's own report.
                "dump-input" | "dump-input-context" | "dump-input-filter" => _ = value()?,
                "v" | "vv" | "color" => {}
                _ => return Err(bad()),
            }
            if options.prefixes.len() + options.comment_prefixes.len() > MAX_PREFIXES {
                return Err(Mistake::Option(format!("more than {MAX_PREFIXES} prefixes")));
            }
        }
        let all = [options.prefixes(), options.comment_prefixes()].concat();
        for (index, prefix) in all.iter().enumerate() {
            if prefix.is_empty() || !prefix.chars().all(is_word) || all[..index].contains(prefix) {
                return Err(Mistake::Prefix((*prefix).into()));
            }
        }
        Ok(options)
    }

    fn switch(&mut self, name: &str) -> Option<&mut bool> {
        Some(match name {
            "allow-deprecated-dag-overlap" => &mut self.allow_dag_overlap,
            "allow-empty" => &mut self.allow_empty,
            "allow-unused-prefixes" => &mut self.allow_unused_prefixes,
            "enable-var-scope" => &mut self.scoped_variables,
            "ignore-case" => &mut self.ignore_case,
            "match-full-lines" => &mut self.match_full_lines,
            "strict-whitespace" => &mut self.strict_whitespace,
            _ => return None,
        })
    }

    pub fn prefixes(&self) -> Vec<&str> {
        or_default(&self.prefixes, &["CHECK"])
    }

    pub fn comment_prefixes(&self) -> Vec<&str> {
        or_default(&self.comment_prefixes, &["COM", "RUN"])
    }

    /// `--implicit-check-not` alone is a whole test, unless a prefix was asked for.
    pub fn needs_directives(&self) -> bool {
        self.implicit_nots.is_empty() || !self.prefixes.is_empty()
    }
}

fn or_default<'a>(given: &'a [String], default: &[&'a str]) -> Vec<&'a str> {
    if given.is_empty() { default.to_vec() } else { given.iter().map(String::as_str).collect() }
}

/// Whether a character can be part of a prefix.
pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}
