#include "transfer/host_convert.hpp"

#include "runtime/thread_pool.hpp"

#include <algorithm>
#include <cstring>

namespace clsoa::detail {
namespace {

/// The size of some elements, and how far apart they lie on each side.
struct strided_copy {
  std::size_t size;
  std::size_t to_stride;
  std::size_t from_stride;
};

using copier = void (*)(strided_copy how, std::byte* to, const std::byte* from, std::size_t count);

/// With the size known, each element is a move or two. `Padding` zero bytes follow the data.
/// A `Size` of zero stands for any size.
template <std::size_t Size, std::size_t Padding>
void copy_elements(strided_copy how, std::byte* to, const std::byte* from, std::size_t count) {
#pragma GCC unroll 4
  for (; count > 0; --count, to += how.to_stride, from += how.from_stride) {
    std::memcpy(to, from, Size > 0 ? Size : how.size);
    if constexpr (Padding > 0) std::memset(to + Size, 0, Padding);
  }
}

// Any byte but 0 and 1 in a C++ bool is undefined behaviour.
void copy_bools(strided_copy how, std::byte* to, const std::byte* from, std::size_t count) {
  for (; count > 0; --count, to += how.to_stride, from += how.from_stride) {
    for (std::size_t lane = 0; lane < how.size; ++lane)
      to[lane] = std::byte{from[lane] != std::byte{0}};
  }
}

template <std::size_t... Sizes>
copier choose_among(const placement& part, direction way) {
  if (way == direction::download && part.leaf->type.kind == scalar::boolean) return copy_bools;
  const bool pads = way == direction::upload && part.slot > part.leaf->size;
  copier chosen = copy_elements<0, 0>;
  const auto consider = [&]<std::size_t Size>() {
    if (part.leaf->size != Size) return;
    chosen = pads ? copy_elements < Size, Size % 3 == 0 ? Size / 3 : 0 > : copy_elements<Size, 0>;
  };
  (consider.template operator()<Sizes>(), ...);
  return chosen;
}

/// One element of one field, in every record.
struct stripe {
  copier copy;
  std::size_t size;
  std::size_t host_offset;
  std::byte* image;
  std::size_t stride;
};

void clear_elements(strided_copy how, std::byte* to, const std::byte* /*from*/, std::size_t count) {
  std::memset(to, 0, count * how.to_stride);
}

std::vector<stripe> stripes_of(direction way, const selection& what, const column_image& image) {
  std::vector<stripe> result;
  // A kernel's struct may have members that the host's lacks, and those start as zero.
  for (const std::size_t index : what.columns()) {
    const column& each = what.layout().columns[index];
    if (way == direction::download || !each.has_gaps() || !what.fills_its_columns()) continue;
    result.push_back({clear_elements, 0, 0, image.data[index], each.stride});
  }
  for (const placement& part : what.parts()) {
    const copier copy = choose_among<1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128>(part, way);
    for (std::size_t k = 0; k < part.leaf->elements; ++k) {
      result.push_back({copy, part.leaf->size, what.host_offset(part, k),
                        image.data[part.column] + part.address(0, k, image.pitch), part.stride});
    }
  }
  return result;
}

void convert_part(direction way, std::span<const stripe> stripes, std::size_t host_size,
                  const host_run& part) {
  // A block's records stay in the cache while each stripe passes over them.
  const std::size_t block = std::max<std::size_t>(2048 / host_size, 32);
  for (std::size_t first = 0; first < part.count; first += block) {
    const std::size_t count = std::min(block, part.count - first);
    for (const stripe& each : stripes) {
      std::byte* host = part.records + first * host_size + each.host_offset;
      std::byte* image = each.image + (part.image_index + first) * each.stride;
      if (way == direction::upload) {
        each.copy({each.size, each.stride, host_size}, image, host, count);
      } else {
        each.copy({each.size, host_size, each.stride}, host, image, count);
      }
    }
  }
}

}  // namespace

void convert_on_host(direction way, const selection& what, const column_image& image,
                     std::span<const host_run> parts) {
  const std::size_t host_size = what.host_size();
  if (what.is_verbatim()) {
    for (const host_run& part : parts) {
      std::byte* column = image.data[what.columns().front()] + part.image_index * host_size;
      const bool up = way == direction::upload;
      start_copy(up ? column : part.records, up ? part.records : column, part.count * host_size,
                 way)
          .finish();
    }
    return;
  }

  const std::vector<stripe> stripes = stripes_of(way, what, image);
  const std::size_t share = std::max<std::size_t>((std::size_t{128} << 10) / host_size, 32);
  std::vector<host_run> tasks;
  std::size_t total = 0;
  for (const host_run& part : parts) {
    for (std::size_t first = 0; first < part.count; first += share) {
      tasks.push_back({part.records + first * host_size, part.image_index + first,
                       std::min(share, part.count - first)});
    }
    total += part.count;
  }
  const auto run = [&](std::size_t index) { convert_part(way, stripes, host_size, tasks[index]); };
  if (total > 2 * share) {
    parallel_job(tasks.size(), run).finish();
  } else {
    for (std::size_t index = 0; index < tasks.size(); ++index) run(index);
  }
}

}  // namespace clsoa::detail
