#pragma once

// Algorithms over whole records, on the device, for `soa_vector` and `struct_of_arrays` alike.
//
// A `field` is one or more member pointers, outermost first; a `clsoa::path`; a `clsoa::computed`
// value; or nothing, if the records are bare scalars or vectors. Conditions and statements are
// described in <clsoa/expression.hpp>. Each call binds its containers as a launch does. It throws
// clsoa::error, and leaves them unchanged, if its input is bad or its scratch memory cannot be had.

#include <clsoa/buffer.hpp>
#include <clsoa/detail/algorithm_core.hpp>
#include <clsoa/detail/reducer.hpp>
#include <clsoa/expression.hpp>
#include <clsoa/sort_order.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

namespace clsoa {

/// What `reduce` works out.
inline constexpr detail::algorithm::reducer<detail::algorithm::reduction::sum> sum;
inline constexpr detail::algorithm::reducer<detail::algorithm::reduction::min> min;
inline constexpr detail::algorithm::reducer<detail::algorithm::reduction::max> max;

/// Sorts stably by one or more fields, each with an optional order; the first counts most. A field
/// is a scalar, or an array that is compared element by element.
///
///     sort(rays, &Ray::depth, descending, &Ray::origin, &Vec::x);
template <detail::algorithm::any_container Container, class... Keys>
void sort(Container& records, const Keys&... keys) {
  detail::algorithm::sort(detail::access::core(records),
                          detail::algorithm::sort_keys<typename Container::value_type>(keys...));
}

/// Sorts stably by a container of as many scalars, which is sorted too unless it is const.
template <detail::algorithm::any_container Keys, detail::algorithm::any_container Container>
void sort_by_key(Keys& keys, Container& records, sort_order order = ascending) {
  static_assert(detail::scalar_like<typename Keys::value_type>,
                "clsoa: sort_by_key needs a container of scalars as its keys");
  detail::container* sorted_keys = nullptr;
  if constexpr (!std::is_const_v<Keys>) sorted_keys = &detail::access::core(keys);
  detail::algorithm::sort_by_key(detail::access::core(keys), sorted_keys,
                                 detail::access::core(records), order == descending);
}

/// The same by the first `records.size()` scalars in a buffer of the program's, which are sorted in
/// place unless Key is const. A `cl::Buffer` or `cl_mem` needs the type spelled out:
///
///     sort_by_key<float>(depths, rays);
template <class Key, detail::algorithm::any_container Container>
  requires detail::scalar_like<std::remove_const_t<Key>>
void sort_by_key(const buffer<Key>& keys, Container& records, sort_order order = ascending) {
  detail::algorithm::sort_by_key(keys.get(), detail::scalar_of<std::remove_const_t<Key>>(),
                                 !std::is_const_v<Key>, detail::access::core(records),
                                 order == descending);
}

/// Sorts stably by an integer field that lies in [0, cell_count). `starts` is resized to
/// `cell_count + 1`, and cell c then holds the records from `starts[c]` up to `starts[c + 1]`.
template <detail::algorithm::any_container Container,
          detail::algorithm::container_of<std::uint32_t> Starts, class... Field>
void bin(Container& records, Starts& starts, std::size_t cell_count, const Field&... cell) {
  const auto key = detail::algorithm::follow<typename Container::value_type>(cell...);
  static_assert(detail::algorithm::integer_like<typename decltype(key)::type>,
                "clsoa: a cell index must be an integer; clsoa::computed<int> can work one out");
  detail::algorithm::bin(detail::access::core(records), detail::access::core(starts), cell_count,
                         key.at);
}

/// Sorts each segment by itself, as `sort` would. `starts` is as `bin` gives it: it begins with
/// zero, never falls, and ends with `records.size()`.
template <detail::algorithm::any_container Container,
          detail::algorithm::container_of<std::uint32_t> Starts, class... Keys>
void sort_segments(Container& records, const Starts& starts, const Keys&... keys) {
  detail::algorithm::sort_segments(
      detail::access::core(records), detail::access::core(starts),
      detail::algorithm::sort_keys<typename Container::value_type>(keys...));
}

/// How many records meet the condition.
template <detail::algorithm::any_container Container>
[[nodiscard]] std::size_t count_if(const Container& records, std::string_view condition,
                                   const std::same_as<arg> auto&... args) {
  return detail::algorithm::count_if(detail::access::core(records),
                                     detail::algorithm::make_expression(condition, args...));
}

/// Replaces the records of `to` with those of `from` that meet the condition, in their order.
/// Returns how many there are. `to` may be `from`.
template <detail::algorithm::any_container From,
          detail::algorithm::container_of<typename From::value_type> To>
std::size_t copy_if(const From& from, To& to, std::string_view condition,
                    const std::same_as<arg> auto&... args) {
  return detail::algorithm::copy_if(detail::access::core(from), detail::access::core(to),
                                    detail::algorithm::make_expression(condition, args...));
}

/// Removes the records that meet the condition; the rest keep their order. Returns how many went.
template <detail::algorithm::any_container Container>
std::size_t erase_if(Container& records, std::string_view condition,
                     const std::same_as<arg> auto&... args) {
  return detail::algorithm::erase_if(detail::access::core(records),
                                     detail::algorithm::make_expression(condition, args...));
}

/// Puts the records that meet the condition first, and returns how many they are. Both parts keep
/// their order.
template <detail::algorithm::any_container Container>
std::size_t partition(Container& records, std::string_view condition,
                      const std::same_as<arg> auto&... args) {
  return detail::algorithm::partition(detail::access::core(records),
                                      detail::algorithm::make_expression(condition, args...));
}

/// Keeps the first record of each run in which a field is equal, and returns the new size. The
/// field is a scalar, a vector or an array of those.
template <detail::algorithm::any_container Container, class... Field>
std::size_t unique(Container& records, const Field&... field) {
  const auto key = detail::algorithm::follow<typename Container::value_type>(field...);
  static_assert(
      detail::value_like<std::remove_cv_t<detail::innermost_t<typename decltype(key)::type>>>,
      "clsoa: unique compares a scalar, a vector or an array of those; name such a field");
  std::vector<detail::algorithm::operand> elements;
  detail::algorithm::add_elements(elements, key);
  return detail::algorithm::unique(detail::access::core(records), elements);
}

/// Runs the statements on each record, in no particular order. They may assign to `r`.
template <detail::algorithm::any_container Container>
void for_each(Container& records, std::string_view statements,
              const std::same_as<arg> auto&... args) {
  detail::algorithm::for_each(detail::access::core(records),
                              detail::algorithm::make_expression(statements, args...));
}

/// Resizes `to` to `indices.size()` and sets `to[k] = from[indices[k]]`. `to` may be `from`.
/// An index that is out of range is an error.
template <detail::algorithm::any_container From, detail::algorithm::index_container Indices,
          detail::algorithm::container_of<typename From::value_type> To>
void gather(const From& from, const Indices& indices, To& to) {
  detail::algorithm::gather(detail::access::core(from), detail::access::core(indices),
                            detail::access::core(to));
}

/// Sets `to[indices[k]] = from[k]`; where an index repeats, the last record wins. `to` keeps its
/// size and its other records, and must not be an input. An index that is out of range is an error.
template <detail::algorithm::any_container From, detail::algorithm::index_container Indices,
          detail::algorithm::container_of<typename From::value_type> To>
void scatter(const From& from, const Indices& indices, To& to) {
  detail::algorithm::scatter(detail::access::core(from), detail::access::core(indices),
                             detail::access::core(to));
}

/// The `sum`, `min` or `max` of a scalar or vector field, lane by lane, with the same bits on every
/// run on one device: `reduce(lights, &Light::intensity, sum)`.
///
/// The result has the field's type, but a sum of integer scalars has 64 bits and one of halves is a
/// float. A sum of vectors of narrower integers is an error if a lane does not fit. `min` and `max`
/// skip NaNs, and of no records they are an error. With a `clsoa::combine`, the result has the
/// field's type, or for scalars the `std::common_type_t` of the field and the identity.
template <detail::algorithm::any_container Container, class... FieldThenOperation>
[[nodiscard]] auto reduce(const Container& records, const FieldThenOperation&... what) {
  static_assert((detail::algorithm::is_reducer<FieldThenOperation> || ...),
                "clsoa: reduce ends with its operation: clsoa::sum, min, max or combine");
  return detail::algorithm::reduce_along(
      detail::access::core(records), detail::algorithm::cursor<typename Container::value_type>(),
      what...);
}

/// Reduces `field` over each run of records in which `key` is equal, and returns the number of
/// runs. `keys` and `results` are resized to that. Results are worked out in the type that
/// `results` holds. A nested key or field is named by a `clsoa::path`.
template <detail::algorithm::any_container Container, class Key, class Field,
          detail::algorithm::any_container Keys, detail::algorithm::any_container Results,
          class Operation = std::remove_const_t<decltype(sum)>>
  requires detail::value_like<typename Results::value_type> &&
           detail::algorithm::is_reducer<Operation>
std::size_t reduce_by_key(const Container& records, const Key& key, const Field& field, Keys& keys,
                          Results& results, const Operation& operation = {}) {
  using record = typename Container::value_type;
  const auto run_key = detail::algorithm::follow<record>(key);
  static_assert(detail::value_like<typename Keys::value_type> &&
                    std::is_same_v<typename decltype(run_key)::type, typename Keys::value_type>,
                "clsoa: reduce_by_key needs a scalar or vector as its key, and a container of that "
                "very type for the runs' keys");
  return detail::algorithm::reduce_by_key(detail::access::core(records), run_key.at,
                                          detail::algorithm::follow<record>(field).at,
                                          detail::access::core(keys), detail::access::core(results),
                                          detail::algorithm::operation_of(operation));
}

/// The index of the first record with the least value of a scalar field. NaNs are skipped, and if
/// there is no such record the result is `records.size()`.
template <detail::algorithm::any_container Container, class... Field>
[[nodiscard]] std::size_t min_element(const Container& records, const Field&... field) {
  return detail::algorithm::first_in_order(
      detail::access::core(records),
      detail::algorithm::scalar_key<typename Container::value_type>(ascending, field...));
}

/// As `min_element`, for the first record with the greatest value.
template <detail::algorithm::any_container Container, class... Field>
[[nodiscard]] std::size_t max_element(const Container& records, const Field&... field) {
  return detail::algorithm::first_in_order(
      detail::access::core(records),
      detail::algorithm::scalar_key<typename Container::value_type>(descending, field...));
}

/// Resizes `sums` to `records.size()` and sets `sums[k]` to the sum of the field over records 0 to
/// k. The sums are worked out in the type that `sums` holds; it may be `records` itself.
template <detail::algorithm::any_container Container, detail::algorithm::any_container Sums,
          class... Field>
  requires detail::value_like<typename Sums::value_type>
void inclusive_scan(const Container& records, Sums& sums, const Field&... field) {
  detail::algorithm::scan(detail::access::core(records), detail::access::core(sums),
                          detail::algorithm::follow<typename Container::value_type>(field...).at,
                          true);
}

/// The same over the records before k, so that `sums[0]` is zero.
template <detail::algorithm::any_container Container, detail::algorithm::any_container Sums,
          class... Field>
  requires detail::value_like<typename Sums::value_type>
void exclusive_scan(const Container& records, Sums& sums, const Field&... field) {
  detail::algorithm::scan(detail::access::core(records), detail::access::core(sums),
                          detail::algorithm::follow<typename Container::value_type>(field...).at,
                          false);
}

}  // namespace clsoa
