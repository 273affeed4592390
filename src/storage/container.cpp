// What both containers do with their columns, given `prepare` and `commit`.

#include "schema/text.hpp"
#include "storage/column_store.hpp"
#include "storage/foreign_buffer.hpp"
#include "transfer/device_convert.hpp"

#include <clsoa/detail/container.hpp>

namespace clsoa::detail {

runtime_ptr container::owner_or_default() const {
  runtime_ptr own = owner();
  return own ? own : default_runtime();
}

handle<cl_mem> container::buffer(byte_range member, bool writable) const {
  const column_use use{type().field_at(member).column, true, writable};
  if (size() == 0) return {};
  prepare(owner_or_default(), {})->expose();
  column_store& store = *prepare(owner_or_default(), {&use, 1});
  memory result = store.device().buffers[use.column];
  commit({&use, 1}, nullptr);
  return result;
}

std::size_t container::pitch() const {
  return size() > 0 ? prepare(owner_or_default(), {})->device().capacity : 0;
}

column_mapping container::map(byte_range member, value_type element, std::size_t element_size,
                              bool writable) const {
  const field& leaf = type().field_at(member);
  const column& home = type().columns[leaf.column];
  if (home.interleaved || !leaf.dimensions.empty()) {
    throw error(concat("map: ", type().display_name(leaf),
                       " is an array or shares its column, so "
                       "its values are not contiguous; download it instead"));
  }
  if (element.kind != on_device(leaf.type).kind || element_size != home.stride) {
    throw error(concat("map: the column of ", type().display_name(leaf), " holds ",
                       device_name(leaf.type), " in ", home.stride, " bytes each, not ",
                       device_name(element), " in ", element_size,
                       "; name the element, as in map<cl_", device_name(leaf.type), ">(...)"));
  }
  if (size() == 0) return {};
  const column_use use{leaf.column, true, writable};
  column_mapping result =
      prepare(owner_or_default(), {&use, 1})->map(leaf.column, size(), writable);
  commit({&use, 1}, nullptr);
  return result;
}

void container::download_field(byte_range member, std::byte* values, record_range range) const {
  const selection what = selection::bare(type(), member);
  require_records("download", type(), range, size());
  if (range.count == 0) return;
  column_store& store = *prepare(owner_or_default(), uses_of(direction::download, what));
  store.holds().verify(store.owner().stream());
  store.copy(direction::download, what, {&range, 1}, values, range.first);
}

void container::split_from(cl_mem records) {
  if (size() == 0) return;
  in_context([this] { return concat("splitting ", size(), " structs of ", type().display_name()); },
             [&] {
               const runtime_ptr on = owner_or_default();
               require_buffer(*on, records, size() * type().record_size());
               const std::vector<std::size_t> all = all_columns(type());
               const std::vector<column_use> uses = uses_of(all, false, true);
               column_store& store = *prepare(on, uses);
               store.require_apart(records, "the buffer");
               store.overwrite(uses, {0, size()}, [&] {
                 split_records(*on, on->stream(), records, store.device(), all, {0, size()});
               });
               commit(uses, nullptr);
             });
}

void container::join_into(cl_mem records) const {
  if (size() == 0) return;
  in_context([this] { return concat("joining ", size(), " structs of ", type().display_name()); },
             [&] {
               const runtime_ptr on = owner_or_default();
               require_buffer(*on, records, size() * type().record_size());
               column_store& store = *prepare(on, uses_of(all_columns(type()), true, false));
               store.require_apart(records, "the buffer");
               join_records(*on, on->stream(), store.device(), {0, size()}, records);
             });
}

}  // namespace clsoa::detail
