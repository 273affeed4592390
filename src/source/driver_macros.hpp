#pragma once

#include "schema/text.hpp"
#include "source/integer.hpp"

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace clsoa::detail::source {

/// What is known of the macros that the driver's compiler defines, and what is still to be asked.
/// A question is an operand of #if: "defined(cl_khr_fp64)", "CHAR_BIT" or "__has_builtin(f)".
struct driver_macros {
  std::map<std::string, integer> answers;

  /// The questions that a reading needed and took to be zero. Unless this is empty, neither the
  /// result of that reading nor its failure can be trusted.
  std::set<std::string> unanswered;

  integer ask(const std::string& question) {
    const auto known = answers.find(question);
    if (known != answers.end()) return known->second;
    unanswered.insert(question);
    return {0, scalar::i64};
  }
};

inline std::string whether_defined(std::string_view name) { return concat("defined(", name, ')'); }

}  // namespace clsoa::detail::source
