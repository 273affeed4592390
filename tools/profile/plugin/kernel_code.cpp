#include "plugin/kernel_code.hpp"

#include "profile/hash.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/CommandLine.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace clsoa::profiler {
namespace {

constexpr unsigned global_space = 1;
constexpr unsigned local_space = 3;
constexpr std::size_t largest_type = 128;  // long16

const llvm::Function* callee_of(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr
             ? llvm::dyn_cast<llvm::Function>(call->getCalledOperand()->stripPointerCasts())
             : nullptr;
}

bool calls_builtin(const llvm::Instruction& instruction, llvm::StringRef part_of_name) {
  const llvm::Function* callee = callee_of(instruction);
  return callee != nullptr && callee->isDeclaration() && callee->getName().contains(part_of_name);
}

bool points_to(const llvm::Value& value, unsigned space) {
  return value.getType()->isPointerTy() && value.getType()->getPointerAddressSpace() == space;
}

const llvm::Value* global_pointer(const llvm::Instruction& instruction) {
  if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) return pointer;
  const llvm::Value* found = nullptr;
  for (const llvm::Value* operand : instruction.operand_values()) {
    if (!points_to(*operand, global_space)) continue;
    if (found != nullptr) return nullptr;
    found = operand;
  }
  return found;
}

std::size_t alignment_of(const llvm::Instruction& instruction, access_kind kind) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return load->getAlign().value();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return store->getAlign().value();
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
      copy != nullptr && kind == access_kind::load) {
    return copy->getSourceAlign().valueOrOne().value();
  }
  if (const auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
    return fill->getDestAlign().valueOrOne().value();
  // vload4 and its kin promise only the alignment of one lane.
  if (calls_builtin(instruction, "_half")) return 2;
  if (calls_builtin(instruction, "vload")) return instruction.getType()->getScalarSizeInBits() / 8;
  if (calls_builtin(instruction, "vstore"))
    return instruction.getOperand(0)->getType()->getScalarSizeInBits() / 8;
  // Atomics, asynchronous copies and the rest move whole elements.
  return largest_type;
}

/// What lies behind Light_load, and Light_store: both take a Light_view or a Light_const_view.
bool is_in_prelude(const llvm::DILocation& location) {
  const llvm::DISubprogram* function = location.getScope()->getSubprogram();
  llvm::StringRef record = function->getName();
  if (!record.consume_back("_load_into") && !record.consume_back("_store")) return false;
  return llvm::any_of(function->getType()->getTypeArray(), [&](const llvm::DIType* type) {
    llvm::StringRef view = type != nullptr ? type->getName() : "";
    return view.consume_front(record) && (view == "_view" || view == "_const_view");
  });
}

/// Oclgrind's name for the text that no #line or #include has named.
constexpr llvm::StringLiteral unnamed_file = "input.cl";

/// A translated kernel copies whole records in functions that come before its first #line.
bool is_generated_copy(const llvm::DILocation& location) {
  const std::string name = location.getScope()->getSubprogram()->getName().str();
  return (name.starts_with("load_") || name.starts_with("store_") || name.starts_with("clsoa_")) &&
         location.getFilename() == unnamed_file &&
         location.getInlinedAtScope()->getFilename() != unnamed_file;
}

const llvm::DILocation* users_line(const llvm::Instruction& instruction) {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  while (location != nullptr && (is_in_prelude(*location) || is_generated_copy(*location)))
    location = location->getInlinedAt();
  return location != nullptr && location->getLine() != 0 ? location : nullptr;
}

/// An access that the optimiser moved out of a loop, or merged with another, has lost its line.
const llvm::DILocation* nearest_line(const llvm::Instruction& instruction) {
  if (const auto* address =
          llvm::dyn_cast_or_null<llvm::Instruction>(global_pointer(instruction))) {
    if (const llvm::DILocation* location = users_line(*address)) return location;
  }
  for (const llvm::User* user : instruction.users()) {
    if (const llvm::DILocation* location = users_line(*llvm::cast<llvm::Instruction>(user)))
      return location;
  }
  const llvm::DILocation* nearest = nullptr;
  bool passed = false;
  for (const llvm::Instruction& other : llvm::instructions(instruction.getFunction())) {
    passed = passed || &other == &instruction;
    if (passed && nearest != nullptr) break;
    if (const llvm::DILocation* location = users_line(other)) nearest = location;
  }
  return nearest;
}

/// A store to a vector, or to one of its lanes.
struct vector_store {
  std::vector<const llvm::Value*> address;  ///< A pointer and the indices that lead to the vector.
  const llvm::FixedVectorType* type = nullptr;
  std::optional<std::size_t> lane;
};

vector_store as_vector_store(const llvm::Instruction& instruction) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  if (store == nullptr) return {};
  vector_store result{{store->getPointerOperand()},
                      llvm::dyn_cast<llvm::FixedVectorType>(store->getValueOperand()->getType()),
                      {}};
  const auto* step = llvm::dyn_cast<llvm::GEPOperator>(store->getPointerOperand());
  if (step == nullptr) return result;
  result.address.assign(step->value_op_begin(), step->value_op_end());
  const auto* last = llvm::dyn_cast<llvm::ConstantInt>(result.address.back());
  if (result.type == nullptr && last != nullptr && step->getNumIndices() > 1) {
    result.address.pop_back();
    const std::vector<llvm::Value*> indices(step->idx_begin(), step->idx_end() - 1);
    result.type = llvm::dyn_cast<llvm::FixedVectorType>(
        llvm::GetElementPtrInst::getIndexedType(step->getSourceElementType(), indices));
    result.lane = last->getZExtValue();
  }
  const auto* first = llvm::dyn_cast<llvm::ConstantInt>(result.address.back());
  if (result.address.size() == 2 && first != nullptr && first->isZero()) result.address.pop_back();
  return result;
}

bool reaches_group_call(const llvm::Function& function, std::set<const llvm::Function*>& seen) {
  if (!seen.insert(&function).second) return false;
  for (const llvm::Instruction& each : llvm::instructions(function)) {
    for (const char* part : {"local_", "group", "barrier"}) {
      if (calls_builtin(each, part)) return true;
    }
    for (const llvm::Value* operand : each.operand_values()) {
      if (points_to(*operand, local_space)) return true;
    }
    if (const llvm::Function* callee = callee_of(each);
        callee != nullptr && reaches_group_call(*callee, seen))
      return true;
  }
  return false;
}

}  // namespace

void tune_compiler() {
  // Oclgrind optimises for size, and so would call Light_load and fetch the fields nobody uses.
  for (const auto& [name, value] :
       {std::pair{"inline-threshold", "5000"},
        {"sink-common-insts", "false"},
        {"hoist-common-insts", "false"},
        {"simplifycfg-merge-cond-stores", "false"},
        // Oclgrind cannot run the intrinsic that inlining leaves for `restrict`.
        {"use-noalias-intrinsic-during-inlining", "false"}}) {
    llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
    if (option != nullptr && option->getNumOccurrences() == 0)
      option->addOccurrence(0, name, value);
  }
}

bool observes_groups(const llvm::Function& kernel) {
  std::set<const llvm::Function*> seen;
  return kernel.hasMetadata("reqd_work_group_size") || reaches_group_call(kernel, seen);
}

const llvm::Value* parameter_of(const llvm::Function& kernel, unsigned index) {
  return index < kernel.arg_size() ? kernel.getArg(index) : nullptr;
}

const llvm::Value* async_copy_pointer(const llvm::Instruction& instruction) {
  return calls_builtin(instruction, "async_work_group") ? global_pointer(instruction) : nullptr;
}

std::optional<joined_store> join_lanes(const llvm::Instruction& instruction) {
  const vector_store own = as_vector_store(instruction);
  if (own.type == nullptr || !own.lane) return std::nullopt;
  std::set<std::size_t> lanes;
  for (const llvm::Instruction& each : *instruction.getParent()) {
    if (each.getDebugLoc() != instruction.getDebugLoc()) continue;
    const vector_store other = as_vector_store(each);
    if (other.address != own.address) continue;
    if (!other.lane || (lanes.empty() && &each != &instruction)) return joined_store{};
    lanes.insert(*other.lane);
  }
  const std::size_t width = own.type->getScalarSizeInBits() / 8;
  const std::size_t low = *lanes.begin();
  // Clang widens a three-lane vector to four wherever it has a vector's alignment.
  const std::size_t whole =
      own.type->getNumElements() == 3 ? width : width * own.type->getNumElements();
  return joined_store{(*own.lane - low) * width, (*lanes.rbegin() + 1 - low) * width,
                      std::gcd(whole, low * width)};
}

std::optional<unsigned> pointer_origin(const llvm::Instruction& instruction,
                                       const llvm::Function& kernel) {
  const llvm::Value* pointer = global_pointer(instruction);
  while (llvm::isa_and_nonnull<llvm::GetElementPtrInst, llvm::BitCastInst>(pointer)) {
    pointer = llvm::cast<llvm::Instruction>(pointer)->getOperand(0);
  }
  const auto* parameter = llvm::dyn_cast_or_null<llvm::Argument>(pointer);
  if (parameter == nullptr || parameter->getParent() != &kernel) return std::nullopt;
  return parameter->getArgNo();
}

struct loop_forest::functions : std::map<const llvm::Function*, llvm::LoopInfo> {};

loop_forest::loop_forest() : known_(std::make_unique<functions>()) {}
loop_forest::~loop_forest() = default;

const llvm::Loop* loop_forest::innermost(const llvm::Instruction& instruction) {
  const auto [at, is_new] = known_->try_emplace(instruction.getFunction());
  if (is_new) at->second.analyze(llvm::DominatorTree(const_cast<llvm::Function&>(*at->first)));
  return at->second.getLoopFor(instruction.getParent());
}

void control_path::arrive(const llvm::Instruction& instruction, loop_forest& loops) {
  if (!std::exchange(enters_block_, false)) return;
  const llvm::Loop* loop = loops.innermost(instruction);
  while (!frames_.empty() && frames_.back().loop != nullptr && !frames_.back().loop->contains(loop))
    frames_.pop_back();
  if (loop == nullptr || loop->getHeader() != instruction.getParent()) return;
  if (!frames_.empty() && frames_.back().loop == loop) {
    ++frames_.back().turn;
  } else {
    frames_.push_back({nullptr, loop, 0});
  }
}

void control_path::leave(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::ReturnInst>(instruction)) {
    // A block that returns is in no loop, so the last frame is the call.
    if (!frames_.empty()) frames_.pop_back();
  } else if (instruction.isTerminator()) {
    enters_block_ = true;
  } else if (const llvm::Function* callee = callee_of(instruction);
             callee != nullptr && !callee->isDeclaration()) {
    frames_.push_back({&instruction, nullptr, 0});
    enters_block_ = true;
  }
}

std::uint64_t control_path::hash() const {
  std::uint64_t result = 0;
  for (const frame& each : frames_)
    result = mix(result, reinterpret_cast<std::uintptr_t>(each.call) + each.turn);
  return result;
}

std::uint64_t control_path::hash_of_calls() const {
  std::uint64_t result = 0;
  for (const frame& each : frames_) {
    if (each.call != nullptr) result = mix(result, reinterpret_cast<std::uintptr_t>(each.call));
  }
  return result;
}

std::optional<access_site> control_path::site_of(const llvm::Instruction& instruction,
                                                 access_kind kind) const {
  if (calls_builtin(instruction, "printf") || calls_builtin(instruction, "image"))
    return std::nullopt;
  const llvm::DILocation* location = users_line(instruction);
  if (location == nullptr) location = nearest_line(instruction);
  for (auto each = frames_.rbegin(); location == nullptr && each != frames_.rend(); ++each) {
    if (each->call != nullptr) location = users_line(*each->call);
  }
  access_site site;
  site.kind = kind;
  site.alignment = alignment_of(instruction, kind);
  if (location != nullptr) {
    if (location->getFilename() != unnamed_file) site.file = location->getFilename();
    site.folder = location->getDirectory();
    site.line = location->getLine();
    site.column = location->getColumn();
  }
  return site;
}

}  // namespace clsoa::profiler
