// Writes mnemonics.tsv: how assembly spells each opcode. core/src/target/mnemonics.rs explains the columns.
//
// LLVM has no table of this, so its printer is probed. An instruction is printed, and printed again with one
// operand changed: the field that changes belongs to that operand.

#include "query.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"

// Exported by LLVM's libraries, but in no installed header.
namespace llvm::AMDGPU {
enum class OpName : uint8_t;
struct True16D16Info {
  unsigned pseudo, high, low;
};
OpName getOperandIdxName(uint16_t opcode, int16_t index);
int16_t getNamedOperandIdx(uint16_t opcode, OpName name);
int getMCOpcode(uint16_t opcode, unsigned encoding);
const True16D16Info *getT16D16Helper(unsigned opcode);
} // namespace llvm::AMDGPU

using namespace llvm;

// A GPU that is asked: the letter of its family, LLVM's encodings in the order in which they are tried, and the
// endings of its image opcodes, which have no pseudo.
struct Probe {
  char family;
  const char *gpu;
  std::vector<unsigned> encodings;
  std::vector<StringRef> image_endings;
};

const Probe PROBES[] = {
    {'6', "gfx700", {0}, {"", "si"}},
    {'8', "gfx803", {4, 1, 2}, {"", "vi"}},
    {'9', "gfx900", {5, 1, 3}, {"", "vi"}},
    {'9', "gfx90a", {8}, {"gfx90a"}},
    {'9', "gfx950", {9}, {}},
    {'a', "gfx1030", {6, 7}, {"gfx10"}},
    {'b', "gfx1100", {10}, {"gfx11"}},
    {'c', "gfx1201", {11}, {"gfx12"}},
    {'d', "gfx1250", {12, 11}, {}},
};

// Spellings that the assembler takes but no GPU's printer writes, and the halves of dual instructions that have no
// plain form of their name.
const std::pair<const char *, const char *> ALIASES[] = {
    {"ds_load_b128_tr_b16", "ds_load_tr16_b128"},   {"ds_load_b64_tr_b4", "ds_load_tr4_b64"},
    {"ds_load_b64_tr_b8", "ds_load_tr8_b64"},       {"ds_load_b96_tr_b6", "ds_load_tr6_b96"},
    {"global_load_b128_tr_b16", "global_load_tr16_b128"}, {"global_load_b64_tr_b4", "global_load_tr4_b64"},
    {"global_load_b64_tr_b8", "global_load_tr8_b64"}, {"global_load_b96_tr_b6", "global_load_tr6_b96"},
    {"v_accvgpr_read", "v_accvgpr_read_b32"},       {"v_accvgpr_write", "v_accvgpr_write_b32"},
    {"v_bitop2_b32", "v_bitop3_b32"},               {"v_dot2acc_f32_bf16", "v_dot2c_f32_bf16"},
};

struct Printed {
  std::string mnemonic;
  // The first word of each field between commas.
  std::vector<std::string> fields;
  // Modifiers without a value, such as `offen`.
  std::vector<std::string> words;
};

Printed split(StringRef text) {
  auto [mnemonic, rest] = text.trim().split(' ');
  Printed printed{mnemonic.str()};
  std::string word;
  int depth = 0;
  bool first = true, in_comment = false;
  for (char c : rest.str() + " ") {
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (depth > 0 || (c != ' ' && c != ',')) {
      word += c;
      continue;
    }
    in_comment |= StringRef(word).contains("/*") && !StringRef(word).ends_with("*/");
    if (!word.empty() && !in_comment && word.find(':') >= word.find('['))
      (std::exchange(first, false) ? printed.fields : printed.words).push_back(word);
    in_comment &= !StringRef(word).ends_with("*/");
    first |= c == ',' && !in_comment;
    word.clear();
  }
  return printed;
}

struct Spelling {
  unsigned opcode;
  std::string fields, words, families;
  // All that the text shows of it: the kind of each field, the words, and whether it has a result.
  std::string shape;
};

std::map<std::string, std::vector<Spelling>> spellings;

// Of the opcodes that look alike in a family's text, the first stands for all.
void record(const std::string &mnemonic, const Spelling &spelling) {
  std::vector<Spelling> &row = spellings[mnemonic];
  for (Spelling &known : row)
    if (known.shape == spelling.shape && is_contained(known.families, spelling.families[0]))
      return;
  for (Spelling &known : row)
    if (known.opcode == spelling.opcode && known.fields == spelling.fields && known.words == spelling.words)
      return known.families.push_back(spelling.families[0]);
  row.push_back(spelling);
}

class Prober {
  const Probe &probe;
  Backend backend{probe.gpu};
  const MCInstrInfo &opcodes = *backend.instructions;
  std::unique_ptr<MCInstPrinter> printer{backend.machine->getTarget().createMCInstPrinter(
      backend.machine->getTargetTriple(), 0, *backend.machine->getMCAsmInfo(), opcodes, *backend.registers)};
  // The memory instructions that touch half a register.
  std::map<unsigned, const char *> halves;

  Printed print(const MCInst &inst, bool is_export) {
    std::string text;
    raw_string_ostream stream(text);
    printer->printInst(&inst, 0, "", *backend.subtarget, stream);
    Printed printed = split(text);
    if (is_export) { // No comma follows its target.
      printed.fields[0] = printed.words[0];
      printed.words.erase(printed.words.begin());
    }
    return printed;
  }

  const MCRegisterClass *class_of(const MCOperandInfo &operand) {
    int id = opcodes.getOpRegClassID(operand, backend.subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo));
    return id < 0 ? nullptr : backend.registers->getRegClass(id)->MC;
  }

  // The operand of `pseudo` that stands for operand `index` of `real`.
  int counterpart(unsigned real, int index, unsigned pseudo) {
    AMDGPU::OpName name = AMDGPU::getOperandIdxName(real, index);
    if (AMDGPU::getNamedOperandIdx(real, name) == index && AMDGPU::getNamedOperandIdx(pseudo, name) >= 0)
      return AMDGPU::getNamedOperandIdx(pseudo, name);
    return index < int(opcodes.get(pseudo).getNumOperands()) ? index : -1;
  }

  // What `real` prints, and for each field the operand of `pseudo` that it shows, or -1.
  std::pair<Printed, std::vector<int>> observe(unsigned pseudo, unsigned real) {
    bool is_export = opcodes.getName(pseudo).starts_with("EXP");
    auto operands = opcodes.get(real).operands();
    MCInst inst;
    inst.setOpcode(real);
    for (const MCOperandInfo &operand : operands) {
      const MCRegisterClass *registers = class_of(operand);
      // An export prints only the sources that its last operand enables.
      int number = is_export && &operand == &operands.back() ? 15 : 0;
      inst.addOperand(registers ? MCOperand::createReg(registers->getRegister(0)) : MCOperand::createImm(number));
    }
    Printed base = print(inst, is_export);
    std::vector<int> shown(base.fields.size(), -1);
    // Registers come first, because a modifier such as `neg` changes their fields too.
    for (bool registers_turn : {true, false})
      for (unsigned index = 0; index < operands.size(); index++) {
        const MCRegisterClass *registers = class_of(operands[index]);
        if (bool(registers) != registers_turn)
          continue;
        MCInst changed = inst;
        changed.getOperand(index) = registers ? MCOperand::createReg(registers->getRegister(registers->getNumRegs() > 1))
                                              : MCOperand::createImm(operands.size() == 1 ? 0x7fff : 1);
        Printed other = print(changed, is_export);
        for (unsigned field = 0; field < shown.size() && other.fields.size() == shown.size(); field++)
          if (shown[field] < 0 && other.fields[field] != base.fields[field])
            shown[field] = counterpart(real, index, pseudo);
      }
    return {base, shown};
  }

  void add(unsigned pseudo, unsigned real) {
    auto [printed, shown] = observe(pseudo, real);
    const MCInstrDesc &description = opcodes.get(pseudo);
    std::vector<std::string> fields, words = printed.words;
    std::string shape = description.getNumDefs() ? "=" : "";
    for (auto [text, operand] : zip(printed.fields, shown)) {
      if (operand < 0 && (text == "gds" || text == "lds")) {
        words.push_back(text);
        continue;
      }
      fields.push_back(operand >= 0 ? std::to_string(operand) : text == "off" ? "off" : "_");
      shape += operand < 0 ? fields.back() : class_of(description.operands()[operand]) ? "r" : "i";
    }
    erase_if(words, [](StringRef word) {
      return !is_contained({"addr64", "done", "idxen", "lds", "offen", "row_en", "tfe"}, word);
    });
    StringRef mnemonic = printed.mnemonic;
    for (StringRef ending : {"_dpp", "_sdwa", "_e32", "_e64"})
      if (mnemonic.consume_back(ending))
        words.push_back(ending.drop_front().str());
    if (halves.count(pseudo) && probe.family >= 'b')
      words.push_back(halves[pseudo]);

    Spelling spelling{pseudo, list(fields), list(words), std::string(1, probe.family), shape + list(words)};
    record(mnemonic.str(), spelling);
    // Matrix instructions once had no underscore before their last type, and those names are still accepted.
    StringRef name = opcodes.getName(pseudo).split("_e64").first;
    if ((name.starts_with("V_MFMA_") || name.starts_with("V_SMFMAC_")) && name.upper() == name) {
      record(name.lower(), spelling);
      std::string joined = name.split("_1K").first.lower();
      size_t type = joined.find('_', joined.find('x'));
      record(type == std::string::npos ? joined : joined.erase(type, 1), spelling);
    }
  }

  bool is_left_out(StringRef name) {
    // gfx8 shares its encoding with gfx9, which added two segments. gfx11 reused the names of the interpolations.
    return name.starts_with("V_DUAL_") || name.ends_with("_pad_s_nop") || name.contains("_nsa_") ||
           ((name.starts_with("GLOBAL_") || name.starts_with("SCRATCH_")) && probe.family < '9') ||
           (name.starts_with("V_INTERP_") && name.contains("_inreg") != (probe.family >= 'b'));
  }

public:
  explicit Prober(const Probe &probe) : probe(probe) {}

  void run() {
    std::vector<std::pair<StringRef, unsigned>> order;
    for (unsigned opcode = 0; opcode < opcodes.getNumOpcodes(); opcode++) {
      if (!is_left_out(opcodes.getName(opcode)))
        order.emplace_back(opcodes.getName(opcode), opcode);
      if (const AMDGPU::True16D16Info *info = AMDGPU::getT16D16Helper(opcode))
        halves[info->low] = "lo16", halves[info->high] = "hi16";
    }
    // The plainest name first, but from gfx9 on the LDS opcodes that do not read M0.
    auto rank = [&](StringRef name) { return name.ends_with("_gfx9") && probe.family >= '9' ? 0 : name.size(); };
    stable_sort(order, [&](auto &a, auto &b) { return rank(a.first) < rank(b.first); });
    for (auto [name, opcode] : order) {
      StringRef ending = name.rsplit('_').second;
      if (name.starts_with("IMAGE_") ? is_contained(probe.image_endings, ending.starts_with("V") ? "" : ending)
                                     : name == "V_ILLEGAL" && probe.family >= 'a')
        add(opcode, opcode);
      for (unsigned encoding : probe.encodings)
        if (int real = AMDGPU::getMCOpcode(opcode, encoding); real >= 0 && real != 0xffff) {
          add(opcode, real);
          break;
        }
    }
  }
};

int main() {
  for (const Probe &probe : PROBES)
    Prober(probe).run();
  for (auto [alias, mnemonic] : ALIASES) {
    require(spellings.count(mnemonic), Twine("no mnemonic ") + mnemonic);
    spellings.emplace(alias, spellings[mnemonic]);
  }
  Backend backend;
  Table table("mnemonics", "mnemonic, families, fields, words, opcode");
  for (auto &[mnemonic, row] : spellings)
    for (Spelling &spelling : row)
      table.row(mnemonic, spelling.families, spelling.fields, spelling.words,
                backend.instructions->getName(spelling.opcode).str());
}
