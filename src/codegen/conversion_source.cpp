#include "codegen/conversion_source.hpp"

#include "codegen/syntax.hpp"
#include "kernels/convert.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace clsoa::detail {
namespace {

std::size_t lowest_bit(std::size_t value) { return std::size_t{1} << std::countr_zero(value); }

std::string word_type(std::size_t size) { return size == 16 ? "uint4" : unsigned_name(size); }

bool is_bool(const placement& part) { return part.leaf->type.kind == scalar::boolean; }

/// The widest word, up to four bytes, that is aligned wherever the part occurs on either side.
std::size_t word_size(const schema& record, const placement& part) {
  const field& leaf = *part.leaf;
  std::size_t bits = 4 | record.record_size() | leaf.host_offset | leaf.size | part.alignment();
  for (const dimension& each : leaf.dimensions) bits |= each.stride;
  return is_bool(part) ? 1 : lowest_bit(bits);
}

/// Writes the statements that move one side's columns into the tile, or out of it.
class side_writer {
 public:
  /// `verb` is LOAD or STORE, and `side` begins the names of that side's parameters.
  side_writer(const device_layout& layout, std::string verb, std::string side, std::size_t tile)
      : layout_(layout), verb_(std::move(verb)), side_(std::move(side)), tile_(tile) {}

  void add(std::size_t index) {
    const column& each = layout_.columns[index];
    const std::string buffer = concat(side_, index);
    constexpr std::size_t widest_table = 1024;
    if (each.interleaved && each.stride <= widest_table &&
        std::ranges::none_of(each.parts, is_bool)) {
      add_structs(each, buffer);
    } else {
      for (const placement& part : each.parts) add_part(part, buffer);
    }
  }

  std::string tables;
  std::string statements;

 private:
  /// Moving a struct member by member would leave gaps between the accesses of neighbouring
  /// work-items. So its words are moved in order, and a table says where each lies in the tile.
  void add_structs(const column& structs, const std::string& buffer) {
    std::size_t word = 4;
    for (const placement& part : structs.parts)
      word = std::min(word, word_size(*layout_.type, part));
    const std::vector<std::optional<std::size_t>> bytes = structs.host_bytes();
    std::vector<std::string> offsets;
    for (std::size_t at = 0; at < bytes.size(); at += word) {
      offsets.push_back(bytes[at] ? concat(bytes[at].value_or(0)) : "NOWHERE");
    }
    tables += concat("constant int ", buffer, "_offsets[] = {", join(offsets, ", "), "};\n");
    add_move(word, offsets.size(), 1, concat(buffer, " + i * ", structs.stride),
             buffer + "_offsets[w]", false);
  }

  void add_part(const placement& part, const std::string& buffer) {
    const std::size_t word = word_size(*layout_.type, part);
    add_move(word, part.slot / word, part.leaf->elements,
             concat(buffer, " + ", part.address_source("i", "k", side_ + "_pitch")),
             concat("w < ", part.leaf->size / word, " ? (int)(",
                    host_offset_source(*part.leaf, "k"), " + w * ", word, ") : NOWHERE"),
             is_bool(part));
  }

  void add_move(std::size_t word, std::size_t width, std::size_t elements,
                const std::string& address, const std::string& tile_offset, bool normalises) {
    constexpr std::size_t usual_group = 256;
    const std::size_t rows = std::clamp<std::size_t>(std::bit_floor(usual_group / width), 1, tile_);
    statements += concat(verb_, '(', word_type(word), ", ", width, ", ", elements, ", ", rows, ", ",
                         address, ", ", tile_offset, ", ", normalises, ")\n");
  }

  const device_layout& layout_;
  std::string verb_;
  std::string side_;
  std::size_t tile_;
};

}  // namespace

std::size_t tile_records(const schema& record, std::size_t local_memory) {
  // This is small enough that several work-groups share a multiprocessor.
  const std::size_t budget = std::min<std::size_t>(local_memory * 3 / 4, 24 << 10);
  return std::min<std::size_t>(std::bit_floor(budget / record.record_size()), 2048);
}

std::string conversion_source(const conversion_pass& pass, std::size_t local_memory) {
  const schema& record = *pass.from.type;
  const bool is_local = tile_records(record, local_memory) > 0;
  const std::size_t tile = is_local ? tile_records(record, local_memory) : 1;
  const bool reads_records = &pass.from == &host_layout(record);
  const bool writes_records = &pass.to == &host_layout(record) && !pass.scatters;

  std::vector<std::string> parameters;
  side_writer loads(pass.from, "LOAD", "from", tile);
  side_writer stores(pass.to, "STORE", "to", tile);
  if (pass.keeps_others) {
    loads.statements = "READ_TILE(to0)\n";
  } else if (!reads_records && (pass.sources.size() < pass.from.columns.size() ||
                                (!record.padding.empty() && !pass.from.holds_padding))) {
    loads.statements = "CLEAR_TILE\n";
  }
  if (!loads.statements.empty()) loads.statements += "AWAIT_TILE\n";

  for (const std::size_t index : pass.sources) {
    parameters.push_back(concat("global uchar* restrict from", index));
    if (!reads_records) loads.add(index);
  }
  for (const std::size_t index : pass.targets) {
    parameters.push_back(concat("global uchar* restrict to", index));
    if (!writes_records) stores.add(index);
  }
  if (reads_records) loads.statements += "READ_TILE(from0)\n";
  if (writes_records) stores.statements += "WRITE_TILE(to0)\n";

  return concat(define("RECORD_SIZE", record.record_size()), define("TILE_RECORDS", tile),
                define("TILE_WORD", word_type(lowest_bit(16 | record.record_size() * tile))),
                is_local ? "" : define("GLOBAL_TILE", reads_records ? "from0" : "to0"),
                pass.scatters ? define("SCATTERS") : "", define("NOWHERE", "(-1)"), loads.tables,
                stores.tables, define_macro("COLUMNS", join(parameters, ",\n")),
                define_macro("LOADS", loads.statements), define_macro("STORES", stores.statements),
                '\n', kernels::convert);
}

}  // namespace clsoa::detail
