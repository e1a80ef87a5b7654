// Writes features.tsv and gpus.tsv, and subtarget_samples.tsv, against which the tests check `Subtarget`.
#include "query.h"

#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;

// Exported by LLVM's libraries, but declared in no installed header.
namespace llvm::AMDGPU {
unsigned getVmcntBitMask(const IsaVersion &), getLgkmcntBitMask(const IsaVersion &),
    getExpcntBitMask(const IsaVersion &), getStorecntBitMask(const IsaVersion &),
    getSamplecntBitMask(const IsaVersion &), getBvhcntBitMask(const IsaVersion &),
    getKmcntBitMask(const IsaVersion &), getXcntBitMask(const IsaVersion &),
    encodeWaitcnt(const IsaVersion &, unsigned, unsigned, unsigned);
namespace IsaInfo {
unsigned getMaxWavesPerEU(const MCSubtargetInfo *),
    getNumWavesPerEUWithNumVGPRs(const MCSubtargetInfo *, unsigned, unsigned);
}
} // namespace llvm::AMDGPU

std::string names(ArrayRef<SubtargetFeatureKV> features, const FeatureBitset &bits) {
  std::vector<std::string> names;
  for (const auto &feature : features)
    if (bits[feature.Value])
      names.push_back(feature.Key);
  return list(names);
}

std::string counts(std::initializer_list<unsigned> values) {
  std::vector<std::string> words;
  for (unsigned value : values)
    words.push_back(utostr(value));
  return list(words);
}

// SIRegisterInfo::getVCC is `vcc_lo` in wave32. Its class is not in the installed headers.
namespace llvm {
struct SIRegisterInfo {
  MCRegister getVCC() const;
};
} // namespace llvm

bool is_wave32(const TargetRegisterInfo &registers) {
  return StringRef(registers.getName(reinterpret_cast<const SIRegisterInfo &>(registers).getVCC())) == "VCC_LO";
}

void sample(Table &table, const std::string &gpu, const char *os, const std::string &features) {
  using namespace AMDGPU;
  Backend llvm(gpu, features, os);
  const TargetSubtargetInfo *subtarget = llvm.subtarget;
  // Four features to a hexadecimal digit, in the order of features.tsv.
  std::vector<unsigned> digits((subtarget->getAllProcessorFeatures().size() + 3) / 4);
  for (auto [index, feature] : enumerate(subtarget->getAllProcessorFeatures()))
    digits[index / 4] |= subtarget->getFeatureBits()[feature.Value] << index % 4;
  std::string bits;
  for (unsigned digit : digits)
    bits += hexdigit(digit, true);
  IsaVersion isa = getIsaVersion(subtarget->getCPU());
  auto waves = [&](unsigned vgprs) { return IsaInfo::getNumWavesPerEUWithNumVGPRs(subtarget, vgprs, 0); };
  table.row(gpu.empty() ? "-" : gpu, os, features.empty() ? "-" : features, bits,
            subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo),
            counts({getVmcntBitMask(isa), getLgkmcntBitMask(isa), getExpcntBitMask(isa), getStorecntBitMask(isa),
                     getSamplecntBitMask(isa), getBvhcntBitMask(isa), getKmcntBitMask(isa), getXcntBitMask(isa)}),
            encodeWaitcnt(isa, 13, 5, 9),
            counts({IsaInfo::getMaxWavesPerEU(subtarget), waves(25), waves(65), waves(97), waves(129), waves(256)}),
            is_wave32(*llvm.registers));
}

int main() {
  Backend llvm;
  auto all = llvm.subtarget->getAllProcessorFeatures();
  Table features("features", "name, features that it implies");
  for (const auto &feature : all)
    features.row(feature.Key, names(all, feature.Implies.getAsBitset()));

  Table gpus("gpus", "name, ISA version, features");
  for (const auto &gpu : llvm.subtarget->getAllProcessorDescriptions()) {
    AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(gpu.Key);
    gpus.row(gpu.Key, counts({isa.Major, isa.Minor, isa.Stepping}), names(all, gpu.Implies.getAsBitset()));
  }

  Table samples("subtarget_samples", "GPU, OS, feature string, feature bits, hardware mode, counter limits, "
                                     "vmcnt(13) expcnt(5) lgkmcnt(9), waves with 0, 25, 65, 97, 129 and 256 VGPRs, "
                                     "is wave32");
  for (const std::string &gpu : llvm.gpus())
    for (const char *os : {"unknown", "amdhsa"})
      sample(samples, gpu, os, "");
  for (const char *gpu : {"", "gfx600", "gfx700", "gfx803", "gfx900", "gfx90a", "gfx1010", "gfx1100", "gfx1250"})
    for (const char *os : {"amdpal", "amdhsa"})
      for (const char *string : {"+wavefrontsize64", "+wavefrontsize32", "-wavefrontsize32,+wavefrontsize64",
                                 "-wavefrontsize64", "-flat-for-global,+cumode", "+flat-for-global,-dpp", "+gfx9"})
        sample(samples, gpu, os, string);
}
