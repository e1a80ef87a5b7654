//! The keys of a function in LLVM 6 to 22, and what each holds.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use self::Kind::{Any, Bool, List, Map, OneOf, Signed, Text, Texts, Unsigned};

pub type Table = &'static [(&'static str, Kind)];

#[derive(Clone, Copy)]
pub enum Kind {
    Bool,
    Unsigned,
    Signed,
    Text,
    OneOf(&'static [&'static str]),
    /// A list of scalars.
    Texts,
    Map(Table),
    /// A list of mappings.
    List(Table),
    /// Its shape differs between releases.
    Any,
}

pub const FUNCTION: Table = &[
    ("name", Text),
    ("alignment", Unsigned),
    ("exposesReturnsTwice", Bool),
    ("legalized", Bool),
    ("regBankSelected", Bool),
    ("selected", Bool),
    ("failedISel", Bool),
    ("tracksRegLiveness", Bool),
    ("hasWinCFI", Bool),
    ("noPhis", Bool),
    ("isSSA", Bool),
    ("noVRegs", Bool),
    ("hasFakeUses", Bool),
    ("callsEHReturn", Bool),
    ("callsUnwindInit", Bool),
    ("hasEHCatchret", Bool),
    ("hasEHContTarget", Bool),
    ("hasEHScopes", Bool),
    ("hasEHFunclets", Bool),
    ("isOutlined", Bool),
    ("debugInstrRef", Bool),
    ("failsVerification", Bool),
    ("tracksDebugUserValues", Bool),
    ("registers", List(&[("id", Unsigned), ("class", Text), ("preferred-register", Text), ("flags", Texts)])),
    ("liveins", List(&[("reg", Text), ("virtual-reg", Text)])),
    ("calleeSavedRegisters", Texts),
    ("frameInfo", Map(FRAME_INFO)),
    ("fixedStack", List(STACK_OBJECT)),
    ("stack", List(STACK_OBJECT)),
    ("entry_values", List(ENTRY_VALUE)),
    ("callSites", List(CALL_SITE)),
    ("debugValueSubstitutions", List(SUBSTITUTION)),
    ("constants", List(&[("id", Unsigned), ("value", Text), ("alignment", Unsigned), ("isTargetSpecific", Bool)])),
    ("machineFunctionInfo", Map(FUNCTION_INFO)),
    ("jumpTable", Map(&[("kind", Text), ("entries", List(&[("id", Unsigned), ("blocks", Texts)]))])),
    ("machineMetadataNodes", Texts),
    ("calledGlobals", List(&[("bb", Unsigned), ("offset", Unsigned), ("callee", Text), ("flags", Unsigned)])),
    ("prefetch-targets", Any),
    ("body", Text),
];

const FRAME_INFO: Table = &[
    ("isFrameAddressTaken", Bool),
    ("isReturnAddressTaken", Bool),
    ("hasStackMap", Bool),
    ("hasPatchPoint", Bool),
    ("stackSize", Unsigned),
    ("offsetAdjustment", Signed),
    ("maxAlignment", Unsigned),
    ("adjustsStack", Bool),
    ("hasCalls", Bool),
    ("stackProtector", Text),
    ("functionContext", Text),
    ("maxCallFrameSize", Unsigned),
    ("cvBytesOfCalleeSavedRegisters", Unsigned),
    ("hasOpaqueSPAdjustment", Bool),
    ("hasVAStart", Bool),
    ("hasMustTailInVarArgFunc", Bool),
    ("hasTailCall", Bool),
    ("isCalleeSavedInfoValid", Bool),
    ("localFrameSize", Unsigned),
    ("savePoint", Any),
    ("restorePoint", Any),
];

const STACK_OBJECT: Table = &[
    ("id", Unsigned),
    ("name", Text),
    ("type", OneOf(&["default", "spill-slot", "variable-sized"])),
    ("offset", Signed),
    ("size", Unsigned),
    ("alignment", Unsigned),
    // A number in old releases, and a name since.
    ("stack-id", Text),
    ("isImmutable", Bool),
    ("isAliased", Bool),
    ("callee-saved-register", Text),
    ("callee-saved-restored", Bool),
    ("local-offset", Signed),
    ("debug-info-variable", Text),
    ("debug-info-expression", Text),
    ("debug-info-location", Text),
    ("di-variable", Text),
    ("di-expression", Text),
    ("di-location", Text),
];

const ENTRY_VALUE: Table = &[
    ("entry-value-register", Text),
    ("debug-info-variable", Text),
    ("debug-info-expression", Text),
    ("debug-info-location", Text),
];

const CALL_SITE: Table = &[
    ("bb", Unsigned),
    ("offset", Unsigned),
    ("fwdArgRegs", List(&[("arg", Unsigned), ("reg", Text)])),
    ("calleeTypeIds", Texts),
];

const SUBSTITUTION: Table =
    &[("srcinst", Unsigned), ("srcop", Unsigned), ("dstinst", Unsigned), ("dstop", Unsigned), ("subreg", Unsigned)];

const FUNCTION_INFO: Table = &[
    ("explicitKernArgSize", Unsigned),
    ("maxKernArgAlign", Unsigned),
    ("ldsSize", Unsigned),
    ("gdsSize", Unsigned),
    ("dynLDSAlign", Unsigned),
    ("isEntryFunction", Bool),
    ("isChainFunction", Bool),
    ("noSignedZerosFPMath", Bool),
    ("memoryBound", Bool),
    ("waveLimiter", Bool),
    ("hasSpilledSGPRs", Bool),
    ("hasSpilledVGPRs", Bool),
    ("numWaveDispatchSGPRs", Unsigned),
    ("numWaveDispatchVGPRs", Unsigned),
    ("scratchRSrcReg", Text),
    ("scratchWaveOffsetReg", Text),
    ("frameOffsetReg", Text),
    ("stackPtrOffsetReg", Text),
    ("bytesInStackArgArea", Unsigned),
    ("returnsVoid", Bool),
    ("argumentInfo", Map(ARGUMENT_INFO)),
    ("psInputAddr", Unsigned),
    ("psInputEnable", Unsigned),
    ("maxMemoryClusterDWords", Unsigned),
    ("mode", Map(MODE)),
    ("highBitsOf32BitAddress", Unsigned),
    ("occupancy", Unsigned),
    ("spillPhysVGPRs", Texts),
    ("wwmReservedRegs", Texts),
    ("scavengeFI", Text),
    ("vgprForAGPRCopy", Text),
    ("sgprForEXECCopy", Text),
    ("longBranchReservedReg", Text),
    ("hasInitWholeWave", Bool),
    ("dynamicVGPRBlockSize", Unsigned),
    ("scratchReservedForDynamicVGPRs", Unsigned),
    ("numKernargPreloadSGPRs", Unsigned),
    ("isWholeWaveFunction", Bool),
];

const ARGUMENT: Kind = Map(&[("reg", Text), ("offset", Unsigned), ("mask", Unsigned)]);

const ARGUMENT_INFO: Table = &[
    ("privateSegmentBuffer", ARGUMENT),
    ("dispatchPtr", ARGUMENT),
    ("queuePtr", ARGUMENT),
    ("kernargSegmentPtr", ARGUMENT),
    ("dispatchID", ARGUMENT),
    ("flatScratchInit", ARGUMENT),
    ("privateSegmentSize", ARGUMENT),
    ("firstKernArgPreloadReg", ARGUMENT),
    ("workGroupIDX", ARGUMENT),
    ("workGroupIDY", ARGUMENT),
    ("workGroupIDZ", ARGUMENT),
    ("workGroupInfo", ARGUMENT),
    ("LDSKernelId", ARGUMENT),
    ("privateSegmentWaveByteOffset", ARGUMENT),
    ("implicitArgPtr", ARGUMENT),
    ("implicitBufferPtr", ARGUMENT),
    ("workItemIDX", ARGUMENT),
    ("workItemIDY", ARGUMENT),
    ("workItemIDZ", ARGUMENT),
];

const MODE: Table = &[
    ("ieee", Bool),
    ("dx10-clamp", Bool),
    ("fp32-denormals", Bool),
    ("fp64-fp16-denormals", Bool),
    ("fp32-input-denormals", Bool),
    ("fp32-output-denormals", Bool),
    ("fp64-fp16-input-denormals", Bool),
    ("fp64-fp16-output-denormals", Bool),
];

/// A key, and the key that it belongs under, which is empty at the top level.
#[derive(Clone, Copy)]
pub struct Known {
    pub name: &'static str,
    pub parent: &'static str,
}

/// Every key at every level.
pub fn all_keys() -> Vec<Known> {
    let (mut keys, mut tables) = (Vec::new(), vec![("", FUNCTION)]);
    while let Some((parent, table)) = tables.pop() {
        for &(name, kind) in table {
            keys.push(Known { name, parent });
            if let Map(inner) | List(inner) = kind {
                tables.push((name, inner));
            }
        }
    }
    keys
}

pub fn known_key(key: &str) -> Option<&'static str> {
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FUNCTION.iter().map(|(key, _)| *key).collect());
    KNOWN.get(key).copied()
}
