#include "plugin/launch_recorder.hpp"

#include "profile/hash.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::profiler {

launch_recorder::launch_recorder(observation& into, const llvm::Function& kernel,
                                 std::vector<address_range> parameters, std::size_t warp)
    : result_(into), kernel_(kernel), parameters_(std::move(parameters)), warp_size_(warp) {}

void launch_recorder::begin_group() {
  paths_.assign(volume(result_.local), {});
  items_completed_ = 0;
  passed_barrier_ = false;
  warp_.reset();
  copies_.clear();
}

void launch_recorder::barrier() {
  passed_barrier_ = true;
  warp_.reset();
}

void launch_recorder::end_group(group_end how) {
  result_.reached_end = how != group_end::cut || items_completed_ >= warp_size_;
  if (how != group_end::complete) {
    result_.cut_short = true;
    if (warp_) result_.accesses.resize(first_of_warp_);
    items_completed_ = passed_barrier_ ? paths_.size() : items_completed_ / warp_size_ * warp_size_;
  }
  result_.sampled_items += items_completed_;
  if (items_completed_ > 0) ++result_.sampled_groups;
}

void launch_recorder::enter_warp(std::size_t warp) {
  if (std::exchange(warp_, warp) == warp) return;
  first_of_warp_ = result_.accesses.size();
  repeats_.clear();
  open_accesses_.clear();
}

void launch_recorder::executed(std::size_t item, const llvm::Instruction& instruction) {
  enter_warp(item / warp_size_);
  paths_[item].arrive(instruction, loops_);
  paths_[item].leave(instruction);
}

void launch_recorder::access(std::size_t item, const llvm::Instruction& instruction,
                             access_kind kind, std::uint64_t address, std::size_t size) {
  enter_warp(item / warp_size_);
  control_path& path = paths_[item];
  path.arrive(instruction, loops_);
  add(site_for(path, instruction, kind), path.hash(), static_cast<std::uint32_t>(item % warp_size_),
      address, size);
}

void launch_recorder::began_copy(const llvm::Instruction& instruction, std::uint64_t address) {
  copies_.push_back({&instruction, address});
}

void launch_recorder::copied(access_kind kind, std::uint64_t address, std::size_t size) {
  const auto begun = std::ranges::find(copies_, address, &async_copy::address);
  if (begun != copies_.end()) {
    current_copy_ = begun->instruction;
    copies_.erase(begun);
    ++copies_begun_;
    elements_copied_ = 0;
  }
  if (current_copy_ == nullptr) return;
  const std::size_t element = elements_copied_++;
  add(site_for({}, *current_copy_, kind), mix(copies_begun_, element / warp_size_),
      static_cast<std::uint32_t>(element % warp_size_), address, size);
}

const launch_recorder::known_site& launch_recorder::site_for(const control_path& path,
                                                             const llvm::Instruction& instruction,
                                                             access_kind kind) {
  const std::uint64_t key =
      mix(mix(path.hash_of_calls(), reinterpret_cast<std::uintptr_t>(&instruction)),
          static_cast<std::uint64_t>(kind));
  const auto [at, is_new] = sites_.try_emplace(key);
  if (!is_new) return at->second;
  if (std::optional<access_site> site = path.site_of(instruction, kind)) {
    at->second = {static_cast<std::uint32_t>(result_.sites.size()),
                  pointer_origin(instruction, kernel_), join_lanes(instruction)};
    if (at->second.joined) site->alignment = at->second.joined->alignment;
    result_.sites.push_back(std::move(*site));
  }
  return at->second;
}

void launch_recorder::add(const known_site& site, std::uint64_t path, std::uint32_t lane,
                          std::uint64_t address, std::size_t size) {
  if (site.joined) {
    address -= site.joined->back;
    size = site.joined->size;
  }
  if (!site.index || size == 0 || parameters_.empty()) return;
  const auto holds = [&](const address_range& each) {
    return address >= each.begin && address < each.end && size <= each.end - address;
  };
  // The code tells apart two parameters that were given one buffer.
  auto parameter = parameters_.begin() + site.parameter.value_or(0);
  if (!holds(*parameter)) parameter = std::ranges::find_if(parameters_, holds);
  if (parameter == parameters_.end()) return;
  const auto index = static_cast<std::uint32_t>(parameter - parameters_.begin());

  // A lane comes here again by the same path within some built-ins, and in loops made with goto.
  const std::uint64_t key = mix(mix(mix(path, *site.index), index), size);
  repeats& seen = repeats_[key];
  if (seen.lane != lane) seen = {lane, 0};
  const auto [open, is_new] =
      open_accesses_.try_emplace(mix(key, seen.count++), result_.accesses.size());
  if (is_new) {
    result_.accesses.push_back({*site.index,
                                index,
                                static_cast<std::uint32_t>(result_.sampled_groups),
                                static_cast<std::uint32_t>(size),
                                {}});
  }
  result_.accesses[open->second].lanes.push_back({lane, address - parameter->begin});
}

}  // namespace clsoa::profiler
