//! The expected texts, sizes and columns are those of llvm-mc and llc.

mod differential;
mod random;

use super::{ErrorKind, Parsed, Parser, Tolerance, apply_vgpr_msb, print_inst};
use crate::ir::{Inst, InstId};
use crate::syntax::asm::expression::Symbols;
use crate::target::{Gpu, Os, Role, Subtarget, op};

fn subtarget(gpu: &str) -> Subtarget {
    Subtarget::new(Some(Gpu::named(gpu).unwrap()), Os::Unknown, "").0
}

fn parse(gpu: &str, tolerance: Tolerance, code: &str) -> super::Result<Parsed> {
    Parser::new(&subtarget(gpu), tolerance).parse(code, &Symbols::default())
}

fn print(gpu: &str, inst: &Inst) -> String {
    print_inst(inst, &subtarget(gpu), &|block| format!("bb{}", block.0)).unwrap_or_default()
}

fn rows(table: &str) -> impl Iterator<Item = [&str; 4]> {
    table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>().try_into().unwrap())
}

#[test]
fn statements_are_printed_sized_and_refused_as_by_llvm_mc() {
    for [gpu, code, text, number] in rows(include_str!("statements.tsv")) {
        match parse(gpu, Tolerance::Exact, code) {
            Ok(parsed) => assert_eq!((print(gpu, &parsed.inst), parsed.size.to_string()), (text.into(), number.into())),
            Err(error) => {
                assert_eq!(text, "error", "{code}: {}", error.message);
                // Where llvm-mc can only point at the mnemonic, the error may be at the operand.
                let column = number.parse::<usize>().unwrap() - 1;
                assert!(column == 0 || error.bytes.contains(&column), "{code}: {error:?}");
            }
        }
    }
}

#[test]
fn mir_is_printed_as_by_llc_and_read_back() {
    for [gpu, mir, text, way_back] in rows(include_str!("lowered.tsv")) {
        let mut source = crate::syntax::read(&format!("name: f\nbody: |\n  bb.0:\n    {mir}\n"));
        let function = &mut source.functions[0];
        crate::syntax::mir::bind(function, &subtarget(gpu), &mut Vec::new());
        let inst = &function[InstId(0)];
        assert_eq!(print(gpu, inst), text);
        if way_back == "same" {
            let parsed = parse(gpu, Tolerance::Exact, text).unwrap().inst;
            assert_eq!((parsed.opcode, &parsed.operands), (inst.opcode, &inst.operands), "{text}");
        }
    }
}

#[test]
fn another_generations_name_is_read_with_a_warning() {
    let code = "global_load_b64 v[0:1], v2, s[0:1] sc1";
    assert!(parse("gfx942", Tolerance::Exact, code).is_err());
    let parsed = parse("gfx942", Tolerance::Names, code).unwrap();
    assert_eq!(print("gfx942", &parsed.inst), "global_load_dwordx2 v[0:1], v2, s[0:1] sc1");
    assert!(parsed.warning.unwrap().contains("gfx942 has no `global_load_b64`"));
    assert_eq!(parse("gfx900", Tolerance::Names, "s_wait_loadcnt 1").unwrap().inst.opcode, op::S_WAIT_LOADCNT);
}

#[test]
fn operands_of_another_gpu_are_read_only_in_a_listing() {
    let misaligned = "global_load_dwordx2 v[1:2], v[4:5], off";
    assert!(parse("gfx942", Tolerance::Names, misaligned).is_err());
    assert!(parse("gfx942", Tolerance::Listing, misaligned).unwrap().warning.is_some());
    // gfx900 has room for this count, but its immediate would mean another on gfx803.
    assert!(parse("gfx803", Tolerance::Listing, "s_waitcnt vmcnt(20)").is_err());
}

#[test]
fn the_other_wave_size_is_noticed() {
    let is_wave64 = |code| parse("gfx1030", Tolerance::Names, code).unwrap().is_wave64;
    assert!(is_wave64("v_cmp_eq_u32 vcc, v0, v1"));
    assert!(!is_wave64("v_cmp_eq_u32 vcc_lo, v0, v1"));
}

#[test]
fn an_error_names_the_symbol_or_the_mnemonic_that_is_unknown() {
    let kind = |code| parse("gfx900", Tolerance::Names, code).unwrap_err().kind;
    assert_eq!(kind("v_mov_b32 v[base+1], 0"), ErrorKind::UndefinedSymbol("base".into()));
    assert_eq!(kind("v_move_b32 v0, 0"), ErrorKind::UnknownMnemonic);
    assert_eq!(kind("v_mov_b32 v0"), ErrorKind::Invalid);
}

#[test]
fn high_bits_rename_each_operand_by_its_field() {
    let mut inst = parse("gfx1250", Tolerance::Exact, "v_fmac_f32 v0, v1, v2").unwrap().inst;
    apply_vgpr_msb(&mut inst, 0b11_00_00_01);
    let index = |role| inst.reg(role).unwrap().reg.phys().unwrap().index();
    assert_eq!([Role::Vdst, Role::Src0, Role::Src1, Role::Src2].map(index), [768, 257, 2, 768]);
    assert_eq!(print("gfx1250", &inst), "v_fmac_f32_e32 v0 /*v768*/, v1 /*v257*/, v2");
}

#[test]
fn no_cut_of_a_statement_panics() {
    for [gpu, code, ..] in rows(include_str!("statements.tsv")) {
        for end in 0..code.len() {
            for cut in [code[..end].to_owned(), format!("{}é{}", &code[..end], &code[end..])] {
                if let Err(error) = parse(gpu, Tolerance::Names, &cut) {
                    assert!(cut.get(error.bytes.clone()).is_some(), "{cut}: {error:?}");
                }
            }
        }
    }
}
