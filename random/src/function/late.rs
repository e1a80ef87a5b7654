//! Allocated functions for the passes that rewrite lane masks, branches, modes and clauses.
//!
//! The patterns that those passes look for are laid down over a few registers, with other instructions between their
//! pieces now and then, so that near misses are as common as hits. The families of [`Options::with`] are mixed in.

use fastrand::Rng;

use super::{Block, Exit, Function, Palette};
use crate::registers::Registers;
use crate::template::Filler;
use crate::{Gpu, Options};

/// Holes: `<m>` a lane mask, `<s>` an SGPR, `<v>` a VGPR, `<p>` a VGPR pair, `<k>` at times `killed`, and `<a|b>` a
/// choice. `<x>` and `<y>` are masks that stay the same within one pattern, whose pieces ` ; ` parts.
const OTHERS: &[&str] = &[
    "<v> = V_MOV_B32_e32 <k><v>, implicit $exec",
    "<v> = V_RCP_F32_e32 <v>, implicit $mode, implicit $exec",
    "<m> = S_MOV_<B> <0|-1|7>",
    "<m> = S_OR_<B> <k><m>, <m>, implicit-def $scc",
    "<m> = COPY <exec>",
    "<exec> = S_MOV_<B> <m>",
    "<s> = S_MOV_B32 <k><s>",
    "S_NOP 0",
    "S_NOP 0, implicit <k><x>",
    "S_NOP 0, implicit <k><y>",
    "S_NOP 0, implicit <k><p>",
    "KILL <m>",
    "DBG_VALUE <x>, $noreg, !6, !DIExpression(), debug-location !8",
    "DBG_VALUE <v>, $noreg, !7, !DIExpression(), debug-location !8",
];

const BODIES: &[&str] = &[
    "<p> = V_ADD_F64_e64 0, <p>, 0, <p>, 0, 0, implicit $mode, implicit $exec",
    "<v> = FPTRUNC_ROUND_F32_F64_PSEUDO <p>, <0|1|2|3>, implicit $mode, implicit $exec",
    "<v> = FPTRUNC_ROUND_F32_F64_PSEUDO <p>, <0|1|2|3>, implicit $mode, implicit $exec",
    "S_SETREG_IMM32_B32 <0|1|3|12>, <2177|129|193|6145|2178>, implicit-def $mode, implicit $mode",
    "S_SETREG_B32 <s>, <2177|129|2049>, implicit-def $mode, implicit $mode",
    "SI_EARLY_TERMINATE_SCC0 implicit $scc, implicit $exec",
    "<S_WAITCNT 0|S_WAITCNT_soft 0|S_BARRIER|S_SLEEP 1|S_SETPRIO 1|INLINEASM &\"\", 0>",
    "<s> = V_READFIRSTLANE_B32 <v>, implicit $exec",
    "<s> = S_LOAD_DWORD_IMM <k><$sgpr0_sgpr1|$sgpr2_sgpr3>, 0, 0<mem> ; \
     <s> = S_LOAD_DWORD_IMM <k>$sgpr0_sgpr1, 4, 0<mem>",
];

const FLAT_BODIES: &[&str] = &[
    "<v> = FLAT_LOAD_DWORD <k><p>, 0, 0, implicit $exec, implicit $flat_scr<mem> ; \
     <v> = FLAT_LOAD_DWORD <k><p>, 0, 0, implicit $exec, implicit $flat_scr<mem> ; \
     <|dead ><p> = FLAT_LOAD_DWORDX2 <p>, 0, 0, implicit $exec, implicit $flat_scr<mem>",
    "FLAT_STORE_DWORD <p>, <k><v>, 0, 0, implicit $exec, implicit $flat_scr ; \
     FLAT_STORE_DWORD <p>, <v>, 0, 0, implicit $exec, implicit $flat_scr",
];

const INDEXED_MOVE: &str = "S_SET_GPR_IDX_ON <$sgpr2|$sgpr2|$sgpr3>, <1|1|8>, implicit-def $mode, implicit-def $m0, \
    implicit $mode, implicit undef $m0 ; <v> = V_MOV_B32_indirect_read undef $vgpr0, implicit $exec, implicit $m0, \
    implicit $vgpr0_vgpr1_vgpr2_vgpr3 ; S_SET_GPR_IDX_OFF implicit-def $mode, implicit $mode";

const MFMAS: &[&str] = &[
    "$vgpr4_vgpr5_vgpr6_vgpr7 = V_MFMA_F32_4X4X1F32_vgprcd_e64 <v>, <v>, 0, 0, 0, 0, implicit $mode, implicit $exec",
    "$vgpr4_vgpr5_vgpr6_vgpr7 = V_MFMA_F32_16X16X4F32_vgprcd_e64 <v>, <v>, 0, 0, 0, 0, implicit $mode, implicit $exec",
    "$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X4F32_e64 <v>, <v>, 0, 0, 0, 0, implicit $mode, implicit $exec",
    "$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X16F16_e64 <p>, <p>, 0, 0, 0, 0, implicit $mode, implicit $exec",
];

const PACKED: &[&str] = &[
    "<p> = V_PK_<ADD|MUL>_F32 <mods>, <k><p>, <mods>, <1|$vgpr2_vgpr3|$sgpr0_sgpr1>, <0|1>, 0, 0, 0, 0, \
     implicit $mode, implicit $exec",
    "<p> = nofpexcept V_PK_FMA_F32 <mods>, <p>, <mods>, <k><p>, <mods>, <p>, 0, 0, 0, 0, 0, \
     implicit $mode, implicit $exec",
];

/// What may end a block's code.
const MASKINGS: &[&str] = &[
    "<x> = COPY <exec> ; <y> = S_<AND|AND|OR|ANDN2>_<B> <x>, <k><m>, implicit-def dead $scc ; \
     <exec> = S_MOV_<B>_term <k><y>",
    "<x> = COPY <exec> ; <y> = S_<AND|XOR|ORN2>_<B> <m>, <x>, implicit-def dead $scc ; \
     <x> = S_XOR_<B> <y>, <x>, implicit-def dead $scc ; <exec> = S_MOV_<B>_term <k><y>",
    "<y> = S_AND_<B> <exec>, <m>, implicit-def dead $scc ; <exec> = S_MOV_<B>_term <k><y>",
    "<x> = S_OR_SAVEEXEC_<B> <k><m>, implicit-def $exec, implicit-def $scc, implicit $exec ; \
     <exec> = S_XOR_<B>_term <exec>, <x>, implicit-def $scc",
    "<y> = V_CMP_LT_I32_e64 <k><v>, <k><$vgpr1|$sgpr2>, implicit $exec ; \
     <x> = S_AND_SAVEEXEC_<B> <k><y>, implicit-def $exec, implicit-def $scc, implicit $exec",
    "<y> = V_CMP_<EQ|NGT>_F32_e64 1, <k><v>, 0, 0, 0, implicit $mode, implicit $exec ; <x> = COPY <exec> ; \
     <y> = S_AND_<B> <x>, <y>, implicit-def dead $scc ; <exec> = S_MOV_<B>_term <k><y>",
];

const CONDITIONS: &[&str] = &[
    "<x> = S_MOV_<B> <0|-1> ; <vcc> = S_<AND|ANDN2>_<B> <exec>, <k><x>, implicit-def <dead |dead |>$scc",
    "<x> = S_MOV_<B> <0|-1> ; <vcc> = S_AND_<B> <k><x>, <exec>, implicit-def dead $scc",
    "<vcc> = S_<AND|ANDN2>_<B> <exec>, <0|-1|1>, implicit-def dead $scc",
    "V_CMP_EQ_U32_e32 0, <v>, implicit-def $vcc, implicit $exec ; <vcc> = S_AND_<B> <exec>, <vcc>, implicit-def $scc",
];

const MEMORY: &[&str] =
    &["", " :: (load (s32) from %ir.a0)", " :: (load (s32) from %ir.a0 + 4)", " :: (load (s32) from %ir.b0)"];

struct Maker<'a> {
    rng: &'a mut Rng,
    gpu: &'a Gpu,
    x: &'static str,
    y: &'static str,
}

impl Maker<'_> {
    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.rng.usize(..choices.len())]
    }

    fn by_wave<T>(&self, wave32: T, wave64: T) -> T {
        if self.gpu.wave32 { wave32 } else { wave64 }
    }

    fn mask(&mut self) -> &'static str {
        let wave64 = ["$sgpr0_sgpr1", "$sgpr2_sgpr3", "$sgpr4_sgpr5", "$sgpr6_sgpr7", "$vcc"];
        self.pick(&self.by_wave(["$sgpr0", "$sgpr2", "$sgpr3", "$sgpr5", "$vcc_lo"], wave64))
    }

    fn fill(&mut self, template: &str) -> String {
        let fill = |(index, piece): (usize, _)| match piece {
            _ if index % 2 == 0 => piece,
            "B" => self.by_wave("B32", "B64"),
            "exec" => self.by_wave("$exec_lo", "$exec"),
            "vcc" => self.by_wave("$vcc_lo", "$vcc"),
            "x" => self.x,
            "y" => self.y,
            "m" => self.mask(),
            "s" => self.pick(&["$sgpr0", "$sgpr1", "$sgpr2", "$sgpr5"]),
            "v" => self.pick(&["$vgpr0", "$vgpr1", "$vgpr2", "$vgpr3", "$vgpr8"]),
            "p" => self.pick(&["$vgpr0_vgpr1", "$vgpr0_vgpr1", "$vgpr2_vgpr3", "$vgpr4_vgpr5", "$vgpr8_vgpr9"]),
            "k" => self.pick(&["", "killed "]),
            "mods" => self.pick(&["8", "8", "0", "4", "12", "9", "10", "7"]),
            "mem" => self.pick(MEMORY),
            _ => self.pick(&piece.split('|').collect::<Vec<_>>()),
        };
        template.split(['<', '>']).enumerate().map(fill).collect()
    }

    /// Adds one of `patterns`, at times with other instructions before its pieces.
    fn lay(&mut self, items: &mut Vec<String>, patterns: &[&str]) {
        (self.x, self.y) = (self.mask(), self.mask());
        for piece in self.pick(patterns).split(" ; ") {
            while self.rng.u32(..4) == 0 {
                let other = self.pick(OTHERS);
                items.push(self.fill(other));
            }
            items.push(self.fill(piece));
        }
    }

    fn body(&mut self, items: &mut Vec<String>) {
        let number = self.gpu.number;
        match self.rng.u32(..6) {
            0 | 1 if number >= 0x700 => self.lay(items, FLAT_BODIES),
            2 if (0x803..=0x950).contains(&number) => (0..2).for_each(|_| self.lay(items, &[INDEXED_MOVE])),
            3 if (0x90a..=0x950).contains(&number) => {
                self.lay(items, MFMAS);
                (0..self.rng.u32(1..5)).for_each(|_| self.lay(items, PACKED));
            }
            4 => self.lay(items, OTHERS),
            _ => self.lay(items, BODIES),
        }
    }
}

impl Function {
    pub(crate) fn for_late_passes(name: String, rng: &mut Rng, gpu: &Gpu, options: &Options) -> Self {
        let count = rng.usize(1..=6);
        let mut maker = Maker { rng, gpu, x: "", y: "" };
        let mut blocks = Vec::new();
        for index in 0..count {
            let mut items = Vec::new();
            if maker.rng.u32(..3) == 0 {
                items.push(
                    maker.fill("liveins: <m>, <p>, <$sgpr4_sgpr5_sgpr6_sgpr7|$vgpr20|$sgpr0_sgpr1_sgpr2_sgpr3:0xF>"),
                );
            }
            (0..maker.rng.u32(..4)).for_each(|_| maker.body(&mut items));
            if !options.with.is_empty() && maker.rng.bool() {
                let (palette, length) = (Palette::random(maker.rng, gpu, options), maker.rng.usize(1..6));
                let registers = Registers::new(maker.rng, gpu, options);
                items.extend(palette.items(&mut Filler { rng: maker.rng, gpu, registers, named: Vec::new() }, length));
            }
            let branch = match maker.rng.u32(..6) {
                _ if index + 1 == count => None,
                0..3 => {
                    maker.lay(&mut items, MASKINGS);
                    Some("S_CBRANCH_EXECZ @, implicit $exec".to_owned())
                }
                3 | 4 => {
                    maker.lay(&mut items, CONDITIONS);
                    Some(maker.fill("S_CBRANCH_<VCCZ|VCCNZ> @, implicit <k>$vcc"))
                }
                _ => None,
            };
            // Each block leads to the next, and no branch does so a second time.
            let target = maker.rng.usize(1..=count).max(maker.rng.usize(..count));
            let branch = branch.filter(|_| target != index + 1 && target < count).map(|text| (text, target));
            let exit = match maker.rng.u32(..4) {
                _ if index + 1 == count => Exit::End(maker.pick(&["S_ENDPGM 0", "SI_RETURN_TO_EPILOG"])),
                0 => Exit::Jump(index + 1),
                _ => Exit::FallThrough,
            };
            blocks.push(Block { items, branch, exit });
        }
        Self { name, is_entry: true, tracks_liveness: false, attributes: Vec::new(), blocks }
    }
}
