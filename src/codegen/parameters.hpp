#pragma once

// Generated kernel parameters. Their names tell a launch which of them stand for one host argument,
// and of what type: drivers report names faithfully, but not typedefs.

#include "schema/schema.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

struct parameter {
  std::string type;
  std::string name;
  bool is_restrict = false;
};

/// The size, the pitch if the record has planes, then each visible column.
/// `stem` begins every name: "lights", or "clsoa_v##" within a macro.
std::vector<parameter> view_parameters(const schema& record, std::string_view stem, bool read_only);

/// The values, then each handle: a pointer, or the parameters of a view.
std::vector<parameter> block_parameters(const schema& block, std::string_view stem);

/// The names alone, as arguments to a function.
std::string argument_list(const std::vector<parameter>& list, std::string_view separator);
std::string declaration_list(const std::vector<parameter>& list, std::string_view separator);

/// What the first parameter of a view or a block says of it.
struct parameter_group {
  bool is_block = false;
  std::string name;
  std::string type_name;
  std::string fingerprint;

  [[nodiscard]] bool includes(std::string_view parameter_name) const;
};

std::optional<parameter_group> parse_parameter_group(std::string_view parameter_name);

}  // namespace clsoa::detail
