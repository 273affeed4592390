#include "codegen/transfer_source.hpp"

#include "codegen/syntax.hpp"
#include "kernels/transfer.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace clsoa::detail {
namespace {

// Small enough that several work-groups share a multiprocessor.
std::size_t tile_budget(std::size_t local_memory) {
  return std::min<std::size_t>(local_memory * 3 / 4, 24 << 10);
}

std::string word_type(std::size_t size) {
  return size == 16  ? "uint4"
         : size == 8 ? "uint2"
         : size == 4 ? "uint"
         : size == 2 ? "ushort"
                     : "uchar";
}

std::size_t lowest_bit(std::size_t value) { return std::size_t{1} << std::countr_zero(value); }

/// The widest word, up to four bytes, that is aligned wherever the field occurs on either side.
std::size_t word_size(const schema& record, const field& leaf) {
  if (leaf.type.kind == scalar::boolean) return 1;
  std::size_t all = 4 | record.record_size() | leaf.host_offset | data_size(leaf.type) |
                    leaf.column_offset | record.columns[leaf.column].stride;
  for (const dimension& each : leaf.dimensions) all |= each.stride;
  return lowest_bit(all);
}

std::string host_offset(const field& leaf) {
  std::string text = std::to_string(leaf.host_offset);
  std::size_t inner = leaf.elements;
  for (const dimension& each : leaf.dimensions) {
    inner /= each.extent;
    text += concat(" + k / ", inner, " % ", each.extent, " * ", each.stride);
  }
  return text;
}

std::string move(const schema& record, const field& leaf) {
  const column& home = record.columns[leaf.column];
  const std::size_t word = word_size(record, leaf);
  return concat("MOVE(", word_type(word), ", column", leaf.column, " + ", leaf.column_offset, ", ",
                home.stride, ", ", home.interleaved ? "" : "pitch * ", leaf.element_size(), ", ",
                leaf.elements, ", ", leaf.element_size() / word, ", ", data_size(leaf.type) / word,
                ", ", host_offset(leaf), ", ", leaf.type.kind == scalar::boolean, ")\n");
}

}  // namespace

std::size_t tile_records(const schema& record, std::size_t local_memory) {
  return std::clamp<std::size_t>(std::bit_floor(tile_budget(local_memory) / record.record_size()),
                                 1, 2048);
}

std::string transfer_source(const schema& record, std::span<const std::size_t> columns,
                            std::size_t local_memory, bool keep_others) {
  std::vector<std::string> parameters;
  std::string moves;
  for (const std::size_t index : columns) {
    parameters.push_back(concat("global uchar* restrict column", index));
    for (const std::size_t each : record.columns[index].fields) {
      moves += move(record, record.fields[each]);
    }
  }
  const std::size_t size = record.record_size();
  const std::size_t tile = tile_records(record, local_memory);
  return concat("#define RECORD_SIZE ", size, "\n#define TILE_RECORDS ", tile, "\n#define TILED ",
                size <= tile_budget(local_memory), "\n#define TILE_WORD ",
                word_type(lowest_bit(16 | size * tile)), "\n#define KEEP_OTHERS ", keep_others,
                '\n', define_macro("COLUMNS", join(parameters, ",\n")),
                define_macro("FIELDS", moves), '\n', kernels::transfer);
}

}  // namespace clsoa::detail
