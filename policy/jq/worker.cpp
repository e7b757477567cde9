#include "policy/jq/worker.h"

extern "C" {
#include <jq.h>
}

#include <memory>
#include <unordered_map>

#include "base/text.h"
#include "policy/jq/rule_engine.h"
#include "policy/jq/source.h"
#include "policy/jq/value.h"

namespace projectgate {
namespace {

struct JqTeardown {
  void operator()(jq_state* state) const { jq_teardown(&state); }
};
using JqProgram = std::unique_ptr<jq_state, JqTeardown>;

std::unordered_map<std::uint32_t, JqProgram> loaded_programs;

// libjq adds a place in the bundle, which means nothing to the rule's author.
std::string without_position(std::string message) {
  message = message.substr(0, message.find(" at <top-level>"));
  for (const std::string_view noise : {"jq: error: ", " (Unix shell quoting issues?)"}) {
    if (const std::size_t at = message.find(noise); at != std::string::npos) message.erase(at, noise.size());
  }
  return shortened(message, 300);
}

void keep_first_error(void* first, jv message) {
  const JqValue owned(message);
  if (std::string& kept = *static_cast<std::string*>(first); kept.empty()) kept = without_position(owned.to_text());
}

void compile_program(PackedReader& in) {
  for (std::uint32_t left = in.take_count(); left > 0; --left) loaded_programs.erase(in.take<std::uint32_t>());
  const auto id = in.take<std::uint32_t>();
  const std::string text(in.take_text());

  JqProgram program(jq_init());
  if (!program) end_worker(Ending::out_of_memory);
  std::string error;
  jq_set_error_cb(program.get(), keep_first_error, &error);
  // jq_compile() installs the state's handler as the process's; without one, libjq aborts.
  jq_set_nomem_handler(
      program.get(), [](void*) { end_worker(Ending::out_of_memory); }, nullptr);
  jq_set_attr(program.get(), jv_string("JQ_LIBRARY_PATH"), jv_array());
  const bool compiled = jq_compile(program.get(), text.c_str()) != 0;
  jq_set_error_cb(program.get(), nullptr, nullptr);
  if (compiled) {
    loaded_programs[id] = std::move(program);
  } else {
    append_reply(error.empty() ? "libjq refused it" : error);
  }
}

RuleResult rule_error(std::string cause) {
  return {RuleResult::Kind::error, std::move(cause)};
}

// What an invalid value says: an error, or nothing at the end of the outputs.
std::optional<RuleResult> raised_error(const JqValue& output, ReplyOptions options) {
  if (output.kind() != JV_KIND_INVALID || jv_invalid_has_msg(output.copy()) == 0) return std::nullopt;
  if (options.hide_errors != 0) return rule_error("jq raised an error, not shown because it may quote the Secret");
  return rule_error(shortened(JqValue(jv_invalid_get_msg(output.copy())).to_text(), 300));
}

RuleResult take_boolean(jq_state* program, ReplyOptions options) {
  const JqValue first(jq_next(program));
  if (auto error = raised_error(first, options)) return *error;
  if (first.kind() == JV_KIND_INVALID) return rule_error("it gave no result, not one true or false");
  const JqValue second(jq_next(program));
  if (auto error = raised_error(second, options)) return *error;
  if (second.kind() != JV_KIND_INVALID) {
    return rule_error("it gave several results, not one true or false; gather them with all(...) or any(...)");
  }
  if (first.kind() == JV_KIND_TRUE) return {RuleResult::Kind::yes};
  if (first.kind() == JV_KIND_FALSE) return {RuleResult::Kind::no};
  return rule_error(fmt::format("its result is of type {}, not true or false", jv_kind_name(first.kind())));
}

RuleResult take_values(jq_state* program, ReplyOptions options) {
  JqValue values(jv_array());
  while (true) {
    JqValue output(jq_next(program));
    if (auto error = raised_error(output, options)) return *error;
    if (output.kind() == JV_KIND_INVALID) return {RuleResult::Kind::values, values.to_text()};
    values = JqValue(jv_array_append(values.release(), output.release()));
  }
}

// The object and the rule variables, as the array that programs take.
class RuleInput {
 public:
  explicit RuleInput(PackedReader& in) {
    set(1, unpack_value(in));
    set(RuleVariable::old_object, unpack_value(in));
    set(RuleVariable::operation, unpack_text(in));
    set(RuleVariable::user, unpack_text(in));
    jv groups = jv_array();
    for (auto left = in.take_count(); left > 0; --left) groups = jv_array_append(groups, unpack_text(in).release());
    set(RuleVariable::groups, JqValue(groups));
    set(RuleVariable::namespace_name, unpack_text(in));
    if (in.take<std::uint8_t>() != 0) pod_address_ = in.take<RuleAddress>();
  }

  void read_chain_variables(PackedReader& in) {
    set(RuleVariable::project, unpack_text(in));
    set(RuleVariable::app, unpack_text(in));
    set(RuleVariable::params, unpack_value(in));
    for (auto left = in.take_count(); left > 0; --left) {
      const auto variable = in.take<RuleVariable>();
      set(variable, unpack_value(in));
    }
  }

  RuleResult run(RuleAddress address, bool shares_pod, ReplyOptions options) {
    if (shares_pod && pod_address_) work_out_pod(*std::exchange(pod_address_, std::nullopt));
    set(shared_pod_slot, shares_pod ? JqValue(pod_.copy()) : JqValue());
    jq_state* program = start(address);
    if (program == nullptr) return rule_error("the rule is not loaded");
    RuleResult result = options.want_values != 0 ? take_values(program, options) : take_boolean(program, options);
    // A program that stopped half-way would hold on to this object until its next use.
    if (result.kind == RuleResult::Kind::error) jq_start(program, jv_null(), 0);
    return result;
  }

 private:
  // Null if the program is not loaded.
  jq_state* start(RuleAddress address) {
    const auto found = loaded_programs.find(address.program);
    if (found == loaded_programs.end()) return nullptr;
    set(0, JqValue(jv_number(address.number)));
    jq_start(found->second.get(), slots_.copy(), 0);
    return found->second.get();
  }

  void work_out_pod(RuleAddress address) {
    jq_state* program = start(address);
    if (program == nullptr) return;
    if (JqValue output(jq_next(program)); output.kind() == JV_KIND_ARRAY) pod_ = std::move(output);
    jq_start(program, jv_null(), 0);
  }

  void set(int slot, JqValue value) { slots_ = JqValue(jv_array_set(slots_.release(), slot, value.release())); }
  void set(RuleVariable variable, JqValue value) { set(static_cast<int>(variable) + 2, std::move(value)); }

  JqValue slots_{jv_array()};
  std::optional<RuleAddress> pod_address_;  // until the first rule that wants it
  JqValue pod_;
};

void reply_with(const RuleResult& result) {
  PackedWriter out;
  out.put(result.kind);
  out.put_text(result.text);
  append_reply(out.bytes());
}

void run_chains(PackedReader& in) {
  const auto options = in.take<ReplyOptions>();
  RuleInput input(in);
  std::uint32_t chains_to_skip = 0;
  for (std::uint32_t chains = in.take_count(); chains > 0; --chains) {
    if (in.take<std::uint8_t>() != 0) input.read_chain_variables(in);
    const bool stop_early = in.take<std::uint8_t>() != 0;
    const auto skip_if_holds = in.take<std::uint32_t>();
    const bool skipped = chains_to_skip > 0;
    bool holds = true;
    for (std::uint32_t rules = in.take_count(); rules > 0; --rules) {
      const auto address = in.take<RuleAddress>();
      const bool shares_pod = in.take<std::uint8_t>() != 0;
      const RuleResult result =
          skipped || (stop_early && !holds) ? RuleResult{} : input.run(address, shares_pod, options);
      holds = holds && result.kind == RuleResult::Kind::yes;
      reply_with(result);
    }
    chains_to_skip = skipped ? chains_to_skip - 1 : holds ? skip_if_holds : 0;
  }
}

void handle_jq_message(std::string_view request) {
  PackedReader in(request);
  if (in.take<JqMessage>() == JqMessage::compile) {
    compile_program(in);
  } else {
    run_chains(in);
  }
}

const WorkerRole jq_role("jq", handle_jq_message);

}  // namespace

const WorkerRole& jq_worker_role() {
  return jq_role;
}

}  // namespace projectgate
