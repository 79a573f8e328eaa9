#include "commands/json.h"
#include <format>
#include "base/strings.h"
#include "commands/rows.h"
#include "text/excerpt.h"

namespace cliscript::commands {
namespace {

void validate_json(const Call& call, const Dialect& /*dialect*/) {
  if (call.has_flag("set") && (call.operands.size() == 3 || call.is_negated() || call.get_flag("set") == ""))
    throw_script_error("-set takes a variable's name, and goes with neither a VALUE nor !");
}

void check_pointer(std::string_view pointer, const Call& /*call*/) { text::Json::validate_pointer(pointer); }

// A negative check would pass whatever the array has.
void reject_invalid_index(const text::Json& document, const std::string& pointer) {
  if (document.has_invalid_index(pointer)) {
    throw_script_error("no array has an item at {}; write an index from 0 up, such as /0: {}", pointer,
                       document.explain_absence(pointer));
  }
  const std::string without_brackets =
      replace_all(replace_all(replace_all(replace_all(pointer, "].", "/"), "/[", "/"), "[", "/"), "]", "");
  for (std::string rewritten : {without_brackets, replace_all(without_brackets, ".", "/")}) {
    if (rewritten.size() > 1 && rewritten.ends_with('/')) rewritten.pop_back();
    if (rewritten == pointer || !document.find(rewritten)) continue;
    const std::string key = pointer.substr(pointer.rfind('/') + 1);
    throw_script_error(
        "a JSON pointer has one / before each key or index; write {} for {}{}", rewritten, pointer,
        key.contains('.') ? std::format(R"(; for a key with a dot, negate the pattern -fixed '"{}"')", key)
                          : "");
  }
}

Outcome check_json(State& state, const Call& call) {
  const std::string& source = call.operands[0];
  const std::string& pointer = call.operands[1];
  const bool has_value = call.operands.size() == 3;
  const auto variable = call.get_flag("set");
  text::Json::validate_pointer(pointer);
  const os::SharedBytes content = state.get_files().open_source(source).load();
  const text::Json document = read_json(state, source, content);
  const auto found = document.find(pointer);
  if (!found && call.is_negated()) reject_invalid_index(document, pointer);
  if (!found)
    return Outcome::fail(std::format("{} has no {}: {}", source, pointer, document.explain_absence(pointer)));
  if (variable) state.capture_variable(std::string(*variable), found->format_text(), content);
  if (has_value) {
    const auto differences = found->find_differences(text::Json::parse_or_string(call.operands[2]), pointer);
    if (!differences.empty()) {
      Outcome outcome = Outcome::fail(std::format("{} differs at {}", source, differences.front()));
      outcome.diagnostic.notes.assign(std::next(differences.begin()), differences.end());
      const std::string& value = call.operands[2];
      if (!found->is_string() || found->format_text() != value) return outcome;
      if (call.is_negated())
        throw_script_error("{0} is read as JSON, but {1} has that text as a string; write '\"{0}\"'", value,
                           pointer);
      outcome.diagnostic.notes.push_back(std::format("hint: for the string, write '\"{}\"'", value));
      return outcome;
    }
  }
  return Outcome::from_check(true, std::format("{} unexpectedly has {}", source, pointer),
                             [value = *found](Diagnostic& diagnostic) {
                               diagnostic.reason += " = " + text::clip_line(value.format_text(), 160);
                             });
}

}  // namespace

text::Json read_json(State& state, const std::string& name, const os::SharedBytes& content) {
  auto& last = state.get_json_cache();
  if (last && (last->first == content || last->first->view() == content->view())) return last->second;
  try {
    last.reset();
    return last.emplace(content, text::Json::parse(content->view())).second;
  } catch (const text::JsonSyntaxError& error) {
    throw Abort(Outcome::create(Outcome::Kind::unavailable,
                                std::format("{} is not valid JSON: {}", name, error.what())));
  }
}

CommandList make_json_commands() {
  return {{.name = "json",
           .flags = {{"set", "VAR"}},
           .operands = {kSource,
                        {"POINTER", Kind::text, Count::one, check_pointer},
                        {"VALUE", Kind::text, Count::optional}},
           .summary = "check that a JSON pointer exists or has a value, or store its value",
           .role = Role::check,
           .run = check_json,
           .validate = validate_json,
           .strict_flags = true}};
}

}  // namespace cliscript::commands
