#include "storage/column_transfers.hpp"

#include "schema/text.hpp"

#include <vector>

namespace clsoa::detail {

column_uses uses_of(direction way, const selection& what) {
  if (way == direction::download) return {what.columns(), access_mode::read};
  return {what.columns(), what.fills_its_columns() ? access_mode::overwrite : access_mode::write};
}

transfer transfer_for(const device_access& access, direction way, const selection& what,
                      const host_records& host) {
  return {way,        access.columns(),       what,      host.ranges, host.data,
          host.first, access.store().meter(), host.cause};
}

void download(const device_access& from, const selection& what, const host_records& to) {
  perform(transfer_for(from, direction::download, what, to), from.store().owner());
  in_context(
      [&] { return concat("downloading records of ", from.columns().type().display_name()); },
      [&] { from.confirm(); });
}

void fill(const device_access& access, record_range range, const void* record) {
  std::vector<std::size_t> which;
  for (const column_use& use : access.uses()) which.push_back(use.column);
  in_context([&] { return concat("filling records of ", access.columns().type().display_name()); },
             [&] {
               fill_records(access.store().owner().stream(), access.columns(), which, range,
                            static_cast<const std::byte*>(record));
             });
}

}  // namespace clsoa::detail
