#include "codegen/syntax.hpp"

#include "schema/names.hpp"
#include "schema/text.hpp"

namespace clsoa::detail {
namespace {

std::string surround_lines(std::string_view text, std::string_view before, std::string_view after) {
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    result += concat(before, line, after);
  }
  return result;
}

std::string nested_members(const node& record, const schema& type, std::size_t& next_field,
                           const std::function<std::string(const field&)>& type_of) {
  std::string result;
  for (const node& member : record.members) {
    std::string declared;
    if (member.kind == shape_kind::value) {
      declared = type_of(type.fields[next_field++]);
    } else if (const std::string inner = nested_members(member, type, next_field, type_of);
               !inner.empty()) {
      declared = concat("struct {\n", indented(inner), "}");
    }
    if (!declared.empty()) result += concat(declared, ' ', member.name, ";\n");
  }
  return result;
}

}  // namespace

std::string indented(std::string_view lines) { return surround_lines(lines, "  ", "\n"); }

std::string unsigned_name(std::size_t bytes) {
  return bytes == 1 ? "uchar" : bytes == 2 ? "ushort" : bytes == 4 ? "uint" : "ulong";
}

std::string define_macro(std::string_view head, std::string_view body) {
  return concat("#define ", head, surround_lines(body, " \\\n  ", ""), '\n');
}

std::string define_function(std::string_view head, std::string_view body) {
  return concat("\nCLSOA_FUNCTION ", head, " {\n", indented(body), "}\n");
}

std::string view_type(const schema& record, bool read_only) {
  return record.root.type_name + (read_only ? "_const_view" : "_view");
}

std::string guarded(std::string_view name, std::string_view body) {
  return concat("\n#ifndef CLSOA_HAS_", name, "\n#define CLSOA_HAS_", name, '\n', body, "#endif\n");
}

std::string global_pointer(std::string_view pointee, bool read_only) {
  return concat(read_only ? "global const " : "global ", pointee, '*');
}

std::string private_type(value_type type) {
  return type.kind == scalar::f16 ? "float" : device_name(type);
}

std::string mirror_members(const schema& type,
                           const std::function<std::string(const field&)>& type_of) {
  std::size_t next_field = 0;
  return nested_members(type.root, type, next_field, type_of);
}

std::string element_path(const field& leaf, spelling names, std::string_view k) {
  std::string path;
  std::size_t inner = leaf.elements;
  for (const node* member : leaf.route) {
    const bool as_on_host = names == spelling::adopted && !is_reserved(member->host_name);
    path += concat(path.empty() ? "" : ".", as_on_host ? member->host_name : member->name);
    for (const dimension& each : member->dimensions) {
      const bool outermost = inner == leaf.elements;
      inner /= each.extent;
      path += concat('[', k, inner > 1 ? concat(" / ", inner) : "",
                     outermost ? "" : concat(" % ", each.extent), ']');
    }
  }
  return path;
}

std::string for_each_element(const field& leaf, std::string_view statement) {
  if (leaf.dimensions.empty()) return concat(statement, '\n');
  return concat("for (uint clsoa_k = 0; clsoa_k < ", leaf.elements, "; ++clsoa_k)\n  ", statement,
                '\n');
}

std::string string_literal(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code < ' ' || c == '"' || c == '\\' || c == '?') {  // '?' could begin a trigraph.
      result += concat('\\', code / 64, code / 8 % 8, code % 8);
    } else {
      result += c;
    }
  }
  return result + '"';
}

}  // namespace clsoa::detail
