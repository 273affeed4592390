#include "layout/kernel_columns.hpp"

#include "layout/layout_text.hpp"
#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <numeric>
#include <utility>

namespace clsoa::detail {
namespace {

bool is_same_field(const field& a, const field& b) {
  const auto same = [](dimension x, dimension y) {
    return x.extent == y.extent && x.stride == y.stride;
  };
  return a.host_offset == b.host_offset && a.size == b.size && a.is_bytes == b.is_bytes &&
         device_size(a.type) == device_size(b.type) &&
         std::ranges::equal(a.dimensions, b.dimensions, same);
}

/// Finds the host's bytes for the fields of a kernel's struct.
class host_side {
 public:
  explicit host_side(const struct_match& match)
      : host_(*match.host), origins_(match.declared->record_size()) {
    if (match.is_by_bytes()) std::iota(origins_.begin(), origins_.end(), std::size_t{0});
    for (std::size_t at = 0; at < match.offsets.size(); ++at) {
      if (const std::optional<std::size_t> to = match.offsets[at]) origins_[*to] = at;
    }
  }

  [[nodiscard]] std::optional<std::size_t> origin_of(const field& declared) const {
    return origins_[declared.host_offset];
  }

  /// The same field at the host's offsets; nothing unless it is whole and evenly spaced there.
  [[nodiscard]] std::optional<field> moved(const field& declared) const {
    field result = declared;
    result.host_offset = origin_of(declared).value_or(0);
    for (dimension& each : result.dimensions) {
      if (each.extent == 1) continue;
      each.stride = origins_[declared.host_offset + each.stride].value_or(0) - result.host_offset;
    }
    for (std::size_t k = 0; k < declared.elements; ++k) {
      for (std::size_t byte = 0; byte < declared.size; ++byte) {
        if (origins_[declared.host_offset_of(k) + byte] != result.host_offset_of(k) + byte)
          return {};
      }
    }
    return result;
  }

  /// The host's own field if it has just this one, so that its layouts are found again.
  const field* kept(field wanted, std::deque<field>& store) const {
    for (const std::vector<field>* list : {&host_.fields, &host_.padding}) {
      const auto own = std::ranges::find_if(
          *list, [&](const field& each) { return is_same_field(each, wanted); });
      if (own != list->end()) return &*own;
    }
    // A readback makes every bool 0 or 1, and the host may have something else in this byte.
    if (wanted.type.kind == scalar::boolean) wanted.type.kind = scalar::u8;
    const auto known =
        std::ranges::find_if(store, [&](const field& each) { return is_same_field(each, wanted); });
    return known != store.end() ? &*known : &store.emplace_back(std::move(wanted));
  }

 private:
  const schema& host_;
  std::vector<std::optional<std::size_t>> origins_;  ///< For each byte of the kernel's struct.
};

/// Each of the kernel's fields takes the option of the host's field in which it begins.
std::vector<field_option> options_for(const struct_match& match, const host_side& host,
                                      std::string_view text) {
  try {
    return parse_options(*match.declared, text);
  } catch (const error&) {
    if (needs_kernel_names(*match.host, text)) throw;
  }
  const std::vector<field_option> asked = parse_options(*match.host, text);
  std::vector<field_option> by_byte(match.host->record_size());
  for (std::size_t index = 0; index < asked.size(); ++index) {
    const field& leaf = match.host->fields[index];
    for (std::size_t k = 0; k < leaf.elements; ++k) {
      std::fill_n(&by_byte[leaf.host_offset_of(k)], leaf.size, asked[index]);
    }
  }
  std::vector<field_option> options;
  for (const field& leaf : match.declared->fields) {
    const std::optional<std::size_t> origin = host.origin_of(leaf);
    field_option& option = options.emplace_back(origin ? by_byte[*origin] : field_option{});
    option.packed = option.packed && leaf.type.lanes == 3;
  }
  return options;
}

bool has_member_in_padding(const struct_match& match) {
  if (!match.is_by_bytes()) return false;
  std::vector<bool> is_padding(match.declared->record_size(), true);
  const auto bytes_of = [&](const field& leaf, std::size_t k) {
    return is_padding.begin() + static_cast<std::ptrdiff_t>(leaf.host_offset_of(k));
  };
  for (const field& leaf : match.declared->fields) {
    const std::size_t size = leaf.is_bytes ? leaf.size : device_size(leaf.type);
    for (std::size_t k = 0; k < leaf.elements; ++k) std::fill_n(bytes_of(leaf, k), size, false);
  }
  return std::ranges::any_of(match.host->fields, [&](const field& leaf) {
    for (std::size_t k = 0; k < leaf.elements; ++k) {
      const auto first = bytes_of(leaf, k);
      if (std::count(first, first + static_cast<std::ptrdiff_t>(leaf.size), true) > 0) return true;
    }
    return false;
  });
}

kernel_columns make_columns(const struct_match& match, std::string_view text,
                            std::deque<field>& store) {
  const schema& declared = *match.declared;
  if (match.is_by_bytes() && match.host->record_size() != declared.record_size()) {
    return {.obstacle = "it goes as bytes to a struct of another size"};
  }
  const host_side host(match);
  const std::vector<field_option> options = options_for(match, host, text);
  const device_layout& bare = grouped_layout(declared, options);
  const auto holds_data = [&](const field& gap) { return host.origin_of(gap).has_value(); };
  const device_layout& for_kernel =
      std::ranges::any_of(declared.padding, holds_data) ? with_padding(bare) : bare;

  std::vector<column> columns = for_kernel.columns;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    std::vector<placement>& parts = columns[index].parts;
    if (index == bare.columns.size()) {
      std::erase_if(parts, [&](const placement& part) { return !holds_data(*part.leaf); });
    }
    for (placement& part : parts) {
      std::optional<field> leaf = host.moved(*part.leaf);
      if (!leaf)
        return {.obstacle = concat("the host has no ", part.leaf->host_path, " of that shape")};
      part.leaf = host.kept(std::move(*leaf), store);
    }
  }
  columns.insert(columns.end(), match.layout->columns.begin() + 1, match.layout->columns.end());

  // If the padding is the host's own, macro kernels can share the other columns.
  const auto is_hosts_padding = [&](const placement& part, const field& gap) {
    return part.leaf == &gap;
  };
  const bool shares_padding =
      match.is_by_bytes() && &for_kernel != &bare &&
      std::ranges::equal(columns.back().parts, match.host->padding, is_hosts_padding);
  if (shares_padding) columns.pop_back();
  const device_layout* const made = &make_layout(*match.host, std::move(columns), std::string(text),
                                                 match.is_by_bytes() && !shares_padding);
  return {&for_kernel, shares_padding ? &with_padding(*made) : made, has_member_in_padding(match)};
}

}  // namespace

const kernel_columns& columns_for_kernel(const struct_match& match, std::string_view text) {
  // These are leaked, since layouts point into them.
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::map<std::pair<const struct_match*, std::string>, kernel_columns>;
  static auto& fields = *new std::map<const schema*, std::deque<field>>;
  const std::scoped_lock lock(mutex);
  std::pair<const struct_match*, std::string> key(&match, text);
  const auto found = known.find(key);
  if (found != known.end()) return found->second;
  return known.emplace(std::move(key), make_columns(match, text, fields[match.host])).first->second;
}

}  // namespace clsoa::detail
