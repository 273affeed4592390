#include "launch/kernel_variants.hpp"

#include "launch/struct_binding.hpp"
#include "layout/grouped_layout.hpp"
#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

/// Whether a view or a `field` in the same launch takes columns of this container.
bool is_also_taken_by_column(const container& records, std::span<const argument_slot> slots,
                             std::span<const argument> arguments) {
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const argument& given = arguments[index];
    if (given.source == &records && !binds_structs(slots[index], given)) return true;
  }
  return false;
}

std::string_view obstacle_in(const program_state& program, const argument_slot& slot) {
  if (program.is_programs_own()) return "the program's own kernel runs as it is";
  return slot.doubt.empty() ? "the pointer is not to a struct" : std::string_view(slot.doubt);
}

}  // namespace

kernel_variants::kernel_variants(const program_state& program, const handle<cl_kernel>& kernel,
                                 const std::string& name)
    : program_(program),
      original_(program, kernel, name,
                in_context([&] { return concat("kernel ", in_quotes(name)); },
                           [&] { return program.signature_of(kernel.get(), name); })),
      states_(original_.slots().size()),
      latest_source_(&program.source()) {
  for (std::size_t index = 0; index < states_.size(); ++index) {
    const argument_slot& slot = original_.slots()[index];
    slot_state& state = states_[index];
    state.use = program.use_of(name, slot);
    if (state.use != nullptr) state.verdict = &program.uses().verdict_on(*slot.declared);
  }
}

built_kernel& kernel_variants::choose(std::span<const argument> arguments) {
  for (std::size_t index = 0; index < states_.size(); ++index) {
    states_[index].records = nullptr;
    const argument_slot& slot = original_.slots()[index];
    if (arguments[index].source == nullptr || !binds_structs(slot, arguments[index])) continue;
    in_context([&] { return original_.arguments().label(slot, index + 1); },
               [&] { decide(index, arguments); });
  }
  keep_containers_whole();

  const kernel_translation* const translation =
      wanted_.empty() ? nullptr : &translation_for_wanted();
  const bool is_translated = translation != nullptr && translation->kernel;
  if (translation != nullptr && !is_translated) {
    for (const column_argument& each : wanted_) {
      states_[each.slot].obstacle = translation->obstacle;
      if (translation->is_misread) original_.assume_writes(each.slot);
    }
  }
  note_losses();
  latest_source_ = is_translated ? &translation->source : &program_.source();
  return is_translated ? *translation->kernel : original_;
}

void kernel_variants::decide(std::size_t index, std::span<const argument> arguments) {
  const argument_slot& slot = original_.slots()[index];
  const container& records = *arguments[index].source;
  const struct_match& match = match_for(slot, records.type());
  slot_state& state = states_[index];
  if (std::exchange(state.match, &match) != &match) {
    state.own_layout = traits_layout(records.type()).text;
    state.columns = nullptr;
  }
  state.records = &records;
  const bool wants_columns = state.verdict != nullptr && state.verdict->wants_columns;
  state.wish = wish_for(records, from_environment_, state.own_layout, wants_columns);
  if (records.is_exposed()) {
    state.wish = {state.own_layout, layout_authority::held_buffers};
  } else if (is_also_taken_by_column(records, original_.slots(), arguments)) {
    state.wish = {state.own_layout, layout_authority::other_argument};
  }

  state.obstacle = {};
  if (!state.gets_columns()) return;
  // Only the user can vouch for an index that clsoa cannot follow.
  if (state.use == nullptr || state.use->obstacle ||
      (state.use->unproven_index && !state.wish.is_request())) {
    state.obstacle = state.use != nullptr ? state.use->why : obstacle_in(program_, slot);
    return;
  }
  if (state.columns == nullptr || state.columns_text != state.wish.text) {
    state.columns = &columns_for_kernel(match, state.wish.text);
    state.columns_text = state.wish.text;
  }
  state.obstacle = state.columns->obstacle;
}

/// A container that serves several pointers gets columns for all of them, or for none.
void kernel_variants::keep_containers_whole() {
  wanted_.clear();
  for (std::size_t index = 0; index < states_.size(); ++index) {
    slot_state& state = states_[index];
    if (state.records == nullptr || !state.gets_columns()) continue;
    const auto disagrees = [&](const slot_state& other) {
      // The untouched kernel refuses to share a restrict pointer, so no layout may allow it.
      const bool is_exclusive =
          &other != &state && (slot_of(other).is_restrict || slot_of(state).is_restrict);
      return other.records == state.records &&
             (!other.gets_columns() || other.columns != state.columns || is_exclusive);
    };
    if (std::ranges::any_of(states_, disagrees)) {
      state.obstacle = "another pointer to the same container cannot have those columns";
      continue;
    }
    const auto first = std::ranges::find(states_, state.records, &slot_state::records);
    wanted_.push_back({index, state.columns, static_cast<std::size_t>(first - states_.begin())});
  }
}

const kernel_translation& kernel_variants::translation_for_wanted() {
  for (const auto& [arguments, translation] : translations_) {
    if (arguments == wanted_) return translation;
  }
  return in_context([this] { return original_.arguments().label(); },
                    [this]() -> const kernel_translation& {
                      return translations_
                          .emplace_back(wanted_, translate_and_build(program_, original_, wanted_))
                          .second;
                    });
}

void kernel_variants::note_losses() const {
  for (const slot_state& state : states_) {
    if (state.records == nullptr || state.wish.text == "declared") continue;
    if (!state.gets_columns()) {
      note_loss(state.records->preference(), column_loss::conversion);
    } else if (state.use->pattern == access_pattern::gather ||
               state.use->pattern == access_pattern::mixed) {
      note_loss(state.records->preference(), column_loss::gather);
    }
  }
}

std::string kernel_variants::layout_sentence(const slot_state& state) const {
  if (!state.obstacle.empty()) {
    return concat("Layout declared, since it cannot have ", in_quotes(state.wish.text), ": ",
                  state.obstacle);
  }
  std::string reason(describe(state.wish.by));
  if (state.use != nullptr && state.use->obstacle) {
    reason = state.use->why;
  } else if (reason.empty()) {
    reason = state.verdict != nullptr ? std::string_view(state.verdict->reason)
                                      : obstacle_in(program_, slot_of(state));
  }
  if (state.gets_columns() && state.use->unproven_index) {
    reason += concat(". The kernel must keep to C's rules at ", state.use->why);
  }
  return concat("Layout ", state.wish.text, ": ", reason);
}

std::string kernel_variants::explanation() const {
  std::string text;
  for (std::size_t index = 0; index < states_.size(); ++index) {
    const argument_slot& slot = original_.slots()[index];
    const slot_state& state = states_[index];
    const bool points_to_structs = slot.kind == slot_kind::pointer && !slot.value;
    if (state.match == nullptr && !points_to_structs) continue;
    text += concat(slot.name.empty() ? concat("parameter ", slot.first) : slot.name, ": ");
    if (state.match != nullptr) {
      text += concat(describe_match(slot, *state.match), ". ", layout_sentence(state), ".\n");
    } else {
      text += "no launch has given it a container.";
      if (state.use != nullptr) {
        text +=
            concat(" clsoa would choose ", state.verdict->wants_columns ? "columns" : "declared",
                   ": ", state.verdict->reason, '.');
      }
      text += '\n';
    }
  }
  return text;
}

}  // namespace clsoa::detail
