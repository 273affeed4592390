#include "transfer/selection.hpp"

#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace clsoa::detail {
namespace {

void make_set(std::vector<std::size_t>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

selection selection::of_fields(const schema& type, std::vector<std::size_t> fields) {
  selection result;
  result.type_ = &type;
  result.host_size_ = type.record_size();
  result.fields_ = std::move(fields);
  make_set(result.fields_);
  for (const std::size_t index : result.fields_)
    result.columns_.push_back(type.fields[index].column);
  make_set(result.columns_);
  return result;
}

selection selection::of_columns(const schema& type, std::span<const std::size_t> columns) {
  std::vector<std::size_t> fields;
  for (const std::size_t index : columns) {
    const std::vector<std::size_t>& held = type.columns[index].fields;
    fields.insert(fields.end(), held.begin(), held.end());
  }
  return of_fields(type, std::move(fields));
}

selection selection::everything(const schema& type) {
  std::vector<std::size_t> fields(type.fields.size());
  std::iota(fields.begin(), fields.end(), 0);
  return of_fields(type, std::move(fields));
}

selection selection::bare(const schema& type, byte_range member) {
  const field& leaf = type.field_at(member);
  if (!leaf.dimensions.empty() || leaf.host_offset != member.offset) {
    throw error(concat(type.display_name(leaf),
                       " is not a single scalar or vector; transfer "
                       "records with a list of fields instead"));
  }
  selection result = of_fields(type, type.fields_in(member));
  result.host_size_ = member.size;
  result.host_origin_ = member.offset;
  result.is_bare_ = true;
  return result;
}

std::size_t selection::device_size() const {
  std::size_t total = 0;
  for (const std::size_t index : columns_) total += type_->columns[index].bytes_per_record();
  return total;
}

bool selection::fills_its_columns() const {
  std::size_t held = 0;
  for (const std::size_t index : columns_) held += type_->columns[index].fields.size();
  return held == fields_.size();
}

bool selection::is_verbatim() const {
  if (columns_.size() != 1 || !fills_its_columns()) return false;
  const column& only = type_->columns[columns_.front()];
  if (only.planes != 1 || only.stride != host_size_) return false;
  std::size_t covered = 0;
  for (const std::size_t index : fields_) {
    const field& leaf = type_->fields[index];
    if (leaf.type.kind == scalar::boolean) return false;  // It must be made 0 or 1.
    for (std::size_t k = 0; k < leaf.elements; ++k) {
      if (host_offset(leaf, k) != leaf.column_offset + k * leaf.element_size()) return false;
    }
    covered += leaf.elements * data_size(leaf.type);
  }
  // Bytes in between would carry whatever a kernel left there, or never initialised.
  return covered == host_size_;
}

}  // namespace clsoa::detail
