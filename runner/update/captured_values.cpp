#include "update/captured_values.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "text/diff.h"

namespace cliscript::update {

void ValueIndex::add(const std::string& value, const std::string& label) {
  if (value.empty()) return;
  labels_.emplace(value, label);
  if (!first_bytes_.contains(value.front())) first_bytes_ += value.front();
}

void ValueIndex::remove(const std::string& value, const std::string& label) {
  const auto [begin, end] = labels_.equal_range(value);
  const auto found = std::find_if(begin, end, [&label](const auto& entry) { return entry.second == label; });
  if (found != end) labels_.erase(found);
}

ValueIndex::Found ValueIndex::find_longest_prefix(std::string_view text, const Filter& accepts) const {
  if (text.empty() || !first_bytes_.contains(text.front())) return {};
  // Every value that the text starts with is also a start of the last value that sorts before the text.
  for (auto after = labels_.upper_bound(text); after != labels_.begin(); after = labels_.upper_bound(text)) {
    const std::string& value = std::prev(after)->first;
    const std::size_t shared = text::get_common_prefix_length(value, text);
    for (auto entry = shared == value.size() ? labels_.lower_bound(value) : after; entry != after; ++entry) {
      if (const Found found{shared, entry->second}; accepts(found)) return found;
    }
    text = text.substr(0, std::min(shared, value.size() - 1));
  }
  return {};
}

void CapturedValues::add(const engine::Provenance::Captures& captures, const Variables& variables) {
  for (const auto& [name, origin] : captures) {
    Capture& capture = indexed_[name];
    index_.remove(capture.value, name);
    capture = {origin, variables.get(name).value_or("")};
    if (capture.value.size() >= kDistinctiveLength || varying_names_.contains(name)) {
      index_.add(capture.value, name);
    } else {
      short_values_[name].push_back(capture.value);
    }
  }
}

std::optional<CapturedValues> CapturedValues::find_varying(const CapturedValues& other_run) const {
  CapturedValues result;
  for (const auto& [name, values] : short_values_) {
    const auto other = other_run.short_values_.find(name);
    if (other == other_run.short_values_.end() || other->second != values) result.varying_names_.insert(name);
  }
  return result.varying_names_.empty() ? std::nullopt : std::optional(std::move(result));
}

bool CapturedValues::comes_from(std::string_view name, const engine::OutputId& output) const {
  const auto found = indexed_.find(name);
  if (found == indexed_.end()) return false;
  const engine::OutputId& origin = found->second.origin;
  const auto buffer = output.buffer.lock();
  return buffer ? origin.buffer.lock() == buffer : origin.hash == output.hash;
}

}  // namespace cliscript::update
