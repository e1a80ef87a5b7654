//! Functions for `si-optimize-exec-masking-pre-ra`.
//!
//! A few virtual registers are written again and again, in whole and in part, which is what liveness finds hard. The
//! patterns that the pass folds are laid down piece by piece among other instructions, and often with a flaw.

use fastrand::Rng;

use super::{Block, Exit, Function};
use crate::Gpu;

/// Holes: a VGPR, a lane mask or a VGPR pair, to read (`v`, `m`, `p`) or to write (`V`, `M`, `P`).
const OTHERS: [&str; 27] = [
    "<V> = V_MOV_B32_e32 <v>, implicit $exec",
    "<V> = V_MOV_B32_e32 0, implicit $exec",
    "<P> = COPY <p>",
    "<P> = IMPLICIT_DEF",
    "<M> = S_MOV_<B> <m>",
    "<M> = S_MOV_<B> -1",
    "<M> = S_OR_<B> <m>, <m>, implicit-def $scc",
    "<M> = COPY <exec>",
    "<M> = COPY <exec>",
    "<M> = COPY <m>",
    "<M> = V_CMP_EQ_U32_e64 <v>, <v>, implicit $exec",
    "<V> = V_CNDMASK_B32_e64 0, 0, 0, <v>, <m>, implicit $exec",
    "<exec> = S_MOV_<B> <m>",
    "$vcc_hi = S_MOV_B32 0",
    "S_NOP 0, implicit <v>",
    "S_NOP 0, implicit <m>",
    "S_NOP 0, implicit <p>, implicit-def <V>",
    "KILL <m>",
    "<V> = DS_READ_B32 <v>, 0, 0, implicit $m0, implicit $exec",
    "<V> = DS_READ_B32 <v>, 0, 0, implicit $m0, implicit $exec :: (load (s32), addrspace 3)",
    "<V> = DS_READ_B32 <v>, 0, 0, implicit $m0, implicit $exec :: (volatile load (s32), addrspace 3)",
    "<V> = DS_READ_B32 <v>, 0, 0, implicit $m0, implicit $exec :: (load monotonic (s32), addrspace 3)",
    "DS_WRITE_B32 <v>, <v>, 0, 0, implicit $m0, implicit $exec :: (store (s32), addrspace 3)",
    "INLINEASM &\"\", 0",
    "DBG_VALUE <d>, $noreg, !6, !DIExpression(), debug-location !8",
    "DBG_VALUE <d>, $noreg, !7, !DIExpression(), debug-location !8",
    "DBG_VALUE <vcc>, $noreg, !7, !DIExpression(), debug-location !8",
];

const VGPRS: [&str; 7] = ["%0", "%1", "%2", "%3.sub0", "%3.sub1", "%4.sub0", "%4.sub1"];
const PAIRS: [&str; 2] = ["%3", "%4"];
const MASKS_32: [&str; 9] = ["%5", "%6", "%7", "%8", "%9", "%10.sub0", "%10.sub1", "$vcc_lo", "$sgpr0"];
const MASKS_64: [&str; 9] = ["%5", "%6", "%7", "%8", "%9", "%10.sub0_sub1", "%10.sub2_sub3", "$vcc", "$sgpr0_sgpr1"];

struct Maker<'a> {
    rng: &'a mut Rng,
    gpu: &'a Gpu,
    /// The results of earlier selects, which a later block may test.
    selects: Vec<&'static str>,
}

impl Maker<'_> {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    /// The first choice, most of the time.
    fn mostly(&mut self, choices: &[&'static str]) -> &'static str {
        if self.rng.u32(..8) == 0 { self.pick(choices) } else { choices[0] }
    }

    fn mask(&mut self) -> &'static str {
        self.pick(if self.gpu.wave32 { &MASKS_32 } else { &MASKS_64 })
    }

    fn read(&mut self, reg: &str) -> String {
        format!("{}{reg}", ["killed ", "killed ", "undef "].get(self.rng.usize(..16)).unwrap_or(&""))
    }

    fn write(&mut self, reg: &str) -> String {
        format!("{}{reg}", if reg.contains('.') && self.rng.u32(..3) == 0 { "undef " } else { "" })
    }

    fn fill(&mut self, template: &str) -> String {
        let wave32 = self.gpu.wave32;
        let fill = |(index, piece): (usize, &str)| {
            let reg = match piece.to_ascii_lowercase().as_str() {
                _ if index % 2 == 0 => return piece.to_owned(),
                "b" => return if wave32 { "B32" } else { "B64" }.to_owned(),
                "exec" | "vcc" => return format!("${piece}{}", if wave32 { "_lo" } else { "" }),
                "d" => return if self.rng.bool() { self.mask() } else { self.pick(&VGPRS) }.to_owned(),
                "v" => self.pick(&VGPRS),
                "p" => self.pick(&PAIRS),
                _ => self.mask(),
            };
            if piece.starts_with(char::is_uppercase) { self.write(reg) } else { self.read(reg) }
        };
        template.split(['<', '>']).enumerate().map(fill).collect()
    }

    fn others(&mut self, items: &mut Vec<String>, at_most: usize) {
        for _ in 0..self.rng.usize(..=at_most) {
            let template = self.pick(&OTHERS);
            items.push(self.fill(template));
        }
    }

    /// Adds one piece of a pattern, and at times something after it.
    fn piece(&mut self, items: &mut Vec<String>, template: &str) {
        items.push(self.fill(template));
        if self.rng.u32(..3) == 0 {
            self.others(items, 2);
        }
    }

    fn select(&mut self, items: &mut Vec<String>) -> &'static str {
        let selected = self.pick(&VGPRS);
        let (result, values) = (self.write(selected), self.mostly(&["0, 0, 0, 1", "0, 1, 0, 0", "1, 0, 0, 1"]));
        self.piece(items, &format!("{result} = V_CNDMASK_B32_e64 {values}, <m>, implicit $exec"));
        self.selects.push(selected);
        selected
    }

    /// Returns the branch.
    fn negation(&mut self, items: &mut Vec<String>) -> String {
        let earlier = self.rng.choice(&self.selects).copied().filter(|_| self.rng.u32(..3) == 0);
        let selected = earlier.unwrap_or_else(|| self.select(items));
        let (selected, one) = (self.read(selected), self.mostly(&["1", "0"]));
        let compared = if self.rng.u32(..4) == 0 {
            self.piece(items, &format!("V_CMP_NE_U32_e32 {one}, {selected}, implicit-def $vcc, implicit $exec"));
            "<vcc>"
        } else {
            let compared = self.mask();
            let operands = if self.rng.bool() { format!("{one}, {selected}") } else { format!("{selected}, {one}") };
            let result = self.write(compared);
            self.piece(items, &format!("{result} = V_CMP_NE_U32_e64 {operands}, implicit $exec"));
            compared
        };
        let (compared, exec) = (self.read(compared), self.mostly(&["<exec>", "<m>"]));
        let operands = if self.rng.bool() { format!("{exec}, {compared}") } else { format!("{compared}, {exec}") };
        let scc = self.pick(&["dead $scc", "$scc"]);
        self.piece(items, &format!("<vcc> = S_AND_<B> {operands}, implicit-def {scc}"));
        self.pick(&["S_CBRANCH_VCCNZ @, implicit killed $vcc", "S_CBRANCH_VCCZ @, implicit $vcc"]).to_owned()
    }

    fn else_guard(&mut self, items: &mut Vec<String>) -> String {
        if self.rng.u32(..4) != 0 {
            items.clear();
        }
        let [saved, lanes] = [(); 2].map(|()| self.pick(&MASKS_64[..5]));
        let save = format!("{saved} = S_OR_SAVEEXEC_<B> <m>, implicit-def $exec, implicit-def $scc, implicit $exec");
        self.piece(items, &save);
        let exec = self.mostly(&["<exec>", "<m>"]);
        self.piece(items, &format!("{lanes} = S_AND_<B> {exec}, {saved}, implicit-def $scc"));
        self.fill(&format!(
            "<exec> = S_XOR_<B>_term <exec>, {lanes}, implicit-def $scc\nS_CBRANCH_EXECZ @, implicit $exec"
        ))
    }

    /// A register of its own, so that it has one reader.
    fn exec_copy(&mut self, items: &mut Vec<String>, block: usize) {
        let saved = format!("%{}", 11 + block);
        let class = if self.gpu.wave32 { "sreg_32_xm0_xexec" } else { "sreg_64_xexec" };
        self.piece(items, &format!("{saved}:{class} = COPY <exec>"));
        let reader = self.pick(&[
            "<M> = S_AND_<B> #, <m>, implicit-def dead $scc",
            "<M> = S_AND_<B> #, #, implicit-def dead $scc",
            "<M> = COPY #",
            "<V> = V_CNDMASK_B32_e64 0, 0, 0, 1, #, implicit $exec",
            "S_NOP 0, implicit #",
            "DBG_VALUE #, $noreg, !6, !DIExpression(), debug-location !8\n<exec> = S_MOV_<B> killed #",
        ]);
        self.piece(items, &reader.replace('#', &saved));
        self.others(items, 9);
    }

    /// Gives each register its class and a value.
    fn opening(&mut self) -> String {
        let pair = if self.gpu.aligns_vector_tuples() { "vreg_64_align2" } else { "vreg_64" };
        let (mask, masks) =
            if self.gpu.wave32 { ("sreg_32_xm0_xexec", "sgpr_64") } else { ("sreg_64_xexec", "sgpr_128") };
        let classes = ["vgpr_32", "vgpr_32", "vgpr_32", pair, pair, mask, mask, mask, mask, mask, masks];
        let mut lines = vec![
            self.pick(&["liveins: $vcc, $sgpr0_sgpr1", "$vcc = IMPLICIT_DEF\n$sgpr0_sgpr1 = IMPLICIT_DEF"]).into(),
        ];
        lines.extend(classes.iter().enumerate().map(|(number, class)| format!("%{number}:{class} = IMPLICIT_DEF")));
        lines.join("\n")
    }
}

impl Function {
    pub(crate) fn with_masks(name: String, rng: &mut Rng, gpu: &Gpu) -> Self {
        let count = rng.usize(1..=7);
        let mut maker = Maker { rng, gpu, selects: Vec::new() };
        let mut blocks: Vec<Block> = Vec::new();
        for index in 0..count {
            let mut items = Vec::new();
            maker.others(&mut items, 5);
            let branch = match maker.rng.u32(..10) {
                _ if index + 1 == count => None,
                0..4 => Some(maker.negation(&mut items)),
                4 if index > 0 => Some(maker.else_guard(&mut items)),
                5 => {
                    maker.select(&mut items);
                    Some("S_CBRANCH_EXECZ @, implicit $exec".to_owned())
                }
                6 | 7 => {
                    maker.exec_copy(&mut items, index);
                    None
                }
                _ => None,
            };
            let branch = branch.map(|text| (text, maker.rng.usize(1..count)));
            let next_is_reached =
                blocks.iter().filter_map(|block| block.branch.as_ref()).any(|branch| branch.1 == index + 1);
            let exit = match maker.rng.u32(..6) {
                _ if index + 1 == count => {
                    Exit::End(maker.mostly(&["S_ENDPGM 0", "S_ENDPGM 0, implicit %0", "SI_RETURN"]))
                }
                0 | 1 if next_is_reached && branch.is_none() => Exit::End("S_ENDPGM 0"),
                2 | 3 if next_is_reached => Exit::Jump(maker.rng.usize(1..count)),
                4 => Exit::Jump(index + 1),
                _ => Exit::FallThrough,
            };
            blocks.push(Block { items, branch, exit });
        }
        blocks[0].items.insert(0, maker.opening());
        Self { name, is_entry: true, tracks_liveness: false, attributes: Vec::new(), blocks }
    }
}
