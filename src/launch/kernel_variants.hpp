#pragma once

#include "launch/kernel_translation.hpp"
#include "launch/layout_choice.hpp"

#include <deque>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace clsoa::detail {

/// A kernel as it was written, and its translations onto the layouts that its containers have had.
/// One thread at a time.
class kernel_variants {
 public:
  kernel_variants(const program_state& program, const handle<cl_kernel>& kernel,
                  const std::string& name);

  [[nodiscard]] const built_kernel& original() const noexcept { return original_; }

  /// Chooses each container's layout, and returns the kernel that takes those. There is an argument
  /// for each slot. Only the first launch with a combination of layouts allocates.
  built_kernel& choose(std::span<const argument> arguments);

  /// For `kernel::explain`.
  [[nodiscard]] std::string explanation() const;
  [[nodiscard]] const std::string& latest_source() const noexcept { return *latest_source_; }

 private:
  /// What is known of one slot, and what the latest launch decided for it.
  struct slot_state {
    const pointer_use* use = nullptr;  ///< Null unless the slot may get columns.
    const program_verdict* verdict = nullptr;

    const struct_match* match = nullptr;  ///< The next three are for this match.
    std::string_view own_layout{};
    const kernel_columns* columns = nullptr;
    std::string_view columns_text{};

    const container* records = nullptr;
    layout_wish wish{};
    std::string_view obstacle{};  ///< Why the wish is not met.

    [[nodiscard]] bool gets_columns() const { return wish.text != "declared" && obstacle.empty(); }
  };

  [[nodiscard]] const argument_slot& slot_of(const slot_state& state) const {
    return original_.slots()[static_cast<std::size_t>(&state - states_.data())];
  }
  void decide(std::size_t index, std::span<const argument> arguments);
  void keep_containers_whole();
  const kernel_translation& translation_for_wanted();
  void note_losses() const;
  [[nodiscard]] std::string layout_sentence(const slot_state& state) const;

  const program_state& program_;
  built_kernel original_;
  std::string_view from_environment_ = layout_from_environment();
  std::vector<slot_state> states_;
  std::vector<column_argument> wanted_;
  std::deque<std::pair<std::vector<column_argument>, kernel_translation>> translations_;
  const std::string* latest_source_;
};

}  // namespace clsoa::detail
