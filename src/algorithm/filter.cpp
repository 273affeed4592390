// A condition is evaluated once, into a flag for each record. The flags become a list of indices,
// and the columns are then gathered through that. On NVIDIA, one kernel does a small copy_if.

#include "kernels/filter.hpp"
#include "algorithm/expression.hpp"
#include "algorithm/gather_scatter.hpp"
#include "algorithm/group_chain.hpp"
#include "algorithm/pending_records.hpp"
#include "algorithm/strided_values.hpp"
#include "kernels/column_slots.hpp"
#include "kernels/gather.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

namespace clsoa::detail::algorithm {
namespace {

/// The results of a condition on some consecutive records.
struct window {
  record_range records;
  chunking chunks;
  scratch flags;
  scratch chunk_matches;
  std::optional<std::size_t> matches;
};

/// Calls `launch(batch, total)`, which enqueues a kernel that copies some of the records and counts
/// them. They become those of `to` if there are at most `room`. This waits for the device only
/// once, and returns the count.
template <class Launch>
std::size_t copy_and_count(const algorithm_context& context, const container& from, container& to,
                           std::size_t room, Launch launch) {
  const device_layout& layout = from.present_layout();
  pending_records result(context, to, layout, room);
  const device_columns& target = result.allocate();
  const scratch total = context.borrow_for_host(sizeof(cl_uint));
  {
    const device_access input = context.read_all(from);  // It ends early, as `to` may be `from`.
    const std::vector<std::size_t> columns = layout.all_columns();
    launch(column_batch{&input.columns(), &target, columns}, total);
  }
  const std::size_t count = context.read<cl_uint>(total, 1).front();
  if (count > room) return count;
  result.truncate(count);
  result.install();
  return count;
}

class condition_results {
 public:
  /// It does not wait for the device.
  condition_results(const algorithm_context& context, const container& records,
                    const expression& condition, bool keeps_flags)
      : context_(context), records_(records) {
    const bound_expression test(context, records, condition, {expression_form::kind::condition});
    for (std::size_t first = 0; first < records.size(); first += tuning.window) {
      window& part = windows_.emplace_back();
      part.records = {first, std::min(tuning.window, records.size() - first)};
      part.chunks = keeps_flags
                        ? context.even_chunks(part.records.count, 16, 4, test.most_per_item())
                        : context.coarse_chunks(part.records.count, test.most_per_item());
      if (keeps_flags) part.flags = context.borrow(part.records.count);
      const std::size_t bytes = part.chunks.count * sizeof(cl_uint);
      part.chunk_matches = keeps_flags ? context.borrow(bytes) : context.borrow_for_host(bytes);
      test.run(part.chunks.count, argument_pack(part.records.count, part.chunks.size, first,
                                                part.flags, part.chunk_matches));
    }
  }

  /// The first call waits for the device.
  std::size_t matches() {
    std::size_t total = 0;
    for (window& part : windows_) total += matches_in(part);
    return total;
  }

  /// Copies the records with this result, in order, to `to` from its record `next` on.
  void copy(bool wanted, const device_columns& to, std::size_t next) {
    for (window& part : windows_) {
      const std::size_t count = wanted ? matches_in(part) : part.records.count - matches_in(part);
      if (count == 0) continue;
      const scratch list = context_.borrow(count * sizeof(cl_uint));
      context_.run(kernel("list_flagged"), part.chunks.count, part.flags, part.chunk_matches,
                   wanted, part.records.count, part.chunks.size, list);
      const device_access from(records_, context_.on(), *to.layout, access_mode::read);
      gather_columns(context_, from.columns(), part.records.first, to, next,
                     to.layout->all_columns(), {list.get(), count});
      next += count;
    }
  }

  /// Makes the matching records those of `to`.
  void keep_matches(container& to) {
    if (suits_one_kernel() && keep_if_they_fit(to, likely_room(to, records_.size()))) return;
    pending_records result(context_, to, records_.present_layout(), matches());
    copy(true, result.allocate(), 0);
    result.install();
  }

 private:
  std::size_t matches_in(window& part) const {
    if (!part.matches) {
      const auto counts = context_.read<cl_uint>(part.chunk_matches, part.chunks.count);
      part.matches = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
    }
    return *part.matches;
  }

  [[nodiscard]] group_kernel kernel(const std::string& name) const {
    return context_.kernel(name, {"filter",
                                  "#define CLSOA_SUM uint\n#define INDEX uint\n",
                                  {kernels::column_slots, kernels::gather, kernels::filter},
                                  18 * sizeof(cl_ushort)});
  }

  /// One work-group then copies all of a chunk's records, which takes too long if they are wide.
  /// llvmpipe would cut its loops short.
  [[nodiscard]] bool suits_one_kernel() const {
    return windows_.size() == 1 && is_narrow(records_.present_layout()) &&
           !context_.on()->caps().is_llvmpipe;
  }

  /// This saves a launch.
  bool keep_if_they_fit(container& to, std::size_t room) {
    window& all = windows_.front();
    const auto launch = [&](const column_batch& batch, const scratch& total) {
      const scratch list = context_.borrow(records_.size() * sizeof(cl_uint));
      argument_pack arguments(all.flags, all.chunk_matches, records_.size(), all.chunks.size, list,
                              room, total, batch.planes());
      batch.add_to(arguments);
      context_.run(kernel("copy_flagged"), all.chunks.count, arguments);
    };
    all.matches = copy_and_count(context_, records_, to, room, launch);
    return all.matches <= room;
  }

  const algorithm_context& context_;
  const container& records_;
  std::vector<window> windows_;
};

/// Returns the number of matches, or nothing if kernels/copy_if_nvidia.cl does not suit the job.
std::optional<std::size_t> copy_in_one_launch(const algorithm_context& context,
                                              const container& from, container& to,
                                              const expression& condition) {
  // Each work-group adds up the matches of all those before it. The columns take 34 parameters,
  // which leaves less room for values.
  constexpr std::size_t most_records = std::size_t{1} << 17, most_values = 16;
  const device_layout& layout = from.present_layout();
  if (context.path() != device_path::nvidia || from.size() == 0 || from.size() > most_records ||
      !is_narrow(layout) || condition.values.size() > most_values) {
    return std::nullopt;
  }
  const bound_expression test(context, from, condition, {expression_form::kind::filter});
  if (&test.layout() != &layout) return std::nullopt;

  const auto launch = [&](const column_batch& batch, const scratch& total) {
    const std::size_t groups = (from.size() - 1) / test.group_size() + 1;
    const scratch matches = context.borrow(groups * sizeof(cl_uint));
    argument_pack arguments(from.size(), matches, total);
    const scratch links = add_chain(context, groups, arguments);
    arguments.add(batch.planes());
    batch.add_to(arguments);
    test.run(groups, std::move(arguments));
  };
  return copy_and_count(context, from, to, from.size(), launch);
}

std::size_t erase_matches(const algorithm_context& context, container& records,
                          const expression& condition) {
  condition_results found(context, records, condition, true);
  if (found.matches() > 0) {
    pending_records result(context, records, records.present_layout(),
                           records.size() - found.matches());
    found.copy(false, result.allocate(), 0);
    result.install();
  }
  return found.matches();
}

/// For each record but the first, whether its key equals that of the record before it, as it did
/// for the keys behind `so_far` if that is not null.
scratch flag_repeats(const algorithm_context& context, const container& records,
                     const strided_values& key, cl_mem so_far) {
  const std::array values{buffer_value("keys", scalar::u8, key.buffer),
                          buffer_value("so_far", scalar::u8, so_far),
                          number_value("offset", key.offset)};
  const expression repeats{concat("i > 0 && (!so_far || so_far[i]) && !",
                                  differ(key.type, read_at(key, "keys + offset", "i"),
                                         read_at(key, "keys + offset", "i - 1"))),
                           values,
                           {}};
  return locate_values(context, records, {.formula = &repeats, .formula_type = {scalar::u8}})
      .computed;
}

}  // namespace

std::size_t count_if(const container& records, const expression& condition) {
  return as_algorithm("count_if", records, [&] {
    const algorithm_context context({&records});
    return condition_results(context, records, condition, false).matches();
  });
}

std::size_t copy_if(const container& from, container& to, const expression& condition) {
  return as_algorithm("copy_if", from, [&] {
    const algorithm_context context({&from, &to});
    if (const auto count = copy_in_one_launch(context, from, to, condition)) return *count;
    condition_results found(context, from, condition, true);
    found.keep_matches(to);
    return found.matches();
  });
}

std::size_t erase_if(container& records, const expression& condition) {
  return as_algorithm("erase_if", records, [&] {
    return erase_matches(algorithm_context({&records}), records, condition);
  });
}

std::size_t unique(container& records, std::span<const operand> key) {
  return as_algorithm("unique", records, [&] {
    const algorithm_context context({&records});
    scratch repeats;
    for (const operand& element : key) {
      repeats =
          flag_repeats(context, records, locate_values(context, records, element), repeats.get());
    }
    const std::array values{buffer_value("repeats", scalar::u8, repeats.get())};
    erase_matches(context, records, {"repeats[i]", values, {}});
    return records.size();
  });
}

std::size_t partition(container& records, const expression& condition) {
  return as_algorithm("partition", records, [&] {
    const algorithm_context context({&records});
    condition_results found(context, records, condition, true);
    if (found.matches() > 0 && found.matches() < records.size()) {
      pending_records result(context, records, records.present_layout(), records.size());
      const device_columns& parted = result.allocate();
      found.copy(true, parted, 0);
      found.copy(false, parted, found.matches());
      result.install();
    }
    return found.matches();
  });
}

}  // namespace clsoa::detail::algorithm
