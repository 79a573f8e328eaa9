#include "core/outcome.h"

#include <format>
#include <new>

#include "base/errors.h"
#include "os/files.h"
#include "os/paths.h"
#include "text/similar.h"

namespace cliscript {
namespace {

using Kind = Outcome::Kind;

std::string suggest_similar_file(const std::string& path) {
  try {
    if (os::get_link_info(path).kind != os::FileKind::missing) return "";
    const std::string name = os::get_base_name(path);
    if (name == "stdout" || name == "stderr") return "; here it names a file (cmp takes the output first)";
    std::vector<std::string> names;
    for (auto& entry : os::list_directory(os::get_parent_path(path))) names.push_back(std::move(entry.name));
    return text::format_suggestion(name, names);
  } catch (const os::FileError&) {
    return "";
  }
}

}  // namespace

Diagnostic& Outcome::explain() {
  if (!explanation) return diagnostic;
  const Outcome explanation_outcome = try_run([this] { std::exchange(explanation, nullptr)(diagnostic); });
  if (!explanation_outcome.has_passed())
    diagnostic.notes.push_back(
        std::format("cannot compute further details: {}", explanation_outcome.diagnostic.reason));
  return diagnostic;
}

Outcome apply_prefix(Outcome outcome, parse::Prefix prefix) {
  if (prefix == parse::Prefix::none) return outcome;
  if (outcome.kind == Kind::failed) return Outcome::pass();
  if (outcome.has_passed() && prefix == parse::Prefix::must_fail) outcome.kind = Kind::failed;
  return outcome;
}

void throw_script_error(std::string reason) {
  throw Abort(Outcome::create(Kind::script_error, std::move(reason)));
}
void throw_fatal(std::string reason) { throw Abort(Outcome::fatal(std::move(reason))); }
void throw_unavailable(std::string reason) {
  throw Abort(Outcome::create(Kind::unavailable, std::move(reason)));
}

Outcome convert_current_exception() {
  try {
    throw;
  } catch (const Abort& abort) {
    return abort.get_outcome();
  } catch (const os::FileError& error) {
    Outcome outcome = Outcome::create(Kind::unavailable, error.what());
    outcome.explanation = [path = error.get_path()](Diagnostic& diagnostic) {
      diagnostic.reason += suggest_similar_file(path);
    };
    return outcome;
  } catch (const InputError& error) {
    return Outcome::create(Kind::script_error, error.what());
  } catch (const std::bad_alloc&) {
    return Outcome::fatal("the runner is out of memory");
  } catch (const std::exception& error) {
    return Outcome::fatal(error.what());
  }
}

}  // namespace cliscript
