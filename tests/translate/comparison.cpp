#include "translate/comparison.hpp"

#include "runtime/compiler.hpp"

#include <cstring>
#include <random>

namespace {

namespace detail = clsoa::detail;
using bytes = std::vector<std::byte>;
using buffers = std::map<std::size_t, bytes>;  // By their parameters.

constexpr std::size_t records = comparison::records;
constexpr std::size_t pitch = records + 3;

template <class T>
void put(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

void fill_field(std::byte* to, const detail::field& leaf, std::mt19937& random) {
  const std::size_t lane_size = detail::size_of(leaf.type.kind);
  for (std::byte* lane = to; lane < to + leaf.size; lane += lane_size) {
    const std::uint64_t value =
        random() % (leaf.type.kind == detail::scalar::boolean ? 2 : records);
    if (leaf.type.kind == detail::scalar::f32) {
      put(lane, static_cast<float>(value));
    } else {
      std::memcpy(lane, &value, lane_size);
    }
  }
}

bytes first_contents(const detail::schema& type, std::mt19937& random) {
  bytes result(records * type.record_size());
  for (std::byte& each : result) each = static_cast<std::byte>(random());
  for (std::size_t start = 0; start < result.size(); start += type.record_size()) {
    for (const detail::field& leaf : type.fields) {
      for (std::size_t k = 0; k < leaf.elements; ++k) {
        fill_field(&result[start + leaf.host_offset_of(k)], leaf, random);
      }
    }
  }
  return result;
}

/// Calls `visit(in the column, in the records, size)` for each element that a column holds.
template <class Visit>
void for_each_element(const detail::device_layout& layout, std::size_t column, Visit visit) {
  for (const detail::placement& part : layout.columns[column].parts) {
    for (std::size_t record = 0; record < records; ++record) {
      for (std::size_t k = 0; k < part.leaf->elements; ++k) {
        visit(part.address(record, k, pitch),
              record * layout.type->record_size() + part.leaf->host_offset_of(k), part.leaf->size);
      }
    }
  }
}

/// One launch through plain OpenCL.
class launch {
 public:
  launch(const std::string& text, const std::string& options) {
    const cl::Program program(queue_.context(), text);
    const cl_int status =
        program.build(with_usual_options(detail::access::core(queue_)->caps(), options).c_str());
    INFO(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(queue_.device()));
    REQUIRE(status == CL_SUCCESS);
    kernel_ = cl::Kernel(program, "k");
  }

  template <class T>
  void add(const T& value) {
    REQUIRE(kernel_.setArg(next_++, value) == CL_SUCCESS);
  }

  /// `contents` is read back after the run. Several parameters may be given it.
  void add_buffer(bytes& contents) {
    cl::Buffer& buffer = buffers_[&contents];
    if (buffer() == nullptr && !contents.empty()) {
      buffer = cl::Buffer(queue_.context(), cl_mem_flags{CL_MEM_COPY_HOST_PTR}, contents.size(),
                          contents.data());
    }
    add(buffer);
  }

  void run() {
    const cl::CommandQueue& queue = queue_.native();
    REQUIRE(kernel_.getInfo<CL_KERNEL_NUM_ARGS>() == next_);
    REQUIRE(queue.enqueueNDRangeKernel(kernel_, cl::NullRange, records, comparison::group_size) ==
            CL_SUCCESS);
    for (const auto& [contents, buffer] : buffers_) {
      if (contents->empty()) continue;
      REQUIRE(queue.enqueueReadBuffer(buffer, CL_TRUE, 0, contents->size(), contents->data()) ==
              CL_SUCCESS);
    }
  }

 private:
  clsoa::queue queue_ = clsoa::default_queue();
  cl::Kernel kernel_;
  cl_uint next_ = 0;
  std::map<bytes*, cl::Buffer> buffers_;
};

class compared_kernel {
 public:
  explicit compared_kernel(const comparison& settings)
      : settings_(settings),
        program_(settings.text, settings.options,
                 clsoa::default_queue().device().getInfo<CL_DEVICE_ADDRESS_BITS>()),
        options_(settings.options) {
    REQUIRE(program_->find_kernel("k") != nullptr);
    // The library does not translate such a kernel there, since the optimiser gets either form
    // wrong.
    if (detail::access::core(clsoa::default_queue())->caps().may_miscopy_structs &&
        translation_of(program_, "columns", settings.bound).stores_after_pointer_loop) {
      options_ += " -cl-opt-disable";
    }
    std::mt19937 random(5);
    for (std::size_t index = 0; index < parameters().size(); ++index) {
      if (!is_pointer(index) || settings.bound.same_as.contains(index)) continue;
      first_[index] =
          settings.empty.contains(index) ? bytes() : first_contents(type(index), random);
    }
  }

  buffers untouched_results() const {
    buffers data = first_;
    launch run(settings_.text, options_);
    for (std::size_t index = 0; index < parameters().size(); ++index) add(run, index, data);
    run.run();
    REQUIRE((data != first_));
    return comparable(std::move(data));
  }

  /// Only the columns that are said to be written are read back.
  buffers translated_results(const std::string& layout) const {
    std::map<std::size_t, const detail::device_layout*> layouts;
    for (const record_parameter& each : record_parameters(program_, layout, settings_.bound)) {
      layouts[each.index] = each.layout;
    }
    const translated_kernel translated = translation_of(program_, layout, settings_.bound);
    INFO(translated.source);
    buffers data = first_;
    std::map<const detail::translated_parameter*, bytes> columns;
    launch run(translated.source, options_);
    for (const auto& each : translated.parameters) {
      if (each.kind == parameter_role::original) add(run, each.index, data);
      if (each.kind == parameter_role::pitch) run.add(cl_ulong{pitch});
      if (each.kind != parameter_role::column) continue;
      columns[&each] = column_of(*layouts.at(each.index), each.column, data.at(each.index));
      run.add_buffer(columns[&each]);
    }
    run.run();
    for (const auto& [parameter, contents] : columns) {
      if (!parameter->writes || contents.empty()) continue;
      const std::byte* const from = contents.data();
      std::byte* const to = data.at(parameter->index).data();
      for_each_element(*layouts.at(parameter->index), parameter->column,
                       [&](auto in_column, auto in_records, auto size) {
                         std::memcpy(to + in_records, from + in_column, size);
                       });
    }
    return comparable(std::move(data));
  }

 private:
  const std::vector<source::parameter>& parameters() const {
    return program_->find_kernel("k")->type->parameters;
  }
  bool is_pointer(std::size_t index) const {
    return parameters()[index].type->kind == source::type_kind::pointer;
  }
  const detail::schema& type(std::size_t index) const {
    return declared_schema(*parameters()[index].type->element.base);
  }

  void add(launch& run, std::size_t index, buffers& data) const {
    is_pointer(index) ? run.add_buffer(data.at(settings_.bound.container_of(index)))
                      : run.add(cl_int{records});
  }

  static bytes column_of(const detail::device_layout& layout, std::size_t column,
                         const bytes& all) {
    if (all.empty()) return {};
    bytes result(pitch * layout.columns[column].bytes_per_record());
    for_each_element(layout, column, [&](auto in_column, auto in_records, auto size) {
      std::memcpy(&result[in_column], &all[in_records], size);
    });
    return result;
  }

  buffers comparable(buffers data) const {
    if (settings_.compares_padding) return data;
    for (auto& [index, contents] : data) {
      for (std::size_t start = 0; start < contents.size(); start += type(index).record_size()) {
        for (const detail::field& gap : type(index).padding) {
          for (std::size_t k = 0; k < gap.elements; ++k) {
            std::memset(&contents[start + gap.host_offset_of(k)], 0, gap.size);
          }
        }
      }
    }
    return data;
  }

  const comparison& settings_;
  reading program_;
  std::string options_;
  buffers first_;
};

}  // namespace

bool can_translate_struct_copies() {
  return can_test("translated copies of structs",
                  !detail::access::core(clsoa::default_queue())->caps().is_rusticl);
}

void comparison::check() const {
  INFO(text);
  const bool copies_structs =
      translation_of(reading(text, options), "columns", bound).copies_structs;
  if (copies_structs && !can_translate_struct_copies()) return;
  const compared_kernel kernel(*this);
  const buffers expected = kernel.untouched_results();
  for (const std::string& layout : layouts) {
    CAPTURE(layout);
    for (const auto& each : kernel.translated_results(layout)) {
      const std::size_t parameter = each.first;
      const bytes& actual = each.second;
      const auto equal_bytes = static_cast<std::size_t>(
          std::ranges::mismatch(actual, expected.at(parameter)).in1 - actual.begin());
      CAPTURE(parameter);
      CHECK(equal_bytes == actual.size());
    }
  }
}
