//! Runs a function of LLVM IR, as it was read, for one lane.

use super::world::{LDS, World};
use crate::ir::{AddressSpace, BlockId};
use crate::llvm_ir::{Cast, Function, Instruction, Op, Type, Value, ones, signed};

/// The registers in which a value is passed.
pub fn words(value: u64, ty: Type, extension: Option<Cast>) -> Vec<u32> {
    let wide = if extension == Some(Cast::SExt) { signed(value, ty.bits()).cast_unsigned() } else { value };
    [wide as u32, (wide >> 32) as u32][..ty.bits().div_ceil(32) as usize].to_vec()
}

pub fn run(function: &Function, arguments: &[u64], world: &mut World) -> u64 {
    let mut values = vec![[0; 2]; function.values.len()];
    function.arguments.iter().zip(arguments).for_each(|(id, &value)| values[id.index()][0] = value);
    let (mut previous, mut block) = (BlockId::ENTRY, BlockId::ENTRY);
    loop {
        let on_entry = values.clone();
        for &id in &function[block].insts {
            let inst = &function[id];
            let known = if inst.op == Op::Phi { &on_entry } else { &values };
            let get = |value: &Value| value.id().map_or([value.constant().unwrap_or(0), 0], |id| known[id.index()]);
            let args: Vec<u64> = inst.operands.iter().map(|value| get(value)[0]).collect();
            let [value, flag] = match inst.op {
                Op::Return => return args[0],
                Op::Branch | Op::Switch => {
                    let case = (1..args.len()).find(|&case| args[case] == args[0]).unwrap_or(0);
                    let taken = if inst.op == Op::Switch { case } else { usize::from(args == [0]) };
                    (previous, block) = (block, inst.blocks[taken]);
                    break;
                }
                Op::Phi => get(&inst.incoming().find(|it| it.1 == previous).expect("an input for each edge").0),
                Op::Extract(field) => [get(&inst.operands[0])[field], 0],
                _ => {
                    let value = compute(function, inst, &args, world);
                    [value, u64::from(Some(&value) == args.get(1))]
                }
            };
            values[id.index()] = [value & ones(inst.ty.parts().next().map_or(0, Type::bits)), flag];
        }
    }
}

fn compute(function: &Function, inst: &Instruction, args: &[u64], world: &mut World) -> u64 {
    let ty = |index: usize| function.type_of(inst.operands[index]);
    let flat = |index: usize| {
        if ty(index).space() == Some(AddressSpace::LOCAL) { LDS << 32 | args[index] } else { args[index] }
    };
    let sext = |index: usize| signed(args[index], ty(index).bits()).cast_unsigned();
    match &inst.op {
        Op::Binary(op) => op.apply(inst.ty.bits(), args[0], args[1]),
        Op::Compare(predicate) => predicate.holds(ty(0).bits(), args[0], args[1]).into(),
        Op::Cast(Cast::SExt) => sext(0),
        Op::Cast(Cast::AddressSpace) => flat(0),
        Op::Cast(_) | Op::Freeze => args[0],
        Op::Select => args[if args[0] == 1 { 1 } else { 2 }],
        Op::Gep(indexing) => {
            let steps = indexing.scales.iter().zip(1..).map(|(scale, index)| scale.wrapping_mul(sext(index)));
            steps.fold(args[0] + indexing.offset, u64::wrapping_add)
        }
        Op::Load(_) => world.load(flat(0), inst.ty.bytes()),
        Op::Store(_) => world.update(flat(1), ty(0).bytes(), "xchg", args[0]),
        Op::Rmw(update, _) => world.update(flat(0), inst.ty.bytes(), update.name(), args[1]),
        Op::CmpXchg(_) => world.swap(flat(0), ty(1).bytes(), args[1], args[2]),
        Op::Call(call) => {
            let passed = call.arguments.iter().enumerate().flat_map(|(at, it)| words(args[at], ty(at), it.extension));
            world.call(&call.callee, passed.collect())
        }
        Op::Fence(_) => 0,
        other => panic!("random functions have no {other:?}"),
    }
}
