#include "os/confinement.h"
#include "os/process.h"

namespace cliscript::os {

bool is_confinement_supported() { return false; }
std::vector<std::string> get_system_writable_paths() { return {}; }
std::string get_wine_server_directory() { return ""; }

void confine_this_process(std::span<const std::string> writable_paths) {
  Confinement::create(writable_paths);
}

std::unique_ptr<Confinement> Confinement::create(std::span<const std::string> /*writable_paths*/) {
  throw ProcessError("confinement is not supported on this system");
}

}  // namespace cliscript::os
