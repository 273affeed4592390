#include "schema/host_record.hpp"

#include <cstring>

namespace clsoa::detail {

const field* first_difference(const schema& type, const std::byte* a, const std::byte* b) {
  if (std::memcmp(a, b, type.record_size()) == 0) return nullptr;
  for (const field& leaf : type.fields) {
    for (std::size_t k = 0; k < leaf.elements; ++k) {
      const std::size_t offset = leaf.host_offset_of(k);
      if (std::memcmp(a + offset, b + offset, leaf.size) != 0) return &leaf;
    }
  }
  return nullptr;
}

const field& field_holding(const schema& type, std::size_t offset) {
  const field* nearest = &type.fields.front();
  std::size_t nearest_start = 0;
  for (const field& leaf : type.fields) {
    for (std::size_t k = 0; k < leaf.elements; ++k) {
      const std::size_t start = leaf.host_offset_of(k);
      if (start < nearest_start || start > offset) continue;
      nearest = &leaf;
      nearest_start = start;
    }
  }
  return *nearest;
}

}  // namespace clsoa::detail
