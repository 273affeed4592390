#include "tune/record_bytes.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace clsoa::profiler {
namespace {

/// Calls `visit(in the column, in the records, size)` for each element that the column holds.
template <class Visit>
void for_each_element(const device_layout& layout, std::size_t column, std::size_t bytes,
                      Visit visit) {
  const std::size_t record_size = layout.type->record_size();
  const std::size_t count = bytes / record_size;
  for (const placement& part : layout.columns[column].parts) {
    for (std::size_t k = 0; k < part.leaf->elements; ++k) {
      const std::size_t first = part.address(0, k, count);
      const std::size_t in_record = part.leaf->host_offset_of(k);
      for (std::size_t record = 0; record < count; ++record)
        visit(first + record * part.stride, record * record_size + in_record, part.leaf->size);
    }
  }
}

/// A compiler may fuse a multiplication and an addition in one version of a kernel and not in the
/// other. After cancellation, such an error is small only beside the field's larger values.
template <class Real>
bool differ_by_rounding(std::span<const std::byte> a, std::span<const std::byte> b,
                        std::size_t first, std::size_t size, std::size_t stride) {
  constexpr double tolerance = sizeof(Real) == sizeof(float) ? 1e-4 : 1e-10;
  double sum = 0;
  double count = 0;
  double worst = 0;
  for (std::size_t start = first; start + size <= a.size(); start += stride) {
    for (std::size_t at = start; at < start + size; at += sizeof(Real)) {
      Real x{};
      Real y{};
      std::memcpy(&x, &a[at], sizeof(Real));
      std::memcpy(&y, &b[at], sizeof(Real));
      if (!std::isfinite(x) || !std::isfinite(y)) {
        if (x != y && !(std::isnan(x) && std::isnan(y))) return false;
        continue;
      }
      sum += std::abs(x);
      ++count;
      worst = std::max(worst, std::abs(double{x} - y) - tolerance * std::abs(x));
    }
  }
  return worst * count <= tolerance * sum;
}

likeness compare_element(const field& leaf, std::size_t first, std::size_t stride,
                         std::span<const std::byte> a, std::span<const std::byte> b) {
  std::size_t at = first;
  while (at + leaf.size <= a.size() && std::memcmp(&a[at], &b[at], leaf.size) == 0) at += stride;
  if (at + leaf.size > a.size()) return likeness::equal;
  const bool is_close =
      (leaf.type.kind == scalar::f32 &&
       differ_by_rounding<float>(a, b, first, leaf.size, stride)) ||
      (leaf.type.kind == scalar::f64 && differ_by_rounding<double>(a, b, first, leaf.size, stride));
  return is_close ? likeness::rounded_otherwise : likeness::different;
}

}  // namespace

byte_vector split_column(const device_layout& layout, std::size_t column,
                         std::span<const std::byte> records) {
  byte_vector contents(records.size() / layout.type->record_size() *
                       layout.columns[column].bytes_per_record());
  for_each_element(
      layout, column, records.size(),
      [to = contents.data(), from = records.data()](auto in_column, auto in_records, auto size) {
        std::memcpy(to + in_column, from + in_records, size);
      });
  return contents;
}

void join_column(const device_layout& layout, std::size_t column,
                 std::span<const std::byte> contents, std::span<std::byte> records) {
  for_each_element(
      layout, column, records.size(),
      [to = records.data(), from = contents.data()](auto in_column, auto in_records, auto size) {
        std::memcpy(to + in_records, from + in_column, size);
      });
}

likeness compare_outputs(const schema* type, std::span<const std::byte> a,
                         std::span<const std::byte> b) {
  if (a.data() == b.data() || std::memcmp(a.data(), b.data(), a.size()) == 0)
    return likeness::equal;
  if (type == nullptr) return likeness::different;
  likeness result = likeness::equal;
  for (const field& leaf : type->fields) {
    for (std::size_t k = 0; k < leaf.elements && result != likeness::different; ++k)
      result = std::max(result,
                        compare_element(leaf, leaf.host_offset_of(k), type->record_size(), a, b));
  }
  return result;
}

}  // namespace clsoa::profiler
