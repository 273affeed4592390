// The Oclgrind plugin: it chooses the work-groups to watch, and writes down what their warps touch.

#include "codegen/source_probe.hpp"
#include "observation.hpp"
#include "plugin/invocation_control.hpp"
#include "plugin/launch_recorder.hpp"
#include "profile/hash.hpp"
#include "profile/launch_sampler.hpp"
#include "profile/output_file.hpp"
#include "profile/serialization.hpp"
#include "system/process.hpp"

#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/Program.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>

namespace clsoa::profiler {
namespace {

using oclgrind::KernelInvocation;
using oclgrind::Memory;
using oclgrind::Size3;
using oclgrind::WorkGroup;
using oclgrind::WorkItem;

extent extent_of(const Size3& size) { return {size.x, size.y, size.z}; }

/// Shared by the process's contexts.
struct session {
  std::size_t warp = std::stoul(environment(plugin_variable::warp));
  std::size_t groups = std::stoul(environment(plugin_variable::groups));
  bool is_replay = environment_flag(plugin_variable::replay);
  output_file file{concat(environment(plugin_variable::folder), '/', process_id())};

  struct kernel_history {
    launch_sampler sampler;
    std::uint64_t instructions = 0;
    std::uint64_t longest_group = 0;  ///< The instructions of the longest that was complete.
  };

  std::mutex mutex;
  std::map<std::tuple<std::string, std::string, std::string>, kernel_history> kernels;
  std::size_t observations = 0;

  /// No further group of a launch is watched after this many instructions.
  [[nodiscard]] std::uint64_t enough_instructions() const {
    return std::max<std::size_t>(groups, 4) << 15;
  }
  /// Those of all launches of a kernel. Only this stops a group that waits for another.
  [[nodiscard]] std::uint64_t most_instructions() const { return 4 * enough_instructions(); }
};

session& this_session() {
  static auto& instance = *new session;  // Programs release their contexts as late as they like.
  return instance;
}

/// Steps of the golden ratio keep any number of the first ones spread over the range.
std::vector<std::size_t> spread_sample(std::size_t total, std::size_t most) {
  auto step = static_cast<std::size_t>(static_cast<double>(total) * 0.618034);
  while (std::gcd(step, total) != 1) ++step;
  std::vector<std::size_t> sample(std::min(total, most));
  for (std::size_t k = 1; k < sample.size(); ++k) sample[k] = (sample[k - 1] + step) % total;
  return sample;
}

/// Left to choose, Oclgrind makes groups of one. Where the kernel cannot tell, this gives it those
/// that a GPU would.
bool regroup(KernelInvocation& launch, std::size_t warp) {
  const extent global = extent_of(launch.getGlobalSize());
  if (volume(extent_of(launch.getLocalSize())) > 1 ||
      observes_groups(*launch.getKernel()->getFunction()))
    return false;
  const extent local = likely_group(global, warp);
  group_size(launch) = {local[0], local[1], local[2]};
  group_count(launch) = {global[0] / local[0], global[1] / local[1], global[2] / local[2]};
  groups_to_run(launch).resize(volume(global) / volume(local));
  std::size_t index = 0;
  for (Size3& each : groups_to_run(launch)) each = Size3(index++, group_count(launch));
  return true;
}

std::vector<std::uint64_t> hash_arguments(const oclgrind::Kernel& kernel) {
  const oclgrind::TypedValueMap values(kernel.values_begin(), kernel.values_end());
  std::vector<std::uint64_t> hashes(kernel.getNumArguments());
  for (unsigned index = 0; index < hashes.size(); ++index) {
    const oclgrind::TypedValue& value = values.at(parameter_of(*kernel.getFunction(), index));
    if (value.data == nullptr) continue;  // Local memory.
    hashes[index] =
        checksum(std::as_bytes(std::span(value.data, std::size_t{value.size} * value.num)));
  }
  return hashes;
}

class access_plugin final : public oclgrind::Plugin {
 public:
  using Plugin::Plugin;

  [[nodiscard]] bool isThreadSafe() const override { return false; }

  void kernelBegin(const KernelInvocation* invocation) override {
    launch_ = const_cast<KernelInvocation*>(invocation);
    const oclgrind::Kernel& kernel = *launch_->getKernel();
    if (kernel.getName() == source_probe_kernel) return;  // It is none of the program's work.
    const oclgrind::Program& program = *kernel.getProgram();
    const std::uint64_t work_items = volume(extent_of(launch_->getGlobalSize()));
    const bool regrouped = !session_.is_replay && regroup(*launch_, session_.warp);

    // The file lists launches in the order that they were numbered.
    held_ = std::unique_lock(session_.mutex);
    history_ =
        &session_.kernels[{kernel.getName(), program.getBuildOptions(), program.getSource()}];
    const auto [taken, stand_in] = history_->sampler.next(
        work_items, hash_arguments(kernel), [] { return 0; }, session_.observations);
    notice_ = {history_->sampler.launches(), work_items, stand_in, {}};
    if (!taken && !session_.is_replay) return;

    ++session_.observations;
    observation& seen = notice_.watched.emplace_back();
    seen.kernel = kernel.getName();
    seen.source = program.getSource();
    seen.options = program.getBuildOptions();
    seen.dimensions = launch_->getWorkDim();
    seen.global = extent_of(launch_->getGlobalSize());
    seen.local = extent_of(launch_->getLocalSize());
    seen.local_is_assumed = regrouped;
    recorder_.emplace(seen, *kernel.getFunction(), describe_parameters(kernel, seen),
                      session_.warp);
    choose_groups();
    instructions_ = 0;
    limit_ = std::max(session_.enough_instructions(),
                      session_.most_instructions() -
                          std::min(history_->instructions, session_.most_instructions()));
  }

  void kernelEnd(const KernelInvocation* /*invocation*/) override {
    if (!held_) return;
    if (std::exchange(watching_, false)) {
      // Oclgrind gave up, so it ran neither the rest of this group nor the later groups.
      recorder_->end_group(group_end::cut);
      notice_.watched.front().reached_end = false;
    }
    if (recorder_) history_->instructions += instructions_;
    recorder_.reset();
    std::string bytes;
    encode(bytes, std::exchange(notice_, {}));
    session_.file.write(bytes);
    held_.unlock();
  }

  void workGroupBegin(const WorkGroup* group) override {
    const Size3 id = group->getGroupID();
    const Size3 count = launch_->getNumGroups();
    watching_ = recorder_ && instructions_ < session_.enough_instructions() &&
                std::ranges::binary_search(sample_, id.x + count.x * (id.y + count.y * id.z));
    if (watching_) recorder_->begin_group();
    before_group_ = instructions_;
    size_ = launch_->getLocalSize();
  }

  void workGroupBarrier(const WorkGroup* /*group*/, std::uint32_t /*flags*/) override {
    if (watching_) recorder_->barrier();
  }

  void workGroupComplete(const WorkGroup* /*group*/) override {
    if (!std::exchange(watching_, false)) return;
    recorder_->end_group(group_end::complete);
    history_->longest_group = std::max(history_->longest_group, instructions_ - before_group_);
    if (session_.is_replay && instructions_ >= session_.enough_instructions())
      groups_to_run(*launch_).clear();
  }

  void workItemComplete(const WorkItem* /*item*/) override {
    if (watching_) recorder_->item_completed();
  }

  void instructionExecuted(const WorkItem* item, const llvm::Instruction* instruction,
                           const oclgrind::TypedValue& /*result*/) override {
    if (!watching_) return;
    const std::size_t index = index_of(item);
    recorder_->executed(index, *instruction);
    if (const llvm::Value* pointer = index == 0 ? async_copy_pointer(*instruction) : nullptr) {
      recorder_->began_copy(*instruction, item->getOperand(pointer).getPointer());
    }
    if (++instructions_ < limit_) return;
    watching_ = false;
    const bool is_usual = instructions_ - before_group_ <= 2 * history_->longest_group;
    recorder_->end_group(is_usual ? group_end::cut_early : group_end::cut);
    // Oclgrind catches this, and ends the launch.
    if (session_.is_replay)
      throw oclgrind::FatalError("the sample is large enough", __FILE__, __LINE__);
  }

  void memoryLoad(const Memory* memory, const WorkItem* item, std::size_t address,
                  std::size_t size) override {
    record(memory, item, access_kind::load, address, size);
  }

  void memoryStore(const Memory* memory, const WorkItem* item, std::size_t address,
                   std::size_t size, const std::uint8_t* /*data*/) override {
    record(memory, item, access_kind::store, address, size);
  }

  // Every atomic loads; a failed exchange does not store.
  void memoryAtomicLoad(const Memory* memory, const WorkItem* item,
                        oclgrind::AtomicOp /*operation*/, std::size_t address,
                        std::size_t size) override {
    record(memory, item, access_kind::atomic, address, size);
  }

  void memoryLoad(const Memory* memory, const WorkGroup* /*group*/, std::size_t address,
                  std::size_t size) override {
    if (watches(memory)) recorder_->copied(access_kind::load, address, size);
  }

  void memoryStore(const Memory* memory, const WorkGroup* /*group*/, std::size_t address,
                   std::size_t size, const std::uint8_t* /*data*/) override {
    if (watches(memory)) recorder_->copied(access_kind::store, address, size);
  }

  void log(oclgrind::MessageType type, const char* message) override {
    if (!watching_ || type != oclgrind::ERROR) return;
    std::string& first = notice_.watched.front().first_error;
    if (first.empty()) first = message;
  }

 private:
  std::vector<address_range> describe_parameters(const oclgrind::Kernel& kernel,
                                                 observation& seen) const {
    const Memory& memory = *m_context->getGlobalMemory();
    const oclgrind::TypedValueMap values(kernel.values_begin(), kernel.values_end());
    std::vector<address_range> ranges(kernel.getNumArguments());
    for (unsigned index = 0; index < ranges.size(); ++index) {
      observed_parameter& parameter = seen.parameters.emplace_back();
      parameter.name = kernel.getArgumentName(index).str();
      const unsigned space = kernel.getArgumentAddressQualifier(index);
      parameter.is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
      if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL ||
          !kernel.getArgumentTypeName(index).str().ends_with('*'))
        continue;
      const std::size_t address =
          values.at(parameter_of(*kernel.getFunction(), index)).getPointer();
      if (!memory.isAddressValid(address)) continue;
      parameter.size = memory.getBuffer(address)->size - memory.extractOffset(address);
      parameter.pointee = pointee_layout(*kernel.getFunction(), index);
      ranges[index] = {address, address + parameter.size};
    }
    return ranges;
  }

  void choose_groups() {
    const Size3 count = launch_->getNumGroups();
    sample_ = spread_sample(volume(extent_of(count)), session_.groups);
    if (session_.is_replay) {
      groups_to_run(*launch_).clear();
      for (const std::size_t index : sample_) groups_to_run(*launch_).emplace_back(index, count);
    }
    std::ranges::sort(sample_);
  }

  [[nodiscard]] std::size_t index_of(const WorkItem* item) const {
    const Size3 id = item->getLocalID();
    return id.x + size_.x * (id.y + size_.y * id.z);
  }

  [[nodiscard]] bool watches(const Memory* memory) const {
    return watching_ && memory->getAddressSpace() == oclgrind::AddrSpaceGlobal;
  }

  void record(const Memory* memory, const WorkItem* item, access_kind kind, std::size_t address,
              std::size_t size) {
    if (watches(memory))
      recorder_->access(index_of(item), *item->getCurrentInstruction(), kind, address, size);
  }

  session& session_ = this_session();
  std::unique_lock<std::mutex> held_;
  session::kernel_history* history_ = nullptr;

  KernelInvocation* launch_ = nullptr;
  launch_notice notice_;
  std::optional<launch_recorder> recorder_;
  std::vector<std::size_t> sample_;
  Size3 size_;
  bool watching_ = false;
  std::uint64_t instructions_ = 0;
  std::uint64_t before_group_ = 0;
  std::uint64_t limit_ = 0;
};

std::map<oclgrind::Context*, access_plugin>& plugins() {
  static auto& instance = *new std::map<oclgrind::Context*, access_plugin>;
  return instance;
}

}  // namespace
}  // namespace clsoa::profiler

extern "C" [[gnu::visibility("default")]] bool initializePlugins(oclgrind::Context* context) {
  clsoa::profiler::tune_compiler();
  context->registerPlugin(&clsoa::profiler::plugins().try_emplace(context, context).first->second);
  return true;
}

extern "C" [[gnu::visibility("default")]] void releasePlugins(oclgrind::Context* context) {
  if (auto entry = clsoa::profiler::plugins().extract(context))
    context->unregisterPlugin(&entry.mapped());
}
