// File names with wildcards, for a line's words and for tables.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace cliscript::engine {

// In a glob, a wildcard is one of these bytes, so that a quoted * or one from a variable stays plain text.
constexpr char kAnyText = '\0';
constexpr char kAnyCharacter = '\1';

// Whether one name, which has no separator, matches. Only a dot in the glob matches a leading dot.
bool match_glob(std::string_view glob, std::string_view name);

// Called for each directory entry that a glob visits. It may throw to cancel the expansion.
using EntryCallback = std::function<void()>;

// The paths that match, sorted. A relative glob starts at `directory` and gives relative paths. A component
// of two stars matches any directories, or none, and as the last component files too.
std::vector<std::string> expand_glob(
    std::string_view glob, const std::string& directory, const EntryCallback& on_entry = [] {});

}  // namespace cliscript::engine
