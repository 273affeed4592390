#pragma once

// All that the plugin asks of LLVM, whose headers are slow to compile.

#include "observation.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace llvm {
class Function;
class Instruction;
class Loop;
class Value;
}  // namespace llvm

namespace clsoa::profiler {

/// Makes Oclgrind's compiler inline as GPU compilers do, and leave each branch its own accesses.
void tune_compiler();

/// What the kernel's parameter points to, from the debug information.
record_layout pointee_layout(const llvm::Function& kernel, unsigned index);

/// Whether its results could depend on how its work-items are grouped.
bool observes_groups(const llvm::Function& kernel);

/// Null if the kernel has no such parameter.
const llvm::Value* parameter_of(const llvm::Function& kernel, unsigned index);

/// The pointer into global memory, if this begins an asynchronous copy; otherwise null.
const llvm::Value* async_copy_pointer(const llvm::Instruction& instruction);

/// The loops of each function, found at first use.
class loop_forest {
 public:
  loop_forest();
  ~loop_forest();

  [[nodiscard]] const llvm::Loop* innermost(const llvm::Instruction& instruction);

 private:
  struct functions;
  std::unique_ptr<functions> known_;
};

/// How a work-item came to be where it is: by which calls, in which turn of each loop. Lanes whose
/// paths are equal execute an instruction together, since hardware joins them after each branch.
class control_path {
 public:
  /// Call at least once for each instruction, before anything is asked about it.
  void arrive(const llvm::Instruction& instruction, loop_forest& loops);
  void leave(const llvm::Instruction& instruction);

  [[nodiscard]] std::uint64_t hash() const;
  /// The same whatever the turns of the loops.
  [[nodiscard]] std::uint64_t hash_of_calls() const;

  /// On the user's line, even within the prelude's functions. Nothing for printf and for images,
  /// which do not take the path of a load or store.
  [[nodiscard]] std::optional<access_site> site_of(const llvm::Instruction& instruction,
                                                   access_kind kind) const;

 private:
  /// A call or a loop.
  struct frame {
    const llvm::Instruction* call;
    const llvm::Loop* loop;
    std::uint64_t turn;
  };

  std::vector<frame> frames_;
  bool enters_block_ = true;
};

/// Oclgrind splits a store of a vector into stores of its lanes, where hardware makes one. The
/// first of them stands for all.
struct joined_store {
  std::size_t back = 0;  ///< Bytes from its own address to the lowest.
  std::size_t size = 0;  ///< Zero for the others.
  std::size_t alignment = 1;
};

/// Nothing unless the instruction stores a lane of a vector.
std::optional<joined_store> join_lanes(const llvm::Instruction& instruction);

/// The parameter that the instruction's pointer derives from, if the code shows it.
std::optional<unsigned> pointer_origin(const llvm::Instruction& instruction,
                                       const llvm::Function& kernel);

}  // namespace clsoa::profiler
