#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/hooks.h"
#include "engine/provenance.h"
#include "engine/scope.h"
#include "engine/workspace.h"
#include "os/content.h"

namespace cliscript::engine {

// Whether `name` ends in a separator.
bool names_directory(std::string_view name);

// Maps the names in a script to files and streams, and keeps built-in commands inside the workspace.
class FileAccess {
 public:
  // The arguments must outlive this object.
  FileAccess(const Scope& scope, const Workspace& workspace, const FileOverlay& overlay,
             Provenance& provenance)
      : scope_(scope), workspace_(workspace), overlay_(overlay), provenance_(provenance) {}

  // Throws FileError if `name` ends in a separator, but names a file.
  [[nodiscard]] std::string resolve_path(std::string_view name) const;
  // As in testscript, an absolute `name` is not normalized, so ".." may follow a link.
  [[nodiscard]] std::string resolve_readable_path(const std::string& name) const;
  // Throws a script error if a write through `name` would go outside the workspace. The provenance
  // records the write as the script's own.
  [[nodiscard]] std::string resolve_writable_path(const std::string& name,
                                                  WriteKind kind = WriteKind::edit) const;
  // The same for creating, moving or removing the entry itself, which may be a link.
  [[nodiscard]] std::string resolve_entry_path(const std::string& name) const;
  // The same for the target of a redirection, which also must not be one of `inputs`.
  [[nodiscard]] std::string resolve_output_path(const std::string& name, bool appends,
                                                const std::vector<std::string>& inputs) const;

  // The overlay's text, or else the file's content, which is read lazily.
  [[nodiscard]] os::Content open_file(const std::string& name) const;
  // Null unless `name` is stdout, stderr or ttyout. Throws a script error if the last command cannot have
  // written that stream.
  [[nodiscard]] os::SharedBytes get_stream(std::string_view name) const;
  // A SOURCE operand: a stream, or else a file.
  [[nodiscard]] os::Content open_source(const std::string& name) const;

  [[nodiscard]] const FileOverlay& get_overlay() const { return overlay_; }

 private:
  const Scope& scope_;
  const Workspace& workspace_;
  const FileOverlay& overlay_;
  Provenance& provenance_;
};

}  // namespace cliscript::engine
