//! `InstructionSimplify`: finds the existing value, if there is one, that an instruction is equal to.

use crate::llvm_ir::{Binary, Cast, Function, Instruction, Op, Predicate, Type, Value, ones, signed};

pub fn simplify(function: &Function, inst: &Instruction) -> Option<Value> {
    let (ty, operands) = (inst.ty, &inst.operands[..]);
    match (&inst.op, operands) {
        (&Op::Binary(op), &[a, b]) if op.commutes() => binary(op, ty, a, b).or_else(|| binary(op, ty, b, a)),
        (&Op::Binary(op), &[a, b]) => binary(op, ty, a, b),
        (&Op::Compare(predicate), &[a, b]) => {
            let bits = function.type_of(a).bits();
            let holds = match (a.constant(), b.constant()) {
                (Some(a), Some(b)) => predicate.holds(bits, a, b),
                _ if a == b => predicate.holds(bits, 0, 0),
                (_, Some(0)) if matches!(predicate, Predicate::Ult | Predicate::Uge) => predicate == Predicate::Uge,
                _ => return None,
            };
            Some(Value::int(ty, holds.into()))
        }
        (&Op::Cast(cast), &[value]) => match (cast, value) {
            (Cast::Bit, _) => Some(value),
            (Cast::SExt, Value::Const(from, bits)) => Some(Value::int(ty, signed(bits, from.bits()).cast_unsigned())),
            (Cast::Trunc | Cast::ZExt | Cast::PtrToInt, Value::Const(_, bits)) => Some(Value::int(ty, bits)),
            _ => {
                let inner = function.definition(value)?;
                let is_undone = cast == Cast::Trunc && matches!(inner.op, Op::Cast(Cast::ZExt | Cast::SExt));
                inner.operands.first().copied().filter(|&source| is_undone && function.type_of(source) == ty)
            }
        },
        (Op::Select, &[condition, a, b]) => match condition.constant() {
            Some(holds) => Some(if holds != 0 { a } else { b }),
            None if a == b => Some(a),
            None => {
                // Where `a` is not chosen, it equals `b`.
                let test = function.definition(condition).filter(|test| test.operands[..] == [a, b])?;
                let is_above_zero = test.op == Op::Compare(Predicate::Ugt) && b.constant() == Some(0);
                (is_above_zero || test.op == Op::Compare(Predicate::Ne)).then_some(a)
            }
        },
        (Op::Gep(indexing), [base, indices @ ..]) => {
            (indexing.offset == 0 && indices.iter().all(|index| index.constant() == Some(0))).then_some(*base)
        }
        (&Op::Extract(index), &[pair]) => {
            // A pair has two fields, so two steps find either.
            let outer = function.definition(pair).filter(|it| matches!(it.op, Op::Insert(_)))?;
            let mut inserts = [Some(outer), function.definition(outer.operands[0])].into_iter().flatten();
            inserts.find(|insert| insert.op == Op::Insert(index)).map(|insert| insert.operands[1])
        }
        _ => None,
    }
}

fn binary(op: Binary, ty: Type, a: Value, b: Value) -> Option<Value> {
    let bits = ty.bits();
    match (op, a.constant(), b.constant()) {
        (_, Some(a), Some(b)) => Some(Value::int(ty, op.apply(bits, a, b))),
        (_, _, right @ Some(_)) if right == op.identity(bits) => Some(a),
        (_, _, right @ Some(_)) if right == op.absorbing(bits) => Some(b),
        (_, Some(0), _) if op.is_shift() => Some(a),
        (Binary::AShr, Some(left), _) if left == ones(bits) => Some(a),
        (Binary::And | Binary::Or, ..) if a == b => Some(a),
        (Binary::Sub | Binary::Xor, ..) if a == b => Some(Value::int(ty, 0)),
        _ => None,
    }
}
