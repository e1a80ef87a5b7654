// Dialects: the groups of GPUs and modes for which the assembler takes the same text.
#pragma once

#include "assembler.h"
#include "samples.h"

#include <bitset>
#include <set>

// Exported by LLVM's libraries, but declared in no installed header.
namespace llvm::AMDGPU {
bool isGFX10Plus(const MCSubtargetInfo &), isGFX11Plus(const MCSubtargetInfo &);
namespace Hwreg {
int64_t getHwregId(StringRef, const MCSubtargetInfo &);
StringRef getHwreg(uint64_t, const MCSubtargetInfo &);
} // namespace Hwreg
namespace SendMsg {
StringRef getMsgName(uint64_t, const MCSubtargetInfo &), getMsgOpName(int64_t, uint64_t, const MCSubtargetInfo &);
}
namespace Exp {
bool getTgtName(unsigned, StringRef &, int &), isSupportedTgtId(unsigned, const MCSubtargetInfo &);
}
namespace MTBUFFormat {
StringRef getDfmtName(unsigned), getNfmtName(unsigned, const MCSubtargetInfo &),
    getUnifiedFormatName(unsigned, const MCSubtargetInfo &);
}
} // namespace llvm::AMDGPU

using DialectSet = std::bitset<64>;

struct OperandClass {
  std::vector<std::string> widths, kinds;
  // Those of the samples that it takes.
  std::vector<Parsed> samples;
};

// What an assembler answers. Two with the same answers speak one dialect.
struct Dialect {
  std::unique_ptr<Assembler> assembler;
  std::vector<bool> has_entry;
  std::map<uint16_t, OperandClass> classes;
  std::map<std::string, std::string> aliases;
  // Rows of group, name and value. The name that is printed for a value comes before its other names.
  std::vector<std::string> names, other_names;

  void probe_classes(const std::set<uint16_t> &ids) {
    struct Sample {
      std::string kind;
      unsigned width;
      Parsed operand;
    };
    std::vector<Sample> samples;
    auto add = [&](const char *kind, unsigned width, const std::string &text) {
      if (auto parsed = assembler->parse("s_nop", text); parsed.size() == 2)
        samples.push_back({kind, width, parsed[1]});
    };
    const unsigned SECOND_SAMPLE = 16;
    for (auto [kind, prefix, first, suffix] : REGISTER_SAMPLES)
      for (unsigned width : WIDTHS)
        for (unsigned start : {first, first + SECOND_SAMPLE})
          add(kind, width, prefix + ("[" + llvm::utostr(start) + ":" + llvm::utostr(start + width - 1) + "]") + suffix);
    for (auto [kind, text] : VALUE_SAMPLES)
      add(kind, 0, text);
    if (auto parsed = assembler->parse("exp", "mrt0 off"); !parsed.empty())
      samples.push_back({"Off", 0, parsed.back()});

    auto note = [](std::vector<std::string> &words, const std::string &word) {
      if (!llvm::is_contained(words, word))
        words.push_back(word);
    };
    for (uint16_t id : ids) {
      OperandClass &taken = classes[id];
      for (const Sample &sample : samples) {
        if (!assembler->takes(id, sample.operand))
          continue;
        taken.samples.push_back(sample.operand);
        note(taken.kinds, sample.kind);
        if (sample.width)
          note(taken.widths, llvm::utostr(sample.width));
      }
    }
  }

  void probe_names(const std::set<std::string> &hardware_registers) {
    using namespace llvm;
    using namespace llvm::AMDGPU;
    const MCSubtargetInfo &subtarget = assembler->subtarget;
    auto row = [](const char *group, StringRef name, unsigned value) {
      return (group + ("\t" + name) + "\t" + Twine(value)).str();
    };
    auto add = [&](const char *group, unsigned count, auto name_of) {
      for (unsigned value = 0; value < count; value++)
        if (std::string name(name_of(value)); !name.empty())
          names.push_back(row(group, name, value));
    };
    const unsigned GS = 2, SYSMSG = 15;
    add("HardwareRegister", 64, [&](unsigned id) { return Hwreg::getHwreg(id, subtarget); });
    add("Message", 256, [&](unsigned id) { return SendMsg::getMsgName(id, subtarget); });
    add("GeometryOperation", 8, [&](unsigned id) { return SendMsg::getMsgOpName(GS, id, subtarget); });
    add("SystemOperation", 8, [&](unsigned id) { return SendMsg::getMsgOpName(SYSMSG, id, subtarget); });
    add("DataFormat", 16, MTBUFFormat::getDfmtName);
    add("NumberFormat", 8, [&](unsigned id) { return MTBUFFormat::getNfmtName(id, subtarget); });
    if (isGFX10Plus(subtarget))
      add("UnifiedFormat", 128, [&](unsigned id) { return MTBUFFormat::getUnifiedFormatName(id, subtarget); });
    add("ExportTarget", 64, [&](unsigned id) {
      StringRef name;
      int index;
      bool exists = Exp::getTgtName(id, name, index) && Exp::isSupportedTgtId(id, subtarget);
      return exists ? name.str() + (index < 0 ? "" : utostr(index)) : "";
    });
    for (const std::string &name : hardware_registers)
      if (int64_t id = Hwreg::getHwregId(name, subtarget); id >= 0 && Hwreg::getHwreg(id, subtarget) != name)
        other_names.push_back(row("HardwareRegister", name, id));
  }

  bool answers_as(const Dialect &other) const {
    auto same_class = [&](auto &own) {
      const OperandClass &theirs = other.classes.at(own.first);
      return own.second.widths == theirs.widths && own.second.kinds == theirs.kinds;
    };
    return has_entry == other.has_entry && aliases == other.aliases && names == other.names &&
           other_names == other.other_names && llvm::all_of(classes, same_class);
  }
};

// Every name that may be an alias. LLVM keeps its aliases as code, which can be asked but not listed.
inline std::set<std::string> alias_candidates(const llvm::MCInstrInfo &opcodes, llvm::ArrayRef<Entry> entries) {
  std::set<std::string> names(std::begin(ALIAS_SAMPLES), std::end(ALIAS_SAMPLES));
  for (const Entry &entry : entries)
    names.insert(entry.mnemonic().str());
  for (unsigned opcode = 0; opcode < opcodes.getNumOpcodes(); opcode++) {
    // The lower-case parts of an opcode's name are those of its encoding.
    llvm::StringRef name = opcodes.getName(opcode).take_until(llvm::isLower).rtrim('_');
    for (; name.contains('_'); name = name.rsplit('_').first)
      names.insert(name.lower());
  }
  // Matrix instructions once had no underscores between their sizes and their types.
  for (std::string name : std::set(names))
    for (size_t type; name.find("mfma") != name.npos && (type = name.find('_', name.find('x'))) != name.npos;)
      names.insert(name.erase(type, 1));
  return names;
}

// Writes dialects.tsv, with a row for each GPU in each of its modes.
inline std::vector<Dialect> probe_dialects(const Backend &backend, llvm::ArrayRef<Entry> entries,
                                           const std::set<uint16_t> &classes) {
  using namespace llvm;
  auto subtarget_of = [&](StringRef gpu, StringRef features) {
    return backend.machine->getTarget().createMCSubtargetInfo(backend.machine->getTargetTriple(), gpu, features);
  };
  std::set<std::string> hardware_registers, aliases = alias_candidates(*backend.instructions, entries);
  for (const std::string &gpu : backend.gpus()) {
    std::unique_ptr<MCSubtargetInfo> subtarget(subtarget_of(gpu, ""));
    for (unsigned id = 0; id < 64; id++)
      if (StringRef name = AMDGPU::Hwreg::getHwreg(id, *subtarget); !name.empty())
        hardware_registers.insert(name.str());
  }

  std::vector<Dialect> dialects;
  std::map<FeatureBitset, size_t> known;
  auto number_of = [&](const MCSubtargetInfo &subtarget) {
    auto [place, is_new] = known.try_emplace(subtarget.getFeatureBits());
    if (!is_new)
      return place->second;
    Dialect dialect{std::make_unique<Assembler>(backend, subtarget)};
    for (const Entry &entry : entries)
      dialect.has_entry.push_back(dialect.assembler->has(entry));
    for (const std::string &name : aliases)
      if (StringRef meant = dialect.assembler->unaliased(name); meant != name)
        dialect.aliases[name] = meant;
    dialect.probe_classes(classes);
    dialect.probe_names(hardware_registers);
    place->second = find_if(dialects, [&](Dialect &other) { return dialect.answers_as(other); }) - dialects.begin();
    if (place->second == dialects.size())
      dialects.push_back(std::move(dialect));
    return place->second;
  };

  Table table("dialects", "GPU, dialect in wave64, in wave32, in wave64 with real-true16, in wave32 with real-true16");
  for (const std::string &gpu : backend.gpus()) {
    const MCSubtargetInfo &plain = *subtarget_of(gpu, "");
    auto number = [&](bool wave32, bool true16) {
      std::string features;
      if (AMDGPU::isGFX10Plus(plain))
        features = wave32 ? "-wavefrontsize64,+wavefrontsize32" : "-wavefrontsize32,+wavefrontsize64";
      if (AMDGPU::isGFX11Plus(plain))
        features += true16 ? ",+real-true16" : ",-real-true16";
      return number_of(*subtarget_of(gpu, features));
    };
    size_t numbers[] = {number(false, false), number(true, false), number(false, true), number(true, true)};
    table.row(gpu, numbers[0], numbers[1], numbers[2], numbers[3]);
  }
  require(dialects.size() <= DialectSet().size(), Twine(dialects.size()) + " dialects are too many for a set");
  return dialects;
}
