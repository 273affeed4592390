#pragma once

// Pieces of OpenCL C that several generators need.

#include "schema/schema.hpp"
#include "schema/text.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

std::string indented(std::string_view lines);

/// `#define name value`, as one line.
template <class... Parts>
std::string define(std::string_view name, const Parts&... value) {
  return concat("#define ", name, ' ', value..., '\n');
}

/// "uchar", "ushort", "uint" or "ulong".
std::string unsigned_name(std::size_t bytes);

/// `#define head body`, with the body's lines continued.
std::string define_macro(std::string_view head, std::string_view body);

/// Overloadable, so that one name serves both kinds of view.
std::string define_function(std::string_view head, std::string_view body);

/// "Light_view" or "Light_const_view".
std::string view_type(const schema& record, bool read_only);

/// Makes it harmless to concatenate two preludes that both hold `body`.
std::string guarded(std::string_view name, std::string_view body);

/// "global const float*".
std::string global_pointer(std::string_view pointee, bool read_only);

/// The type of a field within a private struct, where a half is widened to float.
std::string private_type(value_type type);

/// A struct's member declarations, nested as the record is. `type_of` gives each field's type, or
/// nothing to leave it out. Array extents are dropped.
std::string mirror_members(const schema& type,
                           const std::function<std::string(const field&)>& type_of);

/// Whether the struct was written by clsoa or by the user, whose members keep their C++ names.
enum class spelling : bool { generated, adopted };

/// The field within a private struct, at the element that `k` counts to: "m[k / 3][k % 3]".
std::string element_path(const field& leaf, spelling names, std::string_view k = "clsoa_k");

/// `statement`, once for each element `clsoa_k` of the field.
std::string for_each_element(const field& leaf, std::string_view statement);

/// `text` as a C string literal.
std::string string_literal(std::string_view text);

}  // namespace clsoa::detail
