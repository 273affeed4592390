#include "tune/written_launch.hpp"

#include "codegen/parameters.hpp"
#include "layout/fingerprint.hpp"
#include "layout/layout_text.hpp"
#include "schema/text.hpp"
#include "source/declared_schema.hpp"
#include "traits_text.hpp"

#include <algorithm>
#include <map>

namespace clsoa::profiler {
namespace {

using form = written_argument::form;

void require_fit(bool holds) {
  if (!holds) throw error("its parameters in the source are not those of the capture");
}

bool is_memory(const captured_parameter& given) {
  return given.kind == parameter_kind::buffer || given.kind == parameter_kind::column;
}

const source::qualified_type* pointee_of(const source::parameter& declared) {
  const bool is_known = declared.type->kind == source::type_kind::pointer &&
                        declared.type->element->is_complete && declared.type->element->size > 0;
  return is_known ? &declared.type->element : nullptr;
}

bool only_reads(const source::parameter& declared) {
  const source::type_qualifiers& target = declared.type->element.qualifiers;
  return target.is_const || target.space == source::address_space::constant;
}

launch_input input_for(const source::parameter& declared) {
  launch_input input;
  if (const source::qualified_type* pointee = pointee_of(declared)) {
    input.type = &source::declared_schema(*pointee->base);
    input.type_name = pointee->spelling.substr(pointee->spelling.rfind(' ') + 1);
  }
  return input;
}

class launch_recovery {
 public:
  launch_recovery(const capture& file, std::size_t index, replay_device& device,
                  std::span<const macro_record* const> known)
      : file_(file), launch_(file.launches[index]), details_(file.details[index]), known_(known) {
    const captured_translation& translation = details_.translation;
    const bool is_translated = !translation.pointers.empty();
    result_.captured = &launch_;
    result_.offset = details_.offset;
    result_.text = &device.text_of(
        file.programs[is_translated ? translation.program : launch_.program], launch_.device);
    const source::translation_unit& unit = device.declarations(*result_.text);
    const source::function* kernel = unit.find_kernel(launch_.kernel);
    if (kernel == nullptr) {
      const source::diagnostic* fault = unit.fault_near(launch_.kernel);
      throw error(fault != nullptr ? fault->text() : "the source does not define it");
    }
    declared_ = kernel->type->parameters;
    require_fit(launch_.parameters.size() ==
                (is_translated ? translation.parameters.size() : declared_.size()));
    given_.resize(declared_.size());
    for (std::size_t at = 0; at < launch_.parameters.size(); ++at) {
      const parameter_origin origin =
          is_translated ? translation.parameters[at] : parameter_origin{{}, at};
      require_fit(origin.index < declared_.size());
      if (origin.is == parameter_origin::role::original)
        given_[origin.index] = &launch_.parameters[at];
    }
  }

  written_launch run() && {
    for (std::size_t index = 0; index < declared_.size();) {
      if (given_[index] == nullptr) {
        add_translated(index++);
      } else if (const macro_record* record = viewed_record(index)) {
        index += add_view(index, *record);
      } else {
        add_single(index++);
      }
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::span<const std::byte> contents_of(const captured_parameter& given) const {
    return is_memory(given) ? file_.contents[launch_.buffers[given.buffer]]
                            : std::span<std::byte>();
  }

  /// Arguments with one key share an input.
  launch_input& add_input_argument(form is, std::pair<char, std::size_t> key, launch_input input) {
    const auto [known, is_new] = inputs_.try_emplace(key, result_.inputs.size());
    if (is_new) result_.inputs.push_back(std::move(input));
    result_.arguments.push_back({.is = is, .input = known->second});
    return result_.inputs[known->second];
  }

  static void count_records(launch_input& input) {
    for (std::size_t column = 0; column < input.columns.size(); ++column) {
      const std::size_t size = input.columns[column].size();
      if (size == 0) continue;
      const std::size_t room = size / input.ran->columns[column].bytes_per_record();
      input.records = input.records == 0 ? room : std::min(input.records, room);
    }
  }

  void add_translated(std::size_t index) {
    const auto& [program, pointers, origins] = details_.translation;
    const auto pointer = std::ranges::find(pointers, index, &translated_pointer::index);
    launch_input made = input_for(declared_[index]);
    require_fit(pointer != pointers.end() && made.type != nullptr);
    made.ran = &with_padding(parse_layout(*made.type, pointer->layout));
    made.columns.resize(made.ran->columns.size());
    for (std::size_t at = 0; at < origins.size(); ++at) {
      if (origins[at].is != parameter_origin::role::column || origins[at].index != index) continue;
      require_fit(origins[at].column < made.columns.size());
      made.columns[origins[at].column] = contents_of(launch_.parameters[at]);
    }
    count_records(made);
    add_input_argument(form::pointer, {'t', pointer->container}, std::move(made)).is_const &=
        only_reads(declared_[index]);
  }

  /// Null unless the parameters of a whole record's SOA_PARAMS begin here.
  [[nodiscard]] const macro_record* viewed_record(std::size_t index) const {
    const std::optional<parameter_group> group = parse_parameter_group(declared_[index].name);
    if (!group || group->is_block) return nullptr;
    const auto found = std::ranges::find_if(known_, [&](const macro_record* each) {
      return each->type->root.type_name == group->type_name &&
             fingerprint(*each->type) == group->fingerprint;
    });
    return found != known_.end() ? *found : nullptr;
  }

  /// Returns how many parameters the view has.
  std::size_t add_view(std::size_t first, const macro_record& record) {
    launch_input made{record.type,
                      &traits_layout(*record.type),
                      &record,
                      type_name(record.described.layout),
                      true,
                      {},
                      0};
    const std::size_t first_column = first + (made.ran->has_planes ? 2 : 1);
    const std::size_t end = first_column + made.ran->columns.size();
    require_fit(end <= given_.size() &&
                std::count(&given_[first], given_.data() + end, nullptr) == 0);
    for (std::size_t index = first_column; index < end; ++index)
      made.columns.push_back(contents_of(*given_[index]));
    count_records(made);
    const std::pair key =
        made.records > 0 ? std::pair('v', given_[first_column]->buffer) : std::pair('e', first);
    add_input_argument(form::view, key, std::move(made)).is_const &=
        only_reads(declared_[first_column]);
    result_.arguments.back().value = given_[first]->value;
    return end - first;
  }

  void add_single(std::size_t index) {
    const captured_parameter& given = *given_[index];
    if (given.kind == parameter_kind::image) throw error("images and samplers are not captured");
    if (!is_memory(given)) {
      // A pointer's value would mean nothing in this process.
      const bool is_value = given.kind == parameter_kind::value &&
                            declared_[index].type->kind != source::type_kind::pointer;
      const std::size_t size =
          given.kind == parameter_kind::local ? given.local_size : sizeof(cl_mem);
      if (!is_value && given.value.find_first_not_of('\0') != std::string::npos)
        throw error(
            concat("the memory of ", in_quotes(declared_[index].name), " was not captured"));
      result_.arguments.push_back({is_value ? form::value : form::local, given.value, size});
      return;
    }
    if (given.kind == parameter_kind::column) {
      if (const macro_record* record =
              macro_record_of(launch_.records[given.record], details_.records[given.record]))
        result_.lone_columns.emplace_back(record, given.column);
    }
    launch_input made = input_for(declared_[index]);
    const schema* const type = made.type;
    made.columns = {contents_of(given)};
    if (type != nullptr && type->root.kind == shape_kind::record) {
      made.ran = &host_layout(*type);
      count_records(made);
      if (made.records == 0) made.ran = nullptr;
    }
    launch_input& input = add_input_argument(form::pointer, {'b', given.buffer}, std::move(made));
    input.is_const &= only_reads(declared_[index]);
    // A buffer that is also read as another type must stay as it is.
    if (input.type == type) return;
    input.type = nullptr;
    input.ran = nullptr;
  }

  const capture& file_;
  const captured_launch& launch_;
  const launch_details& details_;
  std::span<const macro_record* const> known_;
  std::span<const source::parameter> declared_;
  std::vector<const captured_parameter*> given_;  ///< Null for a pointer that became columns.
  std::map<std::pair<char, std::size_t>, std::size_t> inputs_;
  written_launch result_;
};

}  // namespace

written_launch recover_launch(const capture& file, std::size_t index, replay_device& device,
                              std::span<const macro_record* const> known) {
  return launch_recovery(file, index, device, known).run();
}

}  // namespace clsoa::profiler
