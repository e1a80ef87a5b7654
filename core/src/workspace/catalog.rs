//! The functions of one text, to choose from.

use crate::ir::Assembly;
use crate::records::FunctionInfo;
use crate::syntax::Source;
use crate::syntax::dump::{History, Log};

pub struct Catalog {
    /// In the order of the text.
    pub listed: Vec<Listed>,
    /// Indices into `listed`, in the order of the names.
    by_name: Vec<usize>,
    /// The one to show unless another is asked for.
    first: Option<usize>,
}

pub struct Listed {
    pub info: FunctionInfo,
    /// Its place in the source or the log that has it. `None` if it has an error.
    pub index: Option<usize>,
    /// For assembly that has an error, what it says of its GPU.
    pub assembly: Option<Assembly>,
    has_code: bool,
}

impl Listed {
    fn new(name: &str, line: u32, index: Option<usize>, has_code: bool) -> Self {
        Self { info: FunctionInfo { name: name.to_owned(), line, in_other: false }, index, assembly: None, has_code }
    }
}

impl Catalog {
    pub fn of_source(source: &Source) -> Self {
        let read = source.functions.iter().enumerate();
        let read = read.map(|(index, it)| Listed::new(&it.name, it.line, Some(index), it.id_count() > 0));
        let unread = source
            .unread
            .iter()
            .map(|it| Listed { assembly: it.assembly, ..Listed::new(&it.name, it.line, None, false) });
        let mut listed: Vec<_> = read.chain(unread).collect();
        listed.sort_by_key(|it| it.info.line);
        Self::new(listed)
    }

    pub fn of_log(log: &Log) -> Self {
        let listed = |(index, history): (usize, &History)| {
            let line = history.bodies().next().map_or(0, |body| body.line());
            Listed::new(&history.name, line, Some(index), history.bodies().any(|body| body.is_machine_code))
        };
        Self::new(log.functions.iter().enumerate().map(listed).collect())
    }

    fn new(mut listed: Vec<Listed>) -> Self {
        let mut by_name = order_by_name(&listed);
        // Functions are picked by name, so those that have none, or another's, need one of their own.
        let mut renamed = Vec::new();
        for namesakes in by_name.chunk_by(|&one, &other| listed[one].info.name == listed[other].info.name) {
            renamed.extend(namesakes.iter().zip(1usize..).filter_map(|(&at, number)| match &*listed[at].info.name {
                "" => Some((at, format!("(unnamed {number})"))),
                name => (number > 1).then(|| (at, format!("{name} ({number})"))),
            }));
        }
        if !renamed.is_empty() {
            renamed.into_iter().for_each(|(at, name)| listed[at].info.name = name);
            by_name = order_by_name(&listed);
        }
        let first = listed.iter().position(|it| it.has_code).or((!listed.is_empty()).then_some(0));
        Self { listed, by_name, first }
    }

    /// Adds, after its own, the functions that only the second text of a comparison has. If each text has one
    /// function, those two are compared whatever their names.
    pub fn add_missing(&mut self, other: &Self) {
        if self.listed.len() == 1 && other.listed.len() == 1 {
            return;
        }
        let missing = other.listed.iter().filter(|it| self.find(&it.info.name).is_none());
        let missing = missing.map(|it| Listed { info: FunctionInfo { in_other: true, ..it.info.clone() }, ..*it });
        let missing: Vec<_> = missing.collect();
        let own = std::mem::take(&mut self.listed);
        *self = Self::new(own.into_iter().chain(missing).collect());
    }

    /// The function in whose text a line is. What stands above the first function counts as part of it.
    pub fn at_line(&self, line: u32) -> Option<usize> {
        let after = self.listed.partition_point(|it| !it.info.in_other && it.info.line <= line);
        (!self.listed.is_empty()).then(|| after.saturating_sub(1))
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let name_at = |&at: &usize| self.listed[at].info.name.as_str();
        self.by_name
            .get(self.by_name.partition_point(|at| name_at(at) < name))
            .copied()
            .filter(|at| name_at(at) == name)
    }

    /// The one that is wanted, or else the first that has code.
    pub fn choose(&self, wanted: Option<&str>) -> Option<usize> {
        wanted.and_then(|name| self.find(name)).or(self.first)
    }
}

fn order_by_name(listed: &[Listed]) -> Vec<usize> {
    let mut order: Vec<_> = (0..listed.len()).collect();
    order.sort_by_key(|&at| listed[at].info.name.as_str());
    order
}
