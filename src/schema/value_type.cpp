#include "schema/value_type.hpp"

#include <array>

namespace clsoa::detail {
namespace {

struct scalar_facts {
  std::string_view name;
  std::size_t size;
};

// In the order of `scalar`.
constexpr std::array<scalar_facts, 11> device_scalars{{{"char", 1},
                                                       {"uchar", 1},
                                                       {"short", 2},
                                                       {"ushort", 2},
                                                       {"int", 4},
                                                       {"uint", 4},
                                                       {"long", 8},
                                                       {"ulong", 8},
                                                       {"half", 2},
                                                       {"float", 4},
                                                       {"double", 8}}};

const scalar_facts& facts_of(scalar kind) {
  return device_scalars[static_cast<std::size_t>(on_device({kind, 1}).kind)];
}

}  // namespace

std::size_t size_of(scalar kind) { return facts_of(kind).size; }

std::string device_name(value_type type) {
  return std::string(facts_of(type.kind).name) + (type.lanes > 1 ? std::to_string(type.lanes) : "");
}

std::optional<value_type> parse_device_name(std::string_view name) {
  for (std::size_t kind = 0; kind < device_scalars.size(); ++kind) {
    if (!name.starts_with(device_scalars[kind].name)) continue;
    for (const std::uint8_t lanes : std::array<std::uint8_t, 6>{1, 2, 3, 4, 8, 16}) {
      const value_type candidate{static_cast<scalar>(kind), lanes};
      if (name == device_name(candidate)) return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace clsoa::detail
