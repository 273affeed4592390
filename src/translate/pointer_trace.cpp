#include "translate/pointer_trace.hpp"

#include "translate/pointer_rules.hpp"

namespace clsoa::detail::translation {
namespace {

void add_with_callees(const traced_function& caller, std::set<const traced_function*>& seen,
                      std::vector<const traced_function*>& ordered) {
  if (!seen.insert(&caller).second) return;
  for (const auto& [call, callee] : caller.callees) add_with_callees(*callee, seen, ordered);
  ordered.push_back(&caller);
}

}  // namespace

std::optional<target> reference::pointee() const {
  if (kind == reference_kind::pointer) return to;
  if (kind == reference_kind::object && to.is_array()) return element_of(to);
  return std::nullopt;
}

const traced_function& pointer_tracer::trace(const source::function& defined,
                                             const pointer_targets& arguments) {
  const source::token& where = program_.token(defined.head.first);
  if (const auto known = traced_.find({&defined, arguments}); known != traced_.end()) {
    return known->second;
  }
  if (!active_.insert(&defined).second) source::refuse(where, "the function is recursive");
  require_within(source::call_depth_limit, active_.size(), where);

  traced_function result{&defined, &program_.body_of(defined), arguments};
  result.variables.resize(result.body->variables.size());
  // A variable may be used, in a loop, before the statement that shows what it points to.
  for (std::size_t passes = 1;; ++passes) {
    require_within(source::pass_limit, passes, where);
    require_within(source::traced_limit, expressions_ += result.body->expressions.size(), where);
    if (!pointer_rules(*this, result).apply()) break;
  }
  active_.erase(&defined);
  return traced_.emplace(std::pair(&defined, arguments), std::move(result)).first->second;
}

std::vector<const traced_function*> with_callees(const traced_function& caller) {
  std::set<const traced_function*> seen;
  std::vector<const traced_function*> ordered;
  add_with_callees(caller, seen, ordered);
  return ordered;
}

}  // namespace clsoa::detail::translation
