#pragma once

#include <string>
#include <string_view>

#include "core/events.h"
#include "report/style.h"

namespace cliscript::report {

// The tags through which ctest passes one script's results on to CDash.
class Dashboard {
 public:
  // Attached files go into a subdirectory of `directory`, since ctest reads them after the runner has ended.
  Dashboard(const std::string& directory, const std::string& script);

  // All text must already be sanitized.
  void set_details(std::string_view line);
  void add_preformatted(std::string_view name, std::string_view text);
  void add_measurement(std::string_view name, std::string_view value);
  void attach_file(const std::string& name, const std::string& file_name, std::string_view content);
  // If both are images, attaches them under the names that CDash's viewer compares. It takes one pair per
  // test.
  void attach_differing_images(const DifferingContents& contents, const Style& style);
  // Attaches `work_directory` as a txtar archive of limited size.
  void attach_work_directory(const std::string& work_directory, const Style& style);

  std::string finish(const os::Usage& usage);

 private:
  void add_tag(std::string_view tag, std::string_view type, std::string_view name, std::string_view value);

  std::string directory_;
  std::string tags_;
  std::size_t attachment_count_ = 0;
  bool has_differing_images_ = false;
};

}  // namespace cliscript::report
