use super::*;
use crate::ir::{Editor, Position, VirtReg};

const BODY: &str = r#"bb.0:
  undef %0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec
  %0.sub1 = V_MOV_B32_e32 1, implicit $exec
  DBG_VALUE %0, $noreg, !1, !DIExpression()
  %0.sub0 = V_MOV_B32_e32 2, implicit $exec
  DBG_VALUE %0.sub0, $noreg, !2, !DIExpression()
  DBG_VALUE 7, $noreg, !1, !DIExpression()
  DBG_VALUE 8, $noreg, !1, !DIExpression(DW_OP_LLVM_fragment, 0, 32)
"#;
const REG: Reg = Reg::Virt(VirtReg(0));

/// The harm that an edit of `BODY` does. Instructions are numbered from 0.
fn harm_of(edit: impl FnOnce(&mut Editor<()>)) -> Vec<(u32, Harm)> {
    let before = crate::syntax::read(BODY).functions.remove(0);
    let mut after = before.clone();
    edit(&mut Editor::new(&mut after, false));
    let [old, new] = [&before, &after].map(DebugValues::new);
    let versions = [Version { function: &before, values: &old }, Version { function: &after, values: &new }];
    harms(versions[0], versions[1], &Facts::default()).into_iter().map(|(id, harm)| (id.0, harm)).collect()
}

fn moving(id: u32, after: u32) -> Vec<(u32, Harm)> {
    harm_of(|editor| editor.move_to(InstId(id), Position::After(InstId(after)), || ()))
}

#[test]
fn each_lane_s_definition_must_stay_before() {
    assert_eq!(moving(1, 2), [(2, Harm::BeforeDefinition(REG, InstId(1)))]);
}

#[test]
fn a_later_definition_must_stay_after() {
    assert_eq!(moving(3, 1), [(2, Harm::OtherDefinition(REG, InstId(3)))]);
}

#[test]
fn a_removed_definition_leaves_an_older_value_or_none() {
    let removing = |ids: &[u32]| harm_of(|editor| ids.iter().for_each(|&id| editor.remove(InstId(id), || ())));
    assert_eq!(removing(&[3]), [(4, Harm::LostDefinition(REG, InstId(3)))]);
    assert_eq!(removing(&[0, 1, 3]), [(2, Harm::NoDefinition(REG)), (4, Harm::NoDefinition(REG))]);
}

#[test]
fn only_values_of_one_variable_and_fragment_can_be_swapped() {
    assert_eq!(moving(5, 0), [(2, Harm::Swapped(InstId(5)))]);
    assert_eq!(moving(4, 5), []);
    assert_eq!(moving(6, 0), []);
}
