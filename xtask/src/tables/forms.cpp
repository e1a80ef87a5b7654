// Writes the tables of assembly's syntax. core/src/target/syntax explains their columns.
#include "images.h"
#include "pseudos.h"
#include "shapes.h"

using namespace llvm;

// Exported by LLVM's libraries, but declared in no installed header.
namespace llvm::AMDGPU {
bool isGFX8Plus(const MCSubtargetInfo &),  isGFX9Plus(const MCSubtargetInfo &),
    isPermlane16(unsigned), supportsScaleOffset(const MCInstrInfo &, unsigned),
    isDPALU_DPP(const MCInstrDesc &, const MCInstrInfo &, const MCSubtargetInfo &);
}

const std::pair<const char *, const char *> ENDINGS[] = {
    {"_e64_dpp", "E64Dpp"}, {"_e64", "E64"}, {"_e32", "E32"}, {"_dpp", "Dpp"}, {"_sdwa", "Sdwa"}};

// A mnemonic without its ending, and the name of the ending.
std::pair<StringRef, const char *> split_ending(StringRef mnemonic) {
  for (auto [text, name] : ENDINGS)
    if (mnemonic.consume_back(text))
      return {mnemonic, name};
  return {mnemonic, "None"};
}

struct Form {
  unsigned opcode;
  std::string slots, traits;
  DialectSet dialects;
};

class Generator {
  Backend backend;
  const MCInstrInfo &opcodes = *backend.machine->getMCInstrInfo();
  std::vector<Entry> entries;
  std::vector<Variant> variants;
  Classes classes;
  std::map<std::string, std::unique_ptr<Assembler>> hosts;
  std::vector<Dialect> dialects;
  Pseudos pseudos{opcodes};
  Pool sets{"dialect_sets", "dialects"};

  bool has(unsigned opcode, TargetFlag flag) const { return opcodes.get(opcode).TSFlags >> flag & 1; }

  size_t number_of(const DialectSet &set) {
    std::vector<std::string> members;
    for (size_t dialect = 0; dialect < set.size(); dialect++)
      if (set[dialect])
        members.push_back(utostr(dialect));
    return sets.add({list(members)});
  }

  Assembler &host(const std::string &gpu) {
    if (!hosts.count(gpu)) {
      auto [name, features] = StringRef(gpu).split(' ');
      const TargetMachine &machine = *backend.machine;
      auto *subtarget = machine.getTarget().createMCSubtargetInfo(machine.getTargetTriple(), name, features);
      hosts[gpu] = std::make_unique<Assembler>(backend, *subtarget);
    }
    return *hosts[gpu];
  }

  void read_entries() {
    std::set<std::tuple<uint16_t, uint16_t, uint16_t, std::vector<uint16_t>>> seen;
    // A dual instruction gets its longer encoding only if the shorter cannot hold it.
    for (bool is_vopd3 : {false, true})
      for (int variant = 0; variant < VARIANT_COUNT; variant++)
        for (const Entry &entry : match_table(variant)) {
          // The assembler takes an ending off before it looks a mnemonic up.
          bool is_reachable = split_ending(entry.mnemonic()).first == entry.mnemonic();
          // An alias is in every table. It counts where an ending can select it, or else in the first.
          auto identity = std::tuple(entry.name, entry.opcode, entry.features, entry.operands().vec());
          if (is_reachable && has(entry.opcode, IS_VOPD3) == is_vopd3 &&
              (seen.insert(identity).second || StringRef(ending_of(entry.opcode, Variant(variant))) != "None")) {
            entries.push_back(entry);
            variants.push_back(Variant(variant));
          }
        }
  }

  // Returns the classes that are left, which take registers and numbers.
  std::set<uint16_t> name_classes() {
    std::vector<NamedClass> candidates;
    for (auto [name, roles, gpu, statement, from_end] : NAMED_SAMPLES) {
      auto [mnemonic, operands] = StringRef(statement).split(' ');
      auto parsed = host(gpu).parse(mnemonic, operands.str());
      require(!parsed.empty(), Twine("samples.h: cannot parse ") + statement);
      candidates.push_back({name, roles, parsed.rbegin()[from_end]});
    }
    Assembler &assembler = host("gfx900");
    std::set<std::string> words{"::", "[", "]"};
    std::set<uint16_t> ids, values;
    for (const Entry &entry : entries) {
      ids.insert(entry.operands().begin(), entry.operands().end());
      StringRef name = opcodes.getName(entry.opcode);
      if (entry.mnemonic().starts_with("v_dual_"))
        words.insert(entry.mnemonic().str());
      if (StringRef second = name.split("_X_").second; name.starts_with("V_DUAL_"))
        for (; second.contains('_'); second = second.rsplit('_').first)
          words.insert("v_dual_" + split_ending(second).first.lower());
    }
    words.insert({"v_dual_add_nc_u32", "v_dual_sub_nc_u32", "v_dual_bitop2_b32"});
    for (const std::string &word : words)
      candidates.push_back({"=" + word, "", assembler.parse(word, "").front()});

    Parsed vgpr = assembler.parse("s_nop", "v0").back();
    auto sample = [&](StringRef name) { return find_if(candidates, [&](auto &it) { return it.name == name; })->sample; };
    for (uint16_t id : ids) {
      if (assembler.takes(id, {}))
        classes.optional.insert(id);
      // A class for any number takes every modifier too, and the sources of an export take `off`.
      auto found = find_if(candidates, [&](auto &it) { return assembler.takes(id, it.sample); });
      if (found == candidates.end() || assembler.takes(id, vgpr) ||
          (assembler.takes(id, sample("Clamp")) && assembler.takes(id, sample("Omod"))))
        values.insert(id);
      else if (found->name == "ReturnPolicy" && assembler.takes(id, sample("NoReturnPolicy")))
        classes.named[id] = {"Policy", found->roles, found->sample};
      else
        classes.named[id] = *found;
    }
    return values;
  }

  // Classes that take the same operands in every dialect get one number.
  void write_classes(const std::set<uint16_t> &ids) {
    Table table("operand_classes", "class, dialect set, register widths, kinds of operand");
    std::map<std::map<std::string, unsigned long long>, size_t> numbers;
    for (uint16_t id : ids) {
      std::map<std::string, unsigned long long> rows;
      for (auto [number, dialect] : enumerate(dialects))
        if (const OperandClass &taken = dialect.classes.at(id); !taken.kinds.empty())
          rows[list(taken.widths) + "\t" + list(taken.kinds)] |= 1ull << number;
      require(!rows.empty(), "samples.h: no sample fits the class " + Twine(id));
      auto [place, is_new] = numbers.try_emplace(rows, numbers.size());
      classes.values[id] = place->second;
      if (is_new)
        for (auto &[cells, set] : rows)
          table.row(place->second, number_of(set), cells);
    }
  }

  // The ending with which the text may ask for this form.
  const char *ending_of(unsigned opcode, Variant variant) const {
    switch (variant) {
    case DEFAULT:
      return has(opcode, IS_VOP3) ? "None" : "E32";
    case VOP3:
      return has(opcode, IS_VOP3) ? "E64" : "None";
    case DPP:
      return has(opcode, IS_DPP) ? "Dpp" : "None";
    case VOP3_DPP:
      return has(opcode, IS_DPP) && has(opcode, IS_VOP3) ? "E64Dpp" : "None";
    default:
      return has(opcode, IS_SDWA) ? "Sdwa" : "None";
    }
  }

  std::string traits_of(size_t index, unsigned pseudo, const Shape &shape, const Dialect &dialect) const {
    const Entry &entry = entries[index];
    const MCInstrDesc &description = opcodes.get(entry.opcode);
    const MCSubtargetInfo &subtarget = dialect.assembler->subtarget;
    StringRef name = opcodes.getName(entry.opcode);
    std::string text = dialect.assembler->print(shape.inst);
    auto [printed, printed_ending] = split_ending(StringRef(text).split(' ').first);
    std::vector<std::string> flags;
    auto flag = [&](const char *word, bool holds) {
      if (holds)
        flags.push_back(word);
    };
    int modifiers = shape.index_of("Src0Modifiers");
    flag("Alias", printed != entry.mnemonic());
    flag("Vopd3", has(entry.opcode, IS_VOPD3));
    flag("IntegerClamp", has(entry.opcode, HAS_INT_CLAMP));
    flag("HighByDefault", modifiers >= 0 && shape.inst.getOperand(modifiers).getImm() & OP_SEL_HI);
    flag("Reversed", name.starts_with("V_") && name.contains("REV_") && !name.contains("BFREV"));
    flag("Permlane", AMDGPU::isPermlane16(entry.opcode));
    flag("ScalesOffset", AMDGPU::supportsScaleOffset(opcodes, entry.opcode));
    flag("DoubleDpp", has(entry.opcode, IS_DPP) && AMDGPU::isDPALU_DPP(description, opcodes, subtarget));
    flag("SizedByFormat", name.contains("F8F6F4"));
    if (pseudos.halves.count(pseudo) && AMDGPU::isGFX11Plus(subtarget))
      flags.push_back(pseudos.halves.at(pseudo));
    const auto *image = AMDGPU::getMIMGBaseOpcode(entry.opcode);
    if (image) {
      flag("Coordinates", image->coordinates);
      flag("Lod", image->lod);
      flag("Gradients", image->gradients);
      flag("G16", image->g16);
      flag("A16", image->a16);
    }
    return join_items("\t", utostr(description.getSize()), ending_of(entry.opcode, variants[index]), printed_ending,
                      utostr(image ? image->extra_arguments : 0), list(flags));
  }

  // Joins a form to an equal one above it, unless that changes the order in which some dialect tries them.
  static void add(std::vector<Form> &forms, const Form &form) {
    for (Form &known : reverse(forms)) {
      if (known.opcode == form.opcode && known.slots == form.slots && known.traits == form.traits) {
        known.dialects |= form.dialects;
        return;
      }
      if ((known.dialects & form.dialects).any())
        break;
    }
    forms.push_back(form);
  }

  void add_entry(size_t index, std::vector<Form> &forms) {
    const Entry &entry = entries[index];
    // Within a generation, LLVM converts and prints an entry alike on every GPU.
    std::map<std::array<bool, 4>, DialectSet> generations;
    for (auto [number, dialect] : enumerate(dialects)) {
      auto can_be_filled = [&](uint16_t id) { return classes.named.count(id) || !dialect.classes.at(id).kinds.empty(); };
      const MCSubtargetInfo &subtarget = dialect.assembler->subtarget;
      bool is_reachable = dialect.has_entry[index] && !dialect.aliases.count(entry.mnemonic().str());
      bool is_double_dpp = AMDGPU::isDPALU_DPP(opcodes.get(entry.opcode), opcodes, subtarget);
      if (is_reachable && all_of(entry.operands(), can_be_filled))
        generations[{AMDGPU::isGFX8Plus(subtarget), AMDGPU::isGFX9Plus(subtarget), AMDGPU::isGFX11Plus(subtarget),
                     is_double_dpp}]
            .set(number);
    }
    for (auto [generation, set] : generations) {
      Dialect &dialect = dialects[countr_zero(set.to_ullong())];
      unsigned pseudo = pseudos.of(entry.opcode, AMDGPU::isGFX9Plus(dialect.assembler->subtarget));
      // gfx1250 refuses a dual instruction that would suit its other encoding better.
      bool is_dual = entry.mnemonic().starts_with("v_dual_");
      Shape shape(opcodes, classes, dialect, is_dual ? host("gfx1100") : *dialect.assembler, entry, pseudo);
      add(forms, {pseudo, list(shape.slots()), traits_of(index, pseudo, shape, dialect), set});
    }
  }

  void write_forms() {
    std::map<StringRef, std::vector<Form>> mnemonics;
    for (size_t index = 0; index < entries.size(); index++)
      add_entry(index, mnemonics[entries[index].mnemonic()]);
    Pool shapes("shapes", "slots");
    Pool traits("traits", "size, ending that selects it, ending that is printed, extra image addresses, flags");
    Table table("forms", "mnemonic, dialect set, shape, traits, opcode; in the order in which they are tried");
    for (auto &[mnemonic, forms] : mnemonics)
      for (const Form &form : forms)
        table.row(mnemonic.str(), number_of(form.dialects), shapes.add({form.slots}), traits.add({form.traits}),
                  opcodes.getName(form.opcode).str());
  }

  void write_names() {
    std::map<std::string, DialectSet> aliases, names, other_names;
    for (auto [number, dialect] : enumerate(dialects)) {
      for (auto &[alias, mnemonic] : dialect.aliases)
        aliases[alias + "\t" + mnemonic].set(number);
      for (const std::string &row : dialect.names)
        names[row].set(number);
      for (const std::string &row : dialect.other_names)
        other_names[row].set(number);
    }
    Table alias_table("aliases", "alias, mnemonic, dialect set");
    for (auto &[row, set] : aliases)
      alias_table.row(row, number_of(set));
    Table name_table("operand_names", "group, name, value, dialect set; a value is printed by its first name");
    for (const auto &rows : {names, other_names})
      for (auto &[row, set] : rows)
        name_table.row(row, number_of(set));
  }

public:
  void run() {
    read_entries();
    std::set<uint16_t> values = name_classes();
    dialects = probe_dialects(backend, entries, values);
    write_classes(values);
    write_forms();
    write_names();
    pseudos.write_synonyms();
  }
};

int main() { Generator().run(); }
