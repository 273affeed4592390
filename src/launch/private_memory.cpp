#include "launch/private_memory.hpp"

#include "launch/source_scan.hpp"
#include "schema/schema.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

constexpr std::size_t generous_copies = 16;

/// Without padding. A half is widened to float.
std::size_t private_size(const schema& type) {
  std::size_t bytes = 0;
  for (const field& leaf : type.fields) {
    if (leaf.hidden) continue;
    bytes += leaf.elements * device_size(leaf.type) * (leaf.type.kind == scalar::f16 ? 2 : 1);
  }
  return bytes;
}

// A kernel with two views may well load from only one, so the usual amounts are not added.
void include_in(private_bytes& total, const private_bytes& part) {
  total.usual = std::max(total.usual, part.usual);
  total.generous += part.generous;
}

}  // namespace

private_memory::private_memory(std::span<const prelude_type> types, const source_scan& source) {
  for (const prelude_type& each : types) {
    const std::string& name = each.type->root.type_name;
    const std::size_t size = private_size(*each.type);
    // PoCL keeps two copies for a load, and one more for a store.
    const std::size_t copies =
        (source.mentions(name + "_load") ? 2 : 0) + (source.mentions(name + "_store") ? 1 : 0);
    if (copies > 0 || !source.is_complete()) views_[name] = {copies * size, generous_copies * size};

    private_bytes& block = blocks_[name] = {0, generous_copies * size};
    for (const block_handle& member : each.type->handles) {
      if (member.records != nullptr) include_in(block, views_[member.records->root.type_name]);
    }
  }
}

private_bytes private_memory::of(std::span<const argument_slot> slots) const {
  private_bytes total;
  for (const argument_slot& each : slots) {
    if (each.kind != slot_kind::view && each.kind != slot_kind::block) continue;
    const auto& known = each.kind == slot_kind::view ? views_ : blocks_;
    if (const auto found = known.find(each.type_name); found != known.end()) {
      include_in(total, found->second);
    }
  }
  return total;
}

}  // namespace clsoa::detail
