// The machine model of every GPU, as LLVM's scheduler sees it.
#include "query.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetSchedule.h"

using namespace llvm;

// Some classes depend on the operands. LLVM decides those in code, so it is shown one instruction of each shape: in
// the order of `Variant`, scalar with narrow matrix formats, vector with 8-bit formats, and wide.
struct Probe {
  StringRef register_class;
  int64_t immediate;
};
static const Probe probes[] = {{"SGPR_32", 4}, {"VGPR_32", 0}, {"VReg_512", 0}};

static MachineInstr *build(MachineFunction &function, const MCInstrDesc &opcode, const Probe &probe) {
  const TargetRegisterInfo &registers = *function.getSubtarget().getRegisterInfo();
  auto *kind = *find_if(registers.regclasses(), [&](auto *it) { return registers.getRegClassName(it) == probe.register_class; });
  MachineInstrBuilder inst = BuildMI(&function.front(), DebugLoc(), opcode);
  for (auto [index, operand] : enumerate(opcode.operands()))
    if (operand.RegClass >= 0 || opcode.getOpcode() == TargetOpcode::COPY)
      inst.addReg(function.getRegInfo().createVirtualRegister(kind), getDefRegState(index < opcode.getNumDefs()));
    else
      inst.addImm(probe.immediate);
  return inst;
}

static std::string timing(const TargetSubtargetInfo &subtarget, const MCSchedClassDesc &kind, Pool &timings) {
  require(!kind.BeginGroup && !kind.EndGroup, "a class has an issue group");
  std::vector<std::string> latencies, units;
  int delay = 0;
  for (unsigned result = 0; result < kind.NumWriteLatencyEntries; ++result)
    latencies.push_back(itostr(subtarget.getWriteLatencyEntry(&kind, result)->Cycles));
  for (const MCReadAdvanceEntry &read : subtarget.getReadAdvanceEntries(kind)) {
    require(!read.UseIdx && !read.WriteResourceID && read.Cycles <= 0, "a read is advanced, or is not the first");
    delay = -read.Cycles;
  }
  for (auto &use : make_range(subtarget.getWriteProcResBegin(&kind), subtarget.getWriteProcResEnd(&kind))) {
    require(!use.AcquireAtCycle, "a unit is taken after issue");
    units.push_back(utostr(use.ProcResourceIdx - 1) + ":" + utostr(use.ReleaseAtCycle));
  }
  return utostr(timings.add({utostr(kind.NumMicroOps), list(latencies), itostr(delay), list(units)}));
}

static std::vector<std::string> units(const MCSchedModel &model) {
  require(model.IssueWidth == 1 && model.MicroOpBufferSize == 1 && !model.EnableIntervals, "issue is not single");
  std::vector<std::string> names;
  for (unsigned index = 1; index < model.NumProcResourceKinds; ++index) {
    const MCProcResourceDesc &unit = *model.getProcResource(index);
    require(unit.NumUnits == 1 && (unit.BufferSize == 0 || unit.BufferSize == 1), "a unit is not single and in order");
    names.push_back(StringRef(unit.Name).drop_front(2).str() + (unit.BufferSize ? "" : "!"));
  }
  return names;
}

static std::vector<std::string> classes(Backend &backend, Pool &timings) {
  MachineModuleInfo module(backend.machine.get());
  MachineFunction &function = module.getOrCreateMachineFunction(*backend.function);
  function.push_back(function.CreateMachineBasicBlock());
  TargetSchedModel resolver;
  resolver.init(backend.subtarget);

  std::vector<std::string> cells;
  for (unsigned number = 0; number < backend.instructions->getNumOpcodes(); ++number) {
    const MCInstrDesc &opcode = backend.instructions->get(number);
    cells.resize(std::max<size_t>(cells.size(), opcode.getSchedClass() + 1), "none");
    std::string &cell = cells[opcode.getSchedClass()];
    const MCSchedClassDesc &kind = *backend.subtarget->getSchedModel().getSchedClassDesc(opcode.getSchedClass());
    if (cell != "none" || !kind.isValid())
      continue;
    std::vector<std::string> variants;
    for (const Probe &probe : ArrayRef(probes).take_front(kind.isVariant() ? 3 : 1)) {
      auto *resolved = kind.isVariant() ? resolver.resolveSchedClass(build(function, opcode, probe)) : &kind;
      variants.push_back(timing(*backend.subtarget, *resolved, timings));
    }
    cell = join(variants, "/");
  }
  return cells;
}

int main() {
  Backend any;
  MapVector<const MCSchedModel *, std::vector<std::string>> gpus;
  for (const auto &gpu : any.subtarget->getAllProcessorDescriptions())
    if (gpu.SchedModel->hasInstrSchedModel())
      gpus[gpu.SchedModel].push_back(gpu.Key);

  Pool timings("timings", "issue slots, latency of each result, delay of the first read, unit:cycles");
  Table models("models", "GPUs, units (! blocks issue), timing of each scheduling class (or of each variant: a/b/c)");
  for (auto &[model, names] : gpus) {
    Backend backend(names.front());
    models.row(list(names), list(units(*model)), list(classes(backend, timings)));
  }
}
