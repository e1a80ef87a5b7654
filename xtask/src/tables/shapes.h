// Describes the operands of one row of the match table. core/src/target/syntax/slot.rs explains the words.
//
// Sample operands are converted to an instruction, and again with one of them changed: the operand of the instruction
// that changes belongs to that slot. How a slot is printed is found in the same way.
#pragma once

#include "dialects.h"
#include "roles.h"

// By LLVM's operand type, from the first of the target's own. SIDefines.h, which numbers them, is not installed.
inline const char *const SOURCE_FORMATS[] = {
    "B32", "I64", "I16", "F32", "F64", "Bf16", "F16", "PackedBf16", "PackedF16", "SplatF16", "PackedI16", "NoInlineF16",
    "B32", "F32",
    // Those that take no literal.
    "I16", "B32", "I64", "Bf16", "F16", "F32", "F64", "PackedI16", "PackedBf16", "PackedF16", "B32",
    "Literal32", "Literal16", "Literal64", "B32", "F32", "F64"};

// The bits of a source's modifiers.
enum SourceBit { NEG = 1, ABS = 2, OP_SEL = 4, OP_SEL_HI = 8, SEXT = 16 };

// The modifiers that list a bit for each source.
struct BitList {
  const char *name, *printed;
  int bit;
};
inline const BitList BIT_LISTS[] = {
    {"OpSel", " op_sel:[", OP_SEL}, {"OpSelHi", " op_sel_hi:[", OP_SEL_HI}, {"NegLo", " neg_lo:[", NEG}, {"NegHi", " neg_hi:[", ABS}};

// A class that takes a word or an operand with a syntax of its own.
struct NamedClass {
  std::string name, roles;
  Parsed sample;
};

struct Classes {
  std::map<uint16_t, NamedClass> named;
  std::set<uint16_t> optional;
  // The classes that take registers and numbers, each with its number in operand_classes.tsv.
  std::map<uint16_t, size_t> values;
};

class Shape {
  const llvm::MCInstrInfo &opcodes;
  const Classes &classes;
  Dialect &dialect;
  Assembler &converter;
  const Entry &entry;
  unsigned pseudo;
  // By slot. Optional modifiers are left out.
  std::vector<Parsed> samples;

  llvm::MCInst convert(std::vector<Parsed> operands) const {
    llvm::erase(operands, nullptr);
    llvm::MCInst inst;
    require(converter.match(entry, operands, inst), "cannot convert " + opcodes.getName(entry.opcode));
    // The assembler leaves out some operands at the end that it does not encode.
    while (inst.size() < opcodes.get(entry.opcode).getNumOperands())
      inst.addOperand(llvm::MCOperand::createImm(0));
    return inst;
  }

  std::string print_with(const std::map<int, int64_t> &immediates) const {
    llvm::MCInst changed = inst;
    for (auto [index, value] : immediates)
      changed.getOperand(index) = llvm::MCOperand::createImm(value);
    return dialect.assembler->print(changed);
  }

  // The operand that a slot fills, or -1 for one that is implicit.
  int operand_of(size_t slot) const {
    const auto &taken = dialect.classes.at(entry.classes[slot]).samples;
    if (taken.size() < 2)
      return -1;
    std::vector<Parsed> operands = samples;
    operands[slot] = taken[1];
    llvm::MCInst other = convert(operands);
    auto value = [](const llvm::MCOperand &it) { return it.isReg() ? int64_t(it.getReg().id()) : it.getImm(); };
    for (unsigned index = 0; index < inst.size(); index++)
      if (value(inst.getOperand(index)) != value(other.getOperand(index)))
        return index;
    return -1;
  }

  std::string format_of(int index) const {
    const llvm::MCOperandInfo &operand = opcodes.get(entry.opcode).operands()[index];
    if (unsigned type = operand.OperandType - llvm::MCOI::OPERAND_FIRST_TARGET; type < std::size(SOURCE_FORMATS))
      return SOURCE_FORMATS[type];
    if (operand.OperandType == llvm::MCOI::OPERAND_PCREL)
      return "Label";
    if (inst.getOperand(index).isReg())
      return "Number";
    std::string negative = print_with({{index, -2}});
    for (auto [format, text] : {std::pair("Hex32", "0xfffffffe"), {"Hex16", "0xfffe"}, {"SignedHex", "-0x2"}})
      if (llvm::StringRef(negative).contains(text))
        return format;
    return llvm::StringRef(print_with({{index, 0x77}})).contains("0x77") ? "Number" : "Decimal";
  }

  std::string wrappers_of(int index) const {
    int modifiers = index_of(role_of(entry.opcode, index) + "Modifiers");
    if (modifiers >= 0 && llvm::StringRef(print_with({{modifiers, ABS}})).contains('|'))
      return "Float";
    return modifiers >= 0 && llvm::StringRef(print_with({{modifiers, SEXT}})).contains("sext(") ? "Integer" : "None";
  }

  // For each element of the printed list: the number of its source, `d` for the result, or a fixed `y` or `n`.
  std::string elements_of(const BitList &list) const {
    auto elements = [&](const std::map<int, int64_t> &modifiers) {
      std::string text = print_with(modifiers);
      std::string bits = llvm::StringRef(text).split(list.printed).second.split(']').first.str();
      llvm::erase(bits, ',');
      return bits;
    };
    std::map<int, int64_t> modifiers;
    std::map<char, std::pair<int, int>> places;
    for (char source : {'0', '1', '2'})
      if (int index = index_of(std::string("Src") + source + "Modifiers"); index >= 0) {
        modifiers[index] = list.bit == OP_SEL ? OP_SEL | OP_SEL_HI : list.bit;
        places[source] = {index, list.bit};
      }
    if (list.bit == OP_SEL && places.count('0'))
      places['d'] = {places['0'].first, OP_SEL_HI};
    if (elements(modifiers).empty())
      for (auto &[index, bits] : modifiers)
        bits = 0;
    std::string base = elements(modifiers), found;
    for (char bit : base)
      found += bit == '1' ? 'y' : 'n';
    for (auto [name, place] : places) {
      auto changed = modifiers;
      changed[place.first] ^= place.second;
      std::string other = elements(changed);
      // A list that has only its defaults is not printed.
      if (other.empty() && !base.empty())
        other.assign(base.size(), list.bit == OP_SEL_HI && base.find('0') != base.npos ? '1' : '0');
      for (size_t element = 0; element < base.size(); element++)
        if (base[element] != other[element])
          found[element] = name;
    }
    return found;
  }

  std::string value_slot(size_t slot) const {
    std::string word = llvm::utostr(classes.values.at(entry.classes[slot]));
    int index = operand_of(slot);
    if (index < 0)
      return word + ":-:Number:None";
    // Some encoded opcodes do not name their operands, and have them in the order of the pseudo.
    std::string role = role_of(entry.opcode, index);
    int own = role == "-" || index_of(role, pseudo) < 0 ? index : index_of(role, pseudo);
    std::string position = llvm::utostr(own);
    for (auto [name, text] : PRINTED_SAMPLES)
      if (entry.operands().size() == 1 && inst.getOperand(index).isImm() &&
          llvm::StringRef(print_with({{index, 1}})).contains(text))
        return name + (":" + position);
    return word + ":" + position + ":" + format_of(index) + ":" + wrappers_of(index);
  }

  std::string named_slot(const NamedClass &named) const {
    if (named.name[0] == '=')
      return named.name;
    int position = -1;
    for (llvm::StringRef role : llvm::reverse(llvm::to_vector(llvm::split(named.roles, ' '))))
      if (index_of(role, pseudo) >= 0)
        position = index_of(role, pseudo);
    // No pseudo has `fi`, so it follows the declared operands. The short interpolations do not name theirs.
    const std::map<std::string, int> FROM_END{{"Fi", 0}, {"Channel", 1}, {"Attribute", 2}, {"Parameter", 3}};
    if (position < 0 && FROM_END.count(named.name))
      position = opcodes.get(pseudo).getNumOperands() - FROM_END.at(named.name);
    std::string word = named.name + ":" + (position < 0 ? "-" : llvm::utostr(position));
    for (const BitList &list : BIT_LISTS)
      if (named.name == list.name)
        word += ":" + elements_of(list);
    return word;
  }

public:
  llvm::MCInst inst;

  Shape(const llvm::MCInstrInfo &opcodes, const Classes &classes, Dialect &dialect, Assembler &converter,
        const Entry &entry, unsigned pseudo)
      : opcodes(opcodes), classes(classes), dialect(dialect), converter(converter), entry(entry), pseudo(pseudo) {
    for (uint16_t id : entry.operands()) {
      if (classes.values.count(id))
        samples.push_back(dialect.classes.at(id).samples.front());
      else
        samples.push_back(classes.optional.count(id) ? nullptr : classes.named.at(id).sample);
    }
    inst = convert(samples);
  }

  std::string role_of(unsigned opcode, int index) const {
    static const auto roles = role_names(opcodes);
    return roles.at(llvm::AMDGPU::getOperandIdxName(opcode, index));
  }

  int index_of(llvm::StringRef role, std::optional<unsigned> opcode = {}) const {
    for (unsigned index = 0; index < opcodes.get(opcode.value_or(entry.opcode)).getNumOperands(); index++)
      if (role_of(opcode.value_or(entry.opcode), index) == role)
        return index;
    return -1;
  }

  std::vector<std::string> slots() const {
    std::vector<std::string> words;
    for (auto [slot, id] : llvm::enumerate(entry.operands())) {
      std::string word = classes.values.count(id) ? value_slot(slot) : named_slot(classes.named.at(id));
      words.push_back((classes.optional.count(id) ? "?" : "") + word);
    }
    return words;
  }
};
