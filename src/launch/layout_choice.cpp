#include "launch/layout_choice.hpp"

#include "schema/text.hpp"
#include "system/process.hpp"

#include <clsoa/error.hpp>

namespace clsoa::detail {
namespace {

using choice = layout_preference::choice;

constexpr std::string_view columns_text = "columns";
constexpr std::string_view declared_text = "declared";

/// Replaces the choice that was `made` once it has cost enough.
void count_loss(const layout_preference& preference, column_loss kind, choice made, choice next) {
  // A conversion there and back costs several times what a gather over columns loses.
  constexpr unsigned most = 8;
  const unsigned losses = preference.losses += kind == column_loss::conversion ? 4 : 1;
  if (losses < most) return;
  if (preference.chosen.compare_exchange_strong(made, next)) preference.losses = 0;
}

}  // namespace

std::string_view layout_from_environment() {
  const std::string asked = environment("CLSOA_LAYOUT");
  if (asked.empty()) return {};
  if (asked == columns_text) return columns_text;
  if (asked == declared_text) return declared_text;
  throw error(concat("CLSOA_LAYOUT is ", in_quotes(asked), "; it must be columns or declared"));
}

layout_wish wish_for(const container& records, std::string_view from_environment,
                     std::string_view own_layout, bool program_wants_columns) {
  const layout_preference& preference = records.preference();
  if (!preference.asked.empty()) return {preference.asked, layout_authority::set_layout};
  if (!from_environment.empty()) return {from_environment, layout_authority::environment};
  if (own_layout != columns_text) return {own_layout, layout_authority::traits};

  const choice wanted = program_wants_columns ? choice::columns : choice::declared;
  choice made = preference.chosen.load(std::memory_order_relaxed);
  if (made == choice::none && preference.chosen.compare_exchange_strong(made, wanted))
    made = wanted;
  if (made == choice::settled) return {declared_text, layout_authority::losses};
  if (made == choice::columns_for_macros) return {columns_text, layout_authority::macro_kernel};
  return {made == choice::columns ? columns_text : declared_text,
          made == wanted ? layout_authority::library : layout_authority::earlier_choice};
}

std::string_view describe(layout_authority by) {
  switch (by) {
    case layout_authority::held_buffers:
      return "the program holds the container's buffers";
    case layout_authority::other_argument:
      return "another argument takes columns of the same container";
    case layout_authority::set_layout:
      return "set_layout asks for it";
    case layout_authority::environment:
      return "CLSOA_LAYOUT asks for it";
    case layout_authority::traits:
      return "record_traits asks for it";
    case layout_authority::earlier_choice:
      return "it was chosen for the kernels of another program";
    case layout_authority::macro_kernel:
      return "a macro kernel or a field() uses the container's columns";
    case layout_authority::losses:
      return "the container's kernels kept gathering, or could not be translated";
    case layout_authority::library:
      break;
  }
  return {};
}

void note_macro_use(const layout_preference& preference) noexcept {
  const choice made = preference.chosen.load(std::memory_order_relaxed);
  if (made != choice::declared && made != choice::settled) return;
  count_loss(preference, column_loss::conversion, made, choice::columns_for_macros);
}

void note_loss(const layout_preference& preference, column_loss kind) noexcept {
  if (preference.chosen.load(std::memory_order_relaxed) != choice::columns) return;
  count_loss(preference, kind, choice::columns, choice::settled);
}

}  // namespace clsoa::detail
