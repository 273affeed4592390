#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace clsoa::detail {

enum class permission : std::uint8_t { none, read, write };

std::size_t page_size() noexcept;

/// Asks for huge pages, which are quicker to fault in and to pin. It is only advice.
void prefer_huge_pages(std::span<std::byte> pages) noexcept;

/// Whether so much memory could be had now. None is taken.
bool can_allocate(std::size_t size) noexcept;

[[nodiscard]] bool protect_pages(std::span<std::byte> pages, permission allowed) noexcept;

/// Returns whether it has dealt with the fault, so that the instruction can run again.
using fault_handler = bool (*)(const std::byte* address) noexcept;

/// Offers each access to a protected page to `handler` first. A process has one such handler.
/// Drivers' compilers and test frameworks displace it at any time, so call this before each use.
void catch_page_faults(fault_handler handler) noexcept;

/// Whether the program is linked with AddressSanitizer, even if clsoa was built without.
bool has_address_sanitizer() noexcept;

/// Has AddressSanitizer, if there is one, report any use of these bytes, or stop doing so.
void set_poisoned(std::span<std::byte> bytes, bool is_poisoned) noexcept;

}  // namespace clsoa::detail
