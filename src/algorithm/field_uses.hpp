#pragma once

#include "schema/schema.hpp"

#include <string_view>
#include <vector>

namespace clsoa::detail::algorithm {

struct field_use {
  bool named = false;
  bool may_write = false;
};

/// What OpenCL C over a record `r` does with each of its fields. Wherever the text leaves room for
/// doubt, the answer errs towards more. Throws clsoa::error if a bracket, comment or quote is left
/// open or closed twice, since the text would then run into the code around it, and if it
/// includes a file or asks for its work-item.
std::vector<field_use> find_field_uses(const schema& record, std::string_view text);

/// Throws clsoa::error as `find_field_uses` does, for a text that has no record.
void check_expression(std::string_view text);

/// The fields that such a text may read or write.
std::vector<const field*> named_fields(const schema& record, std::string_view text);

}  // namespace clsoa::detail::algorithm
