//! Reading the input, and writing to a standard output that may be closed early.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use bstr::ByteVec;
use mirx_core::explore::{Include, LlcCommand, MAX_INPUT_BYTES};

use crate::{Failure, status};

/// The input, with the name that messages call it by.
pub struct Text {
    pub name: String,
    pub text: String,
}

/// No path, or `-`, is standard input.
pub fn read(path: Option<&str>) -> Result<Text, Failure> {
    let (name, bytes) = read_bytes(path)?;
    Ok(Text { name, text: bytes.into_string_lossy() })
}

/// As [`read`], for what need not be text. The name comes first.
pub fn read_bytes(path: Option<&str>) -> Result<(String, Vec<u8>), Failure> {
    let path = path.filter(|&path| path != "-");
    let name = path.unwrap_or("<stdin>").to_owned();
    let too_large = || {
        Failure::Input(format!("{name} is over {} MiB; cut it down to the functions you need", MAX_INPUT_BYTES >> 20))
    };
    let unreadable = |error: io::Error| Failure::Input(format!("cannot read {name}: {error}"));
    let (reader, size): (Box<dyn Read>, u64) = match path {
        None => (Box::new(io::stdin().lock()), 0),
        Some(path) => {
            let file = File::open(path).map_err(unreadable)?;
            let size = file.metadata().map_err(unreadable)?.len();
            (Box::new(file), size)
        }
    };
    let limit = MAX_INPUT_BYTES as u64;
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    let read_all = || reader.take(limit + 1).read_to_end(&mut bytes);
    // The user may be typing.
    let length = if path.is_none() { status::without(read_all) } else { read_all() };
    if length.map_err(unreadable)? > MAX_INPUT_BYTES {
        return Err(too_large());
    }
    Ok((name, bytes))
}

/// The files that assembly includes. Only regular files count, since a device or a pipe may never end.
pub fn includes(command: &LlcCommand, input: &Text) -> Vec<Include> {
    let read_file = |path: &str| if is_file(path) { Some(read(Some(path)).ok()?.text) } else { None };
    command.find_includes(&input.text, read_file)
}

/// Whether it names a regular file.
pub fn is_file(path: &str) -> bool {
    path != "-" && Path::new(path).is_file()
}

/// The command, ready for this input: with the files that it includes, and the status line.
pub fn prepare(command: LlcCommand, input: &Text) -> LlcCommand {
    let command = command.with_monitor(status::monitor());
    let includes = includes(&command, input);
    command.with_includes(&includes)
}

/// Writes to standard output, with colour if that is a terminal.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = io::BufWriter::new(status::Stdout::new(anstream::stdout().lock()));
    written(write(&mut out).and_then(|()| out.flush()), "the output")
}

/// Writes, as it is, the text that `produce` hands over. No path, or `-`, is standard output.
pub fn write<T>(path: Option<&str>, produce: impl FnOnce(&mut dyn FnMut(&str)) -> T) -> Result<T, Failure> {
    let path = path.filter(|&path| path != "-");
    let mut out: io::Result<Box<dyn Write>> = match path {
        Some(path) => File::create(path).map(|file| Box::new(io::BufWriter::new(file)) as _),
        None => Ok(Box::new(io::BufWriter::new(status::Stdout::new(io::stdout().lock())))),
    };
    let produced = produce(&mut |part| {
        if let Ok(Err(error)) = out.as_mut().map(|out| out.write_all(part.as_bytes())) {
            out = Err(error);
        }
    });
    written(out.and_then(|mut out| out.flush()), path.unwrap_or("the output")).map(|()| produced)
}

/// A reader such as `head` that has seen enough is no failure.
fn written(result: io::Result<()>, name: &str) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Input(format!("cannot write {name}: {error}")))
        }
        _ => Ok(()),
    }
}
