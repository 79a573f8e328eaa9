#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "engine/globs.h"
#include "random_text.h"

namespace cliscript::engine {
namespace {

// Reference implementation: tries every length for each star. `name` must be valid UTF-8.
bool match_glob_naively(std::string_view glob, std::string_view name) {
  if (glob.empty()) return name.empty();
  std::size_t character_length = 1;
  while (character_length < name.size() &&
         (static_cast<unsigned char>(name[character_length]) & 0xC0U) == 0x80U)
    ++character_length;
  if (glob.front() == kAnyText)
    return match_glob_naively(glob.substr(1), name) ||
           (!name.empty() && match_glob_naively(glob, name.substr(character_length)));
  if (name.empty()) return false;
  if (glob.front() == kAnyCharacter) return match_glob_naively(glob.substr(1), name.substr(character_length));
  return glob.front() == name.front() && match_glob_naively(glob.substr(1), name.substr(1));
}

TEST(Glob, AgreesWithNaiveMatcher) {
  RandomText random(22);
  std::size_t match_count = 0;
  for (int round = 0; round < 20000; ++round) {
    const std::string source = random.text({"a", "b", ".", "\u00E9", "\u20AC", "*", "*", "?", "?"}, 5);
    const std::string name = random.text({"a", "b", ".", "\u00E9", "\u20AC"}, 5);
    std::string glob = source;
    std::ranges::replace(glob, '*', kAnyText);
    std::ranges::replace(glob, '?', kAnyCharacter);
    const bool is_hidden = name.starts_with('.') && !glob.starts_with('.');
    const bool expected = !is_hidden && match_glob_naively(glob, name);
    ASSERT_EQ(match_glob(glob, name), expected) << source << " on " << name;
    match_count += expected ? 1 : 0;
  }
  EXPECT_GT(match_count, 1000U);
}

}  // namespace
}  // namespace cliscript::engine
