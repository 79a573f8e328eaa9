#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/hooks.h"

namespace cliscript::update {

// New texts of golden files, which a run reads before any file is written.
class ProposedFiles final : public engine::FileOverlay {
 public:
  void add(const std::string& real_path, std::string_view text) { texts_[real_path] = os::share_bytes(text); }
  [[nodiscard]] os::SharedBytes find_text(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> list_files(const std::string& directory) const override;

 private:
  std::map<std::string, os::SharedBytes> texts_;
};

}  // namespace cliscript::update
