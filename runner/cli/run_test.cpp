#include "cli/run_test.h"

#include "debug/failure_inspector.h"
#include "debug/interactive.h"
#include "engine/run_once.h"
#include "update/mismatch_handlers.h"
#include "update/update.h"

namespace cliscript::cli {

Result run_test(const Configuration& configuration, const engine::Script& script,
                const engine::Case& table_case, const report::TestName& name, Observer& log) {
  const engine::Settings& settings = configuration.settings;
  const debug::Options& debug_options = configuration.debug;
  auto update_options = configuration.update;
  if (update_options) update_options->find_test_name = [&] { return configuration.find_test_name(name); };
  update::UpdateAdvisor advisor;
  if (const std::size_t line = debug_options.line.value_or(0); line > 0) {
    return debug::run_to_debugger(debug_options, settings, script, table_case, log,
                                  {.trace = {{script.get_name(), line}}},
                                  update_options ? nullptr : &advisor);
  }
  debug::FailureInspector inspector(debug_options, settings);
  Result result = update_options
                      ? update::run_and_update(*update_options, settings, script, table_case, log, &inspector)
                      : engine::run_once(settings, script, table_case, log,
                                         {.hooks = {.mismatch_handler = &advisor, .debug_hook = &inspector}});
  if (result.verdict < Verdict::failed || os::get_interrupt_count() > 0) return result;
  inspector.log_crash_stack(script, table_case, result, log);
  if (!debug_options.line) return result;
  if (!result.failing_launch)
    throw_script_error("--debug: no program under test ran before the failure; --program names those");
  debug::run_to_debugger(debug_options, settings, script, table_case, log, *result.failing_launch);
  return result;
}

}  // namespace cliscript::cli
