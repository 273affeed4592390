// Feeds mutated text to everything that the library parses. The sanitizers judge memory use.

#include "algorithm/field_uses.hpp"
#include "capture.hpp"
#include "codegen/parameters.hpp"
#include "guarantees/fixtures.hpp"
#include "launch/build_report.hpp"
#include "layout/grouped_layout.hpp"
#include "profile/hash.hpp"
#include "profile/serialization.hpp"
#include "profile/source_files.hpp"
#include "runtime/device_choice.hpp"

#include <algorithm>

namespace {

namespace detail = clsoa::detail;

/// Calls `check` with the seed after a few random cuts, repeats, new bytes and inserted tokens.
void fuzz(const std::string& seed, const std::vector<std::string>& tokens,
          const std::function<void(const std::string&)>& check) {
  std::mt19937 random(1);
  for (std::size_t round = 0; round < test_size("CLSOA_TEST_FUZZ", 3000); ++round) {
    std::string text = seed;
    for (std::size_t edits = 1 + random() % 6; edits > 0; --edits) {
      const std::size_t at = random() % (text.size() + 1), length = random() % 12;
      switch (random() % 5) {
        case 0:
          text.erase(at, length == 0 ? text.size() : length);
          break;
        case 1:
          text.insert(at, text.substr(random() % (text.size() + 1), length));
          break;
        case 2:
          text.replace(at, 1, 1, static_cast<char>(random()));
          break;
        default:
          text.insert(at, tokens[random() % tokens.size()]);
      }
    }
    INFO("round " << round << ": " << text);
    check(text);
  }
}

}  // namespace

TEST_CASE("no line of any build log is lost in its explanation", "[fuzz]") {
  const detail::prelude_type type{&detail::schema_of<PlainBody>(), true};
  fuzz("error: <source>:2:7: no matching function\ninput.cl:90:1: error: missing field 'x'\n",
       {":", "\n", "\r\n", "error: ", "<source>:", "0", "18446744073709551616", "input.cl:"},
       [&](const std::string& log) {
         const std::string report = detail::explain_failure(log, "one\r\ntwo\n", {&type, 1});
         for (std::size_t at = 0, end = 0; at < log.size(); at = end + 1) {
           end = std::min(log.find('\n', at), log.size());
           REQUIRE(report.find(log.substr(at, end - at)) != std::string::npos);
         }
         REQUIRE(std::ranges::count(detail::renumber_log(log, 80), '\n') ==
                 std::ranges::count(log, '\n') + (log.empty() || log.ends_with('\n') ? 0 : 1));
       });
}

TEST_CASE("any parameter name, type name or device request is understood or refused", "[fuzz]") {
  fuzz("v_clsoa_size_Light_0123abcd", {"_", "_clsoa_", "_clsoa_size_", "_clsoa_block_"},
       [](const std::string& name) {
         const auto group = detail::parse_parameter_group(name);
         REQUIRE((!group || (name.starts_with(group->name) && name.ends_with(group->fingerprint))));
       });
  fuzz("uint16", {"u", "3", "float", "half", "1"}, [](const std::string& name) {
    const auto type = detail::parse_device_name(name);
    REQUIRE((!type || detail::device_name(*type) == name));
  });
  const std::vector<detail::device_candidate> devices{
      {nullptr, "Big GPU", "One", CL_DEVICE_TYPE_GPU}};
  fuzz("big", {"gpu", "cpu", " ", "\n"}, [&](const std::string& request) {
    try {
      const detail::device_candidate& chosen = detail::choose_device(devices, request);
      REQUIRE(&chosen == devices.data());
    } catch (const clsoa::error& failure) {
      REQUIRE(failure.status() == CL_DEVICE_NOT_FOUND);
    }
  });
}

TEST_CASE("includes are followed in any source, with any options", "[fuzz]") {
  scratch_folder folder;
  folder.write("a.h", "\xEF\xBB\xBF#include \"b.h\"\r\n");
  folder.write("b.h", "#include \"a.h\"\n");
  const std::string source = "#define H \"a.h\"\n#include H\n # include <b.h>\r\n#include K\n";
  const std::string options = "-I \"" + folder.path().string() + "\" -DK=\\\"b.h\\\" ";
  const auto check = [](const detail::captured_program& program) {
    for (const detail::captured_file& file : program.files) {
      for (const detail::captured_include& each : file.includes) {
        REQUIRE(
            (each.file < program.files.size() && each.line < detail::lines_of(file.text).size()));
      }
    }
  };
  const std::vector<std::string> tokens{"\"",      "<",      "#",  "\r", "\n",
                                        "include", "define", "-I", "-D", "="};
  fuzz(source, tokens,
       [&](const std::string& text) { check(detail::gather_sources(text, options)); });
  fuzz("-D H=1 -I", tokens,
       [&](const std::string& text) { check(detail::gather_sources(source, options + text)); });
}

TEST_CASE("any expression is refused, or taken to write no more than it names", "[fuzz]") {
  const detail::schema& type = detail::schema_of<PlainBody>();
  fuzz(
      "if (r.alive) { r.links[r.id % 3] += 1; /* r.mass */ r.pos.x = '}'; } // \"r\"",
      {"r", ".", "(", ")", "[", "]", "{", "}", "/*", "*/", "//", "\"", "'", "\\\n", "&", "++", "#"},
      [&](const std::string& text) {
        std::vector<detail::algorithm::field_use> uses(type.fields.size());
        try {
          uses = detail::algorithm::find_field_uses(type, text);
        } catch (const clsoa::error&) {
          return;
        }
        REQUIRE(uses.size() == type.fields.size());
        REQUIRE(std::ranges::all_of(uses, [](auto use) { return use.named || !use.may_write; }));
      });
}

TEST_CASE("any capture is sound, or refused by name", "[fuzz]") {
  using enum detail::entry_kind;
  const auto entry = [](detail::entry_kind kind, const std::string& bytes) {
    const std::uint64_t sum = detail::checksum(std::as_bytes(std::span(bytes)));
    const detail::entry_header header{kind, bytes.size(),
                                      detail::mix(sum, static_cast<std::uint64_t>(kind))};
    return std::string(reinterpret_cast<const char*>(&header), sizeof(header)) + bytes;
  };
  using detail::encoded;
  detail::captured_launch one;
  one.parameters.emplace_back().kind = detail::parameter_kind::column;
  one.buffers = {0};
  one.records = {detail::captured_layout(detail::traits_layout(detail::schema_of<PlainBody>()))};
  const std::string head = std::string(detail::capture_magic) + std::string("\1\0\0\0", 4) +
                           entry(contents, "abcd") +
                           entry(program, encoded(detail::gather_sources("", "")));
  const std::string tail = entry(end, encoded(detail::capture_end(1)));

  scratch_folder folder;
  std::size_t accepted = 0;
  const auto check = [&](const std::string& bytes) {
    std::vector<detail::captured_launch> launches;
    try {
      launches = clsoa::profiler::capture(folder.write("fuzzed", bytes), true).launches;
    } catch (const clsoa::error& failure) {
      REQUIRE(std::string_view(failure.what()).find("fuzzed") != std::string_view::npos);
    }
    for (const detail::captured_launch& each : launches) {
      ++accepted;
      REQUIRE(
          (each.program == 0 && std::ranges::count(each.buffers, 0U) == std::ssize(each.buffers)));
    }
  };
  const std::vector<std::string> tokens{"\xFF\xFF\xFF\xFF\x7F", "\x80", "\x01"};
  fuzz(head + entry(launch, encoded(one)) + tail, tokens, check);
  // With a right checksum, a mutation reaches the decoder.
  fuzz(encoded(one), tokens,
       [&](const std::string& bytes) { check(head + entry(launch, bytes) + tail); });
  CHECK(accepted > 0);
}
