#pragma once

// A kernel argument without its type.

#include <clsoa/detail/cl.hpp>
#include <clsoa/detail/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace clsoa::detail {

/// Which of a record's columns stand for those of a narrower one.
struct column_map {
  const schema* narrow = nullptr;
  std::span<const std::size_t> columns;
};

/// The result lives until the process ends. Throws clsoa::error unless each field of `narrow` has a
/// namesake in `wide` with the same type and layout.
column_map match_columns(const schema& wide, const schema& narrow);

/// An `unchanged` argument is one that the program has set on its own kernel.
enum class argument_kind : std::uint8_t {
  value,
  block,
  container,
  buffer,
  local,
  sampler,
  unchanged
};

struct argument {
  argument_kind kind{};

  const void* data = nullptr;  ///< Of a value or a block.
  value_type value{};          ///< Of a value, or of a typed buffer's elements.
  const schema* block = nullptr;

  const container* source = nullptr;
  byte_range member{};  ///< Not empty: this field alone.
  const column_map* subset = nullptr;
  bool read_only = false;
  bool write_only = false;

  cl_mem buffer = nullptr;
  bool is_typed = false;         ///< The elements of a buffer or local memory are values.
  std::size_t local_size = 0;    ///< In elements if they have a size, and otherwise in bytes.
  std::size_t element_size = 0;  ///< On the host.
  cl_sampler sampler = nullptr;
};

}  // namespace clsoa::detail
