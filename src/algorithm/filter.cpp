// A condition is evaluated once, into a flag for each record. The flags become a list of indices,
// and each column is then gathered through that.

#include "kernels/filter.hpp"
#include "algorithm/expression.hpp"
#include "algorithm/move.hpp"
#include "algorithm/replacement.hpp"

#include <algorithm>
#include <numeric>

namespace clsoa::detail::algorithm {
namespace {

/// The condition_results on some consecutive records.
struct window {
  record_range records;
  chunking chunks;
  scratch flags;
  scratch chunk_matches;
  std::size_t matches = 0;
};

class condition_results {
 public:
  condition_results(const algorithm_context& context, const container& records,
                    const expression& condition, bool keeps_flags)
      : context_(context), records_(records) {
    const bound_expression test(context, records, condition, {expression_form::kind::condition});
    for (std::size_t first = 0; first < records.size(); first += tuning.window) {
      window& part = windows_.emplace_back();
      part.records = {first, std::min(tuning.window, records.size() - first)};
      part.chunks = context.coarse_chunks(part.records.count, test.most_per_item());
      if (keeps_flags) part.flags = context.borrow(part.records.count);
      const std::size_t bytes = part.chunks.count * sizeof(cl_uint);
      part.chunk_matches = keeps_flags ? context.borrow(bytes) : context.borrow_for_host(bytes);
      test.run(part.chunks.count, argument_pack(part.records.count, part.chunks.size, first,
                                                part.flags, part.chunk_matches));
    }
    for (window& part : windows_) {
      const auto counts = context.read<cl_uint>(part.chunk_matches, part.chunks.count);
      part.matches = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
      matches_ += part.matches;
    }
  }

  [[nodiscard]] std::size_t matches() const noexcept { return matches_; }

  /// Copies the records with this result, in order, to `to` from its record `next` on.
  void copy(bool wanted, const device_columns& to, std::size_t next) const {
    for (const window& part : windows_) {
      const std::size_t count = wanted ? part.matches : part.records.count - part.matches;
      if (count == 0) continue;
      const scratch list = context_.borrow(count * sizeof(cl_uint));
      const program_text program{
          "filter", define("CLSOA_SUM", "uint"), {kernels::filter}, 18 * sizeof(cl_ushort)};
      context_.run(context_.kernel("list_flagged", program), part.chunks.count, part.flags,
                   part.chunk_matches, wanted, part.records.count, part.chunks.size, list);
      const device_access from(records_, context_.on(), *to.layout, access_mode::read);
      gather_columns(context_, from.columns(), part.records.first, to, next,
                     to.layout->all_columns(), {list.get(), count});
      next += count;
    }
  }

 private:
  const algorithm_context& context_;
  const container& records_;
  std::vector<window> windows_;
  std::size_t matches_ = 0;
};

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
    const condition_results found(context, from, condition, true);
    replacement result(context, to, from.present_layout(), found.matches());
    found.copy(true, result.allocate(), 0);
    result.install();
    return found.matches();
  });
}

std::size_t erase_if(container& records, const expression& condition) {
  return as_algorithm("erase_if", records, [&] {
    const algorithm_context context({&records});
    const condition_results found(context, records, condition, true);
    if (found.matches() > 0) {
      replacement result(context, records, records.present_layout(),
                         records.size() - found.matches());
      found.copy(false, result.allocate(), 0);
      result.install();
    }
    return found.matches();
  });
}

std::size_t partition(container& records, const expression& condition) {
  return as_algorithm("partition", records, [&] {
    const algorithm_context context({&records});
    const condition_results found(context, records, condition, true);
    if (found.matches() > 0 && found.matches() < records.size()) {
      replacement result(context, records, records.present_layout(), records.size());
      const device_columns& parted = result.allocate();
      found.copy(true, parted, 0);
      found.copy(false, parted, found.matches());
      result.install();
    }
    return found.matches();
  });
}

}  // namespace clsoa::detail::algorithm
