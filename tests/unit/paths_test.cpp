// Compares the lexical path functions with std::filesystem::path.

#include "os/paths.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "os/system.h"

namespace cliscript::os {
namespace {

class PathDifferential : public testing::Test {
 protected:
  using Path = std::filesystem::path;

  static Path to_path(const std::string& text) { return std::u8string(text.begin(), text.end()); }

  static std::string to_string(const Path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
  }

  // Unlike lexically_normal(), make_absolute() leaves no trailing separator.
  static std::string normalize(const Path& path) {
    const Path normal = path.lexically_normal();
    return to_string(normal.has_filename() ? normal : normal.parent_path());
  }

  std::string generate_relative_path() {
    const std::vector<std::string> components{"a", "ab", "b c", ".a", "é", ".", ".."};
    std::string path = components[random_() % components.size()];
    while (random_() % 3 != 0)
      path += (random_() % 5 == 0 ? "//" : "/") + components[random_() % components.size()];
    return random_() % 5 == 0 ? path + '/' : path;
  }

  std::string generate_normalized_path() { return normalize(root_ / to_path(generate_relative_path())); }

 private:
  std::mt19937 random_{1};
  Path root_ = to_path(get_current_directory()).root_path();
};

TEST_F(PathDifferential, JoinAndMakeAbsolute) {
  for (int round = 0; round < 1000; ++round) {
    const std::string directory = generate_normalized_path();
    const std::string relative = generate_relative_path();
    const Path expected = to_path(directory) / to_path(relative);
    ASSERT_EQ(join_path(directory, relative), to_string(expected));
    ASSERT_EQ(make_absolute(directory, relative), normalize(expected)) << expected;
    ASSERT_EQ(make_absolute(generate_normalized_path(), to_string(expected)), normalize(expected))
        << expected;
  }
}

TEST_F(PathDifferential, ParentPathAndBaseName) {
  for (int round = 0; round < 1000; ++round) {
    const std::string path = generate_normalized_path();
    ASSERT_EQ(get_parent_path(path), to_string(to_path(path).parent_path())) << path;
    ASSERT_EQ(get_base_name(path), to_string(to_path(path).filename())) << path;
  }
}

TEST_F(PathDifferential, IsWithin) {
  for (int round = 0; round < 1000; ++round) {
    const std::string directory = generate_normalized_path();
    const std::string path = generate_normalized_path();
    const bool expected = *to_path(path).lexically_relative(to_path(directory)).begin() != "..";
    ASSERT_EQ(is_within(directory, path), expected) << directory << ", " << path;
  }
}

}  // namespace
}  // namespace cliscript::os
