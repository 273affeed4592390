#pragma once

// Kernels that ask the driver's compiler what the source layer cannot know or must not assume.

#include "source/driver_macros.hpp"
#include "source/translation_unit.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

/// Every probe has one kernel of this name. It takes a `global ulong*` and runs as one work-item.
inline constexpr std::string_view source_probe_kernel = "clsoa_source_probe";

struct source_probe {
  std::string text;
  std::size_t count = 0;  ///< Of the values that its kernel writes.
};

/// A whole program, which answers questions of `source::driver_macros`.
source_probe macro_probe(const std::set<std::string>& questions);

void note_macro_answers(const std::set<std::string>& questions,
                        std::span<const std::uint64_t> values, source::driver_macros& driver);

/// To append to the source that declares the type. Its kernel writes the type's size.
source_probe size_probe(std::string_view type_name);

/// To append in the same way. `value_type_in` reads what its kernel writes.
source_probe value_type_probe(std::string_view type_name);
/// The result has no lanes unless the type is a scalar or a vector.
value_type value_type_in(std::span<const std::uint64_t> values);

/// Compares the sizes and offsets that the source layer found with the driver's.
class layout_check {
 public:
  /// Adds a complete type that has a spelling, with every struct and union within it. Returns the
  /// index of the probe's value that is its size.
  std::size_t add(const source::qualified_type& type);

  /// To append to the source that `unit` was read from.
  [[nodiscard]] source_probe probe(const source::translation_unit& unit) const;

  /// The types that the driver lays out otherwise, each with the first difference in words.
  [[nodiscard]] std::map<const source::data_type*, std::string> differences(
      std::span<const std::uint64_t> values) const;

 private:
  struct claim {
    std::string expression;
    std::uint64_t expected;
    std::string subject;  ///< "the offset of mass in Body".
    const source::data_type* owner;
    const source::data_type* part = nullptr;  ///< The owner is wrong if this is.
  };

  const source::data_type* add_record_within(const source::data_type& type, std::string object);
  void add_members(const source::data_type& owner, const std::string& alias,
                   const source::data_type& record, std::size_t start);
  std::string add_alias(std::string_view type_or_object);

  std::vector<std::string> aliases_;
  std::vector<claim> claims_;  ///< Those about a part come before its owner's.
  std::set<const source::data_type*> records_;
};

}  // namespace clsoa::detail
