#include "runtime/host_memory.hpp"

#include "schema/value_type.hpp"
#include "system/pages.hpp"

#include <algorithm>
#include <bit>

namespace clsoa::detail {

host_memory allocate_host(std::size_t size, std::size_t record_size) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  // A type's alignment divides its size.
  const std::size_t for_record = std::size_t{1} << std::countr_zero(record_size);
  const std::size_t alignment = std::max(for_record, size >= 2 * huge_page ? huge_page
                                                     : size >= 16 * page   ? page
                                                                           : 16);
  size = round_up(size, std::min(alignment, page));

  const std::align_val_t tag{alignment};
  host_memory result(static_cast<std::byte*>(::operator new(size, tag)), {tag});
  if (alignment >= huge_page) prefer_huge_pages({result.get(), size});
  return result;
}

void require_host_room(std::size_t size) {
  if (size < (std::size_t{16} << 20)) return;  // Not worth two system calls.
  if (!can_allocate(size)) throw std::bad_alloc();
}

}  // namespace clsoa::detail
