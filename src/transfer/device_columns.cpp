#include "transfer/device_columns.hpp"

#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

const column& widest_column(const device_layout& layout) {
  return *std::ranges::max_element(layout.columns, {}, &column::bytes_per_record);
}

}  // namespace

device_columns::device_columns(const schema& type, cl_mem records)
    : layout(&host_layout(type)), buffers{memory::retain(records)} {}

std::size_t device_columns::bytes() const noexcept {
  std::size_t total = 0;
  for (std::size_t column = 0; column < buffers.size(); ++column) total += bytes(column);
  return total;
}

std::size_t max_records(const runtime& owner, const device_layout& layout) {
  return owner.caps().max_allocation / widest_column(layout).bytes_per_record();
}

void require_room(const runtime& owner, const device_layout& layout, std::size_t count) {
  if (count <= max_records(owner, layout)) return;
  throw error(concat(count, " records are too many for ", in_quotes(owner.caps().name),
                     ": its largest allocation, ", owner.caps().max_allocation, " bytes, holds ",
                     max_records(owner, layout), " of ",
                     layout.column_name(widest_column(layout).parts.front().column),
                     "; stream the records through a smaller container"),
              CL_INVALID_BUFFER_SIZE);
}

device_columns allocate_columns(runtime& owner, const device_layout& layout, std::size_t count) {
  require_room(owner, layout, count);
  device_columns result(layout);
  // Each plane then starts where a warp's accesses do.
  constexpr std::size_t warp = 32;
  const bool aligns = layout.has_planes && count >= 8 * warp;
  result.capacity = std::min(aligns ? round_up(count, warp) : count, max_records(owner, layout));
  allocate_missing(owner, result);
  return result;
}

void allocate_missing(runtime& owner, device_columns& target) {
  for (std::size_t index = 0; index < target.buffers.size() && target.capacity > 0; ++index) {
    if (target.buffers[index]) continue;
    target.buffers[index] = in_context(
        [&] {
          return concat("allocating ", target.capacity, " of ", target.layout->column_name(index));
        },
        [&] { return owner.allocate(target.bytes(index)); });
  }
}

std::size_t digest_column(const command_stream& stream, const device_columns& device,
                          std::size_t column) {
  constexpr std::size_t largest_piece = std::size_t{4} << 20;
  const std::size_t known_failures = stream.log().reported();
  const std::size_t size = device.bytes(column);
  std::size_t digest = 0;
  std::string piece;
  for (std::size_t done = 0; done < size; done += piece.size()) {
    piece.resize(std::min(size - done, largest_piece));
    stream.read_now(device[column], done, std::as_writable_bytes(std::span(piece)));
    digest = digest * 31 + std::hash<std::string>()(piece);
  }
  stream.confirm(known_failures);
  return digest;
}

void copy_column(const command_stream& stream, const device_columns& from, const device_columns& to,
                 std::size_t column, std::size_t count) {
  const byte_rows source = from.rows(column, {0, count});
  const byte_rows target = to.rows(column, {0, count});
  for (std::size_t row = 0; row < source.count && count > 0; ++row) {
    stream.copy(from[column], row * source.pitch, to[column], row * target.pitch, source.size);
  }
}

void fill_records(const command_stream& stream, const device_columns& target,
                  std::span<const std::size_t> which, record_range range, const std::byte* record) {
  if (range.count == 0) return;
  for (const std::size_t index : which) {
    const column& each = target.layout->columns[index];
    std::vector<std::byte> bytes(each.bytes_per_record());
    each.pack(record, bytes.data());
    const finish_on_failure guard(stream);
    const byte_rows at = target.rows(index, range);
    for (std::size_t row = 0; row < at.count; ++row) {
      stream.fill(target[index], std::span(bytes).subspan(row * each.stride, each.stride),
                  at.offset + row * at.pitch, at.size);
    }
  }
}

}  // namespace clsoa::detail
