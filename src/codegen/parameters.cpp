#include "codegen/parameters.hpp"

#include "codegen/syntax.hpp"
#include "layout/fingerprint.hpp"
#include "layout/grouped_layout.hpp"
#include "schema/text.hpp"

namespace clsoa::detail {
namespace {

constexpr std::string_view infix = "_clsoa_";
constexpr std::string_view view_marker = "_clsoa_size_";
constexpr std::string_view block_marker = "_clsoa_block_";

std::string marked(std::string_view stem, std::string_view marker, const schema& type) {
  return concat(stem, marker, type.root.type_name, '_', fingerprint(type));
}

std::string column_pointee(const column& target) {
  const placement& first = target.parts.front();
  if (target.interleaved) return "uchar";
  return device_name(first.is_packed() ? value_type{first.leaf->type.kind, 1} : first.leaf->type);
}

}  // namespace

std::vector<parameter> view_parameters(const schema& record, std::string_view stem,
                                       bool read_only) {
  std::vector<parameter> result{{"ulong", marked(stem, view_marker, record)}};
  const device_layout& layout = traits_layout(record);
  if (layout.has_planes) result.push_back({"ulong", concat(stem, infix, "pitch")});
  for (std::size_t index = 0; index < layout.visible_columns; ++index) {
    result.push_back({global_pointer(column_pointee(layout.columns[index]), read_only),
                      concat(stem, infix, index), true});
  }
  return result;
}

std::vector<parameter> block_parameters(const schema& block, std::string_view stem) {
  std::vector<parameter> result{
      {block.root.type_name + "_values", marked(stem, block_marker, block)}};
  for (std::size_t index = 0; index < block.handles.size(); ++index) {
    const block_handle& each = block.handles[index];
    const std::string name = concat(stem, infix, index);
    const bool read_only = each.member->source->read_only;
    if (each.records == nullptr) {
      // Not restrict: a program may well keep one buffer in two members.
      result.push_back({global_pointer(device_name(each.member->value), read_only), name});
    } else if (each.records->is_value()) {
      result.push_back({global_pointer(each.records->display_name(), read_only), name, true});
    } else {
      const std::vector<parameter> view = view_parameters(*each.records, name, read_only);
      result.insert(result.end(), view.begin(), view.end());
    }
  }
  return result;
}

std::string argument_list(const std::vector<parameter>& list, std::string_view separator) {
  std::vector<std::string> names;
  names.reserve(list.size());
  for (const parameter& each : list) names.push_back(each.name);
  return join(names, separator);
}

std::string declaration_list(const std::vector<parameter>& list, std::string_view separator) {
  std::vector<std::string> declarations;
  declarations.reserve(list.size());
  for (const parameter& each : list) {
    declarations.push_back(concat(each.type, each.is_restrict ? " restrict " : " ", each.name));
  }
  return join(declarations, separator);
}

bool parameter_group::includes(std::string_view parameter_name) const {
  return parameter_name.starts_with(concat(name, infix));
}

std::optional<parameter_group> parse_parameter_group(std::string_view parameter_name) {
  const std::size_t stem = parameter_name.find(infix);
  if (stem == std::string_view::npos) return std::nullopt;
  const std::string_view rest = parameter_name.substr(stem);
  const bool is_block = rest.starts_with(block_marker);
  if (!is_block && !rest.starts_with(view_marker)) return std::nullopt;

  const std::string_view type = rest.substr((is_block ? block_marker : view_marker).size());
  const std::size_t split = type.rfind('_');
  return parameter_group{is_block, std::string(parameter_name.substr(0, stem)),
                         std::string(type.substr(0, split)), std::string(type.substr(split + 1))};
}

}  // namespace clsoa::detail
