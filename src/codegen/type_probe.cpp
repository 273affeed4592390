#include "codegen/type_probe.hpp"

#include "kernels/type_probe.hpp"
#include "schema/text.hpp"

#include <cstdint>

namespace clsoa::detail {

std::string type_probe_source(std::span<const std::string> type_names) {
  std::string text = concat("\n\n", kernels::type_probe);
  for (std::size_t index = 0; index < type_names.size(); ++index) {
    text += concat("CLSOA_PROBE(", type_probe_name(index), ", ", type_names[index], ")\n");
  }
  return text;
}

std::string type_probe_name(std::size_t index) { return concat("clsoa_probe_", index); }

std::optional<value_type> decode_type_probe(const std::array<std::size_t, 3>& group_size) {
  if (group_size[0] < 2) return std::nullopt;
  return value_type{static_cast<scalar>(group_size[0] - 2),
                    static_cast<std::uint8_t>(group_size[1] - 1)};
}

}  // namespace clsoa::detail
