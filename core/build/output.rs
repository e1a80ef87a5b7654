//! Writes generated Rust. Long columns go into files of their own, which rustc embeds without parsing them.

use std::path::PathBuf;

/// `OUT_DIR/NAME.rs`, written when dropped.
pub struct Output {
    name: &'static str,
    code: String,
}

impl Output {
    pub fn new(name: &'static str) -> Self {
        Self { name, code: String::new() }
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.code.push_str(line.as_ref());
        self.code.push('\n');
    }

    /// `static NAME: [ITEM; _]`, from Rust expressions.
    pub fn array(&mut self, name: &str, item: &str, items: impl IntoIterator<Item = String>) {
        let items: Vec<_> = items.into_iter().collect();
        self.line(format!("static {name}: [{item}; {}] = [\n{}\n];", items.len(), items.join(",\n")));
    }

    /// `static NAME: Column<WIDTH>`, of numbers that are `width` bytes wide.
    pub fn column(&mut self, name: &str, width: usize, values: impl IntoIterator<Item = usize>) {
        let column = self.column_file(name, width, values);
        self.line(format!("static {name}: crate::target::packed::Column<{width}> = {column};"));
    }

    /// `static NAME: LazyLock<Names>`.
    pub fn names(&mut self, name: &str, names: &[&str]) {
        self.lazy(name, "Names", format!("{:?}", names.join(" ")));
    }

    /// `static NAME: LazyLock<Spans>`, of ranges with these lengths.
    pub fn spans(&mut self, name: &str, lengths: impl IntoIterator<Item = usize>) {
        let lengths: Vec<_> = lengths.into_iter().collect();
        assert!(lengths.iter().sum::<usize>() <= u16::MAX.into(), "{name} needs wider bounds");
        self.lazy(name, "Spans", self.column_file(name, 2, lengths));
    }

    fn lazy(&mut self, name: &str, view: &str, packed: String) {
        let (lazy, view) = ("std::sync::LazyLock", format!("crate::target::packed::{view}"));
        self.line(format!("static {name}: {lazy}<{view}> = {lazy}::new(|| {view}::new({packed}));"));
    }

    fn column_file(&self, name: &str, width: usize, values: impl IntoIterator<Item = usize>) -> String {
        let mut bytes = Vec::new();
        for value in values {
            assert!((value as u64) < 1 << (8 * width), "{name}: {value} does not fit in {width} bytes");
            bytes.extend_from_slice(&value.to_le_bytes()[..width]);
        }
        format!("crate::target::packed::Column::new(include_bytes!({:?}))", self.file(name, &bytes))
    }

    fn file(&self, extension: &str, bytes: &[u8]) -> String {
        let name = format!("{}.{extension}", self.name);
        let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
        std::fs::write(folder.join(&name), bytes).expect("OUT_DIR is writable");
        name
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        self.file("rs", self.code.as_bytes());
    }
}
