// What both containers do with their columns.

#include "layout/grouped_layout.hpp"
#include "layout/layout_text.hpp"
#include "schema/text.hpp"
#include "storage/column_transfers.hpp"
#include "storage/foreign_buffer.hpp"
#include "transfer/device_convert.hpp"

#include <clsoa/detail/container.hpp>

#include <mutex>

namespace clsoa::detail {
namespace {

/// For calls that give the program a column, which is always one of the type's own layout.
device_access open_for_program(const container& records, const column_uses& uses) {
  device_access access(records, records.owner_or_default(),
                       records.layout_for(traits_layout(records.type())), uses);
  access.require_own_buffers();
  return access;
}

}  // namespace

std::weak_ptr<const void> lifetime_token::watch() const {
  // Several threads may watch a const container at once.
  static auto& mutex = *new std::mutex;
  const std::scoped_lock lock(mutex);
  if (!token_) token_ = std::make_shared<char>();
  return token_;
}

void container::set_layout(std::string_view text) {
  preference_.asked =
      in_context([] { return "set_layout"; }, [&] { return kept_layout_text(type(), text); });
}

std::string_view container::layout_text() const { return present_layout().text; }

runtime_ptr container::owner_or_default() const {
  runtime_ptr own = owner();
  return own ? own : default_runtime();
}

const device_layout& container::layout_for(const device_layout& wanted) const {
  const device_layout& present = present_layout();
  if (!present.holds_padding) return wanted;
  return present.base == wanted.base ? present : with_padding(wanted);
}

const device_layout& container::layout_holding(std::span<const field* const> leaves) const {
  const device_layout& present = present_layout();
  return present.holds(leaves) ? present : layout_for(traits_layout(type()));
}

handle<cl_mem> container::buffer(byte_range member, bool writable) const {
  const std::size_t column = traits_layout(type()).place(type().field_at(member)).column;
  if (size() == 0) return {};
  open_for_program(*this, {}).store().expose();
  device_access access =
      open_for_program(*this, {{column, writable ? access_mode::write : access_mode::read}});
  memory result = access.columns().buffers[column];
  access.commit();
  return result;
}

std::size_t container::pitch() const {
  return size() > 0 ? open_for_program(*this, {}).columns().capacity : 0;
}

column_mapping container::map(byte_range member, value_type element, std::size_t element_size,
                              bool writable) const {
  const field& leaf = type().field_at(member);
  const placement at = traits_layout(type()).place(leaf);
  if (traits_layout(type()).columns[at.column].interleaved || !leaf.dimensions.empty()) {
    throw error(concat("map: ", type().display_name(leaf),
                       " is an array or shares its column, so "
                       "its values are not contiguous; download it instead"));
  }
  if (element.kind != on_device(leaf.type).kind || element_size != at.stride) {
    throw error(concat("map: the column of ", type().display_name(leaf), " holds ",
                       device_name(leaf.type), " in ", at.stride, " bytes each, not ",
                       device_name(element), " in ", element_size,
                       "; name the element, as in map<cl_", device_name(leaf.type), ">(...)"));
  }
  if (size() == 0) return {};
  device_access access =
      open_for_program(*this, {{at.column, writable ? access_mode::write : access_mode::read}});
  check_kept_pointers();
  column_mapping result = access.store().mappings().add(access, size());
  access.commit();
  return result;
}

void container::download_field(byte_range member, std::byte* values, record_range range) const {
  const selection what = selection::of_bare_field(layout_holding(type().fields_in(member)), member);
  require_records("download", type(), range, size());
  if (range.count == 0) return;
  const device_access access(*this, owner_or_default(), what.layout(),
                             uses_of(direction::download, what));
  check_kept_pointers();
  access.store().holds().verify(access.store().owner().stream());
  download(access, what, {values, range.first, {&range, 1}});
}

void container::split_from(cl_mem records) {
  if (size() == 0) return;
  in_context([this] { return concat("splitting ", size(), " structs of ", type().display_name()); },
             [&] {
               const runtime_ptr on = owner_or_default();
               require_buffer(*on, records, size() * type().record_size());
               device_access access(*this, on, present_layout(), access_mode::overwrite);
               access.require_apart(records, "the buffer");
               access.commit_after([&] {
                 copy_records(*on, {type(), records}, access.columns(), size());
               });
             });
}

void container::join_into(cl_mem records) const {
  if (size() == 0) return;
  in_context([this] { return concat("joining ", size(), " structs of ", type().display_name()); },
             [&] {
               const runtime_ptr on = owner_or_default();
               require_buffer(*on, records, size() * type().record_size());
               const device_access access(*this, on, present_layout(), access_mode::read);
               access.require_apart(records, "the buffer");
               copy_records(*on, access.columns(), {type(), records}, size());
             });
}

}  // namespace clsoa::detail
