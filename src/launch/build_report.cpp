#include "launch/build_report.hpp"

#include "layout/grouped_layout.hpp"
#include "schema/names.hpp"
#include "schema/schema.hpp"
#include "schema/text.hpp"
#include "source/build_options.hpp"
#include "system/files.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <vector>

namespace clsoa::detail {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool mentions(std::string_view text, std::string_view word) {
  const auto is_word = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    if (!is_word(at - 1) && !is_word(at + word.size())) return true;
  }
  return false;
}

struct location {
  std::string file;
  std::size_t line = 0;
  std::string_view rest;  ///< From the colon after the line number.
};

/// Reads "file:line:...". PoCL puts "error: " in front.
std::optional<location> parse_location(std::string_view message) {
  if (message.starts_with("error: ")) message.remove_prefix(7);
  const char* const end = message.data() + message.size();
  for (std::size_t at = message.find(':'); at != std::string_view::npos;
       at = message.find(':', at + 1)) {
    std::size_t line = 0;
    const auto [after, failure] = std::from_chars(message.data() + at + 1, end, line);
    if (failure == std::errc() && after != end && *after == ':') {
      return location{
          std::string(message.substr(0, at)), line, {after, static_cast<std::size_t>(end - after)}};
    }
  }
  return std::nullopt;
}

std::string line_of(std::istream&& text, std::size_t number) {
  std::string line;
  while (number > 0 && std::getline(text, line)) --number;
  if (line.ends_with('\r')) line.pop_back();
  return number == 0 ? line : "";
}

std::string blamed_text(const location& at, std::string_view source) {
  if (at.file == source_label) return line_of(std::istringstream(std::string(source)), at.line);
  std::error_code ignored;
  return std::filesystem::is_regular_file(path_named(at.file), ignored)
             ? line_of(std::ifstream(path_named(at.file)), at.line)
             : "";
}

/// By owning type, the members that may be a cl_float3 or its kin.
using suspects = std::map<std::string, std::vector<std::string>>;

void find_suspects(const node& record, std::string_view blamed, suspects& found) {
  for (const node& member : record.members) {
    find_suspects(member, blamed, found);
    if (!member.source->may_be_three_lanes || member.value.lanes != 4) continue;
    if (!blamed.empty() && !mentions(blamed, member.name)) continue;
    const std::string owner(record.source->cpp_name);
    std::vector<std::string>& listed = found[owner];
    const std::string pointer = concat('&', owner, "::", member.host_name);
    if (std::find(listed.begin(), listed.end(), pointer) == listed.end()) listed.push_back(pointer);
  }
}

std::string three_lane_advice(std::string_view log, std::string_view blamed,
                              std::span<const prelude_type> types) {
  // A mismatch names the types, except where no overload of a built-in fits.
  if (!contains(log, "vector") && !contains(log, "no matching function") &&
      !contains(log, "4 on the host")) {
    return "";
  }
  suspects found;
  for (const std::string_view scope : {blamed, std::string_view()}) {
    if (!found.empty()) break;
    for (const prelude_type& each : types) find_suspects(each.type->root, scope, found);
  }
  std::string text;
  for (const auto& [owner, members] : found) {
    text += traits_line(
        owner, concat("auto options = clsoa::options(clsoa::vec3(", join(members, ", "), "))"));
  }
  if (text.empty()) return "";
  return "\ncl_float3 is the same C++ type as cl_float4, and likewise for the other scalars, so "
         "kernels see four lanes. For the members that have three, add:" +
         text;
}

std::string adoption_advice(std::string_view log, std::span<const prelude_type> types) {
  if (!is_adoption_failure(log)) return "";
  std::string text;
  for (const prelude_type& each : types) {
    if (!each.adopted) continue;
    std::vector<std::string> names;
    for (const field& leaf : each.type->fields) {
      if (!leaf.hidden) names.push_back(leaf.host_path);
    }
    text +=
        concat("\nSOA_ADOPT needs the source's struct to have no more members than the host's; ",
               each.type->display_name(), " has ", join(names, ", "));
  }
  return text;
}

std::string name_advice(std::string_view log, std::span<const prelude_type> types) {
  for (const prelude_type& each : types) {
    const std::string& name = each.type->root.type_name;
    // PoCL renames its built-ins.
    if (!contains(log, concat("redefinition of '", name, '\'')) &&
        !contains(log, concat("redefinition of '_cl_", name, '\'')))
      continue;
    return concat("\nThe prelude defines ", name, ". If the source does too, remove that or use ",
                  "clsoa::adopt; if OpenCL C does, give the record a record_traits::name");
  }
  return "";
}

/// `typedef struct _Ray {...} Ray;` gives a type that C++ calls _Ray.
std::string tag_advice(std::string_view blamed, std::span<const prelude_type> types) {
  for (const prelude_type& each : types) {
    const std::string& name = each.type->root.type_name;
    const std::size_t first = std::min(name.find_first_not_of('_'), name.size());
    const std::string bare = name.substr(first, name.find_last_not_of('_') + 1 - first);
    if (bare.empty() || bare == name || !mentions(blamed, bare)) continue;
    return concat(
        "\nKernels know a type by its struct's tag, here ", name, ". To call it ", bare,
        ", add:", traits_line(each.type->display_name(), "auto name = " + in_quotes(bare)));
  }
  return "";
}

/// A change of layout breaks `v.pos[i]`, with a message that gives no clue.
std::string layout_advice(std::string_view blamed, std::span<const prelude_type> types) {
  if (!contains(blamed, "no member named")) return "";
  for (const prelude_type& each : types) {
    for (const field& leaf : each.type->fields) {
      if (traits_layout(*each.type).is_plain(leaf) ||
          !contains(blamed, concat('.', leaf.path, '[')))
        continue;
      return concat('\n', each.type->display_name(leaf),
                    " is packed, an array or shares its column, so a ",
                    "view has no pointer to it. SOA_FIELD(view, ", leaf.path,
                    ", i), or SOA_AT for an array, works under every layout");
    }
  }
  return "";
}

/// A misused macro fails within its expansion, under names that its user has never seen.
std::string macro_advice(std::string_view log) {
  constexpr std::pair<std::string_view, std::string_view> hints[]{
      {"parameter list without types",
       "A type that SOA_PARAMS or its kin name must be listed in build<...>"},
      {"_load_into'", "A type that is listed as adopt<T> needs SOA_ADOPT(T) after its definition"},
      {"named 'array_stride'", "SOA_AT is for arrays; other fields take SOA_FIELD(view, field, i)"},
      {"named 'field_stride'",
       "SOA_FIELD is for single fields; an array takes SOA_AT(view, field, i, k)"},
      {"_layout::(", "A path ends at a field; a lane follows, as in SOA_FIELD(view, pos, i).x"},
      {"discards qualifiers",
       "SOA_CONST_PARAMS goes with SOA_CONST_VIEW, and its pointers are const"}};
  const auto found =
      std::ranges::find_if(hints, [&](const auto& each) { return contains(log, each.first); });
  return found == std::end(hints) ? "" : concat('\n', found->second);
}

std::string driver_advice(std::string_view log) {
  if (!contains(log, "ptxas") || !contains(log, "Parsing error near '}'")) return "";
  return "\nNVIDIA's compiler fails like this on a kernel without parameters when it is asked for "
         "argument information; give that kernel a parameter";
}

bool has_member(const node& record, std::string_view name) {
  return std::ranges::any_of(record.members, [&](const node& member) {
    return member.name == name || has_member(member, name);
  });
}

/// What `name` stands for in a type's prelude, if anything.
std::string meaning_in(const schema& type, std::string_view name) {
  if (name == type.root.type_name) return concat("the type ", type.display_name());
  if (has_member(type.root, name)) return concat("a member of ", type.display_name());
  return name == "size" ? "a member of every view" : "";
}

}  // namespace

bool is_adoption_failure(std::string_view log) { return contains(log, "missing field"); }

bool drops_const(std::string_view log) { return contains(log, "discards qualifiers"); }

bool has_variadic_macro(std::string_view log) { return contains(log, "error: variadic macros"); }

std::string explain_views(const std::string& log) {
  if (contains(log, "subscripted value is not an array")) {
    return "\nIf that is a view, it has a pointer for each field, so v[i].x is written v.x[i], and "
           "v[i] is written Type_load(v, i)";
  }
  constexpr std::string_view undeclared = "use of undeclared identifier '";
  const std::size_t found = log.find(undeclared);
  if (found == std::string::npos) return "";
  const std::size_t first = found + undeclared.size();
  const std::string name = log.substr(first, log.find('\'', first) - first);
  return concat("\nIf ", name,
                " is declared by SOA_PARAMS, the kernel must begin with SOA_VIEW(Type, ", name,
                "); SOA_CONST_PARAMS needs SOA_CONST_VIEW");
}

std::string explain_options(const std::string& options, std::span<const prelude_type> types) {
  for (const std::string& macro : source::preprocessor_options_in(options).macros) {
    for (const prelude_type& each : types) {
      const std::string meaning = meaning_in(*each.type, macro);
      if (!meaning.empty())
        return concat("\nThe option -D", macro, " also replaces ", meaning, "; rename the macro");
    }
  }
  return "";
}

std::string renumber_log(const std::string& log, std::size_t skipped) {
  std::string result;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::optional<location> at = parse_location(line);
    const bool is_users =
        at && (at->file == "input.cl" || at->file == "<kernel>") && at->line > skipped;
    result +=
        concat(is_users ? concat(source_label, ':', at->line - skipped, at->rest) : line, '\n');
  }
  return result;
}

std::string explain_failure(const std::string& log, std::string_view source,
                            std::span<const prelude_type> types) {
  constexpr std::size_t most_quoted = 20;
  std::string report;
  std::string blamed;
  std::set<std::pair<std::string, std::size_t>> quoted;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty()) report += concat('\n', line);
    const std::optional<location> at =
        contains(line, "error") ? parse_location(line) : std::nullopt;
    if (!at) continue;
    blamed += concat(at->rest, '\n');
    if (quoted.size() == most_quoted || !quoted.emplace(at->file, at->line).second) continue;
    const std::string text = blamed_text(*at, source);
    blamed += concat(text, '\n');
    if (!contains(log, text))
      report += concat("\n  ", at->line, " | ", text);  // PoCL does not quote.
  }
  return concat(report, three_lane_advice(log, blamed, types), adoption_advice(log, types),
                name_advice(log, types), tag_advice(blamed, types), layout_advice(blamed, types),
                macro_advice(log), driver_advice(log));
}

}  // namespace clsoa::detail
