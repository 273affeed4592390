#include "launch/program_state.hpp"

#include "codegen/prelude.hpp"
#include "launch/build_report.hpp"
#include "launch/source_scan.hpp"
#include "layout/parameter_block_layout.hpp"
#include "runtime/compiler.hpp"
#include "runtime/trace.hpp"
#include "schema/text.hpp"
#include "source/build_options.hpp"
#include "system/files.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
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

// It takes the place of the prelude's error, for a source that is not written for clsoa.
constexpr std::string_view const_may_be_dropped =
    "#pragma clang diagnostic ignored \"-Wincompatible-pointer-types-discards-qualifiers\"\n";

std::vector<argument_slot> unknown_slots(cl_uint count) {
  std::vector<argument_slot> slots(count);
  for (cl_uint index = 0; index < count; ++index) {
    slots[index].first = index;
    slots[index].doubt = "the driver has neither the source nor argument information";
  }
  return slots;
}

/// The programs that users' own kernels belong to, so that each is read and probed once.
class own_programs final : public service {
 public:
  explicit own_programs(runtime& /*owner*/) {}

  std::shared_ptr<program_state> get(const runtime_ptr& on, cl_program program) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(known_, [](const auto& each) { return each.second.expired(); });
    std::shared_ptr<program_state> state = known_[program].lock();
    if (!state) known_[program] = state = std::make_shared<program_state>(on, program);
    return state;
  }

 private:
  std::mutex mutex_;
  std::map<cl_program, std::weak_ptr<program_state>> known_;
};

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
  const bool is_quiet = source::suppresses_warnings(options);
  const source_scan scan(text, options);
  // As an option, it leaves source() safe to build again with more kernels.
  const std::string own_options =
      concat(scan.may_synchronize() ? "" : "-DCLSOA_NEVER_SYNCHRONIZES ", options);
  options_ = with_usual_options(owner_->caps(), own_options);

  std::size_t skipped = 0;
  const auto build = [&](std::string_view pragma, const std::string& with) {
    source_ = concat(is_quiet ? no_warnings : "", prelude_source(types), pragma, "#line 1 ",
                     in_quotes(source_label), '\n');
    skipped = static_cast<std::size_t>(std::ranges::count(source_, '\n'));
    source_ += text;
    if (owner_->caps().is_rusticl && text.find("include") != std::string_view::npos) {
      source_ += concat("\n\n// Built at ",
                        std::chrono::system_clock::now().time_since_epoch().count(), '\n');
    }
    return compile(*owner_, source_, with);
  };
  compilation built = build("", is_quiet ? source::with_warnings(options_) : options_);
  // NVIDIA takes variadic macros unless it is asked for a version, and programs rely on that.
  if (built.status == CL_BUILD_PROGRAM_FAILURE && has_variadic_macro(built.log)) {
    options_ = with_usual_options(owner_->caps(), own_options, language::drivers_default);
    built = build("", is_quiet ? source::with_warnings(options_) : options_);
  }
  // A source that needs -w gets it, and a plain one may drop const as any driver lets it. Its const
  // is then not trusted. SOA_ADOPT's check of the members has no such substitute.
  if (built.status == CL_BUILD_PROGRAM_FAILURE &&
      (is_quiet ? !is_adoption_failure(built.log) : types.empty() && drops_const(built.log))) {
    built = build(const_may_be_dropped, options_);
    may_drop_const_ = true;
  }
  may_drop_const_ = may_drop_const_ || scan.silences_const_error();
  may_cast_pointers_ = scan.may_cast_pointers();
  log_ = renumber_log(built.log, skipped);
  program_ = built.take(concat(label, " for ", in_quotes(owner_->caps().name),
                               options.empty() ? "" : concat(" with options ", in_quotes(options))),
                        [&](const std::string& /*log*/) {
                          return explain_failure(log_, text, types_) +
                                 (types_.empty() ? "" : explain_views(log_)) +
                                 explain_options(options_, types_);
                        });
  reader_ = make_reader(*owner_, source_, options_);
  private_copies_ = private_memory(types_, scan);
  if (may_drop_const_) {
    log_ +=
        "clsoa: pointers may lose their const in this source, so const columns are read back too\n";
  }
}

program_state::program_state(runtime_ptr on, cl_program built)
    : owner_(std::move(on)), may_drop_const_(true), is_programs_own_(true) {
  if (devices_of(built).empty()) return;
  program_ = handle<cl_program>::retain(built);
  source_ = query<std::string>(clGetProgramInfo, built, cl_program_info{CL_PROGRAM_SOURCE});
  if (source_.empty()) return;
  options_ = query<std::string>(clGetProgramBuildInfo, built, owner_->device(),
                                cl_program_build_info{CL_PROGRAM_BUILD_OPTIONS});
  reader_ = make_reader(*owner_, source_, options_);
  if (tracer* trace = tracing()) trace->built(built, source_, options_, {});
}

std::size_t program_state::block_size(const argument_slot& block) const {
  const auto found = std::find_if(types_.begin(), types_.end(), [&](const prelude_type& each) {
    return each.type->root.type_name == block.type_name;
  });
  return found != types_.end() ? block_values(*found->type).stride : 0;
}

std::vector<argument_slot> program_state::signature_of(cl_kernel kernel,
                                                       const std::string& name) const {
  std::optional<std::vector<argument_slot>> slots = read_signature(kernel);
  if (!slots && !is_programs_own_) {
    throw error(
        "the driver gives no argument information, so nothing can be checked; use "
        "clsoa::set_args, which needs none",
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  }
  if (!slots) {
    const auto count = query<cl_uint>(clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_NUM_ARGS});
    const declared_kernel declared = reader_ ? reader_->kernel(name) : declared_kernel{};
    slots = declared.parameters.size() == count ? signature_from(declared) : unknown_slots(count);
  }
  for (argument_slot& each : *slots) {
    each.takes_records = true;
    each.is_programs_own = is_programs_own_;
    if (may_drop_const_) each.distrust_const();
  }
  resolve_types(reader_.get(), name, *slots);
  for (argument_slot& each : *slots) {
    if (loses_const(name, each)) each.distrust_const();
    const pointer_use* const use = use_of(name, each);
    each.writes_records = !each.is_constant && (use == nullptr || use->may_write);
  }
  return std::move(*slots);
}

/// The compiler refuses to drop a const by itself, but not by a cast.
bool program_state::loses_const(const std::string& kernel, const argument_slot& slot) const {
  const bool is_trusted =
      slot.kind == slot_kind::pointer && slot.value && slot.read_only && !slot.is_constant;
  // Reading the source may take a build, so it is done only if there could be such a cast.
  return is_trusted && may_cast_pointers_ && declarations() != nullptr &&
         uses().loses_const(kernel, slot.first);
}

const pointer_use* program_state::use_of(const std::string& kernel,
                                         const argument_slot& slot) const {
  if (is_programs_own_ || slot.kind != slot_kind::pointer || slot.declared == nullptr)
    return nullptr;
  return uses().find(kernel, slot.first);
}

const pointer_uses& program_state::uses() const {
  const std::scoped_lock lock(uses_mutex_);
  if (!uses_) uses_ = std::make_unique<pointer_uses>(*declarations());
  return *uses_;
}

std::shared_ptr<program_state> program_of(const runtime_ptr& on, cl_kernel kernel) {
  return on->use<own_programs>().get(
      on, query<cl_program>(clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_PROGRAM}));
}

std::shared_ptr<program_state> build_source(runtime_ptr on, std::span<const prelude_type> types,
                                            std::string_view source, std::string_view options) {
  return std::make_shared<program_state>(std::move(on), types, source, options, "the source");
}

std::shared_ptr<program_state> build_path(runtime_ptr on, std::span<const prelude_type> types,
                                          const char* path, std::string_view options) {
  const std::string label = in_quotes(path);
  const std::string text = read_source_file(path_named(path), label);
  refuse_nul(text, label);
  const std::string absolute = name_of_path(std::filesystem::absolute(path_named(path)));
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
