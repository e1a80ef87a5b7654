// LLVM's assembler for one GPU, and the table of forms that it matches against.
//
// The table, its matcher and the aliases are local to the assembler's object file. They are linked into this program all
// the same, so they are found in the program's own symbol table. The table names the class of each operand by a bare
// number. To learn what a class takes, one row of the table is overwritten with a question, and the matcher is run.
#pragma once

#include "query.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"

#include <deque>
#include <sys/mman.h>
#include <unistd.h>

extern "C" void LLVMInitializeAMDGPUAsmParser();

// The bytes of the symbol whose mangled name starts with `prefix`.
inline llvm::MutableArrayRef<char> own_symbol(llvm::StringRef prefix) {
  using namespace llvm;
  static auto program = cantFail(object::ObjectFile::createObjectFile(sys::fs::getMainExecutable(nullptr, nullptr)));
  auto find = [](StringRef prefix) {
    for (object::ELFSymbolRef symbol : program.getBinary()->symbols())
      if (cantFail(symbol.getName()).starts_with(prefix))
        return std::pair(cantFail(symbol.getAddress()), symbol.getSize());
    require(false, "the assembler has no symbol " + prefix);
    std::abort();
  };
  static char *base = (char *)LLVMInitializeAMDGPUAsmParser - find("LLVMInitializeAMDGPUAsmParser").first;
  auto [address, size] = find(prefix);
  return {base + address, size};
}

// A row of the match table.
struct Entry {
  uint16_t name, opcode, converter, features;
  // Up to the first 0.
  uint16_t classes[26];

  llvm::StringRef mnemonic() const {
    static const char *names = own_symbol("_ZL13MnemonicTable").data();
    return {names + name + 1, uint8_t(names[name])};
  }

  llvm::ArrayRef<uint16_t> operands() const { return llvm::ArrayRef(classes).take_while([](int id) { return id; }); }
};

// The assembler has a table for each group of encodings, and tries them in this order.
enum Variant { DEFAULT, VOP3, SDWA, SDWA9, DPP, VOP3_DPP, VARIANT_COUNT };

inline llvm::MutableArrayRef<Entry> match_table(int variant) {
  auto bytes = own_symbol("_ZL11MatchTable" + std::to_string(variant));
  require(bytes.size() % sizeof(Entry) == 0, "the rows of the match table have changed");
  return {(Entry *)bytes.data(), bytes.size() / sizeof(Entry)};
}

using Parsed = llvm::MCParsedAsmOperand *;

class Assembler {
  // Has no operands and no alias, and sorts before every mnemonic of the SDWA table, whose first row it replaces.
  static constexpr const char *CARRIER = "s_barrier";

  const llvm::TargetMachine &machine;
  llvm::SourceMgr sources;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCStreamer> streamer{llvm::createNullStreamer(context)};
  std::unique_ptr<llvm::MCAsmParser> reader;
  std::unique_ptr<llvm::MCTargetAsmParser> parser;
  std::unique_ptr<llvm::MCInstPrinter> printer;
  // Parsed operands point into their text, and live as long as the assembler.
  std::deque<std::string> texts;
  std::deque<llvm::SmallVector<std::unique_ptr<llvm::MCParsedAsmOperand>>> statements;
  Parsed carrier;

  static const Entry &carrier_entry() {
    static Entry entry = *llvm::find_if(match_table(DEFAULT), [](Entry &row) { return row.mnemonic() == CARRIER; });
    return entry;
  }

  static Entry &question() {
    static Entry *row = [] {
      Entry *first = match_table(SDWA).data();
      uintptr_t page = uintptr_t(first) / getpagesize() * getpagesize();
      require(!mprotect((void *)page, uintptr_t(first + 1) - page, PROT_READ | PROT_WRITE), "cannot write the table");
      return first;
    }();
    return *row;
  }

public:
  const llvm::MCSubtargetInfo &subtarget;

  Assembler(const Backend &backend, const llvm::MCSubtargetInfo &subtarget)
      : machine(*backend.machine),
        context(machine.getTargetTriple(), machine.getMCAsmInfo(), machine.getMCRegisterInfo(), &subtarget, &sources),
        subtarget(subtarget) {
    LLVMInitializeAMDGPUAsmParser();
    const llvm::Target &target = machine.getTarget();
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(""), {});
    target.createNullTargetStreamer(*streamer);
    reader.reset(llvm::createMCAsmParser(sources, context, *streamer, *machine.getMCAsmInfo()));
    parser.reset(target.createMCAsmParser(subtarget, *reader, *machine.getMCInstrInfo(), {}));
    reader->setTargetParser(*parser);
    parser->onBeginOfFile();
    printer.reset(target.createMCInstPrinter(machine.getTargetTriple(), 0, *machine.getMCAsmInfo(),
                                             *machine.getMCInstrInfo(), *machine.getMCRegisterInfo()));
    carrier = parse(CARRIER, "").front();
  }

  // The mnemonic as a word, then the operands. Empty if they cannot be read.
  std::vector<Parsed> parse(llvm::StringRef mnemonic, const std::string &operands) {
    llvm::StringRef name = texts.emplace_back(mnemonic);
    reader->getLexer().setBuffer(texts.emplace_back(operands + "\n\n"));
    reader->getLexer().Lex();
    llvm::ParseInstructionInfo info;
    auto &statement = statements.emplace_back();
    bool failed = parser->parseInstruction(info, name, llvm::SMLoc::getFromPointer(name.data()), statement);
    failed |= reader->hasPendingError();
    reader->clearPendingErrors();
    std::vector<Parsed> parsed;
    if (!failed)
      for (auto &operand : statement)
        parsed.push_back(operand.get());
    return parsed;
  }

  // Matches against `entry` alone, whatever features it needs. `inst` is what the operands convert to.
  bool match(const Entry &entry, llvm::ArrayRef<Parsed> operands, llvm::MCInst &inst) {
    using namespace llvm;
    using Matcher = unsigned (*)(MCTargetAsmParser *, const OperandVector &, MCInst &, uint64_t &, FeatureBitset &,
                                 bool is_inline_asm, unsigned variant);
    static auto matcher = (Matcher)own_symbol("_ZN12_GLOBAL__N_115AMDGPUAsmParser20MatchInstructionImpl").data();
    question() = entry;
    question().name = carrier_entry().name;
    question().features = 0;
    SmallVector<std::unique_ptr<MCParsedAsmOperand>, 32> borrowed;
    borrowed.emplace_back(carrier);
    borrowed.append(operands.begin(), operands.end());
    uint64_t place;
    FeatureBitset missing;
    unsigned result = matcher(parser.get(), borrowed, inst, place, missing, false, SDWA);
    for (auto &operand : borrowed)
      operand.release();
    return result == MCTargetAsmParser::Match_Success;
  }

  // Whether an operand of this class may be `operands`: one operand, or none.
  bool takes(uint16_t operand_class, llvm::ArrayRef<Parsed> operands) {
    Entry entry = carrier_entry();
    entry.classes[0] = operand_class;
    llvm::MCInst inst;
    return match(entry, operands, inst);
  }

  bool has(const Entry &entry) const {
    static auto *sets = (const llvm::FeatureBitset *)own_symbol("_ZL14FeatureBitsets").data();
    return (sets[entry.features] & ~parser->getAvailableFeatures()).none();
  }

  // The mnemonic that `name` stands for. The assembler looks for an alias as it parses, and again as it matches.
  llvm::StringRef unaliased(llvm::StringRef name) const {
    using Aliases = void (*)(llvm::StringRef &, const llvm::FeatureBitset &, unsigned variant);
    static auto apply = (Aliases)own_symbol("_ZL20applyMnemonicAliases").data();
    apply(name, parser->getAvailableFeatures(), DEFAULT);
    apply(name, parser->getAvailableFeatures(), DEFAULT);
    return name;
  }

  std::string print(const llvm::MCInst &inst) const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    printer->printInst(&inst, 0, "", subtarget, stream);
    return llvm::StringRef(text).trim().str();
  }
};
