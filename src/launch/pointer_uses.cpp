#include "launch/pointer_uses.hpp"

#include "schema/text.hpp"
#include "source/declared_schema.hpp"

#include <algorithm>
#include <set>

namespace clsoa::detail {

pointer_uses::pointer_uses(const source::translation_unit& unit)
    : program_(unit), by_kernel_(analyse(program_)) {
  std::set<const schema*> refused;
  for (const source::function& kernel : unit.functions) {
    if (!kernel.is_kernel || kernel.body.empty()) continue;
    for (const pointer_use& use : by_kernel_.find(kernel.name)->second) {
      const source::parameter& pointer = kernel.type->parameters[use.index];
      const schema* const type = &source::declared_schema(*pointer.type->element.base);
      const bool is_constant =
          pointer.type->element.qualifiers.space == source::address_space::constant;
      const bool loses = use.pattern != access_pattern::unused &&
                         (use.obstacle || use.unproven_index || is_constant ||
                          use.pattern != access_pattern::sweep);
      program_verdict& verdict = verdicts_[type];
      const bool decides =
          loses || (use.gains_from_columns && !verdict.wants_columns) || verdict.reason.empty();
      if (refused.contains(type) || !decides) continue;
      if (loses) refused.insert(type);
      verdict = {use.gains_from_columns, concat("for ", in_quotes(pointer.name), " of ",
                                                in_quotes(kernel.name), ", ", use.why)};
    }
  }
}

bool pointer_uses::loses_const(const std::string& kernel, std::size_t index) const {
  const std::scoped_lock lock(program_mutex_);
  return casts_const_away(program_, kernel, index);
}

const pointer_use* pointer_uses::find(const std::string& kernel, std::size_t index) const {
  const auto uses = by_kernel_.find(kernel);
  if (uses == by_kernel_.end()) return nullptr;
  const auto found = std::ranges::find(uses->second, index, &pointer_use::index);
  return found != uses->second.end() ? &*found : nullptr;
}

}  // namespace clsoa::detail
