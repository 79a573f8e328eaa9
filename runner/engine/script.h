#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/events.h"
#include "engine/tables.h"
#include "parse/document.h"

namespace cliscript::engine {

// The path and the parsed content of a script.
class Script {
 public:
  static constexpr std::size_t kMaxSize = std::size_t{256} << 20U;

  // The path "-" is standard input. Both throw Abort with a script error that names the file and line.
  static std::shared_ptr<const Script> load(const std::string& path);
  Script(std::string path, std::string text);

  [[nodiscard]] const std::string& get_path() const { return path_; }
  [[nodiscard]] bool is_standard_input() const { return path_ == "-"; }
  // The name in reports.
  static std::string get_display_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }
  [[nodiscard]] std::string get_name() const { return get_display_name(path_); }
  // The value of $SCRIPT_DIR.
  [[nodiscard]] std::string get_directory() const;
  [[nodiscard]] const parse::Document& get_document() const { return *document_; }
  [[nodiscard]] const parse::Directives& get_directives() const { return document_->directives; }
  [[nodiscard]] const Tables& get_tables() const { return *tables_; }

 private:
  std::string path_;
  std::unique_ptr<const parse::Document> document_;
  std::unique_ptr<const Tables> tables_;
};

// Throws Abort with a script error at `location`.
[[noreturn]] void throw_located_error(Location location, std::string reason);

}  // namespace cliscript::engine
