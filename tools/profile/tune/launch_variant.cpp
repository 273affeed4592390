#include "tune/launch_variant.hpp"

#include "source/build_options.hpp"

#include <cstring>

namespace clsoa::profiler {
namespace {

bool is_one_buffer(const device_layout* layout) {
  return layout == nullptr || layout == &host_layout(*layout->type);
}

std::string as_ulong(cl_ulong value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

}  // namespace

std::span<const std::byte> launch_memory::whole(std::size_t input) {
  const launch_input& given = launch_.inputs[input];
  if (is_one_buffer(given.ran)) return given.columns[0];
  const auto [records, is_new] =
      joined_.try_emplace(input, given.records * given.type->record_size());
  for (std::size_t column = 0; is_new && column < given.columns.size(); ++column) {
    if (!given.columns[column].empty())
      join_column(*given.ran, column, given.columns[column], records->second);
  }
  return records->second;
}

replay_buffer* launch_memory::buffer(std::size_t input, const device_layout* layout,
                                     std::size_t column) {
  const launch_input& given = launch_.inputs[input];
  if (given.ran != nullptr && given.records == 0) return nullptr;
  if (is_one_buffer(layout)) layout = nullptr;
  replay_buffer& buffer = buffers_[{input, layout, column}];
  if (buffer.working) return &buffer;
  buffer = {input, layout, column};
  // Even the columns that ran are made again. A CPU is slowed by whatever denormal numbers were
  // left in their spare lanes, which would favour every other layout.
  if (layout == nullptr) {
    buffer.initial = whole(input);
  } else {
    buffer.initial = buffer.made = split_column(*layout, column, whole(input));
  }
  buffer.working = device_.buffer(buffer.initial);
  return &buffer;
}

launch_variant::launch_variant(const written_launch& launch, const device_layout* layout,
                               launch_memory& memory, replay_device& device)
    : launch_(launch), layout_(layout), memory_(memory), device_(device) {
  program_text text = *launch.text;
  const auto is_changed_view = [&](const launch_input& each) {
    return each.macro != nullptr && layout_of(each) != each.ran;
  };
  if (const auto view = std::ranges::find_if(launch.inputs, is_changed_view);
      view != launch.inputs.end())
    text.source = view->macro->source_for(text.source, *layout);

  std::vector<bound_parameter> parameters;
  std::vector<record_parameter> records;
  for (const written_argument& each : launch.arguments) {
    if (each.is == written_argument::form::view) {
      add_view(each, parameters);
    } else if (each.is != written_argument::form::pointer) {
      parameters.push_back(
          {each.is == written_argument::form::value ? each.value : "", each.local_size});
    } else if (const device_layout* own = layout_of(launch.inputs[each.input]);
               is_one_buffer(own)) {
      parameters.push_back(column_parameter(each.input, 0));
    } else {
      records.push_back({parameters.size(), own, each.input});
      parameters.emplace_back();
    }
  }
  if (!records.empty()) translate_onto_columns(records, text, parameters);
  kernel_ = device.kernel(text, launch.captured->kernel);
  bind(parameters);
}

const device_layout* launch_variant::layout_of(const launch_input& input) const {
  return layout_ != nullptr && input.ran != nullptr && input.type == layout_->type ? layout_
                                                                                   : input.ran;
}

launch_variant::bound_parameter launch_variant::column_parameter(std::size_t input,
                                                                 std::size_t column) {
  return {{}, sizeof(cl_mem), memory_.buffer(input, layout_of(launch_.inputs[input]), column)};
}

void launch_variant::add_view(const written_argument& view,
                              std::vector<bound_parameter>& parameters) {
  const launch_input& input = launch_.inputs[view.input];
  const device_layout& layout = *layout_of(input);
  parameters.push_back({view.value});
  if (layout.has_planes) parameters.push_back({as_ulong(input.records)});
  for (std::size_t column = 0; column < layout.columns.size(); ++column)
    parameters.push_back(column_parameter(view.input, column));
}

void launch_variant::translate_onto_columns(std::span<const record_parameter> records,
                                            program_text& text,
                                            std::vector<bound_parameter>& parameters) {
  auto outcome = translate(device_.declarations(text), launch_.captured->kernel, records);
  if (const auto* fault = std::get_if<source::diagnostic>(&outcome)) throw error(fault->text());
  translated_kernel& translated = std::get<translated_kernel>(outcome);
  text = {std::move(translated.source), source::with_warnings(text.options)};
  const std::vector<bound_parameter> written = std::exchange(parameters, {});
  for (const translated_parameter& each : translated.parameters) {
    if (each.kind == parameter_role::original) {
      parameters.push_back(written[each.index]);
      continue;
    }
    const std::size_t input =
        std::ranges::find(records, each.index, &record_parameter::index)->container;
    parameters.push_back(each.kind == parameter_role::pitch
                             ? bound_parameter{as_ulong(launch_.inputs[input].records)}
                             : column_parameter(input, each.column));
  }
}

void launch_variant::bind(std::span<const bound_parameter> parameters) {
  cl_uint index = 0;
  for (const auto& [value, size, buffer] : parameters) {
    cl_mem raw = buffer != nullptr ? buffer->working.get() : nullptr;
    if (buffer != nullptr) buffers_.insert(buffer);
    check(value.empty()
              ? clSetKernelArg(kernel_.get(), index, size, raw != nullptr ? &raw : nullptr)
              : clSetKernelArg(kernel_.get(), index, value.size(), value.data()),
          "setting an argument");
    ++index;
  }
}

double launch_variant::run() const {
  for (const replay_buffer* each : buffers_) {
    if (each->pristine)
      device_.copy(each->pristine.get(), each->working.get(), each->initial.size());
  }
  const captured_launch& range = *launch_.captured;
  return device_.seconds_of([&] {
    cl_event done = nullptr;
    check(clEnqueueNDRangeKernel(
              device_.queue(), kernel_.get(), static_cast<cl_uint>(range.dimensions),
              launch_.offset.data(), range.global.data(),
              range.local == extent{} ? nullptr : range.local.data(), 0, nullptr, &done),
          "launching");
    return handle(done);
  });
}

launch_outputs launch_variant::read_outputs(bool skips_const) {
  launch_outputs outputs;
  for (replay_buffer* each : buffers_) {
    if (skips_const && launch_.inputs[each->input].is_const) continue;
    byte_vector now(each->initial.size());
    device_.read(each->working.get(), now);
    if (std::memcmp(now.data(), each->initial.data(), now.size()) == 0) continue;
    if (!each->pristine) each->pristine = device_.buffer(each->initial);
    if (each->layout == nullptr) {
      outputs[each->input] = std::move(now);
      continue;
    }
    const std::span<const std::byte> before = memory_.whole(each->input);
    join_column(*each->layout, each->column, now,
                outputs.try_emplace(each->input, before.begin(), before.end()).first->second);
  }
  return outputs;
}

}  // namespace clsoa::profiler
