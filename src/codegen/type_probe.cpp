#include "codegen/type_probe.hpp"

#include "kernels/type_probe.hpp"
#include "schema/names.hpp"
#include "schema/text.hpp"

#include <cstdint>

namespace clsoa::detail {

std::string type_probe_source(std::span<const probed_name> types) {
  std::string text = concat("\n\n", kernels::type_probe);
  for (std::size_t index = 0; index < types.size(); ++index) {
    const auto& [name, needs_size] = types[index];
    // Drivers report the name with macros expanded, so a later macro must not change it again.
    const std::string last_word = name.substr(name.rfind(' ') + 1);
    if (is_identifier(last_word)) text += concat("#undef ", last_word, '\n');
    text += concat("CLSOA_PROBE(", type_probe_name(index), ", ", name, ", ",
                   needs_size ? concat("sizeof(", name, ')') : "0", ")\n");
  }
  return text;
}

std::string type_probe_name(std::size_t index) { return concat("clsoa_probe_", index); }

probed_type decode_type_probe(const std::array<std::size_t, 3>& group_size) {
  if (group_size[0] < 2) return {std::nullopt, group_size[1] - 1};
  return {value_type{static_cast<scalar>(group_size[0] - 2),
                     static_cast<std::uint8_t>(group_size[1] - 1)}};
}

}  // namespace clsoa::detail
