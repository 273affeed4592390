#pragma once

#include <clsoa/detail/cl.hpp>
#include <clsoa/detail/shape.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clsoa::detail {

enum class slot_kind : std::uint8_t { value, pointer, local, image, sampler, view, block, unknown };

/// The parameters that one host argument fills.
struct argument_slot {
  slot_kind kind = slot_kind::unknown;
  cl_uint first = 0;
  cl_uint count = 1;
  std::string name;
  std::string type_name;            ///< Of the value, pointee, record or block.
  std::optional<value_type> value;  ///< If that is a scalar or vector type.
  std::string fingerprint;          ///< Of a view or block.
  std::size_t struct_size = 0;      ///< Of any other value, if it is known.
  bool is_unresolved = false;       ///< Its type is a typedef that could not be looked into.
  bool declared_const = false;
  bool may_drop_const = false;  ///< The compiler would have let a pointer lose its const.
  bool read_only = false;       ///< The kernel does not write it.
  bool is_constant = false;     ///< In the constant address space.
  bool is_restrict = false;
  std::size_t pointers = 0;  ///< How many of the parameters are.

  /// For messages: "records of Light", "a global float*".
  [[nodiscard]] std::string expectation() const;

  /// Counts a const pointer or view as written, so that a write through it is not lost.
  void distrust_const() noexcept {
    may_drop_const = true;
    read_only = is_constant;
  }
};

/// Nothing if the kernel was built without argument information, or the driver gives placeholders.
/// If it was built with -w, no `const` is trusted.
std::optional<std::vector<argument_slot>> read_signature(cl_kernel kernel);

}  // namespace clsoa::detail
