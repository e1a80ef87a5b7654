// Which opcode MIR has for each encoded opcode of the assembler.
#pragma once

#include "query.h"

#include <set>

// Exported by LLVM's libraries, but declared in no installed header.
namespace llvm::AMDGPU {
struct True16D16Info {
  unsigned pseudo, high, low;
};
const True16D16Info *getT16D16Helper(unsigned);
int getMCOpcode(uint16_t, unsigned), getMFMAEarlyClobberOp(uint16_t);
unsigned mapWMMA3AddrTo2AddrOpcode(unsigned);
} // namespace llvm::AMDGPU

// Bit positions in TSFlags.
enum TargetFlag { IS_VOP3 = 10, IS_SDWA = 14, IS_DPP = 15, IS_VINTERP = 29, IS_VOPD3 = 30, HAS_INT_CLAMP = 46 };

class Pseudos {
  const llvm::MCInstrInfo &opcodes;
  std::map<llvm::StringRef, unsigned> numbers;
  // For each encoded opcode, the pseudos that become it.
  std::map<unsigned, std::vector<unsigned>> lowered_from;
  std::set<unsigned> chosen;

  // The opcode whose name is that of `opcode` without `part`, or else `opcode`.
  unsigned without(unsigned opcode, llvm::StringRef part) const {
    auto [before, after] = opcodes.getName(opcode).split(part);
    auto found = numbers.find((before + after).str());
    return found == numbers.end() ? opcode : found->second;
  }

public:
  // The memory instructions that touch half a register, as `LowHalf` or `HighHalf`.
  std::map<unsigned, const char *> halves;

  explicit Pseudos(const llvm::MCInstrInfo &opcodes) : opcodes(opcodes) {
    const unsigned ENCODING_FAMILIES = 13, NOT_ENCODED = 0xffff;
    for (unsigned opcode = 0; opcode < opcodes.getNumOpcodes(); opcode++) {
      numbers[opcodes.getName(opcode)] = opcode;
      for (unsigned family = 0; family < ENCODING_FAMILIES; family++)
        if (unsigned encoded = llvm::AMDGPU::getMCOpcode(opcode, family); encoded < NOT_ENCODED)
          lowered_from[encoded].push_back(opcode);
      if (const auto *info = llvm::AMDGPU::getT16D16Helper(opcode))
        halves[info->low] = "LowHalf", halves[info->high] = "HighHalf";
    }
  }

  // The pseudo with the plainest name, but from gfx9 on the LDS opcode that does not read M0. MIR has image and DPP8
  // opcodes as they are encoded.
  unsigned of(unsigned encoded, bool is_gfx9_or_later) {
    // Some opcodes differ from another only in how they spell `vcc`.
    for (const char *wave : {"_w32", "_w64"})
      if (!lowered_from.count(encoded))
        encoded = without(encoded, wave);
    auto rank = [&](unsigned opcode) {
      llvm::StringRef name = opcodes.getName(opcode);
      // gfx11 gave the names of the interpolations to new instructions.
      bool is_namesake = (opcodes.get(opcode).TSFlags ^ opcodes.get(encoded).TSFlags) >> IS_VINTERP & 1;
      return std::pair(is_namesake, name.size());
    };
    if (auto found = lowered_from.find(encoded); found != lowered_from.end())
      encoded = *llvm::min_element(found->second, [&](unsigned a, unsigned b) { return rank(a) < rank(b); });
    auto without_m0 = numbers.find((opcodes.getName(encoded) + "_gfx9").str());
    if (is_gfx9_or_later && opcodes.getName(encoded).starts_with("DS_") && without_m0 != numbers.end() &&
        opcodes.get(without_m0->second).isPseudo())
      encoded = without_m0->second;
    chosen.insert(encoded);
    return encoded;
  }

  // Writes synonyms.tsv: the other opcodes of MIR that are printed as those that `of` has chosen.
  void write_synonyms() const {
    using namespace llvm::AMDGPU;
    std::map<unsigned, std::set<unsigned>> alike;
    for (auto &[encoded, pseudos] : lowered_from)
      for (unsigned pseudo : pseudos)
        alike[pseudo].insert(pseudos.begin(), pseudos.end());
    Table table("synonyms", "opcode, an opcode of forms.tsv that it is printed as");
    for (unsigned opcode = 0; opcode < opcodes.getNumOpcodes(); opcode++) {
      std::set<unsigned> meant{opcode, without(opcode, "_term"), without(opcode, "_soft"),
                               unsigned(getMFMAEarlyClobberOp(opcode)), mapWMMA3AddrTo2AddrOpcode(opcode)};
      if (auto without_m0 = numbers.find((opcodes.getName(opcode) + "_gfx9").str()); without_m0 != numbers.end())
        meant.insert(without_m0->second);
      if (const True16D16Info *info = getT16D16Helper(opcode))
        meant.insert({info->low, info->high});
      for (unsigned pseudo : std::set(meant))
        if (alike.count(pseudo))
          meant.insert(alike[pseudo].begin(), alike[pseudo].end());
      for (unsigned other : meant)
        if (other != opcode && chosen.count(other))
          table.row(opcodes.getName(opcode).str(), opcodes.getName(other).str());
    }
  }
};
