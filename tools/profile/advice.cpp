#include "advice.hpp"

#include "profile/format.hpp"
#include "schema/text.hpp"
#include "traits_text.hpp"

#include <algorithm>

namespace clsoa::profiler {
namespace {

/// A smaller gain is within the model's error, and not worth an edit.
constexpr double least_gain = 0.08;

/// A kernel's own struct counts as one `together`.
layout_choice present_choice(const record_layout& record) {
  layout_choice choice(record.direct_members.size());
  for (std::size_t index = 0; index < record.columns.size(); ++index) {
    const std::vector<field_run>& runs = record.columns[index].runs;
    for (const field_run& run : runs) {
      const field_layout& leaf = record.fields[run.field];
      if (runs.size() > 1 || run.count > 1) choice[leaf.member].group = index + 1;
      choice[leaf.member].packed = record.direct_members[leaf.member].declared_packed;
    }
  }
  return choice;
}

/// Starts from the obvious layouts, then changes one member at a time while that helps.
class layout_search {
 public:
  layout_search(const record_use& use, std::size_t sector)
      : use_(use),
        sector_(sector),
        present_(present_choice(use.layout)),
        cost_(cost_under(use.layout, use.groups, sector)),
        touched_(present_.size()),
        packable_(present_.size()) {
    std::size_t lanes = 1;
    for (const group_traffic& group : use.groups) {
      for (const field_access& each : group.accesses) {
        const field_layout& leaf = use.layout.fields[each.field];
        const bool holds_union =
            use.layout.direct_members[leaf.member].name.empty() && !leaf.path.empty();
        touched_[leaf.member] = !holds_union;
        lanes += each.lanes.size();
      }
    }
    for (const field_layout& leaf : use.layout.fields)
      packable_[leaf.member] = packable_[leaf.member] || leaf.lanes == 3;
    trials_left_ = std::max<std::size_t>((std::size_t{1} << 25) / lanes, 32);

    // Packing and grouping depend on each other, so each start is improved by itself.
    for (const std::size_t group : {0, 1}) {
      layout_choice start = present_;
      for (std::size_t member = 0; member < start.size(); ++member)
        start[member].group = touched_[member] ? group : 0;
      starts_.push_back(start);
    }
    // From a kernel's own struct, the members that nothing touched would be left together.
    if (use.layout.in_container) starts_.insert(starts_.begin(), present_);
  }

  /// Best first. The present layout is among them, and comes before any that is not clearly better.
  std::vector<std::pair<layout_choice, layout_cost>> run() && {
    std::vector<std::pair<layout_choice, layout_cost>> found{{present_, cost_}};
    const std::size_t share = trials_left_ / starts_.size();
    for (layout_choice& choice : starts_) {
      trials_left_ = share;
      layout_cost cost = cost_of(choice);
      while (improve(choice, cost)) {
      }
      const auto is_worse = [&](const auto& other) { return is_better(cost, other.second); };
      found.insert(std::ranges::find_if(found, is_worse), {choice, cost});
    }
    return found;
  }

 private:
  static bool is_better(const layout_cost& a, const layout_cost& b) {
    return a.time() < 0.99 * b.time();
  }

  [[nodiscard]] layout_cost cost_of(const layout_choice& choice) const {
    return cost_under(laid_out(use_.layout, choice), use_.groups, sector_);
  }

  bool improve(layout_choice& choice, layout_cost& cost) {
    bool improved = false;
    const auto attempt = [&](const layout_choice& other) {
      if (other == choice || trials_left_ == 0) return;
      --trials_left_;
      const layout_cost other_cost = cost_of(other);
      if (!is_better(other_cost, cost)) return;
      std::tie(choice, cost) = std::tie(other, other_cost);
      improved = true;
    };
    const auto changed = [&](std::size_t member, member_choice to) {
      layout_choice other = choice;
      other[member] = to;
      return other;
    };
    layout_choice all_packed = choice;
    for (std::size_t member = 0; member < choice.size(); ++member) {
      if (packable_[member] && touched_[member]) all_packed[member].packed = true;
    }
    attempt(all_packed);
    for (std::size_t member = 0; member < choice.size(); ++member) {
      if (packable_[member])
        attempt(changed(member, {choice[member].group, !choice[member].packed}));
      attempt(changed(member, {0, choice[member].packed}));
    }
    for (std::size_t member = 0; member < choice.size(); ++member) {
      // It joins another member, or with itself has its own values interleaved.
      for (std::size_t partner = 0; touched_[member] && partner <= member; ++partner) {
        if (!touched_[partner]) continue;
        layout_choice other = choice;
        if (other[partner].group == 0 || partner == member)
          other[partner].group = std::ranges::max(choice, {}, &member_choice::group).group + 1;
        other[member].group = other[partner].group;
        attempt(other);
      }
    }
    return improved;
  }

  const record_use& use_;
  std::size_t sector_;
  layout_choice present_;
  layout_cost cost_;
  std::vector<bool> touched_;  ///< Only these members are grouped.
  std::vector<bool> packable_;
  std::vector<layout_choice> starts_;
  std::size_t trials_left_ = 0;
};

void describe_change(const record_layout& record, const layout_choice& choice, advice& result) {
  const layout_choice present = present_choice(record);
  const std::vector<member_list> before = groups_of(record, present);
  const std::vector<member_list> after = groups_of(record, choice);
  std::vector<std::string> steps;
  const auto step = [&](const char* action, std::string words) {
    if (std::ranges::count(result.actions, action) == 0) result.actions.emplace_back(action);
    steps.push_back(std::move(words));
  };
  const auto survives = [&](const member_list& old) {
    return std::ranges::any_of(
        after, [&](const member_list& group) { return std::ranges::includes(group, old); });
  };
  if (!std::ranges::all_of(before, survives)) step("split", "split this struct into columns");
  for (const member_list& group : after)
    step("together", concat("keep ", names_of(record, group, ", "), " together"));
  for (const bool packs : {true, false}) {
    const member_list members = members_where(record, [&](std::size_t member) {
      return choice[member].packed == packs && present[member].packed != packs;
    });
    const char* verb = packs ? "pack" : "unpack";
    if (!members.empty()) step(verb, concat(verb, ' ', names_of(record, members, ", ")));
  }
  if (steps.empty()) step("pack", "close the gaps between its fields");
  result.summary = join(steps, "; ");
  result.layout = layout_text(record, choice);
  if (record.in_container) result.traits = traits_for(record, choice);
}

advice advice_for(const record_use& use, std::size_t sector) {
  const record_layout& record = use.layout;
  const layout_cost now = cost_under(record, use.groups, sector);
  const auto found = layout_search(use, sector).run();
  const auto& [choice, then] = found.front();
  advice result;
  for (const auto& each : found) {
    if (each.first != present_choice(record))
      result.ranked.push_back(layout_text(record, each.first));
  }
  result.record = type_name(record);
  result.kernels = use.kernels;
  result.bytes_now = now.memory_bytes;
  const std::string kernels = join(use.kernels, ", ");
  if (then.time() >= (1 - least_gain) * now.time()) {
    result.actions = {"leave"};
    result.summary = "leave it alone";
    result.detail =
        use.groups.empty()
            ? concat("In ", kernels,
                     ", the lanes of a warp read the same record, so there is nothing to coalesce.")
            : concat("No other layout would do clearly better in ", kernels, ".");
    return result;
  }

  describe_change(record, choice, result);
  result.bytes_saved = std::max(now.memory_bytes - then.memory_bytes, 0.);
  result.detail =
      result.bytes_saved > 0.01 * now.memory_bytes
          ? concat("This saves ", byte_size(result.bytes_saved), " of the ",
                   byte_size(now.memory_bytes), " moved for it in ", kernels, ".")
          : concat("This moves no fewer bytes in ", kernels, ", but its requests touch ",
                   percent(1 - then.cache_bytes / now.cache_bytes), " fewer sectors.");
  const bool is_plain = std::ranges::count(choice, member_choice{}) == std::ssize(choice);
  if (record.in_container && !is_plain)
    result.detail += " Kernels reach a packed or interleaved field with SOA_FIELD.";
  return result;
}

bool is_same_record(const record_layout& a, const record_layout& b) {
  return type_name(a) == type_name(b) &&
         std::ranges::equal(a.direct_members, b.direct_members, {}, &member_layout::name,
                            &member_layout::name);
}

/// One verdict for a record that ran under several layouts: that of the use with most to gain.
advice combined(std::vector<advice> verdicts) {
  std::ranges::stable_sort(verdicts, std::greater<>(), [](const advice& each) {
    return std::pair(!each.layout.empty(), each.bytes_saved);
  });
  advice result = verdicts.front();
  for (const advice& other : std::span(verdicts).subspan(1)) {
    const std::string kernels = join(other.kernels, ", ");
    result.detail +=
        other.layout.empty()
            ? concat(" In ", kernels, " it has another layout, which suits it there.")
            : concat(" In ", kernels, " it has another layout, and would do best with ",
                     in_quotes(other.layout), '.');
    result.kernels.insert(other.kernels.begin(), other.kernels.end());
    result.ranked.insert(result.ranked.end(), other.ranked.begin(), other.ranked.end());
    result.bytes_now += other.bytes_now;
  }
  if (result.layout.empty()) return result;
  result.detail += result.traits.empty()
                       ? " Keep the records in a clsoa::soa_vector, and select the layout with:"
                       : " Use these traits:";
  return result;
}

}  // namespace

std::vector<advice> advise(const record_traffic& traffic, std::size_t sector) {
  std::vector<std::pair<const record_layout*, std::vector<advice>>> records;
  for (const auto& each : traffic) {
    const record_use& use = each.second;
    auto same = std::ranges::find_if(
        records, [&](const auto& known) { return is_same_record(*known.first, use.layout); });
    if (same == records.end()) same = records.insert(same, {&use.layout, {}});
    same->second.push_back(advice_for(use, sector));
  }
  std::vector<advice> result;
  result.reserve(records.size());
  for (auto& each : records) result.push_back(combined(std::move(each.second)));
  std::ranges::stable_sort(result, std::greater<>(), &advice::bytes_saved);
  return result;
}

}  // namespace clsoa::profiler
