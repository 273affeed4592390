#include "capturing.hpp"

#include "profile/capture_writer.hpp"
#include "profile/serialization.hpp"
#include "system/process.hpp"

#include <fstream>

namespace clsoa::profiler {
namespace {

namespace fs = std::filesystem;

fs::path layer_path() { return own_part("clsoa-layer.so"); }

/// A variable that holds a list, with `entry` added at its end.
std::pair<std::string, std::string> extended(const char* variable, const std::string& entry) {
  const std::string present = environment(variable);
  return {variable, present.empty() ? entry : concat(present, ':', entry)};
}

command with_capture_into(const std::vector<std::string>& program, const fs::path& folder) {
  // From its cache, PyOpenCL would build programs from binaries, which have no source.
  command result{program, {{capture_variable, folder / "%p"}, {"PYOPENCL_NO_CACHE", "1"}}};
  if (!fs::exists(layer_path())) return result;
  result.variables.insert(
      result.variables.end(),
      {extended("OPENCL_LAYERS", layer_path()),
       // LD_PRELOAD cannot hold a path with a space, so the library goes by its name alone.
       extended("LD_PRELOAD", "clsoa-preload.so"),
       extended("LD_LIBRARY_PATH", layer_path().parent_path()),
       // AddressSanitizer would refuse to start after a preloaded library.
       extended("ASAN_OPTIONS", "verify_asan_link_order=0")});
  return result;
}

bool shows_nothing(const capture& file) {
  const auto is_kernel = [](const command_total& each) {
    return each.kind != command_kind::transfer;
  };
  return file.launches.empty() && file.unseen.empty() && (file.has_end || file.programs.empty()) &&
         std::ranges::none_of(file.totals.commands, is_kernel);
}

}  // namespace

captured_run run_captured(const std::vector<std::string>& program, const scratch_folder& folder) {
  captured_run result{run(with_capture_into(program, folder.path())), {}};
  for (const std::string& path : folder.files()) {
    // A program with an older clsoa has written its own capture, which alone names the columns.
    if (path.ends_with(layer_suffix) && fs::exists(fs::path(path).replace_extension())) continue;
    capture file(path, false);
    if (!shows_nothing(file)) result.files.push_back(std::move(file));
  }
  return result;
}

void keep_capture(const capture& file, const std::string& destination) {
  if (!file.has_end) {
    fs::resize_file(file.path, file.sound_size);
    std::ofstream end(file.path, std::ios::binary | std::ios::app);
    if (!(end << capture_entry(entry_kind::end, encoded(file.totals.work)) << std::flush))
      throw error(concat("cannot write ", in_quotes(destination), ": ",
                         std::generic_category().message(errno)));
  }
  fs::rename(file.path, destination);
}

std::string doubt_about_capturing() {
  if (fs::exists(layer_path())) return {};
  return concat(layer_path().string(), " is missing, so only launches through clsoa can be seen");
}

}  // namespace clsoa::profiler
