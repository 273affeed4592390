#include "transfer/host_convert.hpp"

#include "runtime/thread_pool.hpp"

#include <algorithm>
#include <cstring>

namespace clsoa::detail {
namespace {

using strided_copy = void (*)(std::byte* to, std::size_t to_stride, const std::byte* from,
                              std::size_t from_stride, std::size_t count);

/// With the sizes known, each element is a move or two. `Padding` zero bytes follow the data.
template <std::size_t Size, std::size_t Padding>
void copy_elements(std::byte* to, std::size_t to_stride, const std::byte* from,
                   std::size_t from_stride, std::size_t count) {
#pragma GCC unroll 4
  for (std::size_t index = 0; index < count; ++index, to += to_stride, from += from_stride) {
    std::memcpy(to, from, Size);
    if constexpr (Padding > 0) std::memset(to + Size, 0, Padding);
  }
}

// Any byte but 0 and 1 in a C++ bool is undefined behaviour.
template <std::size_t Size>
void copy_bools(std::byte* to, std::size_t to_stride, const std::byte* from,
                std::size_t from_stride, std::size_t count) {
  for (std::size_t index = 0; index < count; ++index, to += to_stride, from += from_stride) {
    for (std::size_t lane = 0; lane < Size; ++lane)
      to[lane] = std::byte{from[lane] != std::byte{0}};
  }
}

template <std::size_t... Sizes>
strided_copy choose_among(const field& leaf, direction way) {
  const std::size_t size = data_size(leaf.type);
  const bool pads = way == direction::upload && leaf.element_size() > size;
  const bool normalises = way == direction::download && leaf.type.kind == scalar::boolean;
  strided_copy chosen = nullptr;
  const auto consider = [&]<std::size_t Size>() {
    if (size != Size) return;
    constexpr std::size_t padding = Size % 3 == 0 ? Size / 3 : 0;
    chosen = copy_elements<Size, 0>;
    if (pads) chosen = copy_elements<Size, padding>;
    if (normalises) chosen = copy_bools<std::min<std::size_t>(Size, 16)>;
  };
  (consider.template operator()<Sizes>(), ...);
  return chosen;
}

/// One element of one field, in every record.
struct stripe {
  strided_copy copy;
  std::size_t host_offset;
  std::byte* image;
  std::size_t stride;
};

std::vector<stripe> stripes_of(direction way, const selection& what, const column_image& image) {
  std::vector<stripe> result;
  for (const std::size_t index : what.fields()) {
    const field& leaf = what.type().fields[index];
    const column& home = what.type().columns[leaf.column];
    const strided_copy copy = choose_among<1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128>(leaf, way);
    const std::size_t step = leaf.element_size() * (home.interleaved ? 1 : image.pitch);
    for (std::size_t k = 0; k < leaf.elements; ++k) {
      result.push_back({copy, what.host_offset(leaf, k),
                        image.data[leaf.column] + leaf.column_offset + k * step, home.stride});
    }
  }
  return result;
}

void convert_part(direction way, std::span<const stripe> stripes, std::size_t host_size,
                  const conversion& part) {
  // A block's records stay in the cache while each stripe passes over them.
  const std::size_t block = std::max<std::size_t>(2048 / host_size, 32);
  for (std::size_t first = 0; first < part.count; first += block) {
    const std::size_t count = std::min(block, part.count - first);
    for (const stripe& each : stripes) {
      std::byte* host = part.records + first * host_size + each.host_offset;
      std::byte* image = each.image + (part.image_index + first) * each.stride;
      if (way == direction::upload) {
        each.copy(image, each.stride, host, host_size, count);
      } else {
        each.copy(host, host_size, image, each.stride, count);
      }
    }
  }
}

}  // namespace

void convert(direction way, const selection& what, const column_image& image,
             std::span<const conversion> parts) {
  const std::size_t host_size = what.host_size();
  if (what.is_verbatim()) {
    for (const conversion& part : parts) {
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
  std::vector<conversion> tasks;
  std::size_t total = 0;
  for (const conversion& part : parts) {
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
