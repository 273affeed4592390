#pragma once

#include "codegen/type_probe.hpp"
#include "launch/signature.hpp"
#include "runtime/runtime.hpp"

#include <clsoa/detail/prelude.hpp>

#include <map>
#include <span>
#include <string>

namespace clsoa::detail {

/// What the typedefs among a program's kernel parameters stand for, which drivers do not report.
class parameter_types {
 public:
  parameter_types() = default;

  /// Builds `source` once more, unless no kernel of `built` needs it. The files that the source
  /// includes may change later, so this cannot wait until a kernel is looked up.
  parameter_types(const runtime& owner, cl_program built, const std::string& source,
                  const std::string& options, std::span<const prelude_type> records);

  /// Fills in the argument_slot's `value` or `struct_size`, or else sets `is_unresolved`.
  void resolve(argument_slot& target) const;

  /// The compiler's messages if the second build failed.
  [[nodiscard]] const std::string& failure() const noexcept { return failure_; }

 private:
  std::map<std::string, probed_type> known_;
  std::string failure_;
};

}  // namespace clsoa::detail
