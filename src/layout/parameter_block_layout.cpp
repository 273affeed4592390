#include "layout/parameter_block_layout.hpp"

#include "layout/schema_cache.hpp"

#include <algorithm>
#include <functional>

namespace clsoa::detail {
namespace {

column lay_out_values(const schema& block) {
  column result{.parts = {}, .interleaved = true};
  for (const field& leaf : block.fields) {
    const std::size_t slot = device_size(leaf.type);
    if (!leaf.hidden) result.parts.push_back({&leaf, 0, 0, 0, slot, consecutive_steps(leaf, slot)});
  }
  std::ranges::stable_sort(result.parts, std::greater(), &placement::slot);
  for (placement& part : result.parts) {
    part.offset = result.stride;
    result.stride += part.leaf->elements * part.slot;
  }
  // C has no empty struct.
  result.stride = result.parts.empty() ? 1 : round_up(result.stride, result.parts.front().slot);
  return result;
}

}  // namespace

const column& block_values(const schema& block) { return cached<lay_out_values>(block); }

}  // namespace clsoa::detail
