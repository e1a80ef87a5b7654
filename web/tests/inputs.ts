// Inputs of the tests. The results that the tests expect of them are llc 22's.

import { deflateSync } from "node:zlib";

/** A permalink's fragment, as docs/permalinks.md describes it. */
export const link = (header: object, text: string) =>
  `#v1.${deflateSync(`${JSON.stringify(header)}\n${text}`).toString("base64url")}`;

export function mir(name: string, body: string) {
  const code = body.trim().replace(/^/gm, "    ");
  return `---
name: ${name}
tracksRegLiveness: true
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
${code}
...
`;
}

export const run = (gpu: string, passes: string) =>
  `# RUN: llc -mtriple=amdgcn -mcpu=${gpu} -run-pass=${passes} %s -o -\n`;

export const WAITS = "si-insert-waitcnts";
export const EXEC_MASKS = "si-optimize-exec-masking-pre-ra";
export const SCHEDULER = "machine-scheduler";

/** Waits: vmcnt(1) before V_NOT, and lgkmcnt(0), which is 49279, before S_NOT. */
export const twoLoads =
  run("gfx900", WAITS) +
  mir(
    "two_loads",
    `
liveins: $vgpr0_vgpr1, $sgpr0_sgpr1
$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
$vgpr3 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec
$sgpr2 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0
$vgpr4 = V_NOT_B32_e32 $vgpr2, implicit $exec
$sgpr3 = S_NOT_B32 $sgpr2, implicit-def $scc
S_ENDPGM 0`,
  );

/** The S_OR and the V_NOT after the store are dead. */
export const deadTail =
  run("gfx900", EXEC_MASKS) +
  mir(
    "dead_tail",
    `
liveins: $vgpr0_vgpr1, $sgpr0_sgpr1
%0:vreg_64 = COPY $vgpr0_vgpr1
%1:sreg_64 = COPY $sgpr0_sgpr1
GLOBAL_STORE_DWORD %0, %0.sub0, 0, 0, implicit $exec :: (store (s32), addrspace 1)
$exec = S_OR_B64 $exec, %1, implicit-def $scc
%2:vgpr_32 = V_NOT_B32_e32 %0.sub1, implicit $exec
S_ENDPGM 0`,
  );

/** The scheduler lifts the DS_READ over the three instructions before it, and the DBG_VALUE goes with it. */
export const lateLoad =
  run("gfx900", SCHEDULER) +
  mir(
    "late_load",
    `
liveins: $vgpr0_vgpr1, $vgpr2
%0:vreg_64 = COPY $vgpr0_vgpr1
%1:vgpr_32 = COPY $vgpr2
%2:vgpr_32 = GLOBAL_LOAD_DWORD %0, 0, 0, implicit $exec :: (load (s32), addrspace 1)
%3:vgpr_32 = V_NOT_B32_e32 %2, implicit $exec
%4:vgpr_32 = V_BFREV_B32_e32 %3, implicit $exec
%5:vgpr_32 = V_FFBH_U32_e32 %4, implicit $exec
%6:vgpr_32 = DS_READ_B32_gfx9 %1, 0, 0, implicit $exec :: (load (s32), addrspace 3)
DBG_VALUE %6, $noreg
%7:vgpr_32 = V_OR_B32_e32 %5, %6, implicit $exec
S_ENDPGM 0, implicit %7`,
  );

/** `count` loads, each used at once, so that each gets a wait. The offset of a load is its number. */
export function ladder(count: number) {
  const rungs = Array.from(
    { length: count },
    (_, rung) => `$vgpr2 = DS_READ_B32_gfx9 $vgpr0, ${rung}, 0, implicit $exec
$vgpr1 = V_NOT_B32_e32 $vgpr2, implicit $exec`,
  );
  return run("gfx900", WAITS) + mir("ladder", `liveins: $vgpr0\n${rungs.join("\n")}\nS_ENDPGM 0`);
}

/** A load, and its use `distance` instructions later in another block. */
export function farApart(distance: number) {
  const code = `liveins: $vgpr0\n$vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec\n${"S_NOP 0\n".repeat(distance)}`;
  const use = "  bb.1:\n    liveins: $vgpr1\n    $vgpr2 = V_NOT_B32_e32 $vgpr1, implicit $exec\n    S_ENDPGM 0\n...\n";
  return run("gfx900", WAITS) + mir("far_apart", code).replace(/\.\.\.\n$/, () => use);
}
