#pragma once

// Portable file operations, built on files.h.

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "os/bytes.h"
#include "os/files.h"

namespace cliscript::os {

// Transfer size for large data; fits in the processor's cache.
constexpr std::size_t kChunkSize = std::size_t{128} << 10U;

// Reads until `buffer` is full or the data ends, and returns the byte count.
std::size_t fill_buffer(const Reader& read, std::span<char> buffer);
// Stops after exceeding `max_bytes`, so that the caller can detect truncation.
Bytes read_all(const Reader& read, std::size_t max_bytes = std::numeric_limits<std::size_t>::max());
Bytes read_file(const std::string& path);
// `mode` applies if the file is new.
void write_file(const std::string& path, std::string_view content, unsigned mode = kNewFileMode);
void append_file(const std::string& path, std::string_view content);
// Calls `on_chunk`, if set, after each chunk.
void copy_all(const Reader& read, const Writer& write, const std::function<void()>& on_chunk = {});
// Copying a file onto itself changes nothing.
void copy_file(const std::string& source, const std::string& destination,
               const std::function<void()>& on_chunk = {});
// Whether both paths resolve to the same existing file.
bool is_same_file(const std::string& a, const std::string& b);

// The temporary file of replace_file(). Its name is fixed, so the next call removes one that a kill has left.
std::string get_staging_path(const std::string& path);
bool is_staging_path(std::string_view path);

void make_directories(const std::string& path);
// The path that a write to the normalized, absolute `path` would modify. Follows dangling symlinks too.
std::string resolve_symlinks(const std::string& path);

// Visits the entries below `directory` in sorted pre-order, without following symlinks. Names are relative
// and use '/'. A directory is entered if `visit` returns true.
using Visitor = std::function<bool(const std::string& name, FileKind kind)>;
void walk_tree(const std::string& directory, const Visitor& visit);

}  // namespace cliscript::os
