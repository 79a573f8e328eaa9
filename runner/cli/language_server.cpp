#include "cli/language_server.h"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "cli/build_directory.h"
#include "cli/configuration.h"
#include "core/outcome.h"
#include "lsp/server.h"
#include "os/files.h"
#include "os/process.h"
#include "os/system.h"

namespace cliscript::cli {

int run_language_server(const Options& options) {
  if (!options.operands.empty()) throw_script_error("--lsp takes no script; the editor sends each one");
  lsp::ServerOptions server_options{.default_settings = make_configuration(options).settings};
  if (const auto build_directory = options.get_last("build-dir")) {
    server_options.find_settings =
        [directory = *build_directory, config = options.get_last("config").value_or("")](
            const std::string& path) { return find_script_settings(directory, config, path); };
  }
  // A signal such as TERM interrupts a pending read. One that arrives between reads is only counted.
  const auto read = [read_input = os::open_stream("-")](std::span<char> buffer) {
    return os::get_interrupt_count() > 0 ? std::size_t{0} : read_input(buffer);
  };
  const auto write = [](std::string_view bytes) {
    if (!os::write_output(bytes)) throw_fatal("--lsp: cannot write to standard output");
  };
  return lsp::run_server(server_options, read, write) ? 0 : 1;
}

}  // namespace cliscript::cli
