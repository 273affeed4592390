#pragma once

#include "observation.hpp"
#include "plugin/kernel_code.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace clsoa::profiler {

/// Where a parameter points in Oclgrind's global memory; nowhere if it is not such a pointer.
struct address_range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

enum class group_end : std::uint8_t {
  complete,
  cut_early,  ///< About as long a group of this kernel has been seen to its end.
  cut,
};

/// Turns one launch's accesses, which Oclgrind makes a work-item at a time, into those of warps.
/// It relies on the work-items of a group running in order from each barrier to the next.
class launch_recorder {
 public:
  launch_recorder(observation& into, const llvm::Function& kernel,
                  std::vector<address_range> parameters, std::size_t warp);

  void begin_group();
  void barrier();
  void item_completed() { ++items_completed_; }
  /// If the group is not complete, the warp that was running is forgotten.
  void end_group(group_end how);

  /// `item` is the work-item's linear index within its group.
  void executed(std::size_t item, const llvm::Instruction& instruction);
  void access(std::size_t item, const llvm::Instruction& instruction, access_kind kind,
              std::uint64_t address, std::size_t size);

  void began_copy(const llvm::Instruction& instruction, std::uint64_t address);
  /// One element of an asynchronous copy. Neighbouring lanes are taken to copy neighbouring ones.
  void copied(access_kind kind, std::uint64_t address, std::size_t size);

 private:
  struct known_site {
    std::optional<std::uint32_t> index;
    std::optional<unsigned> parameter;
    std::optional<joined_store> joined;
  };

  struct repeats {
    std::uint32_t lane = 0;
    std::uint32_t count = 0;
  };

  struct async_copy {
    const llvm::Instruction* instruction;
    std::uint64_t address;
  };

  void enter_warp(std::size_t warp);
  const known_site& site_for(const control_path& path, const llvm::Instruction& instruction,
                             access_kind kind);
  void add(const known_site& site, std::uint64_t path, std::uint32_t lane, std::uint64_t address,
           std::size_t size);

  observation& result_;
  const llvm::Function& kernel_;
  std::vector<address_range> parameters_;
  std::size_t warp_size_;
  loop_forest loops_;
  std::unordered_map<std::uint64_t, known_site> sites_;

  std::vector<control_path> paths_;
  std::size_t items_completed_ = 0;
  bool passed_barrier_ = false;

  std::optional<std::size_t> warp_;
  std::size_t first_of_warp_ = 0;
  std::unordered_map<std::uint64_t, repeats> repeats_;
  std::unordered_map<std::uint64_t, std::size_t> open_accesses_;

  std::vector<async_copy> copies_;
  const llvm::Instruction* current_copy_ = nullptr;
  std::uint64_t copies_begun_ = 0;
  std::size_t elements_copied_ = 0;
};

}  // namespace clsoa::profiler
