#pragma once

#include "schema/schema.hpp"

#include <map>
#include <mutex>

namespace clsoa::detail {

/// `Make(type)`, worked out once for each type. The result lives until the process ends, since
/// containers with static storage duration may outlive any static of ours.
template <auto Make>
const auto& cached(const schema& type) {
  static auto& mutex = *new std::recursive_mutex;
  static auto& known = *new std::map<const schema*, decltype(Make(type))>;
  const std::scoped_lock lock(mutex);
  const auto found = known.find(&type);
  return (found != known.end() ? found : known.emplace(&type, Make(type)).first)->second;
}

}  // namespace clsoa::detail
