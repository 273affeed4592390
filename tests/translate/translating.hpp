#pragma once

#include "layout/layout_text.hpp"
#include "source/declared_schema.hpp"
#include "source/reading.hpp"
#include "translate/translate.hpp"

#include <map>
#include <set>
#include <string_view>
#include <variant>
#include <vector>

using clsoa::detail::parameter_role;
using clsoa::detail::record_parameter;
using clsoa::detail::translated_kernel;

/// How the parameters of a source's kernel `k` are bound. Each pointer to records is otherwise a
/// container of its own.
struct binding {
  std::map<std::size_t, std::size_t> same_as{};  ///< From a parameter to an earlier one.
  std::set<std::size_t> untouched{};

  [[nodiscard]] std::size_t container_of(std::size_t parameter) const {
    return same_as.contains(parameter) ? same_as.at(parameter) : parameter;
  }
};

/// The layout is for the type of the first parameter. Records of any other type get "columns".
inline std::vector<record_parameter> record_parameters(const reading& program,
                                                       std::string_view layout,
                                                       const binding& bound = {}) {
  REQUIRE(program->find_kernel("k") != nullptr);
  const auto& parameters = program->find_kernel("k")->type->parameters;
  std::vector<record_parameter> result;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const source::data_type* const type = parameters[index].type->element.base;
    if (type == nullptr || !type->is_record() || bound.untouched.contains(index)) continue;
    const bool is_first_type = type == parameters.front().type->element.base;
    const auto& columns = parse_layout(declared_schema(*type), is_first_type ? layout : "columns");
    result.push_back({index, &with_padding(columns), bound.container_of(index)});
  }
  return result;
}

inline translated_kernel translation_of(const reading& program, std::string_view layout = "columns",
                                        const binding& bound = {}) {
  auto result = translate(*program.operator->(), "k", record_parameters(program, layout, bound));
  if (const auto* const cause = std::get_if<source::diagnostic>(&result)) FAIL(cause->text());
  return std::get<translated_kernel>(std::move(result));
}
