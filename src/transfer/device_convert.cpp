#include "transfer/device_convert.hpp"

#include "codegen/conversion_source.hpp"
#include "runtime/compiler.hpp"
#include "schema/text.hpp"
#include "transfer/tuning.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace clsoa::detail {
namespace {

// This is well within the 128 parameters and 1,024 bytes that every device takes.
constexpr std::size_t columns_per_kernel = 96;

void run_pass(runtime& owner, const command_stream& stream, const conversion_pass& pass,
              const device_columns& from, const device_columns& to, const conversion_range& range) {
  const std::array<cl_ulong, 6> numbers{range.count,   range.from_first,
                                        from.capacity, range.to_first,
                                        to.capacity,   range.indices_at.value_or(0)};
  std::string key = concat("convert ", pass.keeps_others, pass.scatters);
  std::vector<cl_mem> buffers;
  const auto add_side = [&](const device_columns& side, std::span<const std::size_t> which) {
    key += concat(':', reinterpret_cast<std::uintptr_t>(side.layout));
    for (const std::size_t column : which) {
      key += concat(' ', column);
      buffers.push_back(side[column]);
    }
  };
  add_side(from, pass.sources);
  add_side(to, pass.targets);

  const std::size_t local_memory = owner.caps().local_memory;
  library_kernel& kernel = owner.use<kernel_cache>().get(
      key, "convert", [&] { return program_source{conversion_source(pass, local_memory)}; });
  std::vector<argument_bytes> arguments(numbers.begin(), numbers.end());
  arguments.insert(arguments.end(), buffers.begin(), buffers.end());
  const std::size_t tile = std::max<std::size_t>(tile_records(from.type(), local_memory), 1);
  kernel.run(stream, (range.count + tile - 1) / tile,
             std::min<std::size_t>(kernel.max_group_size(), 256), arguments);
}

/// For records with too many columns or bytes for one pass.
void convert_through_host_layout(runtime& owner, const command_stream& stream,
                                 const device_columns& from, const device_columns& to,
                                 std::span<const std::size_t> which, conversion_range range) {
  const std::size_t most = std::max<std::size_t>(tuning.window / from.type().record_size(), 1);
  const device_columns window =
      allocate_columns(owner, host_layout(from.type()), std::min(range.count, most));
  for (std::size_t done = 0; done < range.count; done += most) {
    const std::size_t count = std::min(most, range.count - done);
    convert_records(owner, stream, from, window, window.layout->all_columns(),
                    {count, range.from_first + done});
    convert_records(owner, stream, window, to, which, {count, 0, range.to_first + done});
  }
}

std::span<const std::size_t> part_of(std::span<const std::size_t> columns, std::size_t first) {
  return columns.subspan(first, std::min(columns_per_kernel, columns.size() - first));
}

}  // namespace

void convert_records(runtime& owner, const command_stream& stream, const device_columns& from,
                     const device_columns& to, std::span<const std::size_t> which,
                     const conversion_range& range) {
  const device_layout* const host = &host_layout(from.type());
  const std::vector<std::size_t> sources = from.layout->all_columns();
  const bool fits_one_pass = sources.size() + which.size() <= columns_per_kernel &&
                             tile_records(from.type(), owner.caps().local_memory) > 0;
  if (!fits_one_pass && from.layout != host && to.layout != host) {
    return convert_through_host_layout(owner, stream, from, to, which, range);
  }
  for (std::size_t read = 0; read < sources.size(); read += columns_per_kernel) {
    for (std::size_t written = 0; written < which.size(); written += columns_per_kernel) {
      run_pass(owner, stream,
               {*from.layout, part_of(sources, read), *to.layout, part_of(which, written), read > 0,
                range.indices_at.has_value()},
               from, to, range);
    }
  }
}

void copy_records(runtime& owner, const device_columns& from, const device_columns& to,
                  std::size_t count) {
  if (count == 0) return;
  const std::vector<std::size_t> all = to.layout->all_columns();
  if (from.layout != to.layout)
    return convert_records(owner, owner.stream(), from, to, all, {count});
  for (const std::size_t column : all) copy_column(owner.stream(), from, to, column, count);
}

}  // namespace clsoa::detail
