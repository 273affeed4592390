#pragma once

#include "codegen/source_reader.hpp"
#include "coherence/column_use.hpp"
#include "layout/struct_match.hpp"

#include <clsoa/detail/cl.hpp>
#include <clsoa/detail/shape.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace clsoa::detail {

enum class slot_kind : std::uint8_t { value, pointer, local, image, sampler, view, block, unknown };

/// The parameters that stand for a pointer to records in a translated kernel.
struct translated_records {
  const device_layout* layout = nullptr;  ///< The container's.
  /// Each parameter's index, and what it takes. If one container serves several pointers, the first
  /// has them all.
  std::vector<std::pair<cl_uint, column_use>> columns{};
  std::vector<cl_uint> pitches{};
};

/// The parameters that one host argument fills.
struct argument_slot {
  slot_kind kind = slot_kind::unknown;
  cl_uint first = 0;
  cl_uint count = 1;
  std::string name;
  std::string type_name;            ///< Of the value, pointee, record or block.
  std::optional<value_type> value;  ///< If that is a scalar or vector type.
  std::string fingerprint;          ///< Of a view or block.
  /// The next five are of a value or pointee that is neither a scalar nor a vector.
  const schema* declared = nullptr;  ///< Null unless the driver has confirmed the declaration.
  const schema* declared_members = nullptr;  ///< `declared`, with each member of each union.
  std::size_t struct_size = 0;               ///< Zero if it is not known.
  std::string doubt;                         ///< Why `declared` is null.
  bool is_unresolved = false;                ///< The type may even be a scalar or a vector.

  /// False for `set_args`, which never changes a container's layout.
  bool takes_records = false;
  /// The program built the kernel itself, so records that cannot be checked go as bytes.
  bool is_programs_own = false;
  /// Whether the kernel may write records here. Plain kernels omit const, and cast it away.
  bool writes_records = true;
  std::optional<translated_records> translated;
  /// How its latest records were matched. It is used under its kernel's lock.
  mutable const struct_match* match = nullptr;
  bool declared_const = false;
  bool read_only = false;    ///< The kernel does not write it.
  bool is_constant = false;  ///< In the constant address space.
  bool is_restrict = false;
  std::size_t pointers = 0;  ///< How many of the parameters are.

  /// For messages: "records of Light", "a global float*".
  [[nodiscard]] std::string expectation() const;

  /// Counts a const pointer or view as written, so that a write through it is not lost.
  void distrust_const() noexcept { read_only = is_constant; }
};

/// Nothing if the kernel was built without argument information, or the driver gives placeholders.
/// If it was built with -w, no `const` is trusted.
std::optional<std::vector<argument_slot>> read_signature(cl_kernel kernel);

/// The same from the kernel's source, for when the driver has no information. No `const` is
/// trusted.
std::vector<argument_slot> signature_from(const declared_kernel& kernel);

/// The devices of a program; none if the driver does not answer.
std::vector<cl_device_id> devices_of(cl_program program);

}  // namespace clsoa::detail
