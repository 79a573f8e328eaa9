#include "lsp/server.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/diagnostics.h"
#include "analysis/draft.h"
#include "core/outcome.h"
#include "lsp/document_features.h"
#include "lsp/framing.h"
#include "lsp/positions.h"
#include "lsp/uri.h"

namespace cliscript::lsp {
namespace {

enum class ErrorCode {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  internal_error = -32603,
  server_not_initialized = -32002,
};

struct ProtocolError : std::runtime_error {
  ProtocolError(ErrorCode error_code, const std::string& message)
      : std::runtime_error(message), code(error_code) {}
  ErrorCode code;
};

constexpr int kErrorMessageType = 1;
constexpr int kWarningMessageType = 2;
constexpr int kFullTextSync = 1;

// The names of PositionEncoding, in its order.
constexpr auto kEncodingNames = std::to_array<std::string_view>({"utf-8", "utf-16", "utf-32"});

// Values from the client are never copied as JSON, since copying recurses as deep as they nest.
const std::string& get_string(const Json& object, const char* key) {
  return object.at(key).get_ref<const std::string&>();
}

// The client lists its encodings by preference.
PositionEncoding negotiate_encoding(const Json& params) {
  const Json::json_pointer pointer("/capabilities/general/positionEncodings");
  if (!params.contains(pointer)) return PositionEncoding::utf16;
  for (const auto& name : params.at(pointer)) {
    const auto index = std::ranges::distance(
        kEncodingNames.begin(), std::ranges::find(kEncodingNames, name.get_ref<const std::string&>()));
    if (index < std::ssize(kEncodingNames)) return static_cast<PositionEncoding>(index);
  }
  return PositionEncoding::utf16;
}

class Server {
 public:
  explicit Server(const ServerOptions& options) : options_(options) {}

  // Returns the messages to send.
  std::vector<Json> handle_message(const std::string& body) {
    request_id_ = nullptr;
    is_notification_ = false;
    try {
      dispatch_message(Json::parse(body, nullptr, false));
    } catch (const ProtocolError& error) {
      report_error(error.code, error.what());
    } catch (const Json::exception& error) {
      report_error(ErrorCode::invalid_params, error.what());
    } catch (const std::exception& error) {
      report_error(ErrorCode::internal_error, error.what());
    }
    return std::exchange(outgoing_messages_, {});
  }

  [[nodiscard]] bool has_exited() const { return has_exited_; }
  [[nodiscard]] bool is_shut_down() const { return is_shut_down_; }

 private:
  struct OpenDocument {
    std::string text;
    Json version;  // A number or null.
    bool is_markdown = false;
  };

  void dispatch_message(const Json& message) {
    if (message.is_discarded()) throw ProtocolError(ErrorCode::parse_error, "the message is not valid JSON");
    // The server sends no request, so it expects no response.
    if (message.contains("result") || message.contains("error")) return;
    const bool is_request = message.contains("id");
    if (is_request && (message.at("id").is_string() || message.at("id").is_number()))
      request_id_ = message.at("id");
    if (!message.contains("method") || !message.at("method").is_string() ||
        (is_request && request_id_.is_null()))
      throw ProtocolError(ErrorCode::invalid_request,
                          "a message needs a string as its method, and a number or a string as its id");
    const Json absent_params;
    const Json& params = message.contains("params") ? message.at("params") : absent_params;
    if (is_request) {
      Json result = answer_request(get_string(message, "method"), params);
      outgoing_messages_.push_back({{"id", request_id_}, {"result", std::move(result)}});
    } else {
      is_notification_ = true;
      handle_notification(get_string(message, "method"), params);
    }
  }

  Json answer_request(const std::string& method, const Json& params) {
    if (is_shut_down_) throw ProtocolError(ErrorCode::invalid_request, "the server is shut down");
    if (method == "initialize") return initialize_session(params);
    if (!is_initialized_)
      throw ProtocolError(ErrorCode::server_not_initialized, "the first request must be initialize");
    if (method == "shutdown") {
      is_shut_down_ = true;
      return nullptr;
    }
    const DocumentFeatures::Handler handler = DocumentFeatures::find_handler(method);
    if (handler == nullptr)
      throw ProtocolError(ErrorCode::method_not_found, std::format("unknown method {}", method));
    Json result;
    analyze_document(get_string(params.at("textDocument"), "uri"), [&](DocumentFeatures& features) {
      result = (features.*handler)(params);
      return false;
    });
    return result;
  }

  Json initialize_session(const Json& params) {
    if (is_initialized_) throw ProtocolError(ErrorCode::invalid_request, "the server is already initialized");
    encoding_ = negotiate_encoding(params);
    is_initialized_ = true;
    Json capabilities = describe_features();
    capabilities["positionEncoding"] = kEncodingNames.at(static_cast<std::size_t>(encoding_));
    capabilities["textDocumentSync"] = {{"openClose", true}, {"change", kFullTextSync}, {"save", true}};
    return {{"capabilities", std::move(capabilities)},
            {"serverInfo", {{"name", "cliscript"}, {"version", CLISCRIPT_VERSION}}}};
  }

  void handle_notification(const std::string& method, const Json& params) {
    has_exited_ = method == "exit";
    if (!is_initialized_ || is_shut_down_) return;
    if (method == "textDocument/didOpen") {
      update_document(params.at("textDocument"), get_string(params.at("textDocument"), "text"));
    } else if (method == "textDocument/didChange") {
      for (const auto& change : params.at("contentChanges")) {
        if (change.contains("range"))
          throw ProtocolError(ErrorCode::invalid_params, "a change must have the whole text, not a range");
        update_document(params.at("textDocument"), get_string(change, "text"));
      }
    } else if (method == "textDocument/didClose") {
      const std::string& uri = get_string(params.at("textDocument"), "uri");
      documents_.erase(uri);
      send_notification("textDocument/publishDiagnostics", {{"uri", uri}, {"diagnostics", Json::array()}});
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      // The file may be a setup, a table or a command file of any other document.
      for (const auto& [uri, document] : documents_) publish_diagnostics(uri);
    }
  }

  void update_document(const Json& item, const std::string& text) {
    const std::string& uri = get_string(item, "uri");
    const bool has_version = item.contains("version") && item.at("version").is_number();
    OpenDocument& document = documents_[uri];
    document.text = text;
    document.version = has_version ? item.at("version") : Json();
    if (item.contains("languageId")) document.is_markdown = item.at("languageId") == "markdown";
    publish_diagnostics(uri);
  }

  void publish_diagnostics(const std::string& uri) {
    Json params{{"uri", uri}, {"diagnostics", Json::array()}};
    std::set<Json> distinct_diagnostics;
    analyze_document(uri, [&](DocumentFeatures& features) {
      for (const auto& diagnostic : features.list_diagnostics()) {
        if (distinct_diagnostics.insert(diagnostic).second) params["diagnostics"].push_back(diagnostic);
      }
      return true;
    });
    if (const Json& version = documents_.at(uri).version; !version.is_null()) params["version"] = version;
    send_notification("textDocument/publishDiagnostics", std::move(params));
  }

  // Visits the document with the settings of each of its CMake calls, until `visit` returns false. Nothing is
  // cached between messages, so the result always reflects the files on disk.
  void analyze_document(const std::string& uri, const std::function<bool(DocumentFeatures&)>& visit) {
    const auto entry = documents_.find(uri);
    if (entry == documents_.end())
      throw ProtocolError(ErrorCode::invalid_params, std::format("the document {} is not open", uri));
    const OpenDocument& document = entry->second;
    const std::optional<std::string> path = parse_file_uri(uri);
    std::vector<engine::Settings> call_settings;
    const Outcome lookup = try_run([&] {
      if (path && options_.find_settings) call_settings = options_.find_settings(*path);
    });
    const auto coverage =
        call_settings.empty() ? analysis::SettingsCoverage::partial : analysis::SettingsCoverage::complete;
    if (call_settings.empty()) call_settings.push_back(options_.default_settings);
    for (const auto& settings : call_settings) {
      const analysis::Draft draft(settings, coverage,
                                  path.value_or(document.is_markdown ? "untitled.md" : "untitled"),
                                  document.text);
      if (!lookup.has_passed() && !analysis::is_ordinary_markdown(draft))
        show_warning_once(lookup.diagnostic);
      DocumentFeatures features(draft, encoding_);
      if (!visit(features)) return;
    }
  }

  void show_warning_once(const Diagnostic& diagnostic) {
    std::string message = "cliscript: ";
    for (const auto& location : diagnostic.trace)
      message += std::format("{}:{}: ", location.file, location.line);
    message += diagnostic.reason;
    if (shown_warnings_.insert(message).second)
      send_notification("window/showMessage", {{"type", kWarningMessageType}, {"message", message}});
  }

  void report_error(ErrorCode code, std::string_view message) {
    if (is_notification_)
      return send_notification("window/logMessage", {{"type", kErrorMessageType}, {"message", message}});
    outgoing_messages_.push_back(
        {{"id", request_id_}, {"error", {{"code", std::to_underlying(code)}, {"message", message}}}});
  }

  void send_notification(std::string_view method, Json params) {
    outgoing_messages_.push_back({{"method", method}, {"params", std::move(params)}});
  }

  const ServerOptions& options_;
  PositionEncoding encoding_ = PositionEncoding::utf16;
  bool is_initialized_ = false;
  bool is_shut_down_ = false;
  bool has_exited_ = false;
  std::map<std::string, OpenDocument> documents_;  // By URI.
  std::set<std::string> shown_warnings_;

  // The state of the current message.
  Json request_id_;  // Null unless it is a request with a valid id.
  bool is_notification_ = false;
  std::vector<Json> outgoing_messages_;
};

}  // namespace

bool run_server(const ServerOptions& options, const os::Reader& read, const os::Writer& write) {
  MessageReader reader(read);
  Server server(options);
  while (!server.has_exited()) {
    const auto body = reader.read_message();
    if (!body) break;
    for (auto& message : server.handle_message(*body)) {
      message["jsonrpc"] = "2.0";
      // A diagnostic may quote a path or a file that is not UTF-8.
      write(frame_message(message.dump(-1, ' ', false, Json::error_handler_t::replace)));
    }
  }
  return server.is_shut_down();
}

}  // namespace cliscript::lsp
