//! The properties that an opcode can have. The build script reads their names from here.

bitflags::bitflags! {
    /// A set of properties, to be asked of an opcode with `Opcode::has`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Prop: u128 {
        // What LLVM says of instructions on any target.
        /// A generic (`G_`) opcode.
        const PRE_ISEL = 1 << 0;
        const VARIADIC = 1 << 1;
        /// Not tied to one encoding. Most opcodes in MIR are, `V_ADD_F32_e32` included.
        const PSEUDO = 1 << 2;
        /// Emits no machine code.
        const META = 1 << 3;
        const RETURN = 1 << 4;
        const CALL = 1 << 5;
        /// Control never falls through it. This is not `S_BARRIER`.
        const BARRIER = 1 << 6;
        const TERMINATOR = 1 << 7;
        const BRANCH = 1 << 8;
        const INDIRECT_BRANCH = 1 << 9;
        const COMPARE = 1 << 10;
        const MOVE_IMM = 1 << 11;
        const MOVE_REG = 1 << 12;
        const SELECT = 1 << 13;
        const MAY_LOAD = 1 << 14;
        const MAY_STORE = 1 << 15;
        const MAY_RAISE_FP_EXCEPTION = 1 << 16;
        const NOT_DUPLICABLE = 1 << 17;
        const SIDE_EFFECTS = 1 << 18;
        const COMMUTABLE = 1 << 19;
        const REMATERIALIZABLE = 1 << 20;
        const CHEAP_AS_MOVE = 1 << 21;
        /// Its source registers may not be renamed after allocation.
        const FIXED_SOURCES = 1 << 22;
        /// Its result registers may not be renamed after allocation.
        const FIXED_DEFS = 1 << 23;
        const CONVERGENT = 1 << 24;
        const TRAP = 1 << 25;
        const VARIADIC_DEFS = 1 << 26;

        // Units and formats.
        const SALU = 1 << 27;
        const VALU = 1 << 28;
        const SOP1 = 1 << 29;
        const SOP2 = 1 << 30;
        const SOPC = 1 << 31;
        const SOPK = 1 << 32;
        const SOPP = 1 << 33;
        const VOP1 = 1 << 34;
        const VOP2 = 1 << 35;
        const VOPC = 1 << 36;
        const VOP3 = 1 << 37;
        const VOP3P = 1 << 38;
        const VOPD = 1 << 39;
        const VINTRP = 1 << 40;
        const VINTERP = 1 << 41;
        const SDWA = 1 << 42;
        const DPP = 1 << 43;
        const TRANS = 1 << 44;
        const MUBUF = 1 << 45;
        const MTBUF = 1 << 46;
        const SMRD = 1 << 47;
        const MIMG = 1 << 48;
        const VIMAGE = 1 << 49;
        const VSAMPLE = 1 << 50;
        const EXP = 1 << 51;
        /// Any of the flat, global and scratch instructions.
        const FLAT = 1 << 52;
        const FLAT_GLOBAL = 1 << 53;
        const FLAT_SCRATCH = 1 << 54;
        const DS = 1 << 55;
        const GWS = 1 << 56;
        const LDSDIR = 1 << 57;
        /// A spill or reload: of vector registers with `VALU`, of scalar ones with `SALU`.
        const SPILL = 1 << 58;

        // The counters that it may raise.
        const VM_CNT = 1 << 59;
        const EXP_CNT = 1 << 60;
        const LGKM_CNT = 1 << 61;
        const ASYNC_CNT = 1 << 62;
        const TENSOR_CNT = 1 << 63;

        // Memory.
        /// The memory legalizer looks at it.
        const MAYBE_ATOMIC = 1 << 64;
        const ATOMIC_RET = 1 << 65;
        const ATOMIC_NO_RET = 1 << 66;
        const FP_ATOMIC = 1 << 67;
        /// One of the target's own generic atomics.
        const GENERIC_ATOMIC = 1 << 68;
        const SCALAR_STORE = 1 << 69;
        const ASYNC_STORE = 1 << 70;
        const TENSOR_STORE = 1 << 71;
        /// A buffer instruction with 16-bit data.
        const D16 = 1 << 72;
        /// A cache invalidation in the MUBUF format.
        const BUFFER_INV = 1 << 73;
        const BUFFER_TFE = 1 << 74;
        const SMEM_BUFFER = 1 << 75;
        const GATHER4 = 1 << 76;
        const IMAGE_STORE = 1 << 77;
        const IMAGE_ATOMIC = 1 << 78;
        const IMAGE_SAMPLER = 1 << 79;
        const IMAGE_MSAA = 1 << 80;
        const IMAGE_BVH = 1 << 81;
        const IMAGE_NO_RETURN = 1 << 82;
        const IMAGE_POINT_SAMPLE_ACCEL = 1 << 83;

        // Arithmetic and lanes.
        const PACKED = 1 << 84;
        const TRUE16 = 1 << 85;
        const MAI = 1 << 86;
        const DGEMM = 1 << 87;
        const GFX940_XDL = 1 << 88;
        const DOT = 1 << 89;
        const WMMA = 1 << 90;
        const SWMMAC = 1 << 91;
        const WMMA_XDL = 1 << 92;
        const DPMACC = 1 << 93;
        const WQM = 1 << 94;
        const DISABLE_WQM = 1 << 95;
        const NEVER_UNIFORM = 1 << 96;
        /// Its tied source only supplies the bits that it leaves alone.
        const TIED_SOURCE_NOT_READ = 1 << 97;
        /// It rounds as the mode register says for 64-bit and 16-bit results.
        const FPDP_ROUNDING = 1 << 98;
        /// A compare that LLVM pairs with a `V_CMPX`. See `Opcode::cmpx_form`.
        const HAS_CMPX_FORM = 1 << 99;
    }
}
