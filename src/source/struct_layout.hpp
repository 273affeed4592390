#pragma once

// Where members lie, by the rules that clang and gcc share.

#include "source/preprocessor.hpp"
#include "source/types.hpp"

#include <cstddef>
#include <iterator>
#include <map>
#include <span>
#include <string_view>

namespace clsoa::detail::source {

/// The attributes that bear on layout. Zero means that one is not stated.
struct layout_attributes {
  bool is_packed = false;
  std::size_t alignment = 0;
  std::size_t lanes = 0;  ///< Of ext_vector_type.
};

/// One name that is declared, with its whole type: `*bodies[4]`.
struct declarator {
  std::string_view name;  ///< Empty if there is none.
  qualified_type type;
  layout_attributes attributes;
};

/// Completes a struct or a union. `packing` is the value of #pragma pack, or zero. Throws a
/// read_error, placed at `where`, past a limit; the record is then unchanged.
void lay_out(data_type& record, std::span<const declarator> members,
             const layout_attributes& attributes, std::size_t packing, const token& where);

/// The value of #pragma pack throughout a program.
class packing_pragmas {
 public:
  explicit packing_pragmas(std::span<const pragma> pragmas);

  /// Zero where none is in force.
  [[nodiscard]] std::size_t at(std::size_t position) const {
    return std::prev(changes_.upper_bound(position))->second;
  }

 private:
  std::map<std::size_t, std::size_t> changes_{{0, 0}};
};

}  // namespace clsoa::detail::source
