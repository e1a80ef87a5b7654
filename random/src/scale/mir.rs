//! The shapes in MIR, for gfx900.

use super::{Shape, fill};

/// The code that fills a shape. Each field is a template for [`fill`], and a list of them is used in rotation.
#[derive(Clone, Copy)]
pub(super) struct Code {
    virtual_registers: bool,
    /// Opens each function. Virtual registers below [`FIRST_FRESH`] are its own.
    opening: &'static str,
    runs: &'static [&'static str],
    /// Each ends in a conditional branch to `@`.
    branches: &'static [&'static str],
}

const FIRST_FRESH: usize = 8;

const SCALAR_BRANCH: &[&str] = &["S_CBRANCH_SCC1 @, implicit $scc"];

/// Loads of three kinds, each read some runs later and so often in another block.
pub(super) const LOADS: Code = Code {
    virtual_registers: false,
    opening: "S_CMP_EQ_U32 $sgpr2, 0, implicit-def $scc",
    runs: &["$vgpr3 = V_ADD_U32_e32 $vgpr<8+8>, $vgpr3, implicit $exec
        $vgpr3 = V_ADD_U32_e32 $vgpr<16+3>, $vgpr3, implicit $exec
        $vgpr3 = V_ADD_U32_e32 $sgpr<8+5>, $vgpr3, implicit $exec
        $vgpr<8+8> = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, <offset>, 0, implicit $exec :: (load (s32), addrspace 1)
        $vgpr<16+3> = DS_READ_B32_gfx9 $vgpr2, <offset>, 0, implicit $exec :: (load (s32), addrspace 3)
        $sgpr<8+5> = S_LOAD_DWORD_IMM $sgpr0_sgpr1, <offset>, 0 :: (invariant load (s32), addrspace 4)
        GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr3, <offset>, 0, implicit $exec :: (store (s32), addrspace 1)"],
    branches: SCALAR_BRANCH,
};

/// Loads that stay in flight into the next block, and waits that are enough on every path. Some are needless.
pub(super) const WAITS: Code = Code {
    runs: &[
        "S_WAITCNT 3953
        $vgpr3 = V_ADD_U32_e32 $vgpr8, $vgpr3, implicit $exec
        S_WAITCNT 112
        $vgpr3 = V_ADD_U32_e32 $vgpr9, $vgpr<16+3>, implicit $exec
        GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr3, <offset>, 0, implicit $exec
        $vgpr<16+3> = DS_READ_B32_gfx9 $vgpr2, <offset>, 0, implicit $exec
        $vgpr8 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, <offset>, 0, implicit $exec
        $vgpr9 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, <offset>, 0, implicit $exec",
        "S_WAITCNT 49279
        $vgpr3 = V_ADD_U32_e32 $sgpr<8+5>, $vgpr3, implicit $exec
        $sgpr<8+5> = S_LOAD_DWORD_IMM $sgpr0_sgpr1, <offset>, 0
        DS_WRITE_B32_gfx9 $vgpr2, $vgpr3, <offset>, 0, implicit $exec",
        "GLOBAL_STORE_DWORD $vgpr4_vgpr5, $vgpr3, <offset>, 0, implicit $exec
        $vgpr3 = V_ADD_U32_e32 1, $vgpr3, implicit $exec",
    ],
    ..LOADS
};

pub(super) const PREFETCHES: Code =
    Code { runs: &["$vgpr<8+200> = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, <offset>, 0, implicit $exec"], ..LOADS };

pub(super) const ATOMICS: Code = Code {
    runs: &["$vgpr<8+8> = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, <offset>, 0, implicit $exec \
            :: (load syncscope(\"agent\") acquire (s32), addrspace 1)
        $vgpr3 = V_ADD_U32_e32 $vgpr<8+8>, $vgpr3, implicit $exec
        GLOBAL_ATOMIC_ADD $vgpr0_vgpr1, $vgpr3, 0, 0, implicit $exec :: (load store seq_cst (s32), addrspace 1)
        DS_WRITE_B32_gfx9 $vgpr2, $vgpr3, <offset>, 0, implicit $exec \
            :: (store syncscope(\"workgroup\") release (s32), addrspace 3)
        ATOMIC_FENCE <4+4>, 1
        GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr3, <offset>, 0, implicit $exec :: (volatile store (s32), addrspace 1)"],
    ..LOADS
};

/// Copies of `$exec` and negated conditions, in virtual and in physical registers. Nothing has an effect, so the last
/// block is swept.
pub(super) const MASKS: Code = Code {
    virtual_registers: true,
    opening: "%0:vgpr_32 = IMPLICIT_DEF
        %1:sreg_64_xexec = IMPLICIT_DEF",
    runs: &["%<r0>:sreg_64 = COPY $exec
        %<r1>:sreg_64 = S_AND_B64 %<r0>, %1, implicit-def dead $scc
        %0 = V_ADD_U32_e32 <offset>, %0, implicit $exec"],
    branches: &[
        "%<r0>:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, %1, implicit $exec
        %<r1>:sreg_64_xexec = V_CMP_NE_U32_e64 1, %<r0>, implicit $exec
        $vcc = S_AND_B64 $exec, %<r1>, implicit-def dead $scc
        S_CBRANCH_VCCNZ @, implicit killed $vcc",
        "$sgpr4_sgpr5 = V_CMP_EQ_U32_e64 0, %0, implicit $exec
        %<r0>:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, $sgpr4_sgpr5, implicit $exec
        V_CMP_NE_U32_e32 1, %<r0>, implicit-def $vcc, implicit $exec
        $vcc = S_AND_B64 $exec, $vcc, implicit-def dead $scc
        S_CBRANCH_VCCZ @, implicit killed $vcc",
        "%<r0>:sreg_64_xexec = V_CMP_EQ_U32_e64 0, %0, implicit $exec
        %<r1>:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, %<r0>, implicit $exec
        %<r2>:sreg_64_xexec = V_CMP_NE_U32_e64 1, %<r1>, implicit $exec
        $vcc = S_AND_B64 $exec, %<r2>, implicit-def dead $scc
        S_CBRANCH_VCCNZ @, implicit killed $vcc",
    ],
};

/// Loads that may be hoisted at a cost in registers, stores that order some of them, and one long sum.
pub(super) const ARITHMETIC: Code = Code {
    virtual_registers: true,
    opening: "%0:vgpr_32 = IMPLICIT_DEF
        %1:vreg_64 = IMPLICIT_DEF
        %2:vgpr_32 = IMPLICIT_DEF
        %3:sreg_32 = IMPLICIT_DEF
        %4:vreg_64 = IMPLICIT_DEF",
    runs: &[
        "%<r0>:vreg_64 = GLOBAL_LOAD_DWORDX2 %1, <offset>, 0, implicit $exec :: (load (s64), addrspace 1)
        %<r1>:vgpr_32 = V_ADD_U32_e32 %<r0>.sub0, %<r0>.sub1, implicit $exec
        %<r2>:vgpr_32 = DS_READ_B32_gfx9 %2, <offset>, 0, implicit $exec :: (load (s32), addrspace 3)
        %<r3>:vgpr_32 = V_MUL_LO_U32_e64 %<r1>, %<r2>, implicit $exec
        %<r4>:vgpr_32 = V_MOV_B32_e32 <offset>, implicit $exec
        %<r5>:vgpr_32 = V_XOR_B32_e32 %<r3>, %<r4>, implicit $exec
        %0 = V_ADD_U32_e32 %<r5>, %0, implicit $exec",
        "%<r0>:vgpr_32 = GLOBAL_LOAD_DWORD %1, <offset>, 0, implicit $exec :: (load (s32), addrspace 1)
        %<r1>:sreg_32 = S_ADD_I32 %3, <offset>, implicit-def dead $scc
        %<r2>:vgpr_32 = V_ADD_U32_e32 %<r1>, %<r0>, implicit $exec
        GLOBAL_STORE_DWORD %4, %<r2>, <offset>, 0, implicit $exec :: (store (s32), addrspace 1)
        DS_WRITE_B32_gfx9 %2, %0, <offset>, 0, implicit $exec :: (store (s32), addrspace 3)",
    ],
    branches: &["S_CMP_LT_U32 %3, <offset>, implicit-def $scc
        S_CBRANCH_SCC1 @, implicit $scc"],
};

struct Writer {
    code: Code,
    text: String,
    instructions: usize,
    runs: usize,
    branches: usize,
    /// The first unused number of a virtual register, and of a block.
    fresh: usize,
    blocks: usize,
}

pub(super) fn module(code: Code, shape: Shape, size: usize) -> String {
    let mut writer = Writer { code, text: String::new(), instructions: 0, runs: 0, branches: 0, fresh: 0, blocks: 0 };
    for number in 0.. {
        writer.function(number, shape, size);
        if writer.instructions >= size || shape != Shape::Functions {
            break;
        }
    }
    writer.text
}

impl Writer {
    fn function(&mut self, number: usize, shape: Shape, size: usize) {
        let tracks = self.code.virtual_registers;
        self.text += &format!("---\nname: f{number}\ntracksRegLiveness: {tracks}\n");
        self.text += "machineFunctionInfo:\n  isEntryFunction: true\nbody: |\n";
        (self.fresh, self.blocks) = (FIRST_FRESH, 0);
        self.next_block();
        self.write(self.code.opening, 0);
        match shape {
            Shape::Block => self.until(size, Self::run),
            Shape::Chain => self.until(size, Self::diamond),
            Shape::Nest => self.nest(size),
            Shape::Join => self.join(size),
            Shape::Functions => self.diamond(),
        }
        self.run();
        self.write("S_ENDPGM 0", 0);
        self.text += "...\n";
    }

    fn until(&mut self, size: usize, mut step: impl FnMut(&mut Self)) {
        while self.instructions < size {
            step(self);
        }
    }

    fn diamond(&mut self) {
        self.run();
        self.branch(self.blocks + 1);
        self.next_block();
        self.run();
        self.write(&format!("S_BRANCH %bb.{}", self.blocks + 1), 0);
        self.next_block();
        self.run();
        self.next_block();
    }

    fn nest(&mut self, size: usize) {
        let mut open = Vec::new();
        // A latch is about as long as a header and a branch.
        while 2 * self.instructions + open.len() * self.code.branches[0].lines().count() < size {
            let counter =
                if self.code.virtual_registers { format!("%{}:sreg_32", self.fresh) } else { "$sgpr4".to_owned() };
            self.fresh += 1;
            self.write(&format!("{counter} = S_MOV_B32 0"), 0);
            open.push((self.blocks, counter));
            self.next_block();
            self.run();
        }
        for (header, counter) in open.into_iter().rev() {
            self.next_block();
            self.run();
            self.write(&format!("{counter} = S_ADD_I32 {counter}, 1, implicit-def $scc"), 0);
            self.branch(header);
        }
        self.next_block();
    }

    fn join(&mut self, size: usize) {
        // A block's number only names it, so the join can have one before its place is known.
        let join = self.blocks;
        self.blocks += 1;
        self.until(size, |this| {
            this.run();
            this.branch(join);
            this.next_block();
        });
        self.text += &format!("  bb.{join}:\n");
    }

    fn next_block(&mut self) {
        self.text += &format!("  bb.{}:\n", self.blocks);
        self.blocks += 1;
    }

    fn run(&mut self) {
        self.write(self.code.runs[self.runs % self.code.runs.len()], self.runs);
        self.runs += 1;
    }

    fn branch(&mut self, target: usize) {
        let template = self.code.branches[self.branches % self.code.branches.len()];
        self.write(&template.replace('@', &format!("%bb.{target}")), self.branches);
        self.branches += 1;
    }

    fn write(&mut self, template: &str, turn: usize) {
        for line in fill(template, turn, self.fresh).lines() {
            self.text += &format!("    {}\n", line.trim_start());
            self.instructions += 1;
        }
        self.fresh += template.lines().filter(|line| line.trim_start().starts_with("%<r")).count();
    }
}
