#pragma once

// Finding the values of variables in output, so that an update can write their names instead.

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/variables.h"
#include "engine/provenance.h"

namespace cliscript::update {

// A shorter value occurs in output by chance.
constexpr std::size_t kDistinctiveLength = 4;

// Maps values to labels. A lookup takes logarithmic time.
class ValueIndex {
 public:
  struct Found {
    std::size_t length = 0;  // 0 if there is none.
    std::string_view label{};
  };
  using Filter = std::function<bool(const Found&)>;

  // Ignores an empty value. Of several labels for one value, the first that the filter accepts is found.
  void add(const std::string& value, const std::string& label);
  void remove(const std::string& value, const std::string& label);
  // The longest value that `text` starts with.
  [[nodiscard]] Found find_longest_prefix(std::string_view text, const Filter& accepts) const;

 private:
  std::multimap<std::string, std::string, std::less<>> labels_;
  std::string first_bytes_;
};

// The variables that a script has taken from output, and whose values may differ from run to run.
class CapturedValues {
 public:
  // Indexes `captures` by their current values in `variables`. A value below kDistinctiveLength is skipped,
  // unless its variable is known to vary.
  void add(const engine::Provenance::Captures& captures, const Variables& variables);
  [[nodiscard]] bool has_short_values() const { return !short_values_.empty(); }
  // An empty set for another run, in which the variables with other short values in `other_run` are known to
  // vary. Nullopt if there are none.
  [[nodiscard]] std::optional<CapturedValues> find_varying(const CapturedValues& other_run) const;
  [[nodiscard]] const ValueIndex& get_index() const { return index_; }
  // `output` has either its buffer or its hash.
  [[nodiscard]] bool comes_from(std::string_view name, const engine::OutputId& output) const;

 private:
  struct Capture {
    engine::OutputId origin;
    std::string value{};
  };

  std::map<std::string, Capture, std::less<>> indexed_;
  ValueIndex index_;
  std::map<std::string, std::vector<std::string>> short_values_;  // By name, in order.
  std::set<std::string> varying_names_;
};

}  // namespace cliscript::update
