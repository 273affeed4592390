#include "profile/hook_capture.hpp"

#include "profile/launch_facts.hpp"
#include "profile/serialization.hpp"
#include "runtime/scope_exit.hpp"

namespace clsoa::detail {
namespace {

#define CLSOA_ADDRESS(name) &::name,
const driver_calls linked_driver{CLSOA_DRIVER_CALLS(CLSOA_ADDRESS)};
#undef CLSOA_ADDRESS

bool send_to_layer(cl_kernel kernel, const kernel_note& note) {
  return clSetKernelArg(kernel, note_index, sizeof(note), &note) == CL_SUCCESS;
}

bool is_out_of_order(const command_stream& stream) {
  return (info_of<cl_command_queue_properties>(clGetCommandQueueInfo, stream.get(),
                                               CL_QUEUE_PROPERTIES) &
          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

void repeat_arguments(api_capture& to, const traced_launch& what) {
  to.kernel_created(what.kernel);
  if (!what.is_complete) {
    return to.unseen(std::string(what.name),
                     "the program sets some of its arguments itself; run it under clsoa-profile");
  }
  for (cl_uint index = 0; index < what.parameters.size(); ++index) {
    const traced_parameter& each = what.parameters[index];
    const bool is_buffer = each.is_buffer && buffer_of(each) != nullptr;
    const parameter_kind kind = each.is_image_or_sampler ? parameter_kind::image
                                : is_buffer              ? parameter_kind::buffer
                                                         : parameter_kind::value;
    to.argument_set(what.kernel, index, kind, each.size,
                    each.bytes.empty() ? nullptr : each.bytes.data());
  }
}

parameter_origin::role origin_role(parameter_role role) {
  using enum parameter_origin::role;
  return role == parameter_role::column ? column : role == parameter_role::pitch ? pitch : original;
}

}  // namespace

hook_capture::hook_capture(const std::string& path)
    : is_on_(!path.empty()),
      has_layer_(is_on_ && send_to_layer(nullptr, {kernel_note::topic::greeting})),
      own_(has_layer_ ? "" : path, linked_driver) {}

void hook_capture::built(cl_program program, const std::string& source,
                         const std::string& options) {
  own_.with([&](api_capture& to) { to.program_built(program, source, options); });
}

void hook_capture::translated(const traced_translation& what) {
  if (!is_on_) return;
  described_translation described;
  for (const record_parameter& each : what.records) {
    described.translation.pointers.push_back({each.index, each.container, each.layout->text});
    described.records.push_back(describe_translated(*each.layout));
  }
  for (const translated_parameter& each : what.parameters)
    described.translation.parameters.push_back({origin_role(each.kind), each.index, each.column});
  const std::string bytes = encoded(described);
  own_.with([&](api_capture& to) { to.kernel_created(what.kernel); });
  send(what.kernel, {.about = kernel_note::topic::translation,
                     .origin = what.origin,
                     .data = bytes.data(),
                     .size = bytes.size()});
}

event hook_capture::launch(const traced_launch& what, const std::function<event()>& enqueue) {
  if (!is_on_) return enqueue();
  own_.with([&](api_capture& to) { repeat_arguments(to, what); });
  what.internal ? send(what.kernel, {kernel_note::topic::internal})
                : describe(what.kernel, what.parameters);
  api_capture::ticket ticket;
  own_.with([&](api_capture& to) {
    // On such a queue the stream puts barriers around each command, which order the reads too.
    if (is_out_of_order(what.stream)) (void)what.stream.marker();
    ticket = to.before_launch({what.stream.get(),
                               what.kernel,
                               what.global.size(),
                               what.offset,
                               what.global.data(),
                               what.local,
                               {}});
  });
  event done;
  const scope_exit counting([&] {
    own_.with([&](api_capture& to) { to.after(ticket, static_cast<bool>(done), done.get()); });
  });
  return done = enqueue();
}

void hook_capture::handed_over(cl_kernel kernel, std::string_view name,
                               std::span<const traced_parameter> parameters) {
  if (has_layer_) describe(kernel, parameters);
  own_.with([&](api_capture& to) {
    to.unseen(std::string(name), "the program enqueues it itself; run it under clsoa-profile");
  });
}

void hook_capture::send(cl_kernel kernel, const kernel_note& note) {
  if (has_layer_) send_to_layer(kernel, note);
  own_.with([&](api_capture& to) { to.note(kernel, note); });
}

void hook_capture::describe(cl_kernel kernel, std::span<const traced_parameter> parameters) {
  for (cl_uint index = 0; index < parameters.size(); ++index) {
    const traced_parameter& each = parameters[index];
    if (each.argument.empty()) continue;
    kernel_note note{kernel_note::topic::parameter, index, each.argument.c_str(),
                     each.column.index};
    if (each.column.container != nullptr && !each.column.is_untyped) {
      std::string& record = records_[each.column.layout];
      if (record.empty()) record = encoded(describe_container(*each.column.layout));
      note.data = record.data();
      note.size = record.size();
    }
    send(kernel, note);
  }
}

}  // namespace clsoa::detail
