#include "mpi/rows.hpp"

#include "schema/text.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <set>

namespace clsoa::detail::mpi {
namespace {

MPI_Datatype predefined(scalar kind) {
  switch (kind) {
    case scalar::i8:
      return MPI_INT8_T;
    case scalar::i16:
      return MPI_INT16_T;
    case scalar::i32:
      return MPI_INT32_T;
    case scalar::i64:
      return MPI_INT64_T;
    case scalar::u8:
    case scalar::boolean:
      return MPI_UINT8_T;
    case scalar::u16:
    case scalar::f16:
      return MPI_UINT16_T;
    case scalar::u32:
      return MPI_UINT32_T;
    case scalar::u64:
      return MPI_UINT64_T;
    case scalar::f32:
      return MPI_FLOAT;
    case scalar::f64:
      return MPI_DOUBLE;
  }
  return MPI_DATATYPE_NULL;
}

/// `count` of `type`, from byte `offset` on.
struct run {
  std::size_t offset;
  std::size_t count;
  MPI_Datatype type;
};

class datatype {
 public:
  explicit datatype(const std::vector<run>& runs) {
    std::vector<int> counts;
    std::vector<MPI_Aint> offsets;
    std::vector<MPI_Datatype> types;
    for (const run& each : runs) {
      if (each.count == 0) continue;
      counts.push_back(static_cast<int>(each.count));
      offsets.push_back(static_cast<MPI_Aint>(each.offset));
      types.push_back(each.type);
    }
    check_mpi(MPI_Type_create_struct(static_cast<int>(counts.size()), counts.data(), offsets.data(),
                                     types.data(), &type_),
              "MPI_Type_create_struct");
    check_mpi(MPI_Type_commit(&type_), "MPI_Type_commit");
  }
  datatype(const datatype&) = delete;
  datatype& operator=(const datatype&) = delete;
  ~datatype() { MPI_Type_free(&type_); }

  [[nodiscard]] MPI_Datatype get() const noexcept { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

std::vector<run> runs_of(const row_format& format) {
  std::vector<run> runs;
  runs.reserve(format.parts.size() + 1);
  for (const auto& [leaf, offset] : format.parts) {
    runs.push_back({offset, leaf->elements * leaf->size / size_of(leaf->type.kind),
                    predefined(leaf->type.kind)});
  }
  // With a gap in it, MPI would copy each row by itself.
  runs.push_back({format.used, format.size - format.used, MPI_BYTE});
  return runs;
}

/// MPI's counts and displacements are ints, so each rank's rows become a single element of a type
/// that knows where they lie.
struct message_types {
  message_types(const datatype& row, std::size_t row_size, const rank_counts& rows)
      : counts(rows.size()), types(rows.size(), MPI_BYTE) {
    constexpr std::size_t block_rows = std::size_t{1} << 16;
    const datatype block({{0, block_rows, row.get()}});
    std::size_t first = 0;
    for (std::size_t rank = 0; rank < rows.size(); first += rows[rank++]) {
      if (rows[rank] == 0) continue;
      const std::size_t rest = rows[rank] % block_rows;
      const std::vector<run> runs{{first * row_size, rows[rank] / block_rows, block.get()},
                                  {(first + rows[rank] - rest) * row_size, rest, row.get()}};
      counts[rank] = 1;
      types[rank] = owned.emplace_back(runs).get();
    }
  }

  std::vector<int> counts;
  std::vector<MPI_Datatype> types;
  std::deque<datatype> owned;
};

std::string declaration(const field& leaf) {
  std::string text = leaf.type.kind == scalar::boolean ? "bool" : device_name(leaf.type);
  if (!leaf.host_path.empty()) text += concat(' ', leaf.host_path);
  for (const dimension& each : leaf.dimensions) text += concat('[', each.extent, ']');
  return text;
}

}  // namespace

row_format::row_format(const schema& type, std::span<const byte_range> members, bool to_add,
                       bool keeps_padding)
    : has_padding(keeps_padding && members.empty() && !to_add) {
  std::set<const field*> chosen;
  for (const byte_range member : members) {
    for (const field* leaf : type.fields_in(member)) chosen.insert(leaf);
  }
  std::vector<std::string> declarations;
  for (const field& leaf : type.fields) {
    if (!members.empty() && !chosen.contains(&leaf)) continue;
    if (to_add && (members.empty() ? leaf.beyond_lanes : leaf.hidden)) continue;
    parts.push_back({&leaf});
    declarations.push_back(declaration(leaf));
  }
  for (const field& gap : std::span(type.padding).first(has_padding ? type.padding.size() : 0)) {
    parts.push_back({&gap});
  }
  description = concat(type.display_name(), " {", join(declarations, ", "), '}');

  const auto width = [](const part& each) { return size_of(each.leaf->type.kind); };
  std::ranges::stable_sort(parts, std::greater(), width);
  for (part& each : parts) {
    each.offset = used;
    used += each.leaf->elements * each.leaf->size;
  }
  size = round_up(used, width(parts.front()));
}

void exchange_rows(const collective& call, const row_format& format, row_batches out,
                   row_batches in) {
  const datatype row(runs_of(format));
  const message_types sent(row, format.size, out.counts);
  const message_types received(row, format.size, in.counts);
  const std::vector<int> no_offsets(call.size());
  check_mpi(
      MPI_Alltoallw(out.rows, sent.counts.data(), no_offsets.data(), sent.types.data(), in.rows,
                    received.counts.data(), no_offsets.data(), received.types.data(), call.ranks()),
      "MPI_Alltoallw");
}

}  // namespace clsoa::detail::mpi
