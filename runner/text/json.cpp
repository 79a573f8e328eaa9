#include "text/json.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "base/errors.h"
#include "base/numbers.h"
#include "base/quoting.h"
#include "base/strings.h"
#include "text/excerpt.h"
#include "text/json_outline.h"
#include "text/utf8.h"

namespace cliscript::text {
namespace {

using Value = nlohmann::json;

constexpr std::size_t kMaxDifferences = 20;
constexpr std::size_t kMaxValueBytes = 160;

bool is_array(std::string_view source) { return source.starts_with('['); }
bool is_object(std::string_view source) { return source.starts_with('{'); }

std::string unquote(std::string_view source) {
  return source.contains("\\") ? Value::parse(source).get<std::string>()
                               : std::string(source.substr(1, source.size() - 2));
}

bool is_number(std::string_view source) { return source.substr(0, 1).find_first_of("-0123456789") == 0; }

// A number's sign and significant digits, and the power of ten that multiplies them. Zero has no digits.
std::pair<std::string, std::int64_t> normalize_number(std::string_view source) {
  const std::string_view mantissa = source.substr(0, source.find_first_of("eE"));
  std::string_view exponent = source.substr(std::min(mantissa.size() + 1, source.size()));
  take_prefix(exponent, "+");
  std::string_view fraction = mantissa;
  std::string digits(take_until(fraction, "."));
  digits += fraction;
  const std::size_t first = digits.find_first_not_of("-0");
  if (first == std::string::npos) return {};
  const std::size_t end = digits.find_last_not_of('0') + 1;
  const std::int64_t power =
      exponent.empty() ? 0 : to_integer<int>(exponent).value_or(std::numeric_limits<int>::min());
  return {(source.starts_with('-') ? "-" : "") + digits.substr(first, end - first),
          power + std::ssize(digits) - static_cast<std::int64_t>(end) - std::ssize(fraction)};
}

std::string describe_pointer(std::string_view pointer) {
  return pointer.empty() ? "the top level" : std::string(pointer);
}

// The values directly in an array or an object. Any other value has none.
class Children {
 public:
  using Member = std::pair<std::string, std::string_view>;

  Children(const JsonOutline& outline, std::string_view parent) {
    if (is_array(parent)) items_ = outline.get_children(parent);
    if (!is_object(parent)) return;
    const auto parts = outline.get_children(parent);
    members_.reserve(parts.size() / 2);
    for (std::size_t index = 0; index < parts.size(); index += 2)
      members_.emplace_back(unquote(parts[index]), parts[index + 1]);
    std::ranges::sort(members_, {}, &Member::first);
    const auto duplicate = std::ranges::adjacent_find(members_, {}, &Member::first);
    if (duplicate == members_.end()) return;
    throw JsonDuplicateKeyError(std::format("duplicate key {} in the JSON object {}",
                                            clip_line(Value(duplicate->first).dump(), kMaxValueBytes),
                                            replace_all(clip_line(parent, kMaxValueBytes), "\n", " ")));
  }

  // get_item() and find_child() return an empty view for an absent value.
  [[nodiscard]] std::string_view get_item(std::size_t index) const {
    return index < items_.size() ? items_[index] : "";
  }
  [[nodiscard]] std::string_view find_child(const std::string& key) const {
    const auto found = std::ranges::lower_bound(members_, key, {}, &Member::first);
    if (found != members_.end() && found->first == key) return found->second;
    const std::size_t index = to_integer<std::size_t>(key).value_or(0);
    return std::to_string(index) == key ? get_item(index) : "";
  }

  [[nodiscard]] std::size_t get_item_count() const { return items_.size(); }
  // Sorted by key.
  [[nodiscard]] const std::vector<Member>& get_members() const { return members_; }

 private:
  std::vector<std::string_view> items_;
  std::vector<Member> members_;
};

// The library's serialization, except that an integer keeps all its digits. Stops after `max_bytes`.
void append_compact(const JsonOutline& outline, std::string_view source, std::size_t max_bytes,
                    std::string& text) {
  if (text.size() > max_bytes) return;
  if (!is_array(source) && !is_object(source)) {
    text += is_integer_literal(source) ? std::string(source) : Value::parse(source).dump();
    return;
  }
  const Children children(outline, source);
  text += source.front();
  for (std::size_t index = 0; index < children.get_item_count(); ++index) {
    append_compact(outline, children.get_item(index), max_bytes, text);
    text += ',';
  }
  for (const auto& [key, value] : children.get_members()) {
    (text += Value(key).dump()) += ':';
    append_compact(outline, value, max_bytes, text);
    text += ',';
  }
  if (text.ends_with(',')) text.pop_back();
  text += source.back();
}

std::string format_excerpt(const JsonOutline& outline, std::string_view source) {
  if (source.empty()) return "nothing";
  std::string text;
  append_compact(outline, source, 2 * kMaxValueBytes, text);
  return clip_line(text, kMaxValueBytes);
}

class Comparison {
 public:
  Comparison(const JsonOutline& expected, const JsonOutline& actual, std::string_view pointer,
             const std::optional<Tolerance>& tolerance)
      : expected_(expected), actual_(actual), pointer_(pointer), tolerance_(tolerance) {}

  std::vector<std::string> run(std::string_view expected, std::string_view actual) {
    compare(expected, actual);
    return std::move(differences_);
  }

 private:
  // For two different texts. An integer is compared exactly, and other numbers as doubles.
  [[nodiscard]] bool are_scalars_equal(std::string_view expected, std::string_view actual) const {
    if (expected.starts_with('"') && actual.starts_with('"')) return unquote(expected) == unquote(actual);
    if (!is_number(expected) || !is_number(actual)) return false;
    if (tolerance_ && tolerance_->allows_literal(expected, actual)) return true;
    if (is_integer_literal(expected) || is_integer_literal(actual))
      return normalize_number(expected) == normalize_number(actual);
    return Value::parse(expected) == Value::parse(actual);
  }

  void compare_child(const std::string& key, std::string_view expected, std::string_view actual) {
    const std::size_t length = pointer_.size();
    (pointer_ += '/') += replace_all(replace_all(key, "~", "~0"), "/", "~1");
    compare(expected, actual);
    pointer_.resize(length);
  }

  void compare_children(const Children& expected, const Children& actual) {
    for (std::size_t index = 0; index < std::max(expected.get_item_count(), actual.get_item_count()); ++index)
      compare_child(std::to_string(index), expected.get_item(index), actual.get_item(index));
    for (const auto& [key, value] : expected.get_members()) compare_child(key, value, actual.find_child(key));
    for (const auto& [key, value] : actual.get_members()) {
      if (expected.find_child(key).empty()) compare_child(key, "", value);
    }
  }

  // An empty view represents an absent value.
  void compare(std::string_view expected, std::string_view actual) {
    if (differences_.size() == kMaxDifferences || expected == actual) return;
    if ((is_object(expected) && is_object(actual)) || (is_array(expected) && is_array(actual))) {
      compare_children({expected_, expected}, {actual_, actual});
    } else if (!are_scalars_equal(expected, actual)) {
      differences_.push_back(
          std::format("{}: expected {}, found {}", clip_line(describe_pointer(pointer_), kMaxValueBytes),
                      format_excerpt(expected_, expected), format_excerpt(actual_, actual)));
    }
  }

  const JsonOutline& expected_;
  const JsonOutline& actual_;
  std::string pointer_;
  std::optional<Tolerance> tolerance_;
  std::vector<std::string> differences_;
};

// The library rejects an integer that overflows a double, so such text is validated with fewer digits.
std::string shorten_integers(std::string_view text) {
  constexpr std::size_t kMaxDigits = 300;
  std::string shortened;
  while (!text.empty()) {
    const std::string_view run =
        text.substr(0, std::max<std::size_t>(text.find_first_not_of("0123456789"), 1));
    text.remove_prefix(run.size());
    shortened += text.substr(0, 1).find_first_of(".eE") == 0 ? run : run.substr(0, kMaxDigits);
  }
  return shortened;
}

bool is_valid_json(std::string_view text) {
  return Value::accept(text) || Value::accept(shorten_integers(text));
}

// accept() builds no tree and gives no message, so invalid text is parsed again for the message.
void validate_json(std::string_view text) {
  try {
    if (!is_valid_json(text)) std::ignore = Value::parse(text);
  } catch (const Value::exception& error) {
    const std::string_view message = error.what();
    const std::string plain = replace_all(message.substr(message.find("] ") + 2), "parse error at ", "");
    throw JsonSyntaxError(
        clip_line(replace_all(plain, "syntax error while parsing value - ", ""), 2 * kMaxValueBytes));
  }
}

}  // namespace

class Json::Document {
 public:
  explicit Document(std::string_view text) : outline(text) {}

  // Each container that a pointer has led through is read only once.
  const Children& get_children(std::string_view parent) {
    return visited_.try_emplace(parent.data(), outline, parent).first->second;
  }

  // Resolves the longest existing prefix of the pointer `rest`, and removes it from `rest`.
  std::string_view resolve_pointer(std::string_view reached, std::string_view& rest) {
    while (!rest.empty()) {
      const std::string_view token = rest.substr(0, rest.find('/', 1));
      const std::string_view next =
          get_children(reached).find_child(replace_all(replace_all(token.substr(1), "~1", "/"), "~0", "~"));
      if (next.empty()) break;
      reached = next;
      rest.remove_prefix(token.size());
    }
    return reached;
  }

  const JsonOutline outline;

 private:
  std::map<const char*, Children> visited_;
};

Json Json::parse(std::string_view text) {
  if (text.empty()) throw JsonSyntaxError("it is empty");
  // The library would take a NUL for the end.
  if (text.contains('\0')) throw JsonSyntaxError("it contains a NUL byte");
  const auto document = std::make_shared<Document>(text);
  validate_json(text);
  return {document, document->outline.get_root()};
}

Json Json::parse_or_string(std::string_view text) {
  if (get_valid_prefix_length(text) < text.size())
    throw InputError("the value is not UTF-8, so no JSON can equal it");
  return parse(is_valid_json(text) ? std::string(text) : Value(std::string(text)).dump());
}

void Json::validate_pointer(std::string_view pointer) {
  const bool bad_tilde = replace_all(replace_all(pointer, "~0", "_"), "~1", "_").contains("~");
  if (bad_tilde || (!pointer.empty() && !pointer.starts_with('/'))) {
    throw InputError(std::format(
        "{} is not a JSON pointer such as /jobs/0/name; ~0 stands for ~ and ~1 for /", quote(pointer)));
  }
}

std::optional<Json> Json::find(std::string_view pointer) const {
  const std::string_view reached = document_->resolve_pointer(source_, pointer);
  if (!pointer.empty()) return std::nullopt;
  return Json(document_, reached);
}

bool Json::has_invalid_index(std::string_view pointer) const {
  const std::string_view reached = document_->resolve_pointer(source_, pointer);
  if (!is_array(reached) || !take_prefix(pointer, "/")) return false;
  const std::string_view token = take_until(pointer, "/");
  const bool is_index = token.find_first_not_of("0123456789") == std::string_view::npos &&
                        (token.size() == 1 || !token.starts_with('0'));
  if (is_index) return false;
  // A word that no item has may be the key of an object that the program prints instead of the array.
  const std::string key = replace_all(replace_all(token, "~1", "/"), "~0", "~");
  return token.find_first_not_of("0123456789+-*:[]") == std::string_view::npos ||
         std::ranges::any_of(document_->outline.get_children(reached), [&](std::string_view item) {
           return !Children(document_->outline, item).find_child(key).empty();
         });
}

std::string Json::explain_absence(std::string_view pointer) const {
  std::string_view rest = pointer;
  const std::string_view reached = document_->resolve_pointer(source_, rest);
  const Children& children = document_->get_children(reached);
  const std::string where = describe_pointer(pointer.substr(0, pointer.size() - rest.size()));
  if (is_array(reached))
    return std::format("{} is an array of {}", where,
                       format_count(children.get_item_count(), "item", "items"));
  if (children.get_members().empty())
    return std::format("{} is {}", where, format_excerpt(document_->outline, reached));
  std::vector<std::string> keys;
  for (const auto& member : children.get_members()) keys.push_back(member.first);
  return std::format("{} has the keys {}", where, clip_line(join(keys, ", "), kMaxValueBytes));
}

std::vector<std::string> Json::find_differences(const Json& expected, std::string_view pointer,
                                                const std::optional<Tolerance>& tolerance) const {
  return Comparison(expected.document_->outline, document_->outline, pointer, tolerance)
      .run(expected.source_, source_);
}

std::string Json::format_text() const {
  if (is_string()) return unquote(source_);
  std::string text;
  append_compact(document_->outline, source_, std::string::npos, text);
  return text;
}

}  // namespace cliscript::text
