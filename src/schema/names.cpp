#include "schema/names.hpp"

#include "schema/value_type.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace clsoa::detail {
namespace {

// Words that C++ allows as names and OpenCL C does not.
constexpr auto reserved_words = std::to_array<std::string_view>({"constant",
                                                                 "event_t",
                                                                 "generic",
                                                                 "global",
                                                                 "image1d_array_t",
                                                                 "image1d_buffer_t",
                                                                 "image1d_t",
                                                                 "image2d_array_depth_t",
                                                                 "image2d_array_msaa_depth_t",
                                                                 "image2d_array_msaa_t",
                                                                 "image2d_array_t",
                                                                 "image2d_depth_t",
                                                                 "image2d_msaa_depth_t",
                                                                 "image2d_msaa_t",
                                                                 "image2d_t",
                                                                 "image3d_t",
                                                                 "kernel",
                                                                 "local",
                                                                 "pipe",
                                                                 "read_only",
                                                                 "read_write",
                                                                 "restrict",
                                                                 "sampler_t",
                                                                 "typeof",
                                                                 "uniform",
                                                                 "vec_step",
                                                                 "write_only"});

}  // namespace

bool is_identifier(std::string_view text) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c > 127; };
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::all_of(text.begin(), text.end(), allowed);
}

bool is_reserved(std::string_view name) {
  return parse_device_name(name).has_value() ||
         std::find(reserved_words.begin(), reserved_words.end(), name) != reserved_words.end();
}

std::string unqualified_name(std::string_view cpp_name) {
  const std::size_t scope = cpp_name.rfind("::");
  const std::string_view name = cpp_name.substr(scope == std::string_view::npos ? 0 : scope + 2);
  return is_identifier(name) ? std::string(name) : std::string();
}

std::string traits_line(std::string cpp_name, std::string_view member) {
  std::string text = "\n  template <> struct clsoa::record_traits<" + std::move(cpp_name) +
                     "> { static constexpr " + std::string(member) + "; };";
  // These scopes cannot be typed.
  for (const std::string_view scope : {"{anonymous}::", "(anonymous namespace)::"}) {
    for (std::size_t at = 0; (at = text.find(scope)) != std::string::npos;) {
      text.erase(at, scope.size());
    }
  }
  return text;
}

}  // namespace clsoa::detail
