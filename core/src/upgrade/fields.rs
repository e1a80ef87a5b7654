//! Gives a function's YAML fields LLVM 22's keys and values. A key that LLVM 22 lacks is left out, with all under it.

use super::{Change, Changes};
use crate::ir::{Function, Inst, RegOperand, VirtReg};
use crate::target::{PhysReg, op};

#[rustfmt::skip]
const TOP_LEVEL: &[&str] = &[
    "name", "alignment", "exposesReturnsTwice", "legalized", "regBankSelected", "selected", "failedISel",
    "tracksRegLiveness", "hasWinCFI", "noPhis", "isSSA", "noVRegs", "hasFakeUses", "callsEHReturn", "callsUnwindInit",
    "hasEHContTarget", "hasEHScopes", "hasEHFunclets", "isOutlined", "debugInstrRef", "failsVerification",
    "tracksDebugUserValues", "registers", "liveins", "calleeSavedRegisters", "frameInfo", "fixedStack", "stack",
    "entry_values", "callSites", "debugValueSubstitutions", "constants", "machineFunctionInfo", "jumpTable",
    "machineMetadataNodes", "calledGlobals",
];

#[rustfmt::skip]
const FRAME_INFO: &[&str] = &[
    "isFrameAddressTaken", "isReturnAddressTaken", "hasStackMap", "hasPatchPoint", "stackSize", "offsetAdjustment",
    "maxAlignment", "adjustsStack", "hasCalls", "stackProtector", "functionContext", "maxCallFrameSize",
    "cvBytesOfCalleeSavedRegisters", "hasOpaqueSPAdjustment", "hasVAStart", "hasMustTailInVarArgFunc", "hasTailCall",
    "isCalleeSavedInfoValid", "localFrameSize", "savePoint", "restorePoint",
];

#[rustfmt::skip]
const FUNCTION_INFO: &[&str] = &[
    "explicitKernArgSize", "maxKernArgAlign", "ldsSize", "gdsSize", "dynLDSAlign", "isEntryFunction", "isChainFunction",
    "noSignedZerosFPMath", "memoryBound", "waveLimiter", "hasSpilledSGPRs", "hasSpilledVGPRs", "numWaveDispatchSGPRs",
    "numWaveDispatchVGPRs", "scratchRSrcReg", "frameOffsetReg", "stackPtrOffsetReg", "bytesInStackArgArea",
    "returnsVoid", "argumentInfo", "psInputAddr", "psInputEnable", "maxMemoryClusterDWords", "mode",
    "highBitsOf32BitAddress", "occupancy", "spillPhysVGPRs", "wwmReservedRegs", "vgprForAGPRCopy", "sgprForEXECCopy",
    "longBranchReservedReg", "hasInitWholeWave", "dynamicVGPRBlockSize", "scratchReservedForDynamicVGPRs",
    "numKernargPreloadSGPRs", "isWholeWaveFunction",
];

/// `function` is already rewritten, and gives the classes of registers and the names of stack objects.
pub fn rewrite(fields: &str, function: &Function, changes: &mut Changes) -> String {
    let mut out = String::with_capacity(fields.len());
    let (mut section, mut child_indent) = ("", None);
    let mut dropped_indent = None;
    // The `id` of the list's item that the line belongs to.
    let mut id = None;
    for line in fields.lines() {
        let code = line.trim_start();
        let indent = line.len() - code.len();
        if dropped_indent.is_some_and(|dropped| indent > dropped || indent == dropped && code.starts_with('-')) {
            continue;
        }
        let (key, value) = code.split_once(':').map_or(("", ""), |(key, value)| (key.trim_end(), value.trim()));
        let is_top_level = indent == 0 && !code.starts_with('-');
        if is_top_level {
            (section, child_indent) = (key, None);
        }
        let is_child = !is_top_level && *child_indent.get_or_insert(indent) == indent && !code.starts_with(['{', '}']);
        let is_known = match section {
            // Up to LLVM 9 this was a logarithm.
            "alignment" => value.parse().is_ok_and(|bytes: u64| bytes == 0 || bytes.is_power_of_two()),
            _ if is_top_level => TOP_LEVEL.contains(&key),
            // These are lists today, which only frame lowering reads.
            "frameInfo" if matches!(key, "savePoint" | "restorePoint") => value.is_empty() || value.starts_with('['),
            "frameInfo" if is_child => FRAME_INFO.contains(&key),
            // llc 22 prints `scavengeFI`, but cannot always read it.
            "machineFunctionInfo" if is_child => FUNCTION_INFO.contains(&key),
            _ => true,
        };
        dropped_indent = (!is_known).then_some(indent);
        if !is_known {
            continue;
        }
        id = value_of(line, "id").and_then(|id| line[id].parse::<u32>().ok()).or(id);
        out += &match section {
            "name" => line.to_owned(),
            "registers" => register(line, id, function),
            "stack" | "fixedStack" => stack_object(line, id, function),
            "machineFunctionInfo" if matches!(key, "fp32-denormals" | "fp64-fp16-denormals") => {
                ["input-denormals", "output-denormals"].map(|new| line.replacen("denormals", new, 1)).join("\n")
            }
            _ => with_dollars(line),
        };
        out.push('\n');
    }
    if needs_adjusts_stack(function) {
        out = with_adjusts_stack(&out);
    }
    changes.insert_if(out != fields, Change::Fields);
    out
}

/// Since LLVM 19, a function with a call frame must say so once it is no longer in SSA form.
fn needs_adjusts_stack(function: &Function) -> bool {
    let insts = || function.all_insts().map(|id| &function[id]);
    if function.properties.is_true("frameInfo.adjustsStack") || !insts().any(|inst| inst.opcode == op::ADJCALLSTACKUP) {
        return false;
    }
    let mut is_defined = vec![false; function.virts().len()];
    let breaks_ssa = |def: &RegOperand| {
        def.reg.virt().is_some_and(|reg| def.sub.is_some() || std::mem::replace(&mut is_defined[reg.index()], true))
    };
    function.properties.get("isSSA") == Some("false") || insts().flat_map(Inst::defs).any(breaks_ssa)
}

fn with_adjusts_stack(fields: &str) -> String {
    let others: String =
        fields.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("adjustsStack:")).collect();
    match others.split_once("frameInfo:\n") {
        Some((before, after)) => {
            let indent = after.len() - after.trim_start_matches(' ').len();
            format!("{before}frameInfo:\n{}adjustsStack: true\n{after}", " ".repeat(indent.max(1)))
        }
        None if others.contains("frameInfo: {") => {
            others.replacen("frameInfo: {", "frameInfo: { adjustsStack: true,", 1)
        }
        None => others + "frameInfo:\n  adjustsStack: true\n",
    }
}

fn register(line: &str, id: Option<u32>, function: &Function) -> String {
    let class = id.filter(|&id| (id as usize) < function.virts().len()).and_then(|id| function[VirtReg(id)].class);
    with_dollars(&with_value(line, "class", |_| class.map(|class| class.name())))
}

fn stack_object(line: &str, id: Option<u32>, function: &Function) -> String {
    let has_name = function.stack.iter().any(|object| Some(object.index.id) == id && object.name.is_some());
    let line = with_value(line, "name", |name| (!has_name && !name.is_empty()).then_some("''"));
    let line = with_value(&line, "stack-id", |stack| match stack.parse::<u8>().ok()? {
        0 => Some("default"),
        _ => Some("sgpr-spill"),
    });
    with_dollars(&line.replace(" di-", " debug-info-"))
}

/// Where the plain value of `key` is in a line.
fn value_of(line: &str, key: &str) -> Option<std::ops::Range<usize>> {
    let is_key =
        |&(at, _): &(usize, &str)| line[..at].ends_with([' ', '{', ',']) && line[at + key.len()..].starts_with(':');
    let (at, _) = line.match_indices(key).find(is_key)?;
    let value = line[at + key.len() + 1..].trim_start();
    let start = line.len() - value.len();
    Some(start..start + value.split([',', '}']).next()?.trim_end().len())
}

fn with_value(line: &str, key: &str, new: impl Fn(&str) -> Option<&'static str>) -> String {
    let mut line = line.to_owned();
    if let Some(range) = value_of(&line, key)
        && let Some(value) = new(line[range.clone()].trim_matches(['\'', '"']))
    {
        line.replace_range(range, value);
    }
    line
}

/// `$vgpr0` for LLVM 6's `%vgpr0`.
fn with_dollars(line: &str) -> String {
    let mut parts = line.split('%');
    let mut out = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let name = part.split(['\'', '"']).next().unwrap_or_default();
        out.extend([if PhysReg::named(name).is_some() { "$" } else { "%" }, part]);
    }
    out
}
