#pragma once

#include <span>
#include <string>
#include <string_view>

namespace cliscript {

// The target system and processor, in Go's names.
struct Platform {
  // Accepts the names of CMake and of uname.
  static Platform from_names(std::string_view system, std::string_view processor);
  static Platform get_host();
  bool operator==(const Platform&) const = default;

  [[nodiscard]] bool is_windows() const { return system == "windows"; }
  [[nodiscard]] bool is_unix() const;

  // Windows programs that a runner on another system starts run under Wine.
  [[nodiscard]] bool needs_wine() const { return is_windows() && !get_host().is_windows(); }

  std::string system;
  std::string processor;
};

std::span<const std::string_view> get_known_systems();
std::span<const std::string_view> get_known_processors();

}  // namespace cliscript
