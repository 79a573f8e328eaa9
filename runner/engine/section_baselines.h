#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace cliscript::engine {

enum class WriteKind : std::uint8_t {
  edit,     // The result depends on the file's old content.
  replace,  // The old content is discarded.
};

// The content of each section as the script last left it, to detect that a program has changed a golden.
// All paths are absolute and normalized.
class SectionBaselines {
 public:
  void record_section(const std::string& path, std::string_view content);
  void record_directory_section(const std::string& path);
  // A built-in or a redirection is about to write `path`, or the whole tree below it. An edit keeps the
  // baseline of a section that a program has changed, so that the change is still detected.
  void record_script_write(const std::string& path, WriteKind kind);
  // A background job is about to write `path` through a redirection, so it no longer has a baseline,
  // unless a program has changed it already.
  void record_job_write(const std::string& path);
  // Calls `rename`, and gives the unchanged sections and copies in `source` baselines at `destination`.
  void record_move(const std::string& source, const std::string& destination,
                   const std::function<void()>& rename);
  // The script has copied `source` to `destination`, which is read if `source` has sections, is a copy, or
  // is outside the workspace (`is_external`).
  void record_copy(const std::string& source, const std::string& destination, bool is_external);
  // A program is about to get `path` as an argument or as its input.
  void record_input(const std::string& path);
  // Reads the sections that the script has written. It must be called before a program starts.
  void refresh();

  // Whether `path` is a section or has one below it.
  [[nodiscard]] bool has_sections(const std::string& path) const;
  // Describes the first change that a program has made at or below `path`, such as "removed a/b". `name`
  // stands for `path` there. The tree at `ignored_path` does not count.
  [[nodiscard]] std::optional<std::string> find_change(const std::string& path, const std::string& name,
                                                       const std::string& ignored_path) const;
  // Like find_change(), if `path` is the script's copy of a golden. It is a copy of an input instead, which
  // programs may edit, if it is empty, if one has got its original, or if `compared_path` has sections or
  // their copies too. That path is empty for a stream.
  [[nodiscard]] std::optional<std::string> find_copy_change(const std::string& path, const std::string& name,
                                                            const std::string& compared_path) const;
  // Whether `path` is an unchanged copy that the script made of `original`, or a file that the script wrote
  // and that has the baseline content of `original`.
  [[nodiscard]] bool is_script_copy(const std::string& path, const std::string& original) const;

 private:
  struct Fingerprint {
    bool is_directory = false;
    std::uint64_t size = 0;
    std::size_t hash = 0;
    bool operator==(const Fingerprint&) const = default;
  };
  using Sections = std::map<std::string, Fingerprint>;
  struct CopiedEntry {
    std::string original;
    std::optional<Fingerprint> fingerprint;
    bool operator==(const CopiedEntry&) const = default;
  };
  using CopiedEntries = std::map<std::string, CopiedEntry>;

  // The current entries at or below `destination`, each with the corresponding path below `source`.
  static CopiedEntries read_copied_entries(const std::string& source, const std::string& destination);
  // nullopt if `path` is missing, is a special file, or has more than `max_size` bytes.
  static std::optional<Fingerprint> read_fingerprint(const std::string& path, std::uint64_t max_size);
  [[nodiscard]] bool is_written_by_script(const std::string& path) const;

  Sections sections_;                   // By case-normalized path, as are the sets.
  std::set<std::string> stale_paths_;   // Sections that the script has written since refresh().
  std::set<std::string> script_paths_;  // Every path that the script has written.
  CopiedEntries copied_entries_;        // Copies of goldens, as the script made them.
  CopiedEntries copy_baselines_;        // The same copies, as the script last left them.
  std::set<std::string> stale_copies_;  // Those that the script has edited since refresh().
  std::set<std::string> input_paths_;   // Every path that a program may have got.
};

}  // namespace cliscript::engine
