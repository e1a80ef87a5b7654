//! The answers are those of `opt -passes=aa-eval -aa-pipeline=basic-aa` for a load of four bytes from each pointer.

use super::*;
use crate::ir::{MemSize, Pointer};

const MODULE: &str = r"
    @left = addrspace(1) global [4 x i32] zeroinitializer
    @right = addrspace(1) global [4 x i32] zeroinitializer
    @byte = addrspace(1) global i8 0
    define void @f(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) noalias %own, ptr addrspace(1) noalias %told, i64 %i, i64 %j, i1 %c) {
      %a4 = getelementptr i8, ptr addrspace(1) %a, i64 4
      %a2 = getelementptr i8, ptr addrspace(1) %a, i64 2
      %ai = getelementptr inbounds i32, ptr addrspace(1) %a, i64 %i
      %aj = getelementptr inbounds i32, ptr addrspace(1) %a, i64 %j
      %next = add nsw i64 %i, 1
      %anext = getelementptr inbounds i32, ptr addrspace(1) %a, i64 %next
      %even = getelementptr inbounds { i32, i32 }, ptr addrspace(1) %a, i64 %i, i32 0
      %odd = getelementptr inbounds { i32, i32 }, ptr addrspace(1) %a, i64 %j, i32 1
      %small = and i64 %i, 3
      %low = getelementptr inbounds i32, ptr addrspace(1) %a, i64 %small
      %a12 = getelementptr i8, ptr addrspace(1) %a, i64 12
      %a16 = getelementptr i8, ptr addrspace(1) %a, i64 16
      %either = select i1 %c, ptr addrspace(1) @left, ptr addrspace(1) %own
      store ptr addrspace(1) %told, ptr addrspace(1) %b
      %read = load ptr addrspace(1), ptr addrspace(1) %a
      ret void
    }
";

fn word_at(pointer: &str) -> MemOperand {
    let (sigil, name) = pointer.split_at(1);
    let pointer = if sigil == "@" { Pointer::Global(name.into()) } else { Pointer::Value(name.into()) };
    MemOperand { pointer: Some(pointer), size: MemSize::Type { name: "s32".into(), bytes: 4 }, ..MemOperand::default() }
}

#[track_caller]
fn check(disjoint: &[[&str; 2]], may_meet: &[[&str; 2]]) {
    let (facts, captures) = (Facts::new(MODULE.into()), Captures::default());
    for (pairs, expected) in [(disjoint, true), (may_meet, false)] {
        for pair in pairs {
            let [a, b] = pair.map(word_at);
            let pointers = Pointers::new(&facts, "f", &captures);
            assert_eq!([pointers.are_disjoint(&a, &b), pointers.are_disjoint(&b, &a)], [expected; 2], "{pair:?}");
        }
    }
}

#[test]
fn an_argument_may_point_anywhere_but_into_what_the_function_owns() {
    check(&[["%a", "%own"], ["@left", "@right"]], &[["%a", "%b"], ["%a", "@left"]]);
}

#[test]
fn an_access_cannot_be_in_an_object_that_is_too_small_for_it() {
    check(&[["%a", "@byte"]], &[]);
}

#[test]
fn offsets_from_one_base_are_compared() {
    check(&[["%a", "%a4"], ["%ai", "%anext"]], &[["%a", "%a2"], ["%ai", "%aj"]]);
}

#[test]
fn an_unknown_index_has_a_stride_and_a_range() {
    check(&[["%even", "%odd"], ["%low", "%a16"]], &[["%low", "%a12"]]);
}

#[test]
fn a_choice_is_disjoint_from_what_all_its_sides_are() {
    check(&[["%either", "@right"]], &[["%either", "@left"], ["%either", "%a"]]);
}

#[test]
fn a_loaded_pointer_is_one_of_the_functions_own_only_if_that_was_given_away() {
    check(&[["%own", "%read"]], &[["%told", "%read"]]);
}

#[test]
fn objects_are_found_through_offsets_and_choices() {
    let (facts, captures) = (Facts::new(MODULE.into()), Captures::default());
    let pointers = Pointers::new(&facts, "f", &captures);
    assert_eq!(pointers.underlying_object(Value::Local("odd")), Some(Value::Local("a")));
    let cell = Value::parse("ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @left, i64 4)");
    assert_eq!(pointers.underlying_object(cell), Some(Value::Global("left")));
    assert_eq!(pointers.identified_objects(Value::Local("odd")), None);
    let objects = pointers.identified_objects(Value::Local("either"));
    assert_eq!(objects, Some(vec![Value::Local("own"), Value::Global("left")]));
}
