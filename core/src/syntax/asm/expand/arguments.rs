//! The parameters of `.macro`, and the arguments of a use.
//!
//! A comma ends an argument, and so does a space, unless an operator stands next to it: `a + 1 b` is two arguments.
//! Within round brackets nothing does. Quotes are dropped.

use crate::syntax::MAX_NESTING;
use crate::syntax::asm::expression::{Error, Symbols, absolute, split_name};
use crate::syntax::asm::line::{quoted_length, split_symbol};

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: String,
    pub default: Option<String>,
    pub is_required: bool,
    /// It takes the rest of the line, as written.
    pub is_variadic: bool,
}

/// Parameters are looked up one by one, so their number is limited.
const MAX_PARAMETERS: usize = 4 * MAX_NESTING;

/// What follows the name in `.macro`.
pub fn parameters(text: &str) -> Result<Vec<Parameter>, Error> {
    let mut found: Vec<Parameter> = Vec::new();
    let mut rest = after_comma(text);
    while !rest.is_empty() {
        let (name, after) = split_symbol(rest);
        if name.is_empty() {
            return Err(Error::new(rest, "expected the name of a parameter"));
        } else if found.len() == MAX_PARAMETERS {
            return Err(Error::new(rest, format!("a macro may have at most {MAX_PARAMETERS} parameters")));
        } else if found.iter().any(|other| other.name == name) {
            return Err(Error::new(rest, format!("there are two parameters called `{name}`")));
        } else if found.last().is_some_and(|last| last.is_variadic) {
            return Err(Error::new(rest, "a `:vararg` parameter has to be the last"));
        }
        let mut parameter = Parameter { name: name.to_owned(), ..Parameter::default() };
        rest = after.trim_ascii_start();
        if let Some(qualified) = rest.strip_prefix(':') {
            let (qualifier, after) = split_symbol(qualified);
            match qualifier {
                "req" => parameter.is_required = true,
                "vararg" => parameter.is_variadic = true,
                _ => return Err(Error::new(qualified, "expected `req` or `vararg`")),
            }
            rest = after;
        }
        if let Some(default) = after_equals(rest) {
            (parameter.default, rest) = argument(default, parameter.is_variadic)?;
        }
        found.push(parameter);
        rest = after_comma(rest);
    }
    Ok(found)
}

/// Reads the arguments of uses.
pub struct Arguments<'s> {
    pub symbols: &'s Symbols,
    /// `.altmacro`: `%expression` stands for its value, and `<text>` quotes.
    pub is_alternate: bool,
}

impl Arguments<'_> {
    /// A value for each parameter.
    pub fn bind(&self, parameters: &[Parameter], text: &str) -> Result<Vec<String>, Error> {
        let mut values: Vec<Option<String>> = vec![None; parameters.len()];
        let (mut rest, mut has_keyword) = (text.trim_ascii_start(), false);
        for position in 0.. {
            if rest.is_empty() {
                break;
            } else if position == parameters.len() {
                return Err(Error::new(rest, format!("too many arguments: the macro takes {position}")));
            }
            let mut index = position;
            if let Some((name, value)) = keyword(rest) {
                let named = parameters.iter().position(|parameter| parameter.name == name);
                index = named.ok_or_else(|| Error::new(rest, format!("the macro has no parameter `{name}`")))?;
                (rest, has_keyword) = (value, true);
            } else if has_keyword {
                return Err(Error::new(rest, "after an argument with a name, all need one"));
            }
            let (value, after) = match self.alternate(rest)? {
                Some((value, after)) => (Some(value), after),
                None if parameters[position].is_variadic => {
                    let value = if index == position { rest } else { without_ends(rest) };
                    ((!rest.is_empty()).then(|| value.to_owned()), "")
                }
                None => argument(rest, parameters[index].is_variadic)?,
            };
            if value.is_some() {
                values[index] = value;
            }
            rest = after_comma(after);
        }
        let complete = |(value, parameter): (Option<String>, &Parameter)| match value {
            Some(value) => Ok(value),
            None if parameter.is_required => {
                Err(Error::new(text, format!("the macro needs a value for `{}`", parameter.name)))
            }
            None => Ok(parameter.default.clone().unwrap_or_default()),
        };
        values.into_iter().zip(parameters).map(complete).collect()
    }

    /// The values of `.irp`. Empty ones at the end do not count.
    pub fn list(&self, text: &str) -> Result<Vec<String>, Error> {
        let (mut values, mut rest) = (Vec::new(), text.trim_ascii_start());
        while !rest.is_empty() {
            let (value, after) = match self.alternate(rest)? {
                Some((value, after)) => (Some(value), after),
                None => argument(rest, false)?,
            };
            values.push(value);
            rest = after_comma(after);
        }
        while values.pop_if(|last| last.is_none()).is_some() {}
        Ok(values.into_iter().map(Option::unwrap_or_default).collect())
    }

    fn alternate<'t>(&self, text: &'t str) -> Result<Option<(String, &'t str)>, Error> {
        if !self.is_alternate {
            return Ok(None);
        }
        match text.strip_prefix('%') {
            Some(expression) => absolute(expression, self.symbols).map(|(value, rest)| Some((value.to_string(), rest))),
            None => Ok(text.strip_prefix('<').and_then(angled)),
        }
    }
}

/// Where a keyword argument stands in the place of a variadic one, the assembler takes the rest of the line for a
/// string, and drops its first and last characters as if they were quotes.
fn without_ends(text: &str) -> &str {
    let mut characters = text.chars();
    characters.next();
    characters.next_back();
    characters.as_str()
}

/// The text up to a `>`, in which `!` escapes the next character, and the rest.
fn angled(text: &str) -> Option<(String, &str)> {
    let (mut value, mut characters) = (String::new(), text.chars());
    loop {
        match characters.next()? {
            '>' => return Some((value, characters.as_str())),
            '!' => value.push(characters.next()?),
            other => value.push(other),
        }
    }
}

fn after_comma(text: &str) -> &str {
    let text = text.trim_ascii_start();
    text.strip_prefix(',').unwrap_or(text).trim_ascii_start()
}

pub fn after_equals(text: &str) -> Option<&str> {
    text.trim_ascii_start().strip_prefix('=').filter(|rest| !rest.starts_with('=')).map(str::trim_ascii_start)
}

/// `name=value`.
fn keyword(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_name(text);
    let is_name = !name.is_empty() && !name.starts_with(|first: char| first.is_ascii_digit());
    is_name.then_some((name, after_equals(rest)?))
}

/// One argument and the rest. `None` if it is left out, which an empty string is not.
fn argument(text: &str, keeps_quotes: bool) -> Result<(Option<String>, &str), Error> {
    let (mut value, mut rest, mut depth) = (None::<String>, text, 0_usize);
    loop {
        if after_equals(rest).is_some() && rest.starts_with('=') {
            return Err(Error::new(rest, "an argument cannot have a `=` here; put it in quotes"));
        }
        if depth == 0 {
            let next = rest.trim_ascii_start();
            if let Some(length) = operator_length(next) {
                value.get_or_insert_default().push_str(&next[..length]);
                rest = next[length..].trim_ascii_start();
                continue;
            } else if next.len() < rest.len() || next.is_empty() || next.starts_with(',') {
                return Ok((value, next));
            }
        }
        let length = match rest.bytes().next() {
            None => return Err(Error::new(text, "the brackets of this argument are not closed")),
            Some(b'"') => quoted_length(rest).ok_or_else(|| Error::new(rest, "this string is not closed"))?,
            Some(b'\'') => quoted_length(rest).unwrap_or(1),
            Some(b'-') if rest.starts_with("->") => 2,
            Some(first) => {
                depth = (depth + usize::from(first == b'(')).saturating_sub(usize::from(first == b')'));
                operator_length(rest).unwrap_or_else(|| split_name(rest).0.len().max(1))
            }
        };
        let (token, after) = rest.split_at(length);
        let is_string = length > 1 && token.starts_with('"') && !keeps_quotes;
        value.get_or_insert_default().push_str(if is_string { &token[1..length - 1] } else { token });
        rest = after;
    }
}

/// Of the operators that hold an argument together. `%` is none of them.
fn operator_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'-', b'>', ..] => None,
        [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'<', b'<' | b'>', ..] | [b'>', b'>', ..] => Some(2),
        [b'+' | b'-' | b'~' | b'/' | b'*' | b'=' | b'|' | b'^' | b'&' | b'!' | b'<' | b'>', ..] => Some(1),
        [b'.', ..] if split_name(text).0 == "." => Some(1),
        _ => None,
    }
}
