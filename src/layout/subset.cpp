// Which columns of a record stand for those of a narrower one.

#include "layout/grouped_layout.hpp"
#include "schema/text.hpp"

#include <clsoa/detail/argument.hpp>
#include <clsoa/error.hpp>

#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

namespace clsoa::detail {
namespace {

std::string spelled_type(const field& leaf) {
  std::string text = device_name(leaf.type);
  for (const dimension& each : leaf.dimensions) text += concat('[', each.extent, ']');
  return text;
}

bool lie_alike(const device_layout& a, const placement& in_a, const device_layout& b,
               const placement& in_b) {
  const column& first = a.columns[in_a.column];
  const column& second = b.columns[in_b.column];
  return in_a.slot == in_b.slot && in_a.offset == in_b.offset && first.stride == second.stride &&
         first.planes == second.planes && first.parts.size() == second.parts.size();
}

}  // namespace

column_map match_columns(const schema& wide, const schema& narrow) {
  const std::string context =
      concat("subset<", narrow.display_name(), "> of ", wide.display_name(), ": ");
  const device_layout& whole = traits_layout(wide);
  const device_layout& some = traits_layout(narrow);
  const std::size_t unset = whole.columns.size();
  std::vector<std::size_t> columns(some.visible_columns, unset);
  for (const field& wanted : narrow.fields) {
    if (wanted.hidden) continue;
    const auto found = std::find_if(wide.fields.begin(), wide.fields.end(), [&](const field& each) {
      return !each.hidden && each.host_path == wanted.host_path;
    });
    if (found == wide.fields.end()) {
      throw error(concat(context, "there is no field ", in_quotes(wanted.host_path)));
    }
    if (spelled_type(*found) != spelled_type(wanted)) {
      throw error(concat(context, in_quotes(wanted.host_path), " is ", spelled_type(*found),
                         ", not ", spelled_type(wanted)));
    }
    const placement given = whole.place(*found);
    const placement expected = some.place(wanted);
    std::size_t& column = columns[expected.column];
    if (!lie_alike(whole, given, some, expected) || (column != unset && column != given.column)) {
      throw error(concat(context, in_quotes(wanted.host_path),
                         " is laid out differently; give both "
                         "types the same packed and together options, with whole groups"));
    }
    column = given.column;
  }

  static auto& mutex = *new std::mutex;
  static auto& kept = *new std::deque<std::vector<std::size_t>>;
  const std::scoped_lock lock(mutex);
  return {&narrow, kept.emplace_back(std::move(columns))};
}

}  // namespace clsoa::detail
