#include "launch/program_state.hpp"

#include "codegen/prelude.hpp"
#include "launch/build_report.hpp"
#include "launch/source_scan.hpp"
#include "layout/block_layout.hpp"
#include "runtime/build_options.hpp"
#include "runtime/compiler.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <utility>

namespace clsoa::detail {
namespace {

void require_double(const runtime& owner, std::span<const prelude_type> types) {
  for (const prelude_type& each : types) {
    const std::string name = first_double(*each.type);
    if (owner.caps().has_double || name.empty()) continue;
    throw error(concat(name, " is double, but ", in_quotes(owner.caps().name),
                       " has no cl_khr_fp64; use float, or another device"));
  }
}

// A driver would stop reading at the first one.
void refuse_nul(std::string_view text, std::string_view label) {
  if (text.find('\0') == std::string_view::npos) return;
  throw error(concat(label, " holds NUL bytes; if it is UTF-16, save it as UTF-8"));
}

std::string read_source_file(const std::filesystem::path& path, const std::string& label) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  if (failure) throw error(concat("cannot read ", label, ": ", failure.message()));
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) {
    throw error(concat("cannot read ", label, ": ", std::generic_category().message(errno)));
  }
  return text;
}

// It does what -w does, but leaves the prelude free to make some warnings errors. The two that are
// restored are errors even under -w.
constexpr std::string_view no_warnings = R"(#pragma clang diagnostic ignored "-Weverything"
#pragma clang diagnostic error "-Wimplicit-function-declaration"
#pragma clang diagnostic error "-Wint-conversion"
)";

}  // namespace

program_state::program_state(runtime_ptr on, std::span<const prelude_type> types,
                             std::string_view text, std::string_view options,
                             std::string_view label)
    : owner_(std::move(on)), types_(prelude_contents(types)) {
  require_double(*owner_, types);
  require_double(*owner_, types_);
  refuse_nul(text, label);
  // After the prelude, a byte-order mark breaks every compiler.
  text = without_byte_order_mark(text);
  const bool is_quiet = suppresses_warnings(options);
  source_ = concat(is_quiet ? no_warnings : "", prelude_source(types), "#line 1 ",
                   in_quotes(source_label), '\n');
  const auto skipped = static_cast<std::size_t>(std::count(source_.begin(), source_.end(), '\n'));
  source_ += text;
  if (owner_->caps().is_rusticl && text.find("include") != std::string_view::npos) {
    source_ += concat("\n\n// Built at ",
                      std::chrono::system_clock::now().time_since_epoch().count(), '\n');
  }

  const source_scan scan(text, options);
  // As an option, it leaves source() safe to build again with more kernels.
  const std::string all_options =
      concat(scan.may_synchronize() ? "" : "-DCLSOA_NEVER_SYNCHRONIZES ", options);

  compilation built =
      compile(*owner_, source_, is_quiet ? with_warnings(all_options) : all_options);
  // A source that needs -w gets it, and its const is then not trusted. SOA_ADOPT's check of the
  // members has no such substitute.
  if (is_quiet && built.status == CL_BUILD_PROGRAM_FAILURE && !is_adoption_failure(built.log)) {
    built = compile(*owner_, source_, all_options);
    may_drop_const_ = true;
  }
  may_drop_const_ = may_drop_const_ || scan.silences_const_error();
  log_ = renumber_log(built.log, skipped);
  program_ = built.take(concat(label, " for ", in_quotes(owner_->caps().name),
                               options.empty() ? "" : concat(" with options ", in_quotes(options))),
                        [&](const std::string& /*log*/) {
                          return explain_failure(log_, text, types_) +
                                 explain_options(all_options, types_);
                        });
  parameter_types_ = parameter_types(*owner_, get(), source_, all_options, types_);
  private_copies_ = private_memory(types_, scan);
  log_ += parameter_types_.failure();
  if (may_drop_const_) {
    log_ +=
        "clsoa: -w or a pragma lets pointers lose their const, so const columns are read back "
        "too\n";
  }
}

std::size_t program_state::block_size(const argument_slot& block) const {
  const auto found = std::find_if(types_.begin(), types_.end(), [&](const prelude_type& each) {
    return each.type->root.type_name == block.type_name;
  });
  return found != types_.end() ? block_values(*found->type).stride : 0;
}

void program_state::complete(std::span<argument_slot> slots) const {
  for (argument_slot& each : slots) {
    parameter_types_.resolve(each);
    if (may_drop_const_) each.distrust_const();
  }
}

std::shared_ptr<program_state> build_source(runtime_ptr on, std::span<const prelude_type> types,
                                            std::string_view source, std::string_view options) {
  return std::make_shared<program_state>(std::move(on), types, source, options, "the source");
}

std::shared_ptr<program_state> build_path(runtime_ptr on, std::span<const prelude_type> types,
                                          const char* path, std::string_view options) {
  const std::string label = in_quotes(path);
  const std::string text = read_source_file(path, label);
  refuse_nul(text, label);
  const std::string absolute = std::filesystem::absolute(path).string();
  if (absolute.find_first_of("\"\r\n") != std::string::npos) {
    throw error(
        concat(label, ": an OpenCL compiler cannot open a path with a quote or a line break"));
  }
  // Unlike -I, this works with spaces in the path, and finds the file's own includes beside it.
  return std::make_shared<program_state>(
      std::move(on), types, concat("#include ", in_quotes(absolute), '\n'), options, label);
}

cl_program native_of(const program_state& program) noexcept { return program.get(); }
const std::string& source_of(const program_state& program) noexcept { return program.source(); }
const std::string& log_of(const program_state& program) noexcept { return program.log(); }

}  // namespace clsoa::detail
