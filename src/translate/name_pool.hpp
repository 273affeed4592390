#pragma once

#include "source/token.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>

namespace clsoa::detail::translation {

/// Gives out names that the program does not use.
class name_pool {
 public:
  explicit name_pool(std::span<const source::token> tokens) {
    for (const source::token& each : tokens) {
      if (each.is_identifier()) taken_.insert(each.text);
    }
  }

  /// `wanted`, with underscores for what cannot be in a name, and with a number if it is taken.
  std::string_view take(std::string wanted) {
    std::ranges::replace_if(
        wanted, [](unsigned char each) { return std::isalnum(each) == 0; }, '_');
    std::string name = wanted;
    while (taken_.contains(name)) name = wanted + '_' + std::to_string(++last_number_);
    return *taken_.insert(texts_.keep(std::move(name))).first;
  }

 private:
  source::text_store texts_;
  std::unordered_set<std::string_view> taken_;
  std::size_t last_number_ = 1;
};

}  // namespace clsoa::detail::translation
