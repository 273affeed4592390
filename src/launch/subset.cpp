#include "schema/schema.hpp"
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

bool same_layout(const schema& a, const field& in_a, const schema& b, const field& in_b) {
  const column& first = a.columns[in_a.column];
  const column& second = b.columns[in_b.column];
  return in_a.packed == in_b.packed && in_a.column_offset == in_b.column_offset &&
         first.stride == second.stride && first.planes == second.planes &&
         first.fields.size() == second.fields.size();
}

}  // namespace

column_map match_columns(const schema& wide, const schema& narrow) {
  const std::string context =
      concat("subset<", narrow.display_name(), "> of ", wide.display_name(), ": ");
  const std::size_t unset = wide.columns.size();
  std::vector<std::size_t> columns(narrow.visible_columns, unset);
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
    std::size_t& column = columns[wanted.column];
    if (!same_layout(wide, *found, narrow, wanted) ||
        (column != unset && column != found->column)) {
      throw error(concat(context, in_quotes(wanted.host_path),
                         " is laid out differently; give both "
                         "types the same packed and together options, with whole groups"));
    }
    column = found->column;
  }

  static auto& mutex = *new std::mutex;
  static auto& kept = *new std::deque<std::vector<std::size_t>>;
  const std::scoped_lock lock(mutex);
  return {&narrow, kept.emplace_back(std::move(columns))};
}

}  // namespace clsoa::detail
