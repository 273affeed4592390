// Only the keys are sorted, each with its record's index. Every other column then moves once.

#include "algorithm/expression.hpp"
#include "algorithm/packed_rows.hpp"
#include "algorithm/pending_records.hpp"
#include "algorithm/radix_sort.hpp"
#include "algorithm/reduce.hpp"
#include "storage/foreign_buffer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <optional>
#include <utility>

namespace clsoa::detail::algorithm {
namespace {

void require_indexable(std::size_t count) {
  if (count <= std::numeric_limits<cl_uint>::max()) return;
  throw error("indices have 32 bits, so at most 4294967295 such records can be sorted at once");
}

/// A container's records in order, until they are installed.
class sorted_records {
 public:
  /// The container must not be empty. The sorted keys get room for at least `key_capacity`.
  sorted_records(const algorithm_context& context, container& records,
                 std::span<const sort_key> keys, std::size_t key_capacity = 0)
      : result_(context, records, records.present_layout(), records.size()) {
    const device_layout& layout = records.present_layout();
    const std::optional<std::size_t> key_column = keys.front().values.whole_column;
    std::vector<std::size_t> others = layout.all_columns();
    if (key_column) std::erase(others, *key_column);

    // A lone column of four bytes travels in place of the indices.
    payload carried;
    const column* lone = others.size() == 1 ? &layout.columns[others[0]] : nullptr;
    if (keys.size() == 1 && others.empty()) {
      carried.is = payload::kind::none;
    } else if (keys.size() == 1 && lone != nullptr && lone->planes == 1 &&
               lone->stride == sizeof(cl_uint)) {
      carried.is = payload::kind::given;
    } else {
      require_indexable(records.size());
    }
    const device_access input = context.read_all(records);
    const device_columns& source = input.columns();
    const bool travels = carried.is == payload::kind::given;
    if (travels) carried.buffer = source.buffers[others[0]].get();

    const std::size_t lone_column = travels ? others[0] : 0;
    if (travels) others.clear();

    // The sort itself moves narrow records, which can save a launch.
    const device_columns& target = result_.allocate(others);
    const bool goes_along =
        is_narrow(layout) && !packing_pays(context, layout, others, records.size(), records.size());
    const column_batch along{&source, &target,
                             goes_along ? others : std::span<const std::size_t>()};

    // Each sort is stable, so the key that counts most goes last.
    sorted_pairs sorted;
    for (std::size_t left = keys.size(); left-- > 0;) {
      sorted = radix_sort(context, keys[left], carried, std::max(key_capacity, result_.capacity()),
                          left == 0 ? along : column_batch());
      carried = {payload::kind::permutation, sorted.payload.get()};
    }
    key_buffer_ = sorted.keys.get();
    if (key_column) {
      result_.supply(*key_column, std::move(sorted.keys));
    } else {
      keys_ = std::move(sorted.keys);
    }
    if (travels) {
      result_.supply(lone_column, std::move(sorted.payload));
    } else if (!goes_along) {
      gather_at_random(context, source, records.size(), target, others,
                       {carried.buffer, records.size()});
    }
  }

  /// The first key's values, sorted.
  [[nodiscard]] cl_mem keys() const noexcept { return key_buffer_; }
  /// The same, if they are not one of the records' columns.
  scratch take_keys() { return std::move(keys_); }

  void install() { result_.install(); }
  pending_records& result() noexcept { return result_; }

 private:
  pending_records result_;
  scratch keys_;
  cl_mem key_buffer_ = nullptr;
};

/// Sorts by `first`, if that is not null, and then by the keys.
void sort_by(const algorithm_context& context, container& records, const sort_key* first,
             std::span<const operand> keys) {
  std::vector<located_values> located;
  std::vector<sort_key> order;
  if (first != nullptr) order.push_back(*first);
  for (const operand& key : keys) {
    order.push_back({located.emplace_back(locate_values(context, records, key)), key.descending});
  }
  if (records.size() > 1) sorted_records(context, records, order).install();
}

/// How many bytes hold any number up to `largest`.
std::size_t bytes_for(std::size_t largest) {
  return (static_cast<std::size_t>(std::bit_width(largest | 1)) + 7) / 8;
}

void require_segments(const container& starts, const strided_values& values, std::size_t records) {
  const std::array named{buffer_value("starts", scalar::u32, values.buffer),
                         number_value("last", starts.size() - 1), number_value("records", records)};
  const expression is_wrong{
      "(i == 0 ? r != 0 : r < starts[i - 1]) || (i == last && r != records)", named, {}};
  if (starts.size() > 0 && count_if(starts, is_wrong) == 0) return;
  throw error("the starts must begin with 0, never fall, and end with the number of records");
}

}  // namespace

void sort(container& records, std::span<const operand> keys) {
  as_algorithm("sort", records,
               [&] { sort_by(algorithm_context({&records}), records, nullptr, keys); });
}

void sort_segments(container& records, const container& starts, std::span<const operand> keys) {
  as_algorithm("sort_segments", records, [&] {
    require_indexable(std::max(records.size(), starts.size()));
    const algorithm_context context({&records, &starts});
    const strided_values bounds = own_values(context, starts);
    require_segments(starts, bounds, records.size());
    // The number of starts below i + 1 tells the segment of record i.
    const scratch below = context.borrow((records.size() + 1) * sizeof(cl_uint));
    find_starts(context, bounds, records.size(), below.get());
    sort_key segment{dense_values({scalar::u32}, records.size(), below.get())};
    segment.values.offset = sizeof(cl_uint);
    segment.bytes = bytes_for(starts.size());
    sort_by(context, records, &segment, keys);
  });
}

void sort_by_key(const container& keys, container* sorted_keys, container& records,
                 bool descending) {
  as_algorithm("sort_by_key", records, [&] {
    if (keys.size() != records.size()) {
      throw error(concat("there are ", keys.size(), " keys; give one for each record"));
    }
    const algorithm_context context({&keys, &records});
    if (records.size() < 2) return;
    sort_key key{own_values(context, keys), descending};
    if (&keys == &records) return sorted_records(context, records, {&key, 1}).install();

    key.values.whole_column.reset();
    if (sorted_keys == nullptr) return sorted_records(context, records, {&key, 1}).install();
    pending_records new_keys(context, *sorted_keys, keys.present_layout(), keys.size());
    sorted_records sorted(context, records, {&key, 1}, new_keys.capacity());
    new_keys.supply(0, sorted.take_keys());
    install_both(sorted.result(), new_keys);
  });
}

void sort_by_key(cl_mem keys, scalar kind, bool sorts_keys, container& records, bool descending) {
  as_algorithm("sort_by_key", records, [&] {
    if (records.size() == 0) return;
    const algorithm_context context({&records});
    const std::size_t bytes = records.size() * size_of(kind);
    in_context([] { return std::string("the keys"); },
               [&] { require_buffer(*context.on(), keys, bytes); });
    const sort_key key{dense_values({kind}, records.size(), keys), descending};
    sorted_records sorted(context, records, {&key, 1});
    if (!sorts_keys) return sorted.install();
    context.on()->stream().copy(sorted.keys(), 0, keys, 0, bytes);
    try {
      sorted.install();
    } catch (...) {
      sorted.result().lose();  // The keys are in order now, and the records are not.
      throw;
    }
  });
}

void bin(container& records, container& starts, std::size_t cell_count, const operand& cell) {
  as_algorithm("bin", records, [&] {
    if (&records == &starts) throw error("the records and the starts are one container");
    require_indexable(records.size());
    const algorithm_context context({&records, &starts});
    require_room(*context.on(), starts.present_layout(),
                 cell_count);  // Before adding one can overflow.
    const located_values cells = locate_values(context, records, cell);
    require_below(context, cells, cell_count, "cell", "cells");
    pending_records new_starts(context, starts, starts.present_layout(), cell_count + 1);
    cl_mem start_buffer = new_starts.allocate().buffers[0].get();

    sort_key key{cells};
    key.values.type.kind = without_sign(cells.type.kind);
    key.bytes = bytes_for(cell_count - 1);
    std::optional<sorted_records> sorted;
    if (records.size() > 0) sorted.emplace(context, records, std::span(&key, 1));
    find_starts(context,
                dense_values(key.values.type, cells.count, sorted ? sorted->keys() : nullptr),
                cell_count, start_buffer);
    if (!sorted) return new_starts.install();
    install_both(new_starts, sorted->result());
  });
}

}  // namespace clsoa::detail::algorithm
