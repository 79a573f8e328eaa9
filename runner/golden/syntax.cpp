#include "golden/syntax.h"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <utility>

#include "base/errors.h"
#include "base/strings.h"
#include "text/escapes.h"

namespace cliscript::golden {
namespace {

using TokenKind = Token::Kind;

// Transcript aliases for variables.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kTranscriptAliases{
    {{"[EXE]", "exe"}, {"[ROOT]", "WORK"}, {"[CWD]", "PWD"}}};

// A placeholder ends with the last two of its first run of "}}".
Token read_placeholder(std::string_view text) {
  const std::string_view line = get_first_line(text);
  const std::size_t close = line.find("}}", 2);
  if (close == std::string_view::npos)
    throw InputError(R"(a {{ has no }} on its line; write {{\{\{}} for a plain {{)");
  const std::size_t end = std::min(line.find_first_not_of('}', close), line.size());
  if (end == 4) throw InputError("the placeholder {{}} is empty");
  return {TokenKind::placeholder, line.substr(0, end), line.substr(2, end - 4)};
}

// Brackets that contain neither a wildcard nor a set variable are literal, as in "[OPTIONS]".
std::optional<Token> read_brackets(std::string_view text, const Variables& variables, std::string& storage) {
  const std::size_t close = text.find_first_of("[] \n", 1);
  if (close == std::string_view::npos || text[close] != ']') return std::nullopt;
  const std::string_view word = text.substr(0, close + 1);
  if (word == "[..]") return Token{TokenKind::placeholder, word, kAnyText};
  auto value = word.starts_with("[$") ? variables.get(word.substr(2, close - 2)) : std::nullopt;
  for (const auto& [known, name] : kTranscriptAliases) {
    if (word == known) value = variables.get(name).value_or("");
  }
  if (!value) return std::nullopt;
  storage = std::move(*value);
  return Token{TokenKind::variable, word, storage};
}

[[noreturn]] void throw_unset_variable_error(const parse::Reference& reference) {
  const bool has_name = !reference.name.empty();
  throw InputError(
      std::format("{0} names no variable that is set; write ${0} for the literal text{1}", reference.source,
                  has_name ? std::format(", or ${{{}:-}} if it is optional", reference.name) : ""));
}

// `storage` receives a value that is not in the text itself.
Token read_token(std::string_view text, const Syntax& syntax, const Variables& variables,
                 std::string& storage) {
  if (text.starts_with('\n')) return {TokenKind::newline, text.substr(0, 1), "\n"};
  if (syntax.pattern && text.starts_with("{{")) return read_placeholder(text);
  if (syntax.transcript && text.starts_with('[')) {
    if (const auto token = read_brackets(text, variables, storage)) return *token;
  }
  if (syntax.escaped && text.starts_with('\\')) {
    std::string_view rest = text;
    storage = text::take_golden_escape(rest);
    return {TokenKind::literal, text.substr(0, text.size() - rest.size()), storage};
  }
  if (const auto reference =
          syntax.variables && text.starts_with('$') ? parse::read_reference(text) : std::nullopt) {
    auto value = variables.resolve(*reference);
    if (!value && syntax.requires_set_variables) throw_unset_variable_error(*reference);
    storage = std::move(value).value_or("");
    return {reference->name == "$" ? TokenKind::literal : TokenKind::variable, reference->source, storage};
  }
  const auto may_be_syntax = [](char c) {
    return c == '\n' || c == '{' || c == '[' || c == '\\' || c == '$';
  };
  const std::string_view plain(text.begin(),
                               std::find_if(std::next(text.begin()), text.end(), may_be_syntax));
  return {TokenKind::literal, plain, plain};
}

}  // namespace

void scan_golden(std::string_view text, const Syntax& syntax, const Variables& variables,
                 const std::function<void(const Token&)>& visit) {
  std::string storage;
  for (std::size_t offset = 0; offset < text.size();) {
    try {
      Token token = read_token(text.substr(offset), syntax, variables, storage);
      if (syntax.forward_slashes && token.kind != TokenKind::placeholder)
        token.value = storage = normalize_slashes(syntax, token.value);
      visit(token);
      offset += token.source.size();
    } catch (const InputError& error) {
      throw InputError(
          std::format("line {} of the expected text: {}", get_line_number(text, offset), error.what()));
    }
  }
}

std::string decode_golden(std::string_view text, const Syntax& syntax, const Variables& variables) {
  std::string bytes;
  bytes.reserve(text.size());
  scan_golden(text, syntax, variables, [&bytes](const Token& token) { bytes += token.value; });
  return bytes;
}

std::string encode_literal(std::string_view bytes, const Syntax& syntax) {
  std::string source = syntax.escaped ? text::escape_golden(bytes) : std::string(bytes);
  if (syntax.variables) source = replace_all(source, "$", "$$");
  return syntax.pattern ? replace_all(source, "{{", R"({{\{\{}})") : source;
}

std::string encode_variable(const std::string& name, const Syntax& syntax) {
  if (!syntax.transcript)
    return std::ranges::all_of(name, parse::is_name_character) ? "$" + name : "${" + name + "}";
  for (const auto& [word, known] : kTranscriptAliases) {
    if (name == known) return std::string(word);
  }
  return "[$" + name + "]";
}

std::string convert_syntax(std::string_view source, const Syntax& from, const Syntax& to,
                           const Variables& variables) {
  if (from == to) return std::string(source);
  std::string converted;
  scan_golden(source, from, variables, [&](const Token& token) {
    const bool is_plain = token.kind == TokenKind::literal && token.source == token.value;
    converted += is_plain ? encode_literal(token.value, to) : token.source;
  });
  return converted;
}

std::string normalize_slashes(const Syntax& syntax, std::string_view bytes) {
  std::string text(bytes);
  if (syntax.forward_slashes) std::ranges::replace(text, '\\', '/');
  return text;
}

}  // namespace cliscript::golden
