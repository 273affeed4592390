#include "source/keywords.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail::source {

std::string_view without_underscores(std::string_view word) {
  if (!word.starts_with("__")) return word;
  word.remove_prefix(2);
  if (word.ends_with("__")) word.remove_suffix(2);
  return word;
}

keyword keyword_of(const token& word) {
  using enum keyword;
  using entry = std::pair<std::string_view, keyword>;
  static constexpr entry exact[]{{"int", integer_word},
                                 {"unsigned", integer_word},
                                 {"char", integer_word},
                                 {"long", integer_word},
                                 {"short", integer_word},
                                 {"typedef", typedef_},
                                 {"struct", tag},
                                 {"union", tag},
                                 {"enum", tag},
                                 {"static", ignored},
                                 {"extern", ignored},
                                 {"register", ignored},
                                 {"_Noreturn", ignored},
                                 {"__extension__", ignored},
                                 {"__attribute__", attribute},
                                 {"__attribute", attribute},
                                 {"_Alignas", alignas_}};
  static constexpr entry with_or_without_underscores[]{
      {"const", const_},       {"volatile", volatile_}, {"restrict", restrict_},
      {"global", global},      {"local", local},        {"constant", constant},
      {"private", private_},   {"generic", generic},    {"kernel", kernel},
      {"inline", ignored},     {"read_only", ignored},  {"write_only", ignored},
      {"read_write", ignored}, {"signed", integer_word}};
  if (!word.is_identifier()) return none;
  for (const auto& [text, meaning] : exact) {
    if (word == text) return meaning;
  }
  const std::string_view bare = without_underscores(word.text);
  for (const auto& [text, meaning] : with_or_without_underscores) {
    if (bare == text) return meaning;
  }
  return none;
}

bool is_synchronizing_word(std::string_view word) {
  constexpr std::string_view parts[]{"barrier", "fence", "atomic", "Atomic", "volatile", "__asm"};
  constexpr std::string_view prefixes[]{"atom_",      "work_group_",   "sub_group_",
                                        "intel_sub_", "wait_group_",   "__sync",
                                        "__nvvm",     "__builtin_amd", "__spirv"};
  return word == "asm" ||
         std::ranges::any_of(parts, [&](auto each) { return word.find(each) != word.npos; }) ||
         std::ranges::any_of(prefixes, [&](auto each) { return word.starts_with(each); });
}

}  // namespace clsoa::detail::source
