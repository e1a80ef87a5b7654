//! Reads a function: its header, its blocks, and the names that tie them together.

use rustc_hash::FxHashMap;

use super::Reader;
use super::tokens::{Read, bare};
use super::types::starts_type;
use crate::ir::{BlockId, Diagnostic, Text};
use crate::llvm_ir::{Block, Function, Instruction, Item, Op, Type, Value, ValueId};

#[derive(Clone, Copy, PartialEq)]
enum Local {
    Value(ValueId),
    Block(BlockId),
}

/// Reads one function. A name that is used before its definition gets its id at once.
pub struct Body<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub function: Function,
    /// What each name stands for, and the token of its first use while it is not defined.
    locals: FxHashMap<Text, (Local, Option<usize>)>,
    next_number: u64,
}

impl Reader<'_> {
    pub(super) fn function(&mut self) -> Read<()> {
        let mut function = Function { line: self.tokens.line(), ..Function::default() };
        self.tokens.take();
        let start = self.tokens.at;
        function.extension = self.attributes(starts_type)?.extension;
        let result = self.result_type()?;
        (function.result, function.prefix) = (result, self.tokens.since(start));
        let name = self.tokens.read("a function's name", |word| word.starts_with('@').then_some(word))?;
        function.name = bare(name).into();
        let mut body = Body { reader: self, function, locals: FxHashMap::default(), next_number: 0 };
        let types = body.parameters()?;
        let attributes = body.suffix()?;
        let declaration = format!("declare {result} {name}({}) {attributes}", types.join(", "));
        let read = body.blocks();
        let (function, module) = (body.function, &mut self.module);
        if read.is_ok() {
            module.items.push(Item::Function(module.functions.len(), declaration.into()));
            module.functions.push(function);
        } else {
            module.items.push(Item::Text(declaration.into()));
        }
        read
    }
}

impl Body<'_, '_> {
    /// Returns their types.
    fn parameters(&mut self) -> Read<Vec<String>> {
        let mut types = Vec::new();
        self.reader.tokens.expect("(")?;
        while self.more_in_list(types.is_empty())? {
            let ty = self.reader.scalar_type()?;
            let attributes = self.reader.attributes(|word| matches!(word, "," | ")") || word.starts_with('%'))?;
            let tokens = &mut self.reader.tokens;
            let name = tokens.peek().starts_with('%').then_some(tokens.at);
            tokens.at += usize::from(name.is_some());
            let argument =
                Instruction { line: self.function.line, ..Instruction::new(Op::Argument(attributes), ty, &[]) };
            let id = self.define(name, argument)?;
            self.function.arguments.push(id);
            types.push(ty.to_string());
        }
        Ok(types)
    }

    /// Steps to the next item of a list in parentheses, or past its end.
    pub fn more_in_list(&mut self, is_first: bool) -> Read<bool> {
        let tokens = &mut self.reader.tokens;
        if tokens.eat(")") {
            return Ok(false);
        } else if !is_first {
            tokens.expect(",")?;
        }
        if tokens.peek() == "..." { Err(tokens.unsupported(tokens.at, "a variable argument list")) } else { Ok(true) }
    }

    /// Reads up to the body, and returns the part that a declaration may have too.
    fn suffix(&mut self) -> Read<Text> {
        let tokens = &mut self.reader.tokens;
        let (start, mut attributes) = (tokens.at, None);
        while tokens.peek() != "{" && !tokens.ends_item() {
            if tokens.peek().starts_with('!') || tokens.peek() == "comdat" {
                attributes.get_or_insert_with(|| tokens.since(start));
            }
            tokens.skip();
        }
        self.function.suffix = tokens.since(start);
        tokens.expect("{")?;
        self.reader.check_nodes(start)?;
        Ok(attributes.unwrap_or_else(|| self.function.suffix.clone()))
    }

    fn blocks(&mut self) -> Read<()> {
        let mut warned = false;
        while self.function.layout.is_empty() || !self.reader.tokens.eat("}") {
            let block = self.label()?;
            loop {
                let tokens = &mut self.reader.tokens;
                let start = tokens.at;
                if tokens.peek().starts_with("#dbg_") {
                    let message = "debug records are left out, so there is no `DBG_VALUE` where llc has one";
                    self.reader.diagnostics.extend((!warned).then(|| Diagnostic::warning(tokens.span(start), message)));
                    warned = true;
                    tokens.take();
                    tokens.skip();
                    continue;
                } else if tokens.peek() == "}" || tokens.second() == ":" {
                    return Err(tokens.expected("`br`, `ret`, `switch` or `unreachable` to end the block"));
                }
                let name = (tokens.peek().starts_with('%') && tokens.second() == "=").then_some(start);
                tokens.at += 2 * usize::from(name.is_some());
                let inst = self.instruction()?;
                let ends = inst.op.ends_block();
                let follows_other =
                    self.function[block].insts.last().is_some_and(|&it| self.function[it].op != Op::Phi);
                if inst.op == Op::Phi && follows_other {
                    return Err(self.reader.tokens.error(start, "a `phi` must be at the top of its block".into()));
                }
                let id = self.define(name, inst)?;
                self.function[block].insts.push(id);
                if ends {
                    break;
                }
            }
        }
        match self.locals.values().filter_map(|&(_, first_use)| first_use).min() {
            Some(at) => Err(self.reader.tokens.error(at, format!("`{}` is not defined", self.reader.tokens.get(at)))),
            None => Ok(()),
        }
    }

    fn label(&mut self) -> Read<BlockId> {
        let tokens = &mut self.reader.tokens;
        let (line, token) = (tokens.line(), (tokens.second() == ":").then_some(tokens.at));
        tokens.at += 2 * usize::from(token.is_some());
        // An entry block with no label starts where the function does.
        let line = if token.is_none() && self.function.layout.is_empty() { self.function.line } else { line };
        let (key, name) = self.name(token)?;
        let block = match self.locals.get(&key) {
            None => self.function.add_block("", line),
            Some(&(Local::Block(block), Some(_))) => block,
            Some(_) => return Err(self.clash(token, &key)),
        };
        self.function[block] = Block { name, insts: Vec::new(), line };
        self.function.layout.push(block);
        self.locals.insert(key, (Local::Block(block), None));
        Ok(block)
    }

    /// The key under which a definition is looked up, and its name unless that is a number.
    fn name(&mut self, token: Option<usize>) -> Read<(Text, Option<Text>)> {
        let written = token.map(|at| self.reader.tokens.get(at).trim_start_matches('%'));
        match written.map_or(Ok(self.next_number), str::parse) {
            Ok(number) if number < self.next_number => {
                let message = format!("numbered values must rise, so this one must be {} or more", self.next_number);
                Err(self.reader.tokens.error(token.unwrap_or(0), message))
            }
            Ok(number) => {
                self.next_number = number.saturating_add(1);
                Ok((number.to_string().into(), None))
            }
            Err(_) => {
                let name = bare(written.unwrap_or(""));
                Ok((name.into(), self.function.names.claim(name)))
            }
        }
    }

    fn clash(&self, token: Option<usize>, key: &str) -> Diagnostic {
        let tokens = &self.reader.tokens;
        tokens.error(token.unwrap_or(tokens.at - 1), format!("`%{key}` already stands for something else; rename one"))
    }

    fn define(&mut self, token: Option<usize>, mut inst: Instruction) -> Read<ValueId> {
        let is_vector = matches!(&inst.op, Op::Call(call) if call.vector.is_some());
        if inst.ty == Type::Void && !is_vector {
            return match token {
                Some(at) => Err(self.reader.tokens.error(at, "this instruction has no result to name".into())),
                None => Ok(self.function.add(inst)),
            };
        }
        let key;
        (key, inst.name) = self.name(token)?;
        let id = match self.locals.get(&key) {
            None => self.function.add(inst),
            Some(&(Local::Value(id), Some(first_use))) => {
                self.check_type(first_use, inst.ty, self.function[id].ty)?;
                self.function[id] = inst;
                id
            }
            Some(_) => return Err(self.clash(token, &key)),
        };
        self.locals.insert(key, (Local::Value(id), None));
        Ok(id)
    }

    pub fn check_type(&self, token: usize, actual: Type, wanted: Type) -> Read<()> {
        let tokens = &self.reader.tokens;
        let message = || format!("`{}` has the type `{actual}`, but `{wanted}` is needed", tokens.get(token));
        if actual == wanted { Ok(()) } else { Err(tokens.error(token, message())) }
    }

    /// Looks a name up. One that is not defined yet stands for what `declare` makes.
    fn local(&mut self, what: &str, declare: impl FnOnce(&mut Function) -> Local) -> Read<Local> {
        let at = self.reader.tokens.at;
        let name = bare(self.reader.tokens.read(what, |word| word.starts_with('%').then_some(word))?);
        Ok(self.locals.entry(name.into()).or_insert_with(|| (declare(&mut self.function), Some(at))).0)
    }

    pub fn block(&mut self) -> Read<BlockId> {
        match self.local("a block", |function| Local::Block(function.add_block("", 0)))? {
            Local::Block(block) => Ok(block),
            Local::Value(_) => Err(self.reader.tokens.error(self.reader.tokens.at - 1, "this is no block".into())),
        }
    }

    pub fn value(&mut self, ty: Type) -> Read<Value> {
        let tokens = &mut self.reader.tokens;
        let (at, word) = (tokens.at, tokens.peek());
        if word.starts_with('%') {
            let declare = |function: &mut Function| Local::Value(function.add(Instruction::new(Op::Phi, ty, &[])));
            let Local::Value(id) = self.local("a value", declare)? else {
                return Err(self.reader.tokens.error(at, format!("`{word}` is a block, not a value")));
            };
            return self.check_type(at, self.function[id].ty, ty).map(|()| Value::Of(id));
        } else if word.starts_with('@') {
            return Err(tokens.unsupported(at, &format!("the address of `{word}`")));
        } else if tokens.second() == "(" || word == "getelementptr" {
            return Err(tokens.unsupported(at, &format!("the constant expression `{word}`")));
        }
        tokens.read(&format!("a value of the type `{ty}`"), |word| match (word, ty) {
            ("undef", _) => Some(Value::Undef(ty)),
            ("poison", _) => Some(Value::Poison(ty)),
            ("true", Type::BOOL) => Some(Value::TRUE),
            ("false", Type::BOOL) | ("null", Type::Ptr(_)) | ("zeroinitializer", Type::Int(_) | Type::Ptr(_)) => {
                Some(Value::Const(ty, 0))
            }
            (_, Type::Int(_)) => word.parse::<i128>().ok().map(|number| Value::int(ty, number as u64)),
            _ => None,
        })
    }
}
