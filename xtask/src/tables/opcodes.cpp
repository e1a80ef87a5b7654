// Writes opcodes.tsv, and the two tables that its rows share: behaviours.tsv and signatures.tsv.
#include "images.h"
#include "query.h"
#include "roles.h"

using namespace llvm;

// Exported by LLVM's libraries, but declared in no installed header.
namespace llvm::AMDGPU {
int getMCOpcode(uint16_t, unsigned), getVCMPXOpFromVCMP(uint16_t);
bool getMUBUFIsBufferInv(unsigned), getMUBUFTfe(unsigned), getSMEMIsBuffer(unsigned), isVOPD(unsigned),
    getMAIIsDGEMM(unsigned), getMAIIsGFX940XDL(unsigned), getWMMAIsXDL(unsigned), isTrue16Inst(unsigned),
    isDPMACCInstruction(unsigned), isAsyncStore(unsigned), isTensorStore(unsigned), isGenericAtomic(unsigned);
} // namespace llvm::AMDGPU

const std::pair<unsigned, const char *> GENERAL_FLAGS[] = {
    {MCID::PreISelOpcode, "PRE_ISEL"}, {MCID::Variadic, "VARIADIC"}, {MCID::Pseudo, "PSEUDO"}, {MCID::Meta, "META"},
    {MCID::Return, "RETURN"}, {MCID::Call, "CALL"}, {MCID::Barrier, "BARRIER"}, {MCID::Terminator, "TERMINATOR"},
    {MCID::Branch, "BRANCH"}, {MCID::IndirectBranch, "INDIRECT_BRANCH"}, {MCID::Compare, "COMPARE"},
    {MCID::MoveImm, "MOVE_IMM"}, {MCID::MoveReg, "MOVE_REG"}, {MCID::Select, "SELECT"}, {MCID::MayLoad, "MAY_LOAD"},
    {MCID::MayStore, "MAY_STORE"}, {MCID::MayRaiseFPException, "MAY_RAISE_FP_EXCEPTION"},
    {MCID::NotDuplicable, "NOT_DUPLICABLE"}, {MCID::UnmodeledSideEffects, "SIDE_EFFECTS"},
    {MCID::Commutable, "COMMUTABLE"}, {MCID::Rematerializable, "REMATERIALIZABLE"},
    {MCID::CheapAsAMove, "CHEAP_AS_MOVE"}, {MCID::ExtraSrcRegAllocReq, "FIXED_SOURCES"},
    {MCID::ExtraDefRegAllocReq, "FIXED_DEFS"}, {MCID::Convergent, "CONVERGENT"}, {MCID::Trap, "TRAP"},
    {MCID::VariadicOpsAreDefs, "VARIADIC_DEFS"}};

// Bit positions in TSFlags, from SIDefines.h, which is not installed. The tests of `Prop` pin each one.
const std::pair<unsigned, const char *> TARGET_FLAGS[] = {
    {0, "SALU"}, {1, "VALU"}, {2, "SOP1"}, {3, "SOP2"}, {4, "SOPC"}, {5, "SOPK"}, {6, "SOPP"}, {7, "VOP1"},
    {8, "VOP2"}, {9, "VOPC"}, {10, "VOP3"}, {12, "VOP3P"}, {13, "VINTRP"}, {14, "SDWA"}, {15, "DPP"}, {16, "TRANS"},
    {17, "MUBUF"}, {18, "MTBUF"}, {19, "SMRD"}, {20, "MIMG"}, {21, "VIMAGE"}, {22, "VSAMPLE"}, {23, "EXP"},
    {24, "FLAT"}, {25, "DS"}, {26, "SPILL"}, {28, "LDSDIR"}, {29, "VINTERP"}, {32, "VM_CNT"}, {33, "EXP_CNT"},
    {34, "LGKM_CNT"}, {35, "WQM"}, {36, "DISABLE_WQM"}, {37, "GATHER4"}, {38, "TENSOR_CNT"}, {39, "SCALAR_STORE"},
    {41, "ASYNC_CNT"}, {43, "MAYBE_ATOMIC"}, {49, "PACKED"}, {50, "D16"}, {51, "FLAT_GLOBAL"},
    {52, "FPDP_ROUNDING"}, {53, "FP_ATOMIC"},
    {54, "MAI"}, {55, "DOT"}, {56, "FLAT_SCRATCH"}, {57, "ATOMIC_NO_RET"}, {58, "ATOMIC_RET"}, {59, "WMMA"},
    {60, "TIED_SOURCE_NOT_READ"}, {61, "NEVER_UNIFORM"}, {62, "GWS"}, {63, "SWMMAC"}};

// Some of LLVM's queries know only encoded opcodes. A pseudo gets the answer of its encodings.
template <bool (*holds)(unsigned)> bool when_encoded(unsigned opcode) {
  const unsigned ENCODING_FAMILIES = 16, NOT_ENCODED = 0xffff;
  for (unsigned family = 0; family < ENCODING_FAMILIES; family++)
    if (unsigned encoded = AMDGPU::getMCOpcode(opcode, family); encoded < NOT_ENCODED && holds(encoded))
      return true;
  return holds(opcode);
}

bool has_cmpx_form(unsigned opcode) { return AMDGPU::getVCMPXOpFromVCMP(opcode) != -1; }

const std::pair<bool (*)(unsigned), const char *> QUERIES[] = {
    {AMDGPU::getMUBUFIsBufferInv, "BUFFER_INV"}, {AMDGPU::getMUBUFTfe, "BUFFER_TFE"},
    {when_encoded<AMDGPU::getSMEMIsBuffer>, "SMEM_BUFFER"},
    {AMDGPU::isVOPD, "VOPD"}, {AMDGPU::getMAIIsDGEMM, "DGEMM"},
    {AMDGPU::getMAIIsGFX940XDL, "GFX940_XDL"}, {AMDGPU::getWMMAIsXDL, "WMMA_XDL"}, {AMDGPU::isTrue16Inst, "TRUE16"},
    {AMDGPU::isDPMACCInstruction, "DPMACC"}, {when_encoded<AMDGPU::isAsyncStore>, "ASYNC_STORE"},
    {when_encoded<AMDGPU::isTensorStore>, "TENSOR_STORE"}, {AMDGPU::isGenericAtomic, "GENERIC_ATOMIC"},
    {has_cmpx_form, "HAS_CMPX_FORM"}};

using Image = AMDGPU::MIMGBaseOpcodeInfo;
const std::pair<bool Image::*, const char *> IMAGE_FLAGS[] = {
    {&Image::store, "IMAGE_STORE"}, {&Image::atomic, "IMAGE_ATOMIC"}, {&Image::sampler, "IMAGE_SAMPLER"},
    {&Image::msaa, "IMAGE_MSAA"}, {&Image::bvh, "IMAGE_BVH"}, {&Image::no_return, "IMAGE_NO_RETURN"},
    {&Image::point_sample_accel, "IMAGE_POINT_SAMPLE_ACCEL"}};

std::string properties(const MCInstrDesc &desc) {
  std::vector<std::string> names;
  for (auto [bit, name] : GENERAL_FLAGS)
    if (desc.Flags >> bit & 1)
      names.push_back(name);
  for (auto [bit, name] : TARGET_FLAGS)
    if (desc.TSFlags >> bit & 1)
      names.push_back(name);
  for (auto [holds, name] : QUERIES)
    if (holds(desc.Opcode))
      names.push_back(name);
  if (const Image *image = AMDGPU::getMIMGBaseOpcode(desc.Opcode))
    for (auto [flag, name] : IMAGE_FLAGS)
      if (image->*flag)
        names.push_back(name);
  return list(names);
}

// The target's own operand types are numbered in SIDefines.h. The tests of `OperandType` pin each range.
std::string type(const MCOperandInfo &operand) {
  unsigned type = operand.OperandType;
  if (operand.isGenericType())
    return "Generic" + utostr(operand.getGenericTypeIndex());
  if (type == MCOI::OPERAND_IMMEDIATE || operand.isGenericImm() || (type >= 38 && type <= 40))
    return "Immediate";
  if (type == MCOI::OPERAND_REGISTER || type == 46)
    return "Register";
  if (type == MCOI::OPERAND_PCREL)
    return "Label";
  if (type == 45)
    return "Modifiers";
  require(type < 45, "unknown operand type " + Twine(type));
  return type < MCOI::OPERAND_FIRST_TARGET ? "Any" : type <= 26 ? "Source" : "InlineSource";
}

class Operands {
  const Backend &llvm;
  const std::map<unsigned, std::string> roles = role_names(*llvm.instructions);
  unsigned modes = 0;

  // One class, or one for each hardware mode with `|` between them.
  std::string classes(const MCOperandInfo &operand) const {
    std::vector<std::string> names;
    for (unsigned mode = 0; mode < (operand.isLookupRegClassByHwMode() ? modes : 1); mode++) {
      int id = llvm.machine->getMCInstrInfo()->getOpRegClassID(operand, mode);
      names.push_back(id < 0 ? "-" : llvm.registers->getRegClassName(llvm.registers->getRegClass(id)));
    }
    return join(names, "|");
  }

public:
  explicit Operands(const Backend &llvm) : llvm(llvm) {
    for (const std::string &gpu : llvm.gpus()) {
      std::unique_ptr<MCSubtargetInfo> info(
          llvm.machine->getTarget().createMCSubtargetInfo(llvm.machine->getTargetTriple(), gpu, ""));
      modes = std::max(modes, info->getHwMode(MCSubtargetInfo::HwMode_RegInfo) + 1);
    }
  }

  std::string describe(const MCInstrDesc &desc) const {
    std::vector<std::string> words;
    for (auto [index, operand] : enumerate(desc.operands())) {
      auto role = roles.find(AMDGPU::getOperandIdxName(desc.Opcode, index));
      require(role != roles.end(),
              "roles.h: name operand " + Twine(index) + " of " + llvm.instructions->getName(desc.Opcode));
      std::string word = role->second + ":" + type(operand) + ":" + classes(operand);
      if (int tied = desc.getOperandConstraint(index, MCOI::TIED_TO); tied >= 0)
        word += ":tied" + utostr(tied);
      if (desc.getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0)
        word += ":early";
      words.push_back(word);
    }
    return list(words);
  }
};

int main() {
  Backend llvm;
  Operands operands(llvm);
  Table opcodes("opcodes", "name, behaviour, signature; in LLVM's order");
  Pool behaviours("behaviours", "properties, implicit defs, implicit uses, scheduling class");
  Pool signatures("signatures", "defs, operands as role:type:class[:tiedN][:early]");
  auto names = [&](ArrayRef<MCPhysReg> registers) {
    std::vector<std::string> names;
    for (MCPhysReg reg : registers)
      names.push_back(llvm.name(reg));
    return list(names);
  };
  for (unsigned opcode = 0; opcode < llvm.instructions->getNumOpcodes(); opcode++) {
    const MCInstrDesc &desc = llvm.instructions->get(opcode);
    opcodes.row(llvm.instructions->getName(opcode).str(),
                behaviours.add({properties(desc), names(desc.implicit_defs()),
                                names(desc.implicit_uses()), utostr(desc.SchedClass)}),
                signatures.add({utostr(desc.NumDefs), operands.describe(desc)}));
  }
}
