#include "source/type_table.hpp"

#include "schema/text.hpp"
#include "source/errors.hpp"

#include <algorithm>

namespace clsoa::detail::source {

type_table::type_table(std::size_t address_bits)
    : size_type_(integer_kind(address_bits / 8, false)) {
  using enum scalar;
  for (const scalar kind : {i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64}) {
    for (const int lanes : {1, 2, 3, 4, 8, 16}) {
      const value_type value{kind, static_cast<std::uint8_t>(lanes)};
      add_builtin(keep(device_name(value)), value);
    }
  }
  for (const scalar kind : {i32, u32, i64, u64, f32, f64}) {
    add_builtin(keep("atomic_" + device_name({kind})), {kind});
  }
  for (const char* name : {"bool", "_Bool"}) add_builtin(name, {boolean});
  for (const char* name : {"size_t", "uintptr_t"}) add_builtin(name, {size_type_});
  for (const char* name : {"ptrdiff_t", "intptr_t"}) {
    add_builtin(name, {integer_kind(address_bits / 8, true)});
  }
  typedefs["void"] = {&add({.name = "void"}), "void"};

  // The specification fixes these macros, so the driver need not be asked.
  constants = {{"false", {0}}, {"true", {1}}, {"CHAR_BIT", {8}}};
  const std::pair<std::string_view, scalar> ranges[]{{"CHAR", i8},  {"SCHAR", i8},  {"UCHAR", u8},
                                                     {"SHRT", i16}, {"USHRT", u16}, {"INT", i32},
                                                     {"UINT", u32}, {"LONG", i64},  {"ULONG", u64}};
  for (const auto& [name, kind] : ranges) {
    const std::uint64_t most = ~std::uint64_t{0} >> (64 - 8 * size_of(kind) + is_signed(kind));
    constants[keep(concat(name, "_MAX"))] = {most, common_kind(kind, i32)};
    if (is_signed(kind)) constants[keep(concat(name, "_MIN"))] = {~most, common_kind(kind, i32)};
  }
}

void type_table::add_builtin(std::string_view name, value_type value) {
  typedefs[name] = {&add(value_type_named(name, value)), name};
}

qualified_type type_table::pointer_to(const qualified_type& target, const token& where) {
  require_within(type_depth_limit, target->depth + 1, where);
  return {&add({.kind = type_kind::pointer,
                .is_complete = true,
                .size = size_of(size_type_),
                .alignment = size_of(size_type_),
                .element = target,
                .depth = target->depth + 1})};
}

qualified_type type_table::array_of(const qualified_type& element, std::uint64_t count,
                                    const token& where) {
  require_complete(element, where);
  require_within(type_depth_limit, element->depth + 1, where);
  require_within(type_size_limit, count, where);
  require_within(type_size_limit, count * element->size, where);
  // Copying a name of any length for each array would take quadratic memory.
  constexpr std::size_t longest_name = 256;
  std::string spelling(element.spelling.size() <= longest_name ? element.spelling : "");
  if (!spelling.empty()) {
    spelling.insert(std::min(spelling.find('['), spelling.size()), concat('[', count, ']'));
  }
  return {&add({.kind = type_kind::array,
                .is_complete = true,
                .size = round_up(count * element->size, element.alignment()),
                .alignment = element.alignment(),
                .element = element,
                .count = count,
                .depth = element->depth + 1,
                .nested_members = element->nested_members}),
          keep(std::move(spelling)), element.qualifiers};
}

data_type value_type_named(std::string_view name, value_type value) {
  return {.kind = type_kind::value,
          .name = name,
          .is_complete = true,
          .size = device_size(value),
          .alignment = device_size(value),
          .value = value};
}

void require_complete(const qualified_type& type, const token& where) {
  if (!type->is_complete)
    refuse(where, concat("the size of ", in_quotes(type.spelling), " is unknown"));
}

}  // namespace clsoa::detail::source
