#include "layout/fingerprint.hpp"

#include "layout/grouped_layout.hpp"
#include "layout/schema_cache.hpp"
#include "schema/text.hpp"

namespace clsoa::detail {
namespace {

// Programs may have saved kernels that hold a fingerprint, so this text must not change.
std::string take_fingerprint(const schema& type) {
  std::string text;
  for (const field& leaf : type.fields) {
    if (leaf.hidden) continue;
    const placement at = traits_layout(type).place(leaf);
    text += concat(leaf.path, ' ', device_name(leaf.type), ' ', at.column, ' ', at.offset, ' ',
                   at.stride, ' ', at.slot);
    for (const dimension& each : leaf.dimensions) text += concat('[', each.extent, ']');
    text += ';';
  }
  for (const block_handle& each : type.handles) {
    text +=
        concat(each.path, each.member->source->read_only ? " const " : " ",
               each.records != nullptr ? each.records->root.type_name + fingerprint(*each.records)
                                       : device_name(each.member->value),
               ';');
  }
  return digest(text);
}

}  // namespace

const std::string& fingerprint(const schema& type) { return cached<take_fingerprint>(type); }

}  // namespace clsoa::detail
