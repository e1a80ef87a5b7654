//! Reads one instruction, and checks its types.

use super::body::Body;
use super::print::FLAGS;
use super::tokens::{Read, bare};
use super::types::starts_type;
use crate::ir::{BlockId, InstFlags, Ordering};
use crate::llvm_ir::{Access, Binary, Call, Cast, Indexing, Instruction, Op, Predicate, Type, Update, Value};

/// What an operand's type must be.
#[derive(Clone, Copy)]
enum Wanted {
    Any,
    Scalar,
    Integer,
    Pointer,
    Pair,
    Exactly(Type),
}

const OTHER_INSTRUCTIONS: &str = "alloca fneg fadd fsub fmul fdiv frem fcmp fptrunc fpext fptoui fptosi uitofp sitofp \
    ptrtoaddr extractelement insertelement shufflevector indirectbr invoke callbr resume landingpad va_arg";

impl Body<'_, '_> {
    pub fn instruction(&mut self) -> Read<Instruction> {
        let tokens = &mut self.reader.tokens;
        let (start, line, word) = (tokens.at, tokens.line(), tokens.take());
        let mut flags = InstFlags::empty();
        while let Some((_, flag)) = FLAGS.iter().find(|(name, _)| tokens.eat(name)) {
            flags |= *flag;
        }
        let mut inst = match word {
            "tail" | "notail" | "musttail" | "call" => self.call(start)?,
            "load" | "store" | "fence" | "atomicrmw" | "cmpxchg" => self.memory(start)?,
            "br" | "switch" | "ret" | "unreachable" | "phi" => self.control(word)?,
            "getelementptr" => self.gep()?,
            _ => self.arithmetic(start)?,
        };
        while self.reader.tokens.eat(",") {
            let at = self.reader.tokens.at;
            let kind = self.reader.tokens.read("metadata", |word| word.strip_prefix('!'))?;
            if kind == "mmra" && inst.op.access().is_none() && !matches!(inst.op, Op::Call(_)) {
                return Err(self.reader.tokens.error(at, "only what touches memory may have `!mmra`".into()));
            }
            inst.metadata.push((kind.into(), self.reader.node()?));
        }
        Ok(Instruction { flags, line, ..inst })
    }

    fn operand(&mut self, wanted: Wanted) -> Read<(Value, Type)> {
        let start = self.reader.tokens.at;
        let ty = self.reader.value_type()?;
        let lacking = match (wanted, ty) {
            (Wanted::Any, _) | (Wanted::Scalar | Wanted::Integer, Type::Int(_)) => None,
            (Wanted::Scalar | Wanted::Pointer, Type::Ptr(_)) => None,
            (Wanted::Pair, Type::IntPair(_) | Type::PtrPair(_)) => None,
            (Wanted::Exactly(wanted), _) => (wanted != ty).then(|| format!("`{wanted}`")),
            (Wanted::Scalar, _) => return Err(self.reader.tokens.unsupported(start, &format!("this use of `{ty}`"))),
            (Wanted::Integer, _) => Some("an integer".into()),
            (Wanted::Pointer, _) => Some("a pointer".into()),
            (Wanted::Pair, _) => Some("the result of a `cmpxchg`".into()),
        };
        match lacking {
            Some(what) => Err(self.reader.tokens.error(start, format!("expected {what}, found `{ty}`"))),
            None => Ok((self.value(ty)?, ty)),
        }
    }

    fn next_operand(&mut self, wanted: Wanted) -> Read<(Value, Type)> {
        self.reader.tokens.expect(",")?;
        self.operand(wanted)
    }

    /// Steps over a comma, unless metadata follows it.
    fn more(&mut self) -> bool {
        !self.reader.tokens.second().starts_with('!') && self.reader.tokens.eat(",")
    }

    fn arithmetic(&mut self, start: usize) -> Read<Instruction> {
        let word = self.reader.tokens.get(start);
        if let Some(cast) = Cast::named(word) {
            return self.cast(start, cast);
        }
        Ok(match (word, Binary::named(word)) {
            (_, binary) if binary.is_some() || word == "icmp" => {
                let (op, wanted) = match binary {
                    Some(binary) => (Op::Binary(binary), Wanted::Integer),
                    None => (Op::Compare(self.reader.tokens.read("a comparison", Predicate::named)?), Wanted::Scalar),
                };
                let (left, ty) = self.operand(wanted)?;
                self.reader.tokens.expect(",")?;
                Instruction::new(op, if word == "icmp" { Type::BOOL } else { ty }, &[left, self.value(ty)?])
            }
            ("freeze", _) => {
                let (value, ty) = self.operand(Wanted::Scalar)?;
                Instruction::new(Op::Freeze, ty, &[value])
            }
            ("select", _) => {
                let condition = self.operand(Wanted::Exactly(Type::BOOL))?.0;
                let (then, ty) = self.next_operand(Wanted::Any)?;
                Instruction::new(Op::Select, ty, &[condition, then, self.next_operand(Wanted::Exactly(ty))?.0])
            }
            ("extractvalue" | "insertvalue", _) => {
                let (pair, ty) = self.operand(Wanted::Pair)?;
                let inserted = (word == "insertvalue").then(|| self.next_operand(Wanted::Scalar)).transpose()?;
                let at = self.reader.tokens.at - 1;
                self.reader.tokens.expect(",")?;
                let field = |text: &str| ty.parts().enumerate().nth(text.parse().ok()?);
                let (index, part) = self.reader.tokens.read("0 or 1", field)?;
                let Some((value, actual)) = inserted else {
                    return Ok(Instruction::new(Op::Extract(index), part, &[pair]));
                };
                self.check_type(at, actual, part)?;
                Instruction::new(Op::Insert(index), ty, &[pair, value])
            }
            _ if OTHER_INSTRUCTIONS.split(' ').any(|other| other == word) => {
                return Err(self.reader.tokens.unsupported(start, &format!("`{word}`")));
            }
            _ => {
                self.reader.tokens.at = start;
                return Err(self.reader.tokens.expected("an instruction"));
            }
        })
    }

    fn cast(&mut self, start: usize, cast: Cast) -> Read<Instruction> {
        let (value, from) = self.operand(Wanted::Scalar)?;
        self.reader.tokens.expect("to")?;
        let to = self.reader.scalar_type()?;
        let fits = match (cast, from, to) {
            (Cast::Trunc, Type::Int(from), Type::Int(to)) => from > to,
            (Cast::ZExt | Cast::SExt, Type::Int(from), Type::Int(to)) => from < to,
            (Cast::PtrToInt, Type::Ptr(_), Type::Int(_)) | (Cast::IntToPtr, Type::Int(_), Type::Ptr(_)) => true,
            (Cast::AddressSpace, Type::Ptr(from), Type::Ptr(to)) => from != to,
            _ => cast == Cast::Bit && from == to,
        };
        if !fits {
            return Err(self.reader.tokens.error(start, format!("`{}` cannot make `{to}` of `{from}`", cast.name())));
        }
        Ok(Instruction::new(Op::Cast(cast), to, &[value]))
    }

    fn gep(&mut self) -> Read<Instruction> {
        let start = self.reader.tokens.at;
        let mut layout = self.reader.layout(0)?;
        let mut indexing = Indexing { element: self.reader.tokens.since(start), scales: Vec::new(), offset: 0 };
        let (base, ty) = self.next_operand(Wanted::Pointer)?;
        let mut operands = vec![base];
        while self.more() {
            let (at, index) = (self.reader.tokens.at, self.operand(Wanted::Integer)?.0);
            let field = index.constant().and_then(|index| layout.fields.get(usize::try_from(index).ok()?)).cloned();
            let scale;
            (scale, layout) = match (&layout.element, field) {
                _ if indexing.scales.is_empty() => (layout.size, layout),
                (Some(element), _) => (element.size, element.clone()),
                (_, Some((offset, field))) => {
                    indexing.offset = indexing.offset.wrapping_add(offset);
                    (0, field)
                }
                _ => return Err(self.reader.tokens.error(at, format!("`{}` has no such part", indexing.element))),
            };
            indexing.scales.push(scale);
            operands.push(index);
        }
        Ok(Instruction::new(Op::Gep(indexing.into()), ty, &operands))
    }

    fn target(&mut self) -> Read<BlockId> {
        self.reader.tokens.expect("label")?;
        let block = self.block()?;
        let tokens = &self.reader.tokens;
        if block == BlockId::ENTRY {
            return Err(tokens.error(tokens.at - 1, "nothing may branch to the entry block".into()));
        }
        Ok(block)
    }

    fn next_target(&mut self) -> Read<BlockId> {
        self.reader.tokens.expect(",")?;
        self.target()
    }

    fn control(&mut self, word: &str) -> Read<Instruction> {
        let end = |op, operands: &[Value]| Instruction::new(op, Type::Void, operands);
        Ok(match word {
            "br" if self.reader.tokens.peek() == "label" => end(Op::Branch, &[]).with_blocks(&[self.target()?]),
            "br" => end(Op::Branch, &[self.operand(Wanted::Exactly(Type::BOOL))?.0])
                .with_blocks(&[self.next_target()?, self.next_target()?]),
            "switch" => {
                let (value, ty) = self.operand(Wanted::Integer)?;
                let mut inst = end(Op::Switch, &[value]).with_blocks(&[self.next_target()?]);
                self.reader.tokens.expect("[")?;
                while !self.reader.tokens.eat("]") {
                    inst.operands.push(self.operand(Wanted::Exactly(ty))?.0);
                    inst.blocks.push(self.next_target()?);
                }
                inst
            }
            "ret" if self.function.result == Type::Void => {
                self.reader.tokens.expect("void").map(|()| end(Op::Return, &[]))?
            }
            "ret" => end(Op::Return, &[self.operand(Wanted::Exactly(self.function.result))?.0]),
            "phi" => {
                let mut phi = Instruction::phi(self.reader.value_type()?, []);
                while phi.blocks.is_empty() || self.more() {
                    self.reader.tokens.expect("[")?;
                    phi.operands.push(self.value(phi.ty)?);
                    self.reader.tokens.expect(",")?;
                    phi.blocks.push(self.block()?);
                    self.reader.tokens.expect("]")?;
                }
                phi
            }
            _ => end(Op::Unreachable, &[]),
        })
    }

    fn ordering(&mut self, forbidden: &[Ordering]) -> Read<Option<Ordering>> {
        let allowed = Ordering::ALL.into_iter().filter(|ordering| !forbidden.contains(ordering));
        let what = format!("one of {}", allowed.map(Ordering::name).collect::<Vec<_>>().join(", "));
        self.reader.tokens.read(&what, |word| Ordering::named(word).filter(|it| !forbidden.contains(it))).map(Some)
    }

    fn memory(&mut self, start: usize) -> Read<Instruction> {
        use Ordering::{AcqRel, Acquire, Monotonic, Release, Unordered};
        let tokens = &mut self.reader.tokens;
        let word = tokens.get(start);
        let is_atomic = !matches!(word, "load" | "store") || tokens.eat("atomic");
        let mut access = Access { weak: word == "cmpxchg" && tokens.eat("weak"), ..Access::default() };
        access.volatile = word != "fence" && tokens.eat("volatile");
        let mut update = Update::Xchg;
        let (operands, ty, forbidden): (Vec<Value>, Type, &[Ordering]) = match word {
            "fence" => (Vec::new(), Type::Void, &[Unordered, Monotonic]),
            "load" => {
                let ty = self.reader.scalar_type()?;
                (vec![self.next_operand(Wanted::Pointer)?.0], ty, &[Release, AcqRel])
            }
            "store" => {
                let (value, ty) = self.operand(Wanted::Scalar)?;
                (vec![value, self.next_operand(Wanted::Pointer)?.0], ty, &[Acquire, AcqRel])
            }
            _ => {
                if word == "atomicrmw" && tokens.peek().starts_with('f') {
                    return Err(tokens.unsupported(tokens.at, &format!("`atomicrmw {}`", tokens.peek())));
                } else if word == "atomicrmw" {
                    update = tokens.read("an operation such as `add`", Update::named)?;
                }
                let address = self.operand(Wanted::Pointer)?.0;
                let (value, ty) =
                    self.next_operand(if update == Update::Xchg { Wanted::Scalar } else { Wanted::Integer })?;
                let new = (word == "cmpxchg").then(|| self.next_operand(Wanted::Exactly(ty))).transpose()?;
                ([address, value].into_iter().chain(new.map(|new| new.0)).collect(), ty, &[Unordered])
            }
        };
        if is_atomic {
            if self.reader.tokens.eat("syncscope") {
                self.reader.tokens.expect("(")?;
                let scope = self.reader.tokens.read("a scope in quotes", |it| it.starts_with('"').then(|| bare(it)))?;
                access.scope = (!scope.is_empty()).then(|| scope.into());
                self.reader.tokens.expect(")")?;
            }
            access.ordering = self.ordering(forbidden)?;
            if word == "cmpxchg" {
                access.failure = self.ordering(&[Unordered, Release, AcqRel])?;
            }
        }
        access.align = ty.bytes().next_power_of_two();
        if word != "fence" && self.more() {
            self.reader.tokens.expect("align")?;
            let power = |text: &str| text.parse().ok().filter(|align: &u64| align.is_power_of_two());
            access.align = self.reader.tokens.read("a power of two", power)?;
        }
        if is_atomic && word != "fence" {
            if ![8, 16, 32, 64].contains(&ty.bits()) {
                let message = format!("`{ty}` cannot be atomic; use 8, 16, 32 or 64 bits");
                return Err(self.reader.tokens.error(start, message));
            } else if access.align < ty.bytes() {
                let message = format!("an atomic `{ty}` needs `align {}` or more on a GPU", ty.bytes());
                return Err(self.reader.tokens.error(start, message));
            }
        }
        let (op, result) = match word {
            "fence" => (Op::Fence(access), ty),
            "load" => (Op::Load(access), ty),
            "store" => (Op::Store(access), Type::Void),
            "cmpxchg" => (Op::CmpXchg(access), ty.paired()),
            _ => (Op::Rmw(update, access), ty),
        };
        Ok(Instruction::new(op, result, &operands))
    }

    fn call(&mut self, start: usize) -> Read<Instruction> {
        if self.reader.tokens.get(start) != "call" {
            self.reader.tokens.expect("call")?;
        }
        self.reader.tokens.at = start;
        self.reader.attributes(starts_type)?;
        let vector = self.reader.tokens.eat("<").then(|| self.reader.vector_type()).transpose()?;
        let ty = if vector.is_some() { Type::Void } else { self.reader.result_type()? };
        let tokens = &mut self.reader.tokens;
        if tokens.peek() == "(" {
            let open = tokens.at;
            tokens.skip();
            if tokens.get(tokens.at - 2) == "..." {
                return Err(tokens.unsupported(open, "a variable argument list"));
            }
        }
        let (prefix, at, word) = (tokens.since(start), tokens.at, tokens.take());
        let name = bare(word);
        if !word.starts_with('@') {
            return Err(tokens.unsupported(at, if word == "asm" { "inline assembly" } else { "an indirect call" }));
        } else if name.starts_with("llvm.") {
            return Err(tokens.unsupported(at, &format!("the intrinsic `{word}`")));
        }
        let Some(callee) = self.reader.callees.get(name) else {
            return Err(tokens.error(at, format!("`{word}` is not declared")));
        };
        let (is_local, declared) = (callee.is_local, callee.extensions.clone());
        tokens.expect("(")?;
        let (mut operands, mut arguments) = (Vec::new(), Vec::new());
        while self.more_in_list(operands.is_empty())? {
            let ty = self.reader.scalar_type()?;
            let mut attributes = self.reader.attributes(super::starts_value)?;
            attributes.extension = attributes.extension.or(declared.get(operands.len()).copied().flatten());
            arguments.push(attributes);
            operands.push(self.value(ty)?);
        }
        let tokens = &mut self.reader.tokens;
        let end = tokens.at;
        while !tokens.starts_line() && !matches!(tokens.peek(), "," | "}" | "ret" | "br") {
            if tokens.peek() == "[" {
                return Err(tokens.unsupported(tokens.at, "an operand bundle"));
            }
            tokens.skip();
        }
        let is_tail = tokens.get(start) == "tail";
        let call =
            Call { callee: name.into(), is_local, is_tail, prefix, suffix: tokens.since(end), arguments, vector };
        Ok(Instruction::new(Op::Call(call.into()), ty, &operands))
    }
}
