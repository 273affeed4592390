#include "advice.hpp"

#include "profile/format.hpp"
#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::profiler {
namespace {

using member_list = std::vector<std::size_t>;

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

/// In the order of their first members, and without those that hold a single value.
std::vector<member_list> groups_of(const record_layout& record, const layout_choice& choice) {
  std::map<std::size_t, member_list> by_number;
  for (std::size_t member = 0; member < choice.size(); ++member)
    by_number[choice[member].group].push_back(member);
  std::map<std::size_t, std::size_t> values;
  for (const field_layout& leaf : record.fields) values[choice[leaf.member].group] += leaf.elements;
  std::vector<member_list> groups;
  for (const auto& [number, members] : by_number) {
    if (number != 0 && values[number] > 1) groups.push_back(members);
  }
  std::ranges::sort(groups);
  return groups;
}

/// Starts from the obvious layouts, then changes one member at a time while that helps.
class layout_search {
 public:
  layout_search(const record_use& use, std::size_t sector)
      : use_(use),
        sector_(sector),
        best_(present_choice(use.layout)),
        cost_(cost_under(use.layout, use.groups, sector)),
        touched_(best_.size()),
        packable_(best_.size()) {
    std::size_t lanes = 1;
    for (const group_traffic& group : use.groups) {
      for (const field_access& each : group.accesses) {
        touched_[use.layout.fields[each.field].member] = true;
        lanes += each.lanes.size();
      }
    }
    for (const field_layout& leaf : use.layout.fields)
      packable_[leaf.member] = packable_[leaf.member] || leaf.lanes == 3;
    trials_left_ = std::max<std::size_t>((std::size_t{1} << 25) / lanes, 32);

    // Packing and grouping depend on each other, so each start is improved by itself.
    const layout_choice present = best_;
    for (const std::size_t group : {0, 1}) {
      layout_choice start = present;
      for (std::size_t member = 0; member < start.size(); ++member)
        start[member].group = touched_[member] ? group : 0;
      starts_.push_back(start);
    }
    // From a kernel's own struct, the members that nothing touched would be left together.
    if (use.layout.in_container) starts_.insert(starts_.begin(), present);
  }

  std::pair<layout_choice, layout_cost> run() && {
    const std::size_t share = trials_left_ / starts_.size();
    for (layout_choice& choice : starts_) {
      trials_left_ = share;
      layout_cost cost = cost_of(choice);
      while (improve(choice, cost)) {
      }
      if (is_better(cost, cost_)) std::tie(best_, cost_) = std::tie(choice, cost);
    }
    return {best_, cost_};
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
  layout_choice best_;
  layout_cost cost_;
  std::vector<bool> touched_;
  std::vector<bool> packable_;
  std::vector<layout_choice> starts_;
  std::size_t trials_left_ = 0;
};

template <class Test>
member_list members_where(const record_layout& record, Test test) {
  member_list result;
  for (std::size_t member = 0; member < record.direct_members.size(); ++member) {
    if (test(member)) result.push_back(member);
  }
  return result;
}

std::string names_of(const record_layout& record, const member_list& members,
                     const std::string& prefix = "") {
  std::vector<std::string> names;
  for (const std::size_t member : members)
    names.push_back(prefix + record.direct_members[member].name);
  return join(names, ", ");
}

/// As it can be written in the program's own source.
std::string type_name(const record_layout& record) {
  std::string name = record.name;
  for (const std::string_view noise : {"{anonymous}::", "(anonymous namespace)::", "<unnamed>::"}) {
    for (std::size_t at = name.find(noise); at != std::string::npos; at = name.find(noise))
      name.erase(at, noise.size());
  }
  return name;
}

/// It replaces the record's traits, so it repeats what they say of other matters.
std::string traits_for(const record_layout& record, const layout_choice& choice) {
  const std::string type = type_name(record);
  std::vector<std::string> options;
  const auto add = [&](const char* option, const member_list& members) {
    if (!members.empty())
      options.push_back(concat("\n      clsoa::", option, '(',
                               names_of(record, members, concat('&', type, "::")), ')'));
  };
  add("vec3", members_where(record, [&](std::size_t member) {
        return record.direct_members[member].declared_vec3;
      }));
  add("packed", members_where(record, [&](std::size_t member) { return choice[member].packed; }));
  for (const member_list& group : groups_of(record, choice)) add("together", group);
  if (options.empty() && !record.in_container) return {};
  return concat(
      "template <> struct clsoa::record_traits<", type, "> {\n",
      record.given_name.empty()
          ? ""
          : concat("  static constexpr auto name = ", in_quotes(record.given_name), ";\n"),
      "  static constexpr auto options = clsoa::options(", join(options, ","), ");\n};\n");
}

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
    step("together", concat("keep ", names_of(record, group), " together"));
  for (const bool packs : {true, false}) {
    const member_list members = members_where(record, [&](std::size_t member) {
      return choice[member].packed == packs && present[member].packed != packs;
    });
    const char* verb = packs ? "pack" : "unpack";
    if (!members.empty()) step(verb, concat(verb, ' ', names_of(record, members)));
  }
  if (steps.empty()) step("pack", "close the gaps between its fields");
  result.summary = join(steps, "; ");
  result.code = traits_for(record, choice);
}

}  // namespace

advice advise(const record_use& use, std::size_t sector) {
  const record_layout& record = use.layout;
  const layout_cost now = cost_under(record, use.groups, sector);
  const auto [choice, then] = layout_search(use, sector).run();
  advice result;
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
  if (!record.in_container) {
    result.detail += concat(
        " Keep the records in a clsoa::soa_vector<", result.record,
        ">, with clsoa::float3 and its kin for three-lane vectors, and pass it as SOA_PARAMS.");
  }
  if (!result.code.empty()) {
    const bool is_plain = std::ranges::count(choice, member_choice{}) == std::ssize(choice);
    result.detail +=
        concat(is_plain ? "" : " Kernels reach a packed or interleaved field with SOA_FIELD.",
               " Use these traits:");
  }
  return result;
}

}  // namespace clsoa::profiler
