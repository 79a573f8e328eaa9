#include "os/system.h"
#include "os/windows/win32.h"

namespace cliscript::os {
namespace {

bool is_console(HANDLE stream) {
  DWORD mode = 0;
  return GetConsoleMode(stream, &mode) != FALSE;
}

// WriteConsoleW takes UTF-16, so the user's code page need not change.
bool write_stream(HANDLE stream, std::string_view text) {
  if (!is_console(stream)) return write_all(stream, text);
  const std::wstring wide = widen(text);
  DWORD count = 0;
  for (std::wstring_view rest = wide; !rest.empty(); rest.remove_prefix(count)) {
    if (WriteConsoleW(stream, rest.data(), static_cast<DWORD>(rest.size()), &count, nullptr) == FALSE)
      return false;
  }
  return true;
}

}  // namespace

bool is_stdin_terminal() { return is_console(GetStdHandle(STD_INPUT_HANDLE)); }

// A console interprets escape sequences only after they are enabled.
bool is_stdout_terminal() {
  HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(output, &mode) != FALSE &&
         SetConsoleMode(output, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != FALSE;
}

void discard_terminal_input() { FlushConsoleInputBuffer(GetStdHandle(STD_INPUT_HANDLE)); }

bool write_output(std::string_view text) { return write_stream(GetStdHandle(STD_OUTPUT_HANDLE), text); }
void write_error(std::string_view text) { write_stream(GetStdHandle(STD_ERROR_HANDLE), text); }

}  // namespace cliscript::os
