// Every rank combines all the partial results in order of rank. MPI_Allreduce promises neither the
// same bits everywhere, nor what becomes of a NaN.

#include "algorithm/reduce.hpp"
#include "mpi/rows.hpp"
#include "schema/value_conversion.hpp"

#include <clsoa/detail/mpi_core.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace clsoa::detail::mpi {
namespace {

using algorithm::reduction;

std::string name_of(reduction how) {
  return how == reduction::sum ? "sum" : how == reduction::min ? "min" : "max";
}

/// `Wide` is the host's type for `wide`.
template <class Wide>
void combine_parts(scalar wide, std::span<const std::byte> parts, const rank_counts& sizes,
                   reduction how, value_type type, std::byte* result) {
  std::optional<std::array<Wide, 16>> totals;
  for (std::size_t rank = 0; rank < sizes.size(); ++rank) {
    if (sizes[rank] == 0) continue;
    std::array<Wide, 16> part{};
    convert_value(type, &parts[rank * data_size(type)], {wide, type.lanes},
                  reinterpret_cast<std::byte*>(part.data()));
    for (std::size_t lane = 0; totals && lane < type.lanes; ++lane) {
      part[lane] = algorithm::combine(how, (*totals)[lane], part[lane]);
    }
    totals = part;
  }
  if (type.kind == scalar::f32) {  // Too large a sum is infinite, as it is on one rank.
    std::transform(totals->begin(), totals->begin() + type.lanes, reinterpret_cast<float*>(result),
                   [](Wide each) { return static_cast<float>(each); });
  } else {
    convert_value({wide, type.lanes}, totals->data(), type, result);
  }
}

}  // namespace

void reduce(MPI_Comm ranks, const container& records, const algorithm::operand& term, reduction how,
            value_type result_type, std::span<std::byte> result) {
  const collective call(ranks, "mpi::reduce");
  const value_type type = on_device(result_type);
  std::vector<std::byte> parts;
  const rank_counts sizes = call.begin([&] {
    parts.resize(call.size() * data_size(type));
    if (records.size() > 0) {
      algorithm::reduce(records, term, how, result);
    } else {  // A mistake in the field shows even if every rank is empty.
      algorithm::locate_values(algorithm::algorithm_context({&records}), records, term);
    }
    const std::string what = term.formula != nullptr
                                 ? "a computed value"
                                 : concat("the field at byte ", term.member.offset);
    return announcement{concat(row_format(records.type(), {}).description, " for the ",
                               name_of(how), " of ", what, ", as ", device_name(type)),
                        rank_counts(call.size(), records.size())};
  });
  if (total(sizes) == 0) {
    if (how == reduction::sum) return;
    throw error(concat("mpi::reduce: no rank has a record, so there is no ", name_of(how)));
  }

  const auto size = static_cast<int>(data_size(type));
  check_mpi(MPI_Allgather(result.data(), size, MPI_BYTE, parts.data(), size, MPI_BYTE, ranks),
            "MPI_Allgather");
  std::byte* bytes = result.data();
  in_context([] { return std::string("mpi::reduce"); },
             [&] {
               if (algorithm::is_floating(type.kind)) {
                 combine_parts<double>(scalar::f64, parts, sizes, how, type, bytes);
               } else if (algorithm::is_signed_integer(type.kind)) {
                 combine_parts<std::int64_t>(scalar::i64, parts, sizes, how, type, bytes);
               } else {
                 combine_parts<std::uint64_t>(scalar::u64, parts, sizes, how, type, bytes);
               }
             });
}

}  // namespace clsoa::detail::mpi
