// The files of a recorded script. The recorded command runs on these copies, never on the originals.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.h"
#include "text/secrets.h"

namespace cliscript::update {

class RecordedInputs {
 public:
  // Limits for one copied file or directory.
  static constexpr std::size_t kMaxBytes = std::size_t{1} << 20U;
  static constexpr std::size_t kMaxFiles = 100;

  // The modes that a script's umask gives to new entries.
  static constexpr unsigned kFileMode = 0644;
  static constexpr unsigned kDirectoryMode = 0755;

  struct Entry {
    os::FileKind kind = os::FileKind::missing;
    unsigned mode = 0;
    std::string content{};  // A file's bytes, or a link's target.
  };

  explicit RecordedInputs(const text::Secrets& secrets) : secrets_(secrets) {}

  // Copies what the argument names, and returns the argument that names the copy. Throws a script error for
  // something that cannot be copied and that the command could still reach.
  std::string copy_argument(const std::string& argument);
  // Accepts any bytes; those that a section cannot contain are escaped.
  void add_file(const std::string& name, std::string_view content);
  // Reserves a name that no other file has.
  std::string reserve_name(std::string name);

  // The entries as they are before the command runs, by their relative names.
  [[nodiscard]] const std::map<std::string, Entry>& get_entries() const { return entries_; }

  struct Section {
    std::string name;
    std::string content;
  };
  std::vector<Section> sections;
  std::string commands;  // Script lines that turn the sections into exactly those files.

 private:
  // Returns the reason that `path` cannot be copied, or an empty string.
  std::string add_tree(const std::string& path, const std::string& name);
  std::string add_entry(const std::string& path, const std::string& name, const std::string& top);
  // Copies the link at `path`, and the entry `suffix` below its target.
  std::string add_link_and_target(const std::string& path, const std::string& name,
                                  const std::string& suffix);
  void add_link(const std::string& name, const std::string& target);
  void add_directory(const std::string& name);
  void index_entry(const std::string& name, const Entry& entry);
  void copy_embedded_paths(const std::string& argument);
  std::string get_copy_name(const std::string& path);
  // Returns nothing unless `name` is one path, which leads into a directory that exists.
  std::optional<std::string> map_output_path(const std::string& name);

  const text::Secrets& secrets_;
  std::map<std::string, Entry> entries_;
  std::set<std::string> names_;
  std::map<std::string, std::string> external_names_;
};

}  // namespace cliscript::update
