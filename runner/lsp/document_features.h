#pragma once

// Converts the results of analysis/ to the protocol's JSON.

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "analysis/draft.h"
#include "lsp/positions.h"

namespace cliscript::lsp {

using Json = nlohmann::json;

// The ServerCapabilities of the features below.
Json describe_features();

// The language features of one version of a document. Each method throws Json::exception for invalid
// `params`.
class DocumentFeatures {
 public:
  using Handler = Json (DocumentFeatures::*)(const Json& params);

  // `draft` must outlive this object.
  DocumentFeatures(const analysis::Draft& draft, PositionEncoding encoding)
      : draft_(draft), positions_(draft.get_content(), encoding) {}

  // Returns null if no feature answers the request `method`.
  static Handler find_handler(std::string_view method);
  Json list_diagnostics();

 private:
  Json list_completions(const Json& params);
  Json find_hover(const Json& params);
  Json find_definitions(const Json& params);
  Json list_document_symbols(const Json& params);
  Json list_semantic_tokens(const Json& params);

  [[nodiscard]] std::size_t get_cursor_offset(const Json& params) const;
  Json encode_range(const analysis::ContentRange& range);

  const analysis::Draft& draft_;
  PositionMap positions_;
};

}  // namespace cliscript::lsp
