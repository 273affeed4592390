#include "translate/builtins.hpp"

#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::detail::translation {
namespace {

bool is_atomic(std::string_view name) {
  constexpr std::string_view operations[]{"add",
                                          "sub",
                                          "xchg",
                                          "inc",
                                          "dec",
                                          "cmpxchg",
                                          "min",
                                          "max",
                                          "and",
                                          "or",
                                          "xor",
                                          "init",
                                          "load",
                                          "store",
                                          "exchange",
                                          "compare_exchange_strong",
                                          "compare_exchange_weak",
                                          "flag_test_and_set",
                                          "flag_clear"};
  constexpr std::string_view with_order = "_explicit";
  if (name.ends_with(with_order)) name.remove_suffix(with_order.size());
  for (const std::string_view prefix : {"atomic_fetch_", "atomic_", "atom_"}) {
    if (name.starts_with(prefix))
      return std::ranges::count(operations, name.substr(prefix.size())) > 0;
  }
  return false;
}

}  // namespace

bool updates_one_object(std::string_view name) {
  constexpr std::string_view with_result[]{"fract", "frexp",  "lgamma_r",
                                           "modf",  "remquo", "sincos"};
  return is_atomic(name) || std::ranges::count(with_result, name) > 0;
}

bool takes_pointer(std::string_view name) {
  constexpr std::string_view families[]{"vload_half", "vloada_half", "vstore_half", "vstorea_half",
                                        "async_work_group_"};
  return updates_one_object(name) || vector_transfer_named(name) || name == "prefetch" ||
         std::ranges::any_of(families, [&](auto each) { return name.starts_with(each); });
}

std::optional<vector_transfer> vector_transfer_named(std::string_view name) {
  for (const std::size_t lanes : {2, 3, 4, 8, 16}) {
    if (name == concat("vload", lanes)) return vector_transfer{lanes, false};
    if (name == concat("vstore", lanes)) return vector_transfer{lanes, true};
  }
  return std::nullopt;
}

}  // namespace clsoa::detail::translation
