#pragma once

// An in-process client of the language server, shared by the unit tests and the fuzz target.

#include <algorithm>
#include <cstddef>
#include <format>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "commands/table.h"
#include "lsp/framing.h"
#include "lsp/server.h"

namespace cliscript::lsp {

using Json = nlohmann::json;

inline os::Reader make_chunked_reader(std::string_view input, std::size_t max_chunk_size) {
  return [input, max_chunk_size](std::span<char> buffer) mutable {
    const std::size_t count = input.copy(buffer.data(), std::min(buffer.size(), max_chunk_size));
    input.remove_prefix(count);
    return count;
  };
}

// Collects the client's messages, and then runs the server on all of them.
struct ClientSession {
  ClientSession() { options.default_settings.commands = commands::get_command_table(); }

  void send(const Json& message) {
    input += frame_message(message.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  void send_notification(std::string_view method, Json params = Json::object()) {
    send({{"method", method}, {"params", std::move(params)}});
  }
  // The id is the method.
  void send_request(std::string_view method, Json params = Json::object()) {
    send({{"id", method}, {"method", method}, {"params", std::move(params)}});
  }
  void open_document(const std::string& uri, const std::string& text) {
    send_notification("textDocument/didOpen",
                      {{"textDocument", {{"uri", uri}, {"version", 1}, {"text", text}}}});
  }
  void request_feature(std::string_view feature, const std::string& uri, std::size_t line = 0,
                       std::size_t character = 0) {
    send_request(
        std::format("textDocument/{}", feature),
        {{"textDocument", {{"uri", uri}}}, {"position", {{"line", line}, {"character", character}}}});
  }

  // Returns the server's messages.
  std::vector<Json> run_session(std::size_t max_chunk_size = std::string::npos) {
    std::string output;
    was_shut_down = run_server(options, make_chunked_reader(input, max_chunk_size),
                               [&output](std::string_view bytes) { output += bytes; });
    std::vector<Json> messages;
    MessageReader reader(make_chunked_reader(output, output.size()));
    while (const auto body = reader.read_message()) messages.push_back(Json::parse(*body));
    return messages;
  }

  ServerOptions options;
  std::string input;
  bool was_shut_down = false;
};

// Whether each range in `value` ends at or after its start.
inline bool has_ordered_ranges(const Json& value) {
  if (value.contains("start")) {
    const auto get_position = [&value](const char* key) {
      return std::pair<std::size_t, std::size_t>(value.at(key).at("line"), value.at(key).at("character"));
    };
    return get_position("start") <= get_position("end");
  }
  return !value.is_structured() || std::ranges::all_of(value, has_ordered_ranges);
}

// Whether the semantic tokens in `data` are non-empty, sorted and disjoint. A negative delta is a huge
// number.
inline bool has_disjoint_tokens(const std::vector<std::size_t>& data, std::size_t max_delta) {
  for (std::size_t index = 0; index < data.size(); index += 5) {
    const bool overlaps = index > 0 && data[index] == 0 && data[index + 1] < data[index - 3];
    if (overlaps || data[index + 2] == 0 || std::max(data[index], data[index + 1]) > max_delta) return false;
  }
  return true;
}

// Opens `text` and requests every feature. Returns the first invalid message, or an empty string.
inline std::string find_invalid_answer(const std::string& uri, const std::string& text, std::size_t line,
                                       std::size_t character) {
  ClientSession session;
  session.send_request("initialize");
  session.open_document(uri, text);
  for (const char* feature : {"completion", "hover", "definition", "documentSymbol", "semanticTokens/full"})
    session.request_feature(feature, uri, line, character);
  const std::vector<Json> messages = session.run_session();
  for (const auto& message : messages) {
    const bool is_answer =
        message.contains("result") || message.value("method", "") == "textDocument/publishDiagnostics";
    if (!is_answer || !has_ordered_ranges(message)) return message.dump();
  }
  if (messages.size() != 7) return std::format("{} messages instead of 7", messages.size());
  return has_disjoint_tokens(messages.back().at("result").at("data"), text.size()) ? ""
                                                                                   : messages.back().dump();
}

}  // namespace cliscript::lsp
