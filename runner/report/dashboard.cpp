#include "report/dashboard.h"

#include <cctype>
#include <cmath>
#include <format>
#include <functional>
#include <optional>

#include "base/numbers.h"
#include "base/strings.h"
#include "os/file_trees.h"
#include "os/paths.h"
#include "parse/txtar.h"
#include "report/style.h"
#include "text/escapes.h"
#include "text/excerpt.h"

namespace cliscript::report {
namespace {

constexpr std::size_t kMaxArchiveBytes = std::size_t{1} << 20U;
constexpr std::size_t kMaxFileBytes = std::size_t{128} << 10U;
constexpr std::size_t kMaxComparedImageBytes = std::size_t{16} << 20U;

// CDash's column is limited to 255 characters, and ctest may add a prefix.
constexpr std::size_t kMaxDetailsBytes = 215;

bool is_number(std::string_view value) {
  return value.find_first_not_of("0123456789+-.eE") == std::string_view::npos &&
         std::isfinite(static_cast<double>(to_real(value).value_or(NAN)));
}

// CDash makes a link only of these schemes.
bool is_url(std::string_view value) {
  return (take_prefix(value, "http://") || take_prefix(value, "https://")) && !value.empty() &&
         value.find_first_of(kBlanks) == std::string_view::npos;
}

// The media type of an image that CDash can decode, by its signature.
std::optional<std::string_view> find_image_type(std::string_view content) {
  if (content.starts_with("\x89PNG\r\n\x1A\n")) return "image/png";
  if (content.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (content.starts_with("GIF87a") || content.starts_with("GIF89a")) return "image/gif";
  return std::nullopt;
}

bool is_comparable_image(const os::Content& content) {
  constexpr std::size_t kSignatureBytes = 8;
  return content.size() <= kMaxComparedImageBytes &&
         find_image_type(content.read_slice(0, kSignatureBytes).view()).has_value();
}

// The listing comes first and names every file, including truncated and omitted ones.
std::string archive_directory(const std::string& directory, const Style& style) {
  std::string listing;
  std::string sections;
  os::walk_tree(directory, [&](const std::string& name, os::FileKind kind) {
    if (listing.size() > kMaxFileBytes) return false;
    const std::string display_name =
        replace_all(text::escape_invisible(style.redact_secrets(name)), "\n", "\\n");
    listing += std::format("# {}{}", display_name, kind == os::FileKind::directory ? "/" : "");
    if (kind == os::FileKind::regular && sections.size() < kMaxArchiveBytes - (2 * kMaxFileBytes)) {
      const os::Bytes bytes = os::read_all(os::open_file(os::join_path(directory, name)), 2 * kMaxFileBytes);
      // Redaction precedes truncation, which could otherwise leave part of a secret.
      const std::string content = style.redact_secrets(bytes.view()).substr(0, kMaxFileBytes);
      const bool has_markers = !parse::parse_archive(content).sections.empty();
      sections += parse::format_section(display_name, has_markers ? parse::quote_section(content) : content);
      listing +=
          std::string(bytes.size() > kMaxFileBytes ? " (truncated)" : "") + (has_markers ? " (quoted)" : "");
    } else if (kind != os::FileKind::directory) {
      listing += " (omitted)";
    }
    listing += '\n';
    return true;
  });
  return listing + sections;
}

}  // namespace

Dashboard::Dashboard(const std::string& directory, const std::string& script)
    : directory_(os::join_path(directory, std::to_string(std::hash<std::string>()(script)))) {}

void Dashboard::add_tag(std::string_view tag, std::string_view type, std::string_view name,
                        std::string_view value) {
  tags_ += std::format("<{0} type=\"{1}\" name=\"{2}\">{3}</{0}>\n", tag, type, text::escape_xml(name),
                       text::escape_xml(value));
}

// ctest does not decode XML entities in this tag.
void Dashboard::set_details(std::string_view line) {
  tags_.insert(0, std::format("<CTestDetails>{}</CTestDetails>\n", text::clip_line(line, kMaxDetailsBytes)));
}

void Dashboard::add_preformatted(std::string_view name, std::string_view text) {
  add_tag("CTestMeasurement", "text/preformatted", name, text);
}

void Dashboard::add_measurement(std::string_view name, std::string_view value) {
  const std::string_view text_type = is_url(value) ? "text/link" : "text/string";
  add_tag("CTestMeasurement", is_number(value) ? "numeric/double" : text_type, name, value);
}

void Dashboard::attach_file(const std::string& name, const std::string& file_name, std::string_view content) {
  // One directory per attachment avoids name collisions.
  const std::string directory = os::join_path(directory_, std::to_string(++attachment_count_));
  std::string safe_name = file_name;
  for (char& c : safe_name)
    c = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '-' ? c : '_';
  // The build directory may be inside the script directory, where discovery would find a .txtar file.
  if (safe_name.ends_with(".txtar")) safe_name += ".txt";
  os::make_directories(directory);
  const std::string path =
      os::join_path(directory, escape_ctest_tags(safe_name) == safe_name ? safe_name : "file");
  os::write_file(path, content);
  add_tag("CTestMeasurementFile", find_image_type(content).value_or("file"), name, path);
}

void Dashboard::attach_differing_images(const DifferingContents& contents, const Style& style) {
  try {
    if (has_differing_images_ || !is_comparable_image(contents.actual) ||
        !is_comparable_image(contents.expected))
      return;
    has_differing_images_ = true;
    attach_file("TestImage", "actual", style.redact_secrets(contents.actual.load()->view()));
    attach_file("ValidImage", "expected", style.redact_secrets(contents.expected.load()->view()));
  } catch (const os::FileError& error) {
    add_measurement("compared images", style.format_line(error.what()));
  }
}

void Dashboard::attach_work_directory(const std::string& work_directory, const Style& style) {
  try {
    attach_file("work directory", "work.txtar", archive_directory(work_directory, style));
  } catch (const os::FileError& error) {
    add_measurement("work directory", style.format_line(error.what()));
  }
}

std::string Dashboard::finish(const os::Usage& usage) {
  add_measurement("CPU time (s)",
                  std::to_string(std::chrono::duration<double>(usage.processor_time).count()));
  add_measurement("Peak memory (MB)", std::to_string(static_cast<double>(usage.peak_bytes) / 1e6));
  return std::move(tags_);
}

}  // namespace cliscript::report
