#pragma once

#include "launch/built_kernel.hpp"
#include "layout/kernel_columns.hpp"

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace clsoa::detail {

/// An argument whose records are to be passed as columns.
struct column_argument {
  std::size_t slot = 0;
  const kernel_columns* columns = nullptr;
  std::size_t first_slot = 0;  ///< The first slot that takes the same container.

  friend bool operator==(const column_argument&, const column_argument&) = default;
};

struct kernel_translation {
  std::unique_ptr<built_kernel> kernel;  ///< Null if the kernel cannot be translated.
  std::string source;
  std::string obstacle;  ///< Why it cannot.
  /// The translation did not compile, so what was found of the kernel's writes may be wrong too.
  bool is_misread = false;
};

/// Translates `original` and builds the result. Only a failure of the driver throws.
kernel_translation translate_and_build(const program_state& program, const built_kernel& original,
                                       std::span<const column_argument> arguments);

}  // namespace clsoa::detail
