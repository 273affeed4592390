#include "layout/placement.hpp"

#include "schema/text.hpp"

#include <algorithm>
#include <bit>

namespace clsoa::detail {
namespace {

/// Adds the terms that turn an element's number into a subscript for each dimension.
template <class StepOf>
std::string with_subscripts(std::string sum, const field& leaf, std::string_view element,
                            StepOf step_of) {
  std::size_t inner = leaf.elements;
  for (std::size_t depth = 0; depth < leaf.dimensions.size(); ++depth) {
    const std::size_t extent = leaf.dimensions[depth].extent;
    inner /= extent;
    sum += concat(" + ", element, inner > 1 ? concat(" / ", inner) : "",
                  depth > 0 ? concat(" % ", extent) : "", " * ", step_of(depth));
  }
  return sum;
}

}  // namespace

std::size_t placement::alignment() const noexcept {
  std::size_t bits = 128 | offset | stride;
  for (const std::size_t step : steps) bits |= step;
  return std::size_t{1} << std::countr_zero(bits);
}

bool placement::is_as_on_host(std::size_t origin) const noexcept {
  return offset == leaf->host_offset - origin &&
         (leaf->elements == 1 ||
          std::ranges::equal(steps, leaf->dimensions, {}, {}, &dimension::stride));
}

std::size_t placement::address(std::size_t record, std::size_t element,
                               std::size_t pitch) const noexcept {
  if (is_in_planes()) return (element * pitch + record) * stride + offset;
  std::size_t result = record * stride + offset;
  for (std::size_t depth = steps.size(); depth-- > 0;) {
    result += element % leaf->dimensions[depth].extent * steps[depth];
    element /= leaf->dimensions[depth].extent;
  }
  return result;
}

std::string placement::address_source(std::string_view record, std::string_view element,
                                      std::string_view pitch) const {
  const std::string scaled = concat(" * ", stride, offset > 0 ? concat(" + ", offset) : "");
  if (is_in_planes()) return concat('(', element, " * ", pitch, " + ", record, ')', scaled);
  return with_subscripts(concat(record, scaled), *leaf, element,
                         [this](std::size_t depth) { return steps[depth]; });
}

std::vector<element_run> placement::runs(std::size_t pitch) const {
  if (is_in_planes()) return {{0, leaf->elements, offset, pitch * stride}};
  const std::size_t step = steps.empty() ? slot : steps.back();
  const bool is_even = steps == consecutive_steps(*leaf, step);
  const std::size_t length = is_even ? leaf->elements : leaf->dimensions.back().extent;
  std::vector<element_run> result;
  for (std::size_t first = 0; first < leaf->elements; first += length) {
    result.push_back({first, length, address(0, first, pitch), step});
  }
  return result;
}

std::vector<std::size_t> consecutive_steps(const field& leaf, std::size_t slot) {
  std::vector<std::size_t> steps;
  std::size_t inner = leaf.elements;
  for (const dimension& each : leaf.dimensions) {
    inner /= each.extent;
    steps.push_back(inner * slot);
  }
  return steps;
}

std::string host_offset_source(const field& leaf, std::string_view element) {
  return with_subscripts(concat(leaf.host_offset), leaf, element,
                         [&](std::size_t depth) { return leaf.dimensions[depth].stride; });
}

}  // namespace clsoa::detail
