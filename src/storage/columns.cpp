#include "storage/columns.hpp"

#include "schema/text.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace clsoa::detail {
namespace {

const column& widest_column(const schema& type) {
  return *std::max_element(
      type.columns.begin(), type.columns.end(),
      [](const column& a, const column& b) { return a.bytes_per_record() < b.bytes_per_record(); });
}

/// One record's share of a column, plane after plane.
std::vector<std::byte> column_bytes(const schema& type, const column& target,
                                    const std::byte* record) {
  std::vector<std::byte> bytes(target.bytes_per_record());
  for (const std::size_t index : target.fields) {
    const field& leaf = type.fields[index];
    for (std::size_t k = 0; k < leaf.elements; ++k) {
      std::memcpy(&bytes[leaf.column_offset + k * leaf.element_size()],
                  record + leaf.host_offset_of(k), data_size(leaf.type));
    }
  }
  return bytes;
}

}  // namespace

std::size_t columns::bytes() const noexcept {
  std::size_t total = 0;
  for (const column& each : type->columns) total += capacity * each.bytes_per_record();
  return total;
}

buffer_rows columns::rows(std::size_t column, record_range range, std::size_t host_pitch) const {
  const std::size_t stride = type->columns[column].stride;
  return {buffers[column].get(),        range.first * stride, range.count * stride,
          type->columns[column].planes, capacity * stride,    host_pitch * stride};
}

std::vector<std::size_t> all_columns(const schema& type) {
  std::vector<std::size_t> result(type.columns.size());
  std::iota(result.begin(), result.end(), 0);
  return result;
}

std::size_t max_records(const runtime& owner, const schema& type) {
  return owner.caps().max_allocation / widest_column(type).bytes_per_record();
}

void require_room(const runtime& owner, const schema& type, std::size_t count) {
  if (count <= max_records(owner, type)) return;
  throw error(concat(count, " records are too many for ", in_quotes(owner.caps().name),
                     ": its largest allocation, ", owner.caps().max_allocation, " bytes, holds ",
                     max_records(owner, type), " of ", type.display_name(widest_column(type)),
                     "; stream the records through a smaller container"),
              CL_INVALID_BUFFER_SIZE);
}

columns allocate_columns(runtime& owner, const schema& type, std::size_t count) {
  require_room(owner, type, count);
  columns result(type);
  // Each plane then starts where a warp's accesses do.
  constexpr std::size_t warp = 32;
  const bool aligns = type.has_planes && count >= 8 * warp;
  result.capacity = std::min(aligns ? round_up(count, warp) : count, max_records(owner, type));
  allocate_missing(owner, result);
  return result;
}

void allocate_missing(runtime& owner, columns& target) {
  for (std::size_t index = 0; index < target.buffers.size() && target.capacity > 0; ++index) {
    if (target.buffers[index]) continue;
    const column& each = target.type->columns[index];
    target.buffers[index] = in_context(
        [&] {
          return concat("allocating ", target.capacity, " of ", target.type->display_name(each));
        },
        [&] { return owner.allocate(target.capacity * each.bytes_per_record()); });
  }
}

std::size_t digest_column(const command_stream& stream, const columns& device, std::size_t column) {
  constexpr std::size_t largest_piece = std::size_t{4} << 20;
  const std::size_t known_failures = stream.log().reported();
  const std::size_t size = device.bytes(column);
  std::size_t digest = 0;
  std::string piece;
  for (std::size_t done = 0; done < size; done += piece.size()) {
    piece.resize(std::min(size - done, largest_piece));
    stream.read_now(device.buffers[column].get(), done, std::as_writable_bytes(std::span(piece)));
    digest = digest * 31 + std::hash<std::string>()(piece);
  }
  stream.confirm(known_failures);
  return digest;
}

void copy_column(const command_stream& stream, const columns& from, const columns& to,
                 std::size_t column, std::size_t count) {
  const buffer_rows source = from.rows(column, {0, count}, to.capacity);
  for (std::size_t row = 0; row < source.rows && count > 0; ++row) {
    stream.copy(source.buffer, row * source.pitch, to.buffers[column].get(),
                row * source.host_pitch, source.row_size);
  }
}

void copy_records(const command_stream& stream, const columns& from, const columns& to,
                  std::size_t count) {
  for (std::size_t column = 0; column < from.buffers.size(); ++column) {
    copy_column(stream, from, to, column, count);
  }
}

void fill_records(const command_stream& stream, const columns& target,
                  std::span<const std::size_t> which, record_range range, const std::byte* record) {
  if (range.count == 0) return;
  for (const std::size_t index : which) {
    const column& each = target.type->columns[index];
    const std::vector<std::byte> bytes = column_bytes(*target.type, each, record);
    const finish_on_failure guard(stream);
    const buffer_rows at = target.rows(index, range, 0);
    for (std::size_t row = 0; row < at.rows; ++row) {
      stream.fill(at.buffer, std::span(bytes).subspan(row * each.stride, each.stride),
                  at.offset + row * at.pitch, at.row_size);
    }
  }
}

}  // namespace clsoa::detail
