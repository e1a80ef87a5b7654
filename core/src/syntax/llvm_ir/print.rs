//! Prints LLVM IR as `llc` does.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::numbering::{Numbering, Slots, quoted};
use crate::ir::{BlockId, InstFlags};
use crate::llvm_ir::{Access, Function, Instruction, Intrinsic, Item, Module, Op, Type, Value, ValueId, signed};

pub(super) const FLAGS: [(&str, InstFlags); 8] = [
    ("inbounds", InstFlags::IN_BOUNDS),
    ("nusw", InstFlags::NUSW),
    ("nuw", InstFlags::NUW),
    ("nsw", InstFlags::NSW),
    ("exact", InstFlags::EXACT),
    ("disjoint", InstFlags::DISJOINT),
    ("nneg", InstFlags::NNEG),
    ("samesign", InstFlags::SAME_SIGN),
];

/// The module, as the first document of a MIR file.
pub fn print_module(module: &Module, numbering: &Numbering) -> String {
    const START: &str = "--- |\n";
    let mut out = String::from(START);
    let line = |out: &mut String, text: &str| out.extend(["  ", text, "\n"]);
    let mut intrinsics = FxHashSet::default();
    for item in &module.items {
        let function = match item {
            Item::Function(index, _) => &module.functions[*index],
            Item::Text(text) | Item::NamedMetadata(text) => {
                line(&mut out, &numbering.renumber(text));
                continue;
            }
        };
        let printer = Printer { function, slots: &Slots::of(function), numbering };
        if out != START && !out.ends_with("\n  \n") {
            line(&mut out, "");
        }
        line(&mut out, &printer.header());
        for &block in &function.layout {
            if block != BlockId::ENTRY {
                line(&mut out, "");
            }
            if block != BlockId::ENTRY || function[block].name.is_some() {
                line(&mut out, &printer.label(block));
            }
            for &id in &function[block].insts {
                line(&mut out, &format!("  {}", printer.instruction(id)));
                if let inst @ Instruction { op: Op::Intrinsic(intrinsic), .. } = &function[id] {
                    let types = joined(inst.operands.iter().map(|&operand| function.type_of(operand).to_string()));
                    intrinsics.insert(format!("declare {} {}({types})", inst.ty, printer.intrinsic(*intrinsic, inst)));
                }
            }
        }
        line(&mut out, "}");
        line(&mut out, "");
    }
    let mut intrinsics = Vec::from_iter(intrinsics);
    intrinsics.sort();
    intrinsics.iter().for_each(|declaration| line(&mut out, declaration));
    for (number, text) in numbering.order.iter().filter_map(|&node| module.nodes.get(node)).enumerate() {
        line(&mut out, &format!("!{number} = {}", numbering.renumber(text)));
    }
    out + "...\n"
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// The words that are not empty, with spaces between them.
fn words(words: &[&str]) -> String {
    words.iter().filter(|word| !word.is_empty()).copied().collect::<Vec<_>>().join(" ")
}

pub struct Printer<'a> {
    pub function: &'a Function,
    pub slots: &'a Slots,
    pub numbering: &'a Numbering,
}

impl Printer<'_> {
    pub fn header(&self) -> String {
        let function = self.function;
        let parameters = function.arguments.iter().map(|&id| {
            let attributes = if let Op::Argument(attributes) = &function[id].op { &attributes.text } else { "" };
            words(&[&function[id].ty.to_string(), attributes, &self.value(Value::Of(id))])
        });
        let name = format!("@{}({})", quoted(&function.name), joined(parameters));
        words(&["define", &function.prefix, &name, &self.numbering.renumber(&function.suffix), "{"])
    }

    pub fn label(&self, block: BlockId) -> String {
        self.slots.block(self.function, block) + ":"
    }

    pub fn value(&self, value: Value) -> String {
        match value {
            Value::Of(id) => format!("%{}", self.slots.value(self.function, id).unwrap_or_default()),
            Value::Const(Type::BOOL, bit) => (bit != 0).to_string(),
            Value::Const(Type::Ptr(_), _) => "null".into(),
            Value::Const(ty, bits) => signed(bits, ty.bits()).to_string(),
            Value::Undef(_) => "undef".into(),
            Value::Poison(_) => "poison".into(),
        }
    }

    pub fn typed(&self, value: Value) -> String {
        format!("{} {}", self.function.type_of(value), self.value(value))
    }

    pub fn global(name: &str) -> String {
        format!("@{}", quoted(name))
    }

    fn block(&self, block: BlockId) -> String {
        format!("%{}", self.slots.block(self.function, block))
    }

    fn intrinsic(&self, intrinsic: Intrinsic, inst: &Instruction) -> String {
        let last = inst.operands.last().map_or(Type::Void, |&operand| self.function.type_of(operand));
        match intrinsic {
            Intrinsic::PtrMask => format!("@llvm.ptrmask.p{}.{last}", inst.ty.space().unwrap_or_default().0),
            Intrinsic::IsPrivate => "@llvm.amdgcn.is.private".into(),
            Intrinsic::If => format!("@llvm.amdgcn.if.{}", inst.ty.parts().last().unwrap_or(last)),
            Intrinsic::Else => format!("@llvm.amdgcn.else.{last}.{last}"),
            Intrinsic::IfBreak => format!("@llvm.amdgcn.if.break.{last}"),
            Intrinsic::Loop => format!("@llvm.amdgcn.loop.{last}"),
            Intrinsic::EndCf => format!("@llvm.amdgcn.end.cf.{last}"),
        }
    }

    /// The word that names the instruction.
    pub fn opcode(inst: &Instruction) -> &'static str {
        match inst.op {
            Op::Argument(_) => "argument",
            Op::Binary(binary) => binary.name(),
            Op::Compare(_) => "icmp",
            Op::Cast(cast) => cast.name(),
            Op::Freeze => "freeze",
            Op::Select => "select",
            Op::Gep(_) => "getelementptr",
            Op::Phi => "phi",
            Op::Extract(_) => "extractvalue",
            Op::Insert(_) => "insertvalue",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Fence(_) => "fence",
            Op::Rmw(..) => "atomicrmw",
            Op::CmpXchg(_) => "cmpxchg",
            Op::Call(_) | Op::Intrinsic(_) => "call",
            Op::Branch => "br",
            Op::Switch => "switch",
            Op::Return => "ret",
            Op::Unreachable => "unreachable",
        }
    }

    pub fn instruction(&self, id: ValueId) -> String {
        let inst = &self.function[id];
        let mut out = self.slots.value(self.function, id).map(|name| format!("%{name} = ")).unwrap_or_default();
        let mut head = vec![if let Op::Call(call) = &inst.op { &call.prefix } else { Self::opcode(inst) }];
        head.extend(FLAGS.iter().filter(|(_, flag)| inst.flags.contains(*flag)).map(|(name, _)| name));
        if let Some(access) = inst.op.access() {
            let says_atomic = access.ordering.is_some() && matches!(inst.op, Op::Load(_) | Op::Store(_));
            let marks = [(says_atomic, "atomic"), (access.weak, "weak"), (access.volatile, "volatile")];
            head.extend(marks.iter().filter(|(is_set, _)| *is_set).map(|(_, word)| word));
        }
        let atomicity = inst.op.access().map(atomicity).unwrap_or_default();
        out += &words(&[&head.join(" "), &self.operands(inst), &atomicity]);
        if let (Some(access), Some(_)) = (inst.op.access(), inst.op.address()) {
            _ = write!(out, ", align {}", access.align);
        }
        for (kind, node) in &inst.metadata {
            _ = write!(out, ", !{kind} !{}", self.numbering.node(*node));
        }
        out
    }

    fn operands(&self, inst: &Instruction) -> String {
        let (ty, operands) = (inst.ty, &inst.operands);
        let all = || joined(operands.iter().map(|&operand| self.typed(operand)));
        let label = |&block: &BlockId| format!("label {}", self.block(block));
        let two = || format!("{}, {}", self.typed(operands[0]), self.value(operands[1]));
        match &inst.op {
            Op::Binary(_) => two(),
            Op::Compare(predicate) => format!("{} {}", predicate.name(), two()),
            Op::Cast(_) => format!("{} to {ty}", all()),
            Op::Gep(indexing) => format!("{}, {}", indexing.element, all()),
            Op::Phi => {
                let incoming = |(value, from)| format!("[ {}, {} ]", self.value(value), self.block(from));
                format!("{ty} {}", joined(inst.incoming().map(incoming)))
            }
            Op::Extract(index) | Op::Insert(index) => format!("{}, {index}", all()),
            Op::Load(_) => format!("{ty}, {}", all()),
            Op::Rmw(update, _) => format!("{} {}", update.name(), all()),
            Op::Call(call) => {
                let arguments = operands.iter().zip(&call.arguments).map(|(&value, attributes)| {
                    words(&[&self.function.type_of(value).to_string(), &attributes.text, &self.value(value)])
                });
                words(&[&format!("{}({})", Self::global(&call.callee), joined(arguments)), &call.suffix])
            }
            Op::Intrinsic(intrinsic) => format!("{ty} {}({})", self.intrinsic(*intrinsic, inst), all()),
            Op::Branch => joined(operands.iter().map(|&it| self.typed(it)).chain(inst.blocks.iter().map(label))),
            Op::Switch => {
                let cases: Vec<_> =
                    inst.incoming().map(|(it, to)| format!("{}, {}", self.typed(it), label(&to))).collect();
                format!("{} [ {} ]", cases[0], cases[1..].join(" "))
            }
            Op::Return if operands.is_empty() => "void".into(),
            _ => all(),
        }
    }
}

fn atomicity(access: &Access) -> String {
    let scope = access.scope.as_ref().map(|scope| format!("syncscope(\"{scope}\")")).unwrap_or_default();
    let [success, failure] = [access.ordering, access.failure].map(|it| it.map_or("", |ordering| ordering.name()));
    words(&[&scope, success, failure])
}
