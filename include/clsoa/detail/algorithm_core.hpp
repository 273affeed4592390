#pragma once

// The algorithms without their types.

#include <clsoa/detail/container.hpp>
#include <clsoa/detail/handle.hpp>
#include <clsoa/detail/shape.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace clsoa::detail::algorithm {

/// What `clsoa::arg` holds.
struct named_value {
  std::string name;
  value_type type{};  ///< Of the value, or of the buffer's elements.
  std::array<std::byte, sizeof(cl_double16)> bytes{};
  bool is_buffer = false;
  bool read_only = false;
  handle<cl_mem> buffer{};
};

/// The user's OpenCL C, and the values that it names.
struct expression {
  std::string text;
  std::span<const named_value> values;
  std::shared_ptr<const void> storage;  ///< Owns the values.
};

/// One value for each record: a member, or else what `formula` computes.
struct operand {
  byte_range member{};
  const expression* formula = nullptr;
  value_type formula_type{};
  bool descending = false;
};

enum class reduction : std::uint8_t { sum, min, max };

/// One of the library's reductions, or else the user's OpenCL C over `a` and `b`.
using operation = std::variant<reduction, std::string_view>;

void sort(container& records, std::span<const operand> keys);
/// `sorted_keys` is `keys`, or null to leave them as they are.
void sort_by_key(const container& keys, container* sorted_keys, container& records,
                 bool descending);
void sort_by_key(cl_mem keys, scalar kind, bool sorts_keys, container& records, bool descending);
void sort_segments(container& records, const container& starts, std::span<const operand> keys);
void bin(container& records, container& starts, std::size_t cell_count, const operand& cell);

std::size_t count_if(const container& records, const expression& condition);
std::size_t copy_if(const container& from, container& to, const expression& condition);
std::size_t erase_if(container& records, const expression& condition);
std::size_t partition(container& records, const expression& condition);
std::size_t unique(container& records, std::span<const operand> key);
void for_each(container& records, const expression& statements);

void gather(const container& from, const container& indices, container& to);
void scatter(const container& from, const container& indices, container& to);

/// `result` is a zeroed `reduced_t`.
void reduce(const container& records, const operand& term, reduction how,
            std::span<std::byte> result);
void scan(const container& records, container& sums, const operand& term, bool inclusive);
/// The index of the first record in the key's order.
std::size_t first_in_order(const container& records, const operand& key);

/// If there are no records, `result` gets the value of `identity`.
void reduce_in_order(const container& records, const operand& term, std::string_view how,
                     const named_value& identity, value_type result_type, std::byte* result);
std::size_t reduce_by_key(const container& records, const operand& key, const operand& term,
                          container& keys, container& results, const operation& how);

}  // namespace clsoa::detail::algorithm
