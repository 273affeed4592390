#include "codegen/source_probe.hpp"

#include "kernels/type_probe.hpp"
#include "schema/text.hpp"
#include "source/lexer.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail {
namespace {

// Only reserved words and the library's own names are safe from the program's macros.
std::string probe_kernel_with(std::string_view statements) {
  return concat("__kernel void ", source_probe_kernel, "(__global unsigned long* clsoa_values) {\n",
                statements, "}\n");
}

std::string probe_store(std::size_t index, std::string_view value) {
  return concat("  clsoa_values[", index, "] = ", value, ";\n");
}

/// Writes the value, and whether it is negative.
std::string macro_statements(std::size_t index, std::string_view question) {
  const std::string zeros = probe_store(index, "0") + probe_store(index + 1, "0");
  if (question.starts_with("defined(")) {
    return concat(zeros, "#if ", question, '\n', probe_store(index, "1"), "#endif\n");
  }
  // A macro that is empty or expands to a mere name counts as zero, but is no C expression.
  return concat(zeros, "#ifdef ", source::first_lexeme(question).text, "\n#if ", question, " + 0\n",
                probe_store(index, question),
                probe_store(index + 1, concat('(', question, ") < 0")), "#endif\n#endif\n");
}

/// The blank line ends a last line of the source that ends in a backslash.
constexpr std::string_view after_source = "\n\n";

/// A type's name has been through the macros already, so a later macro must not change it.
std::string undefined_words(std::string_view type_name) {
  std::string text;
  for (const source::lexeme& word : source::lexemes_of(type_name)) {
    if (word.kind == source::token_kind::identifier) text += concat("#undef ", word.text, '\n');
  }
  return text;
}

}  // namespace

source_probe macro_probe(const std::set<std::string>& questions) {
  std::string statements;
  std::size_t count = 0;
  for (const std::string& question : questions) {
    statements += macro_statements(count, question);
    count += 2;
  }
  return {probe_kernel_with(statements), count};
}

void note_macro_answers(const std::set<std::string>& questions,
                        std::span<const std::uint64_t> values, source::driver_macros& driver) {
  for (const std::string& question : questions) {
    const bool is_huge = values[0] >> 63 != 0 && values[1] == 0;
    driver.answers[question] = {values[0], is_huge ? scalar::u64 : scalar::i64};
    values = values.subspan(2);
  }
}

source_probe size_probe(std::string_view type_name) {
  return {concat(after_source, undefined_words(type_name),
                 probe_kernel_with(probe_store(0, concat("sizeof(", type_name, ')')))),
          1};
}

source_probe value_type_probe(std::string_view type_name) {
  const std::string statements =
      probe_store(0, concat("CLSOA_SUM(CLSOA_SCALAR, ", type_name, ')')) +
      probe_store(1, concat("CLSOA_SUM(CLSOA_LANES, ", type_name, ')'));
  return {concat(after_source, kernels::type_probe, undefined_words(type_name),
                 probe_kernel_with(statements)),
          2};
}

value_type value_type_in(std::span<const std::uint64_t> values) {
  return {static_cast<scalar>(std::max<std::uint64_t>(values[0], 1) - 1),
          static_cast<std::uint8_t>(values[1])};
}

std::size_t layout_check::add(const source::qualified_type& type) {
  const std::string alias = add_alias(type.spelling);
  const source::data_type* const part = add_record_within(*type.base, concat("(*(", alias, "*)0)"));
  claims_.push_back({concat("sizeof(", alias, ')'), type->size,
                     concat("the size of ", type.spelling), type.base, part});
  return claims_.size() - 1;
}

// A nested struct may have no name, so each is reached through `object`, an expression of `type`.
const source::data_type* layout_check::add_record_within(const source::data_type& type,
                                                         std::string object) {
  const source::data_type* inner = &type;
  for (; inner->kind == source::type_kind::array; inner = inner->element.base) object += "[0]";
  if (!inner->is_record()) return nullptr;
  if (records_.insert(inner).second) {
    const std::string alias = add_alias(object);
    add_members(*inner, alias, *inner, 0);
    claims_.push_back({concat("sizeof(", alias, ')'), inner->size,
                       concat("the size of ", inner->name.empty() ? "a struct" : inner->name),
                       inner});
  }
  return inner;
}

// `record` is `owner` itself, or an anonymous member of it at the offset `start`.
void layout_check::add_members(const source::data_type& owner, const std::string& alias,
                               const source::data_type& record, std::size_t start) {
  for (const source::member& each : record.members) {
    if (each.name.empty()) {
      add_members(owner, alias, *each.type.base, start + each.offset);
      continue;
    }
    const std::string object = concat("((", alias, "*)0)->", each.name);
    const std::string subject = concat(each.name, owner.name.empty() ? "" : " in ", owner.name);
    const source::data_type* const part = add_record_within(*each.type.base, object);
    claims_.push_back({concat("__builtin_offsetof(", alias, ", ", each.name, ')'),
                       start + each.offset, "the offset of " + subject, &owner, part});
    // An array that is declared with [] has no size to ask for.
    if (each.type->size == 0) continue;
    claims_.push_back(
        {concat("sizeof(", object, ')'), each.type->size, "the size of " + subject, &owner});
  }
}

std::string layout_check::add_alias(std::string_view type_or_object) {
  std::string alias = concat("clsoa_probed_", aliases_.size());
  aliases_.push_back(concat("typedef __typeof__(", type_or_object, ") ", alias, ";\n"));
  return alias;
}

source_probe layout_check::probe(const source::translation_unit& unit) const {
  std::string statements;
  for (std::size_t index = 0; index < claims_.size(); ++index) {
    statements += probe_store(index, claims_[index].expression);
  }
  const std::string code = join(aliases_, "") + probe_kernel_with(statements);
  // The names have been through the source's macros already. The driver's macros must stay, since
  // PoCL renames a member such as `length` with one.
  std::set<std::string> undefines;
  for (const source::lexeme& word : source::lexemes_of(code)) {
    if (unit.text.macros.contains(word.text)) undefines.insert(concat("#undef ", word.text, '\n'));
  }
  return {concat(after_source, join(undefines, ""), code), claims_.size()};
}

std::map<const source::data_type*, std::string> layout_check::differences(
    std::span<const std::uint64_t> values) const {
  std::map<const source::data_type*, std::string> found;
  for (std::size_t index = 0; index < claims_.size(); ++index) {
    const claim& each = claims_[index];
    if (const auto within = found.find(each.part); within != found.end()) {
      found.try_emplace(each.owner, within->second);
    } else if (values[index] != each.expected) {
      found.try_emplace(each.owner, concat(each.subject, " is ", values[index],
                                           " for the driver, but was read as ", each.expected));
    }
  }
  return found;
}

}  // namespace clsoa::detail
