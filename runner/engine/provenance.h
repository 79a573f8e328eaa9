#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/section_baselines.h"
#include "os/content.h"
#include "parse/document.h"

namespace cliscript::engine {

// Identifies an output without keeping it in memory.
struct OutputId {
  std::weak_ptr<const os::Bytes> buffer{};
  std::size_t hash = 0;
};

// Origin of the files and variables of one run. Recording only stores its arguments; indexing is lazy.
class Provenance {
 public:
  struct Unpacked {
    const parse::Unpack* unpack;
    std::string directory;
    std::vector<const parse::Section*> sections;  // Those of `unpack` that belong to this case.
    std::vector<std::string> real_paths;          // One for each section.
  };
  using Captures = std::map<std::string, OutputId>;

  // `hashes_outputs` sets OutputId::hash, which identifies a file that is read again.
  explicit Provenance(bool hashes_outputs) : hashes_outputs_(hashes_outputs) {}

  // Only for sections of the test's own document.
  void record_unpack(Unpacked unpacked) { unindexed_.push_back(std::move(unpacked)); }
  // The section that was last unpacked to `real_path`, or null.
  const parse::Section* find_section(const std::string& real_path);
  // Whether `content`, read from `real_path`, equals the section that was unpacked there.
  bool is_unchanged_section(const std::string& real_path, const os::Content& content);
  // The latest unpack step to which sections can be added.
  const std::optional<Unpacked>& find_extensible_unpack();
  // Covers the sections of every file that the run unpacks.
  SectionBaselines& get_baselines() { return baselines_; }

  // `output` is what `calls` printed for the stub `name`.
  void record_stub_calls(const std::string& name, const os::SharedBytes& output) {
    stub_calls_ = {name, output};
  }
  // The stub whose calls `output` lists, if any.
  [[nodiscard]] std::optional<std::string> find_stub_name(const os::SharedBytes& output) const {
    return stub_calls_.second.lock() == output ? std::optional(stub_calls_.first) : std::nullopt;
  }

  // `origin` is the output that the value was taken from, or null.
  void record_capture(const std::string& name, const os::SharedBytes& origin);
  Captures take_new_captures() { return std::exchange(captures_, {}); }

 private:
  void index_sections();

  bool hashes_outputs_;
  std::vector<Unpacked> unindexed_;
  std::map<std::string, const parse::Section*> sections_;
  std::optional<Unpacked> extensible_unpack_;
  SectionBaselines baselines_;
  std::pair<std::string, std::weak_ptr<const os::Bytes>> stub_calls_;
  Captures captures_;
  OutputId last_origin_;
};

// Compares the sizes first, so that a large file is not read. False if `text` is nullopt.
bool has_text(const os::Content& content, const std::optional<std::string_view>& text);

}  // namespace cliscript::engine
