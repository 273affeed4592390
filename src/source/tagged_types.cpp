// The part of type_reader that reads structs, unions and enums.

#include "source/type_reader.hpp"

#include <algorithm>

namespace clsoa::detail::source {
namespace {

/// The narrowest type that holds every value, which is unsigned unless one is negative.
scalar enum_kind(std::span<const integer> values, bool is_packed) {
  const bool with_sign = std::ranges::any_of(values, &integer::is_negative);
  for (std::size_t size = is_packed ? 1 : 4; size < 8; size *= 2) {
    const scalar kind = integer_kind(size, with_sign);
    if (std::ranges::all_of(values, [&](integer each) { return each.fits(kind); })) return kind;
  }
  return integer_kind(8, with_sign);
}

}  // namespace

void type_reader::read_tagged_type(specifiers& found) {
  const std::size_t packing = packing_.at(cursor_.position());
  const token& word = cursor_.take();
  // Until its definition has been read, an enum is opaque.
  const type_kind kind = word == "struct"  ? type_kind::struct_
                         : word == "union" ? type_kind::union_
                                           : type_kind::opaque;
  layout_attributes attributes;
  read_attributes(attributes);
  data_type* type = nullptr;
  if (cursor_.peek() == "{") {
    type = found.untagged = &table_.add({.kind = kind});
  } else {
    const std::string_view tag = cursor_.take_identifier().text;
    data_type*& known = table_.tags[tag];
    if (known == nullptr || (scope_ == declared_in::function && cursor_.peek() == "{")) {
      known = &table_.add({.kind = kind, .name = table_.keep(concat(word.text, ' ', tag))});
    }
    type = known;
    if (!type->name.starts_with(word.text)) refuse(word, concat(type->name, " has this tag"));
  }
  found.type = {type, type->name};
  if (!cursor_.accept("{")) return;

  const bool is_enum = word == "enum";
  const std::vector<integer> values = is_enum ? read_enumerators() : std::vector<integer>();
  const std::vector<declarator> members = is_enum ? std::vector<declarator>() : read_members();
  read_attributes(attributes);
  if (type->is_complete) refuse(word, concat(type->name, " is defined twice"));
  if (is_enum) {
    *type = value_type_named(type->name, {enum_kind(values, attributes.is_packed)});
    if (attributes.alignment != 0) type->alignment = attributes.alignment;
  } else if (std::ranges::all_of(members, [](auto& each) { return each.type->is_complete; })) {
    lay_out(*type, members, attributes, packing, word);
  }
}

std::vector<declarator> type_reader::read_members() {
  std::vector<declarator> members;
  while (!cursor_.accept("}")) {
    if (skip_empty_declaration()) continue;
    const specifiers shared = read_specifiers();
    if (cursor_.accept(";")) {
      const bool is_anonymous = shared.untagged != nullptr && shared.untagged->is_record();
      if (is_anonymous) members.push_back({{}, shared.type, shared.attributes});
      continue;
    }
    do {
      const declarator declared = read_declarator(shared);
      if (declared.name.empty()) cursor_.refuse_next("a member's name");
      if (scope_ == declared_in::file) require_complete(declared.type, cursor_.peek());
      members.push_back(declared);
    } while (cursor_.accept(","));
    // Compilers forgive the lack of the last semicolon.
    if (cursor_.peek() != "}") cursor_.expect(";");
  }
  return members;
}

std::vector<integer> type_reader::read_enumerators() {
  std::vector<integer> values;
  integer next{0, scalar::i64};
  while (!cursor_.accept("}")) {
    const std::string_view name = cursor_.take_identifier().text;
    layout_attributes ignored;
    read_attributes(ignored);
    const integer value = cursor_.accept("=") ? read_constant() : next;
    table_.constants[name] = value.fits(scalar::i32) ? value.as(scalar::i32) : value;
    values.push_back(value);
    next = {value.bits + 1, common_kind(value.kind, scalar::i64)};
    if (cursor_.peek() != "}") cursor_.expect(",");
  }
  return values;
}

}  // namespace clsoa::detail::source
