#include "lsp/document_features.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "analysis/completion.h"
#include "analysis/diagnostics.h"
#include "analysis/highlighting.h"
#include "analysis/navigation.h"
#include "lsp/uri.h"

namespace cliscript::lsp {
namespace {

// The SemanticTokenTypes for analysis::Token::Kind, in its order.
constexpr auto kTokenTypes =
    std::to_array<std::string_view>({"comment", "macro", "operator", "keyword", "function", "parameter",
                                     "variable", "string", "regexp", "namespace"});
static_assert(kTokenTypes.size() == std::to_underlying(analysis::Token::Kind::section) + 1);

// The CompletionItemKinds Keyword, Function, Property, Constant, Variable and File, for Candidate::Kind.
constexpr std::array kCompletionItemKinds{14, 3, 10, 21, 6, 17};
static_assert(kCompletionItemKinds.size() == std::to_underlying(analysis::Candidate::Kind::section) + 1);

// The SymbolKinds Namespace, Function and File, for OutlineEntry::Kind.
constexpr std::array kSymbolKinds{3, 12, 1};
static_assert(kSymbolKinds.size() == std::to_underlying(analysis::OutlineEntry::Kind::section) + 1);

constexpr int kErrorSeverity = 1;

// Assignments are several times faster than nlohmann-json's initializer lists.
Json encode_position(const Position& position) {
  Json encoded;
  encoded["line"] = position.line;
  encoded["character"] = position.character;
  return encoded;
}

Json encode_positions(const Position& start, const Position& end) {
  Json encoded;
  encoded["start"] = encode_position(start);
  encoded["end"] = encode_position(end);
  return encoded;
}

}  // namespace

Json describe_features() {
  const Json legend{{"tokenTypes", kTokenTypes}, {"tokenModifiers", Json::array()}};
  return {{"completionProvider", {{"triggerCharacters", Json::array({"-", "[", "$", "{"})}}},
          {"hoverProvider", true},
          {"definitionProvider", true},
          {"documentSymbolProvider", true},
          {"semanticTokensProvider", {{"legend", legend}, {"full", true}}}};
}

DocumentFeatures::Handler DocumentFeatures::find_handler(std::string_view method) {
  if (method == "textDocument/completion") return &DocumentFeatures::list_completions;
  if (method == "textDocument/hover") return &DocumentFeatures::find_hover;
  if (method == "textDocument/definition") return &DocumentFeatures::find_definitions;
  if (method == "textDocument/documentSymbol") return &DocumentFeatures::list_document_symbols;
  if (method == "textDocument/semanticTokens/full") return &DocumentFeatures::list_semantic_tokens;
  return nullptr;
}

Json DocumentFeatures::list_diagnostics() {
  Json diagnostics = Json::array();
  for (const auto& [range, message] : analysis::list_errors(draft_)) {
    diagnostics.push_back({{"range", encode_range(range)},
                           {"severity", kErrorSeverity},
                           {"source", "cliscript"},
                           {"message", message}});
  }
  return diagnostics;
}

Json DocumentFeatures::list_completions(const Json& params) {
  const auto [range, candidates] = analysis::complete_word(draft_, get_cursor_offset(params));
  const Json replaced_range = encode_range(range);
  Json items = Json::array();
  for (const auto& [kind, text, detail] : candidates) {
    items.push_back({{"label", text},
                     {"kind", kCompletionItemKinds.at(static_cast<std::size_t>(kind))},
                     {"detail", detail},
                     {"textEdit", {{"range", replaced_range}, {"newText", text}}}});
  }
  return items;
}

// Plain text needs no escaping, and every client supports it.
Json DocumentFeatures::find_hover(const Json& params) {
  const auto hover = analysis::find_hover(draft_, get_cursor_offset(params));
  if (!hover) return nullptr;
  return {{"contents", {{"kind", "plaintext"}, {"value", hover->text}}},
          {"range", encode_range(hover->range)}};
}

Json DocumentFeatures::find_definitions(const Json& params) {
  Json locations = Json::array();
  for (const auto& [path, range, line_number] :
       analysis::find_definitions(draft_, get_cursor_offset(params))) {
    if (path.empty()) {
      locations.push_back({{"uri", params.at("textDocument").at("uri")}, {"range", encode_range(range)}});
    } else {
      const Position start{.line = line_number - 1};
      locations.push_back({{"uri", format_file_uri(path)}, {"range", encode_positions(start, start)}});
    }
  }
  return locations;
}

Json DocumentFeatures::list_document_symbols(const Json& /*params*/) {
  Json symbols = Json::array();
  for (const auto& [kind, name, range, name_range] : analysis::list_outline(draft_)) {
    symbols.push_back({{"name", name},
                       {"kind", kSymbolKinds.at(static_cast<std::size_t>(kind))},
                       {"range", encode_range(range)},
                       {"selectionRange", encode_range(name_range)}});
  }
  return symbols;
}

// Each token is five numbers, with its position relative to the previous token's.
Json DocumentFeatures::list_semantic_tokens(const Json& /*params*/) {
  std::vector<std::size_t> data;
  Position previous;
  for (const auto& [kind, range] : analysis::list_tokens(draft_)) {
    // Not every client supports a token that spans lines.
    const std::string_view text = draft_.get_text(range);
    const std::size_t length = std::min(text.find_first_of("\r\n"), text.size());
    if (length == 0) continue;
    const Position start = positions_.get_position(range.begin);
    const Position end = positions_.get_position(range.begin + length);
    data.insert(data.end(), {start.line - previous.line,
                             start.character - (start.line == previous.line ? previous.character : 0),
                             end.character - start.character, static_cast<std::size_t>(kind), 0});
    previous = start;
  }
  return {{"data", data}};
}

std::size_t DocumentFeatures::get_cursor_offset(const Json& params) const {
  const Json& position = params.at("position");
  // Converting a floating-point number that is out of range would be undefined.
  const auto get_index = [&position](const char* key) {
    return static_cast<std::size_t>(position.at(key).get_ref<const Json::number_unsigned_t&>());
  };
  return positions_.get_offset({.line = get_index("line"), .character = get_index("character")});
}

Json DocumentFeatures::encode_range(const analysis::ContentRange& range) {
  const Position start = positions_.get_position(range.begin);
  return encode_positions(start, positions_.get_position(range.end));
}

}  // namespace cliscript::lsp
