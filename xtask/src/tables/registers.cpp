// Writes the tables of registers, register classes, sub-register indices and call masks.
//
// The numbered registers (sgpr, ttmp, agpr, vgpr) are described by family. All others are listed.
#include "query.h"

#include "llvm/Support/Regex.h"

#include <set>

using namespace llvm;

// Where a register lies: a run of 16-bit units in one bank.
struct Place {
  std::string bank;
  unsigned first = 0, units = 0;
  bool is_special() const { return bank == "special"; }
  auto key() const { return std::tie(bank, units, first); }
};

class Registers {
  const Backend &llvm;
  const TargetRegisterInfo &info = *llvm.registers;
  std::vector<Place> places;

  std::vector<unsigned> units(unsigned reg) const {
    std::vector<unsigned> units;
    for (MCRegUnit unit : info.regunits(reg))
      units.push_back(unsigned(unit));
    return units;
  }

  // LLVM's unit numbers leave gaps inside some registers. Numbering the widest registers first closes them.
  void place_specials(std::vector<unsigned> specials) {
    stable_sort(specials, [&](unsigned a, unsigned b) { return units(a).size() > units(b).size(); });
    std::map<unsigned, unsigned> numbers;
    for (unsigned reg : specials) {
      std::vector<unsigned> own;
      for (MCPhysReg part : info.subregs_inclusive(reg))
        if (units(part).size() == 1)
          numbers.try_emplace(units(part)[0], numbers.size());
      for (unsigned unit : units(reg))
        own.push_back(numbers.try_emplace(unit, numbers.size()).first->second);
      sort(own);
      require(own.back() - own.front() + 1 == own.size(), llvm.name(reg) + " is not one run of units");
      places[reg] = {"special", own.front(), unsigned(own.size())};
    }
  }

public:
  explicit Registers(const Backend &llvm) : llvm(llvm), places(info.getNumRegs()) {
    Regex numbered("^([sva]gpr|ttmp)([0-9]+)(_([sva]gpr|ttmp)[0-9]+)*(_lo16|_hi16)?$");
    std::vector<unsigned> specials;
    for (unsigned reg = 1; reg < info.getNumRegs(); reg++) {
      std::string name = llvm.name(reg);
      SmallVector<StringRef> parts;
      if (numbered.match(name, &parts))
        places[reg] = {parts[1].str(), 2u * std::stoi(parts[2].str()) + (parts[5] == "_hi16"), unsigned(units(reg).size())};
      else
        specials.push_back(reg);
    }
    place_specials(specials);
  }

  // Special registers by name, and the others as runs: bank:units:first unit:step:count.
  std::string runs(std::vector<unsigned> members) const {
    stable_sort(members, [&](unsigned a, unsigned b) { return places[a].key() < places[b].key(); });
    std::vector<std::string> words;
    for (size_t start = 0, end; start < members.size(); start = end) {
      const Place &first = places[members[start]];
      end = start + 1;
      if (first.is_special()) {
        words.push_back(llvm.name(members[start]));
        continue;
      }
      unsigned step = 1;
      for (; end < members.size(); end++) {
        const Place &next = places[members[end]];
        unsigned gap = next.first - places[members[end - 1]].first;
        if (next.bank != first.bank || next.units != first.units || (end > start + 1 && gap != step))
          break;
        step = gap;
      }
      words.push_back(join_items(":", first.bank, utostr(first.units), utostr(first.first), utostr(step), utostr(end - start)));
    }
    return list(words);
  }

  void write_specials() const {
    Table table("special_registers", "name, first unit, units, bits, allocatable");
    for (unsigned reg = 1; reg < info.getNumRegs(); reg++) {
      if (!places[reg].is_special())
        continue;
      unsigned bits = places[reg].units == 1 && !StringRef(llvm.name(reg)).ends_with("16") ? 32 : 16 * places[reg].units;
      for (const TargetRegisterClass *rc : info.regclasses())
        if (rc->contains(reg))
          bits = info.getRegSizeInBits(*rc);
      table.row(llvm.name(reg), places[reg].first, places[reg].units, bits, info.isInAllocatableClass(reg));
    }
  }

  void write_families() const {
    std::vector<unsigned> all, allocatable;
    for (unsigned reg = 1; reg < info.getNumRegs(); reg++) {
      if (places[reg].is_special())
        continue;
      all.push_back(reg);
      if (info.isInAllocatableClass(reg))
        allocatable.push_back(reg);
    }
    Table table("numbered_registers", "set, members as bank:units:first unit:step:count");
    table.row("all", runs(all));
    table.row("allocatable", runs(allocatable));
  }

  void write_classes() const {
    // The bits of a class's TSFlags, from SIDefines.h.
    const unsigned VGPR = 4, AGPR = 8, SGPR = 16;
    Table table("register_classes", "name, bits, SGPR, VGPR, AGPR, lanes, members; in LLVM's order");
    for (const TargetRegisterClass *rc : info.regclasses())
      table.row(info.getRegClassName(rc), unsigned(info.getRegSizeInBits(*rc)), bool(rc->TSFlags & SGPR),
                bool(rc->TSFlags & VGPR), bool(rc->TSFlags & AGPR),
                "0x" + utohexstr(rc->LaneMask.getAsInteger(), true), runs({rc->begin(), rc->end()}));
  }

  void write_sub_registers() const {
    Table table("sub_registers", "name, offset, bits, lanes; in LLVM's order, from 1");
    for (unsigned index = 1; index < info.getNumSubRegIndices(); index++)
      table.row(info.getSubRegIndexName(index), info.getSubRegIdxOffset(index), info.getSubRegIdxSize(index),
                "0x" + utohexstr(info.getSubRegIndexLaneMask(index).getAsInteger(), true));
  }

  // Of the numbered registers only the 16-bit halves are written: a wider one is preserved if all its halves are.
  void write_masks() const {
    Table table("register_masks", "name, preserved registers");
    for (auto [name, mask] : zip(info.getRegMaskNames(), info.getRegMasks())) {
      auto preserved = [mask = mask](unsigned reg) { return bool(mask[reg / 32] >> reg % 32 & 1); };
      std::vector<unsigned> members;
      for (unsigned reg = 1; reg < info.getNumRegs(); reg++) {
        if (!places[reg].is_special() && places[reg].units > 1)
          require(preserved(reg) == all_of(info.subregs(reg), preserved), llvm.name(reg) + " differs from its halves");
        else if (preserved(reg))
          members.push_back(reg);
      }
      table.row(StringRef(name).lower(), runs(members));
    }
  }
};

int main() {
  Backend llvm;
  Registers registers(llvm);
  registers.write_specials();
  registers.write_families();
  registers.write_classes();
  registers.write_sub_registers();
  registers.write_masks();
}
