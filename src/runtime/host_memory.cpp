#include "runtime/host_memory.hpp"

#include "schema/value_type.hpp"

#include <sys/mman.h>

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
  // Huge pages are quicker to fault in and to pin. It is only advice, so its result is of no
  // concern.
  if (alignment >= huge_page) madvise(result.get(), size, MADV_HUGEPAGE);
  return result;
}

void require_host_room(std::size_t size) {
  if (size < (std::size_t{16} << 20)) return;  // Not worth two system calls.
  void* trial = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (trial == MAP_FAILED) throw std::bad_alloc();
  munmap(trial, size);
}

}  // namespace clsoa::detail
