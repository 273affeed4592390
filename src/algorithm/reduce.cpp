#include "algorithm/reduce.hpp"

#include "algorithm/expression.hpp"
#include "algorithm/pending_records.hpp"
#include "algorithm/radix_sort.hpp"
#include "kernels/min_max_element.hpp"
#include "kernels/radix_key.hpp"
#include "kernels/reduce.hpp"
#include "layout/grouped_layout.hpp"
#include "schema/value_conversion.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace clsoa::detail::algorithm {
namespace {

// Longer runs of floating-point additions would lose accuracy.
constexpr std::size_t most_terms_per_item = 4096;

std::string operation_macros(reduction how, value_type type) {
  const auto macros = [&](std::string_view combine, std::string_view identity) {
    return define("COMBINE(a, b)", combine) + define("IDENTITY", "((CLSOA_SUM)", identity, ')');
  };
  if (how == reduction::sum) return macros("((a) + (b))", "0");
  const bool is_min = how == reduction::min;
  if (is_floating(type.kind)) return macros(is_min ? "fmin(a, b)" : "fmax(a, b)", "NAN");
  const bool is_signed = is_signed_integer(type.kind);
  return is_min ? macros("min(a, b)", is_signed ? "LONG_MAX" : "ULONG_MAX")
                : macros("max(a, b)", is_signed ? "LONG_MIN" : "0");
}

program_text program_for(const strided_values& terms, reduction how, value_type result) {
  // Signed overflow is undefined, and unsigned sums have the same bits.
  if (how == reduction::sum) result.kind = without_sign(result.kind);
  const std::string name = device_name(result);
  return {"reduce",
          concat(define("CLSOA_SUM", name), define("STRIDE", terms.stride),
                 define("READ(address, index)", converted_to(result, read_value(terms, "address"))),
                 operation_macros(how, result)),
          {kernels::reduce},
          device_size(result)};
}

void reduce_chunks(const algorithm_context& context, const strided_values& terms, reduction how,
                   value_type result, chunking chunks, const scratch& results) {
  context.run(context.kernel("reduce_chunks", program_for(terms, how, result)), chunks.count,
              terms.buffer, terms.offset, terms.count, chunks.size, results);
}

/// The device leaves a `Part` for each chunk. Combining those here saves a launch.
template <class Part, class Total = Part>
std::array<Total, 16> reduce_as(scalar part_kind, const algorithm_context& context,
                                const strided_values& terms, reduction how) {
  const value_type part{part_kind, terms.type.lanes};
  const std::size_t pitch = device_size(part) / sizeof(Part);
  const chunking chunks = context.coarse_chunks(terms.count, most_terms_per_item);
  const scratch results = context.borrow_for_host(chunks.count * device_size(part));
  reduce_chunks(context, terms, how, part, chunks, results);
  const std::vector<Part> parts = context.read<Part>(results, chunks.count * pitch);
  std::array<Total, 16> totals{};
  for (std::size_t lane = 0; lane < part.lanes; ++lane) {
    Total total = parts[lane];
    for (std::size_t at = lane + pitch; at < parts.size(); at += pitch) {
      total = combine<Total>(how, total, parts[at]);
    }
    totals[lane] = total;
  }
  return totals;
}

/// As `reduced_t` has it.
value_type result_type(value_type term, reduction how) {
  if (how != reduction::sum || term.lanes > 1 || term.kind == scalar::f64) return term;
  if (is_floating(term.kind)) return {scalar::f32};
  return {is_signed_integer(term.kind) ? scalar::i64 : scalar::u64};
}

void reduce_values(const algorithm_context& context, const strided_values& terms, reduction how,
                   std::byte* result) {
  const scalar kind = terms.type.kind;
  const auto deliver = [&](scalar total_kind, const auto& totals) {
    convert_value({total_kind, terms.type.lanes}, totals.data(),
                  on_device(result_type(terms.type, how)), result);
  };
  if (kind == scalar::f64) {
    deliver(kind, reduce_as<double>(kind, context, terms, how));
  } else if (is_floating(kind)) {
    std::array<float, 16> rounded{};
    std::ranges::transform(reduce_as<float, double>(scalar::f32, context, terms, how),
                           rounded.begin(), [](double total) { return static_cast<float>(total); });
    deliver(scalar::f32, rounded);
  } else if (is_signed_integer(kind)) {
    deliver(scalar::i64, reduce_as<std::int64_t>(scalar::i64, context, terms, how));
  } else {
    deliver(scalar::u64, reduce_as<std::uint64_t>(scalar::u64, context, terms, how));
  }
}

}  // namespace

void require_summable(value_type term, value_type sum) {
  const bool fits = term.lanes == sum.lanes && sum.kind != scalar::boolean &&
                    sum.kind != scalar::f16 && (is_floating(sum.kind) || !is_floating(term.kind));
  if (fits) return;
  throw error(concat("results of ", device_name(term), " cannot be kept as ",
                     sum.kind == scalar::boolean ? "bool" : device_name(sum),
                     "; use a container of ", device_name(result_type(term, reduction::sum))));
}

void scan_values(const algorithm_context& context, const strided_values& terms, value_type sum_type,
                 bool inclusive, cl_mem sums) {
  const chunking chunks = context.coarse_chunks(terms.count, most_terms_per_item);
  scratch starts;
  if (chunks.count > 1) {
    starts = context.borrow(chunks.count * device_size(sum_type));
    reduce_chunks(context, terms, reduction::sum, sum_type, chunks, starts);
    scan_values(context, dense_values(sum_type, chunks.count, starts.get()), sum_type, false,
                starts.get());
  }
  context.run(context.kernel("scan_chunks", program_for(terms, reduction::sum, sum_type)),
              chunks.count, terms.buffer, terms.offset, terms.count, chunks.size, starts, inclusive,
              sums);
}

void require_below(const algorithm_context& context, const strided_values& integers,
                   std::size_t limit, std::string_view noun, std::string_view counted) {
  if (integers.count == 0) return;
  // Widened and taken as unsigned, a negative number is larger than any limit.
  const std::uint64_t worst =
      reduce_as<std::uint64_t>(scalar::u64, context, integers, reduction::max)[0];
  if (worst < limit) return;
  throw error(concat(noun, ' ',
                     is_signed_integer(integers.type.kind)
                         ? concat(static_cast<std::int64_t>(worst))
                         : concat(worst),
                     " is out of range for ", limit, ' ', counted));
}

void reduce(const container& records, const operand& term, reduction how,
            std::span<std::byte> result) {
  as_algorithm("reduce", records, [&] {
    const algorithm_context context({&records});
    const located_values terms = locate_values(context, records, term);
    require_supported(*context.on(), terms.type, "the field");
    if (result.size() < data_size(result_type(terms.type, how))) {
      throw error("this is a struct; name the field within it, as in (&Ray::origin, &Vec::x)");
    }
    if (terms.count > 0) return reduce_values(context, terms, how, result.data());
    if (how == reduction::sum) return;
    throw error(concat("an empty container has no ", how == reduction::min ? "min" : "max"));
  });
}

std::size_t first_in_order(const container& records, const operand& key) {
  return as_algorithm(key.descending ? "max_element" : "min_element", records, [&] {
    const algorithm_context context({&records});
    const located_values keys = locate_values(context, records, key);
    if (keys.count == 0) return keys.count;
    const program_text program{
        "first_in_order",
        concat(key_macros(keys.type.kind), define("FLIP", flip_for({keys, key.descending}), "ul"),
               define("CLSOA_SUM", "ulong2"), define("STRIDE", keys.stride)),
        {kernels::radix_key, kernels::min_max_element, kernels::reduce},
        sizeof(cl_ulong2)};
    using rank_and_index = std::array<cl_ulong, 2>;
    const chunking chunks = context.coarse_chunks(keys.count);
    const scratch found = context.borrow_for_host(chunks.count * sizeof(rank_and_index));
    context.run(context.kernel("reduce_chunks", program), chunks.count, keys.buffer, keys.offset,
                keys.count, chunks.size, found);
    const cl_ulong index = std::ranges::min(context.read<rank_and_index>(found, chunks.count))[1];
    return static_cast<std::size_t>(std::min<cl_ulong>(index, keys.count));
  });
}

void scan(const container& records, container& sums, const operand& term, bool inclusive) {
  as_algorithm(inclusive ? "inclusive_scan" : "exclusive_scan", records, [&] {
    const algorithm_context context({&records, &sums});
    const located_values terms = locate_values(context, records, term);
    const value_type sum_type = sums.type().root.value;
    require_summable(terms.type, sum_type);
    require_supported(*context.on(), terms.type, "the field");
    require_supported(*context.on(), sum_type, "the sum");
    pending_records result(context, sums, traits_layout(sums.type()), terms.count);
    if (terms.count > 0) {
      scan_values(context, terms, sum_type, inclusive, result.allocate().buffers[0].get());
    }
    result.install();
  });
}

}  // namespace clsoa::detail::algorithm
