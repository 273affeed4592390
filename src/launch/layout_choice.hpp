#pragma once

// Which layout a container is to have for a plain kernel.

#include <clsoa/detail/container.hpp>

#include <cstdint>
#include <string_view>

namespace clsoa::detail {

/// Who decides, from the strongest to the weakest.
enum class layout_authority : std::uint8_t {
  held_buffers,
  other_argument,
  set_layout,
  environment,
  traits,
  library,
  earlier_choice,
  macro_kernel,
  losses,
};

struct layout_wish {
  std::string_view text;  ///< It lives until the process ends.
  layout_authority by{};

  /// Whether the user named this layout.
  [[nodiscard]] bool is_request() const noexcept {
    return by == layout_authority::set_layout || by == layout_authority::environment ||
           by == layout_authority::traits;
  }
};

/// "columns", "declared" or nothing. Throws clsoa::error if CLSOA_LAYOUT is anything else.
std::string_view layout_from_environment();

/// `own_layout` is the text of the layout that the record's traits give. If the library has yet to
/// choose for the container, `program_wants_columns` decides.
layout_wish wish_for(const container& records, std::string_view from_environment,
                     std::string_view own_layout, bool program_wants_columns);

/// The reason for a wish, unless that is the program's own verdict.
std::string_view describe(layout_authority by);

/// If macro kernels keep converting a container that the library left "declared", it gets columns.
void note_macro_use(const layout_preference& preference) noexcept;

enum class column_loss : std::uint8_t {
  gather,      ///< A kernel reached the columns at random.
  conversion,  ///< A kernel could not be translated, so the container had to be converted.
};

/// After a few losses, a container whose layout the library chose settles on "declared".
void note_loss(const layout_preference& preference, column_loss kind) noexcept;

}  // namespace clsoa::detail
