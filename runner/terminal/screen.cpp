#include "terminal/screen.h"

#include <vterm.h>

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "base/errors.h"
#include "base/numbers.h"
#include "base/quoting.h"
#include "base/strings.h"
#include "terminal/control_sequence.h"
#include "terminal/grid.h"
#include "terminal/output_tokenizer.h"
#include "text/utf8.h"

namespace cliscript::terminal {
namespace {

constexpr int kMinDimension = 2;
constexpr int kMaxDimension = 1000;
constexpr int kFunctionKeyCount = 12;
constexpr int kCellPixelWidth = 8;
constexpr int kCellPixelHeight = 16;

// DEC private modes, as set by CSI ? N h.
constexpr int kApplicationKeysMode = 1;
constexpr int kOriginMode = 6;
constexpr int kAutowrapMode = 7;
constexpr int kVisibleCursorMode = 25;
constexpr int kAlternateScreenMode = 47;
constexpr int kSideMarginsMode = 69;
constexpr int kClearedAlternateScreenMode = 1047;
constexpr int kSavedCursorMode = 1048;
constexpr int kFullScreenMode = 1049;
constexpr int kBracketedPasteMode = 2004;
constexpr std::array kMouseModes{9, 1000, 1001, 1002, 1003};

// The mode under which the state of `mode` is stored. The mouse modes replace each other, and resetting any
// of them ends mouse reporting. The modes of the alternate screen share a state too.
int get_canonical_mode(int mode) {
  if (mode == kClearedAlternateScreenMode || mode == kFullScreenMode) return kAlternateScreenMode;
  return std::ranges::contains(kMouseModes, mode) ? kMouseModes.front() : mode;
}

// Final bytes of the CSI sequences that libvterm executes as they are: movement, erasure, scrolling, tab
// stops and two queries.
constexpr std::string_view kForwardedFunctions = "CDGHIJKLMSTXZ`acdefgjkn";

constexpr auto kNamedKeys = std::to_array<std::pair<std::string_view, VTermKey>>({
    {"Enter", VTERM_KEY_ENTER},
    {"Tab", VTERM_KEY_TAB},
    {"Escape", VTERM_KEY_ESCAPE},
    {"Backspace", VTERM_KEY_BACKSPACE},
    {"Insert", VTERM_KEY_INS},
    {"Delete", VTERM_KEY_DEL},
    {"Up", VTERM_KEY_UP},
    {"Down", VTERM_KEY_DOWN},
    {"Left", VTERM_KEY_LEFT},
    {"Right", VTERM_KEY_RIGHT},
    {"Home", VTERM_KEY_HOME},
    {"End", VTERM_KEY_END},
    {"PageUp", VTERM_KEY_PAGEUP},
    {"PageDown", VTERM_KEY_PAGEDOWN},
});

constexpr auto kModifierPrefixes = std::to_array<std::pair<std::string_view, unsigned>>(
    {{"Shift-", VTERM_MOD_SHIFT}, {"Ctrl-", VTERM_MOD_CTRL}, {"Alt-", VTERM_MOD_ALT}});

// Wide characters, mostly emoji, that some versions of libvterm count as one column. It receives each as an
// unassigned code point kWideCharacterShift higher, in a plane that is wide in every version.
constexpr char32_t kWideCharacterShift = 0x20000;
constexpr auto kRecentWideRanges = std::to_array<std::pair<char32_t, char32_t>>({{0x16FE0, 0x16FE3},
                                                                                 {0x17000, 0x1B2FF},
                                                                                 {0x1F260, 0x1F265},
                                                                                 {0x1F6D5, 0x1F6DF},
                                                                                 {0x1F6F4, 0x1F6FC},
                                                                                 {0x1F7E0, 0x1F7F0},
                                                                                 {0x1F90C, 0x1F93A},
                                                                                 {0x1F93C, 0x1F945},
                                                                                 {0x1F947, 0x1F9FF},
                                                                                 {0x1FA70, 0x1FAFF}});

bool is_recent_wide_character(char32_t code_point) {
  return std::ranges::any_of(kRecentWideRanges, [code_point](const auto& range) {
    return code_point >= range.first && code_point <= range.second;
  });
}

std::string shift_wide_characters(std::string_view valid_text) {
  std::string text(valid_text);
  for (std::size_t offset = 0; (offset = text.find('\xF0', offset)) != std::string::npos; offset += 4) {
    const char32_t code_point = text::decode_first_code_point(valid_text.substr(offset));
    if (is_recent_wide_character(code_point))
      text.replace(offset, 4, text::encode_utf8(code_point + kWideCharacterShift));
  }
  return text;
}

char32_t restore_wide_character(char32_t code_point) {
  const bool is_shifted =
      code_point > kWideCharacterShift && is_recent_wide_character(code_point - kWideCharacterShift);
  return is_shifted ? code_point - kWideCharacterShift : code_point;
}

// Returns 0 if `digits` is not a valid dimension.
int parse_dimension(std::string_view digits) {
  const int dimension = to_integer<int>(digits).value_or(0);
  return dimension >= kMinDimension && dimension <= kMaxDimension ? dimension : 0;
}

VTermKey find_named_key(std::string_view name) {
  for (const auto& [key_name, key] : kNamedKeys) {
    if (name == key_name) return key;
  }
  for (int number = 1; number <= kFunctionKeyCount; ++number) {
    if (name == std::format("F{}", number)) return static_cast<VTermKey>(VTERM_KEY_FUNCTION(number));
  }
  return VTERM_KEY_NONE;
}

// Removes the modifier prefixes from `key`, each at most once and in any order.
unsigned take_modifiers(std::string_view& key) {
  unsigned modifiers = 0;
  for (std::size_t round = 0; round < kModifierPrefixes.size(); ++round) {
    for (const auto& [prefix, modifier] : kModifierPrefixes) {
      if ((modifiers & modifier) == 0 && take_prefix(key, prefix)) modifiers |= modifier;
    }
  }
  return modifiers;
}

// Returns nothing unless `name` is Space or one character, and has an encoding with `modifiers`.
std::optional<std::string> encode_character_key(std::string_view name, unsigned modifiers) {
  constexpr unsigned kControlMask = 0x1F;
  std::string bytes(name == "Space" ? " " : name);
  if (bytes.empty() || text::get_character_length(bytes) != bytes.size()) return std::nullopt;
  if ((modifiers & VTERM_MOD_SHIFT) != 0)
    return bytes == " " ? std::optional(std::format("\x1B[32;{}u", modifiers + 1)) : std::nullopt;
  if ((modifiers & VTERM_MOD_CTRL) != 0) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    if (byte != ' ' && (byte < '@' || byte > 'z' || byte == '`')) return std::nullopt;
    bytes.front() = static_cast<char>(byte & kControlMask);
  }
  return (modifiers & VTERM_MOD_ALT) != 0 ? kEscape + bytes : bytes;
}

std::size_t to_index(int coordinate) { return static_cast<std::size_t>(coordinate); }

}  // namespace

// libvterm's state layer decodes text, moves the cursor and wraps lines. It does not validate its input, and
// its versions differ, so it receives only sequences that are rebuilt from a fixed list. The cells, the
// style, the modes and the saved cursor are kept here.
class Screen::Emulator {
 public:
  Emulator(os::TerminalSize size, std::size_t scrollback_limit) : max_scrollback_bytes_(scrollback_limit) {
    vterm_set_utf8(vterm_.get(), 1);
    vterm_output_set_callback(vterm_.get(), append_response, this);
    vterm_state_reset(state_, 1);
    resize(size);
    callbacks_.putglyph = put_glyph;
    callbacks_.scrollrect = scroll_rectangle;
    callbacks_.erase = erase_rectangle;
    vterm_state_set_callbacks(state_, &callbacks_, this);
  }

  std::string feed(std::string_view output) {
    tokenizer_.tokenize(output, [this](std::string_view token) { execute_token(token); });
    return std::exchange(responses_, "");
  }

  // As xterm does, drops the scrolling region and keeps the cursor's line in view.
  void resize(os::TerminalSize size) {
    const VTermPos cursor = get_cursor();
    const int scroll_count = std::max(cursor.row + 1 - size.rows, 0);
    // While the alternate screen is shown, the primary one's cursor is the saved one.
    int& saved_row = saved_cursors_.front().position.row;
    const int primary_count = is_alternate_ ? std::max(saved_row + 1 - size.rows, 0) : scroll_count;
    saved_row = std::max(saved_row - primary_count, 0);
    scroll_rows(grids_.front(), 0, size_.rows, primary_count);
    scroll_rows(grids_.back(), 0, size_.rows, scroll_count);
    write("\x1B[r\x1B[?6l\x1B[H");
    vterm_set_size(vterm_.get(), size.rows, size.columns);
    size_ = size;
    for (Grid& grid : grids_) {
      grid.resize(to_index(size.rows), Row(to_index(size.columns)));
      for (Row& row : grid) row.resize(to_index(size.columns));
    }
    set_region(1, size.rows);
    move_cursor({.row = cursor.row - scroll_count, .col = cursor.col});
  }

  [[nodiscard]] VTermPos get_cursor() const {
    VTermPos cursor{};
    vterm_state_get_cursorpos(state_, &cursor);
    return cursor;
  }

  [[nodiscard]] std::string format_rows(bool has_styles) const {
    const std::string& scrollback = has_styles ? styled_scrollback_ : scrollback_;
    if (scrollback.size() > max_scrollback_bytes_)
      throw ResourceLimitError("the terminal's scrollback exceeds the --max-output limit");
    std::string text = scrollback;
    for (const Row& row : grids_.at(is_alternate_ ? 1 : 0))
      text += has_styles ? row.format_styles() : row.format_text();
    const std::size_t last_offset = text.find_last_not_of('\n');
    return last_offset == std::string::npos ? "" : text.erase(last_offset + 2);
  }

  [[nodiscard]] std::string format_modes(const os::InputState& input) const {
    std::string text;
    if (is_alternate_) text += "alternate-screen\n";
    if (modes_.contains(kApplicationKeysMode)) text += "application-keys\n";
    if (modes_.contains(kBracketedPasteMode)) text += "bracketed-paste\n";
    if (!modes_.contains(kVisibleCursorMode)) text += "hidden-cursor\n";
    if (modes_.contains(kMouseModes.front())) text += "mouse\n";
    if (!input.terminal_echoes) text += "no-echo\n";
    if (input.terminal_is_raw) text += "raw\n";
    return text;
  }

  std::string encode_named_key(VTermKey key, unsigned modifiers) {
    vterm_keyboard_key(vterm_.get(), key, static_cast<VTermModifier>(modifiers));
    return std::exchange(responses_, "");
  }

 private:
  struct SavedCursor {
    VTermPos position{};
    Style style{};
  };

  void write(std::string_view bytes) const { vterm_input_write(vterm_.get(), bytes.data(), bytes.size()); }
  Grid& get_grid() { return grids_.at(is_alternate_ ? 1 : 0); }
  Row& get_row(int row) { return get_grid().at(to_index(row)); }

  void execute_token(std::string_view token) {
    if (!token.starts_with(kEscape)) {
      write(shift_wide_characters(token));
    } else if (const auto sequence = parse_csi_sequence(token)) {
      execute_csi_sequence(*sequence);
    } else if (token.starts_with("\x1B]")) {
      answer_color_query(token);
    } else if (token == "\0337") {
      save_cursor();
    } else if (token == "\0338") {
      restore_cursor();
    } else if (token == "\033c") {
      reset_terminal();
    } else if ((token.size() == 2 && std::string_view("DEHM=>no").contains(token[1])) ||
               (token.size() == 3 && std::string_view("()*+").contains(token[1]) && token[2] >= '0')) {
      write(token);  // Index, tab stop, keypad and character sets.
    }
  }

  void execute_csi_sequence(const CsiSequence& sequence) {
    const std::string& function = sequence.function;
    const int first = sequence.get_parameter(0, 0);
    if (function == "?h" || function == "?l") {
      for (const auto& parameter : sequence.parameters) set_private_mode(parameter.value, function == "?h");
    } else if (function == "?s") {
      for (const auto& parameter : sequence.parameters) save_private_mode(parameter.value);
    } else if (function == "?r") {
      for (const auto& parameter : sequence.parameters) restore_private_mode(parameter.value);
    } else if (function == "h" || function == "l") {
      for (const auto& parameter : sequence.parameters)
        write(std::format("\x1B[{}{}", parameter.value, function));
    } else if (function == "!p") {
      reset_softly();
    } else if (function == "?J" || function == "?K" || function == "?n" || function == "?$p" ||
               function == ">c") {
      write(std::format("\x1B[{}{}{}", function.front(), first, function.substr(1)));
    } else if (function == "J" && first == 3) {
      scrollback_.clear();
      styled_scrollback_.clear();
    } else if (function.size() == 1) {
      execute_standard_function(function.front(), sequence);
    }
  }

  void execute_standard_function(char function, const CsiSequence& sequence) {
    const int count = sequence.get_parameter(0, 1);
    const VTermPos cursor = get_cursor();
    switch (function) {
      case 'm':
        return apply_graphic_rendition(sequence, style_);
      case 's':
        return save_cursor();
      case 'u':
        return restore_cursor();
      case 'r':
        return set_region(count, std::min(sequence.get_parameter(1, size_.rows), size_.rows));
      case 't':
        return answer_size_query(count);
      case 'b':
        for (int index = 0; index < std::min(count, size_.columns); ++index)
          write(shift_wide_characters(last_character_));
        return;
      // libvterm ignores the next two outside the scrolling region.
      case '@':
        return get_row(cursor.row).insert_cells(to_index(cursor.col), to_index(count), style_.background);
      case 'P':
        return get_row(cursor.row).delete_cells(to_index(cursor.col), to_index(count), style_.background);
      // libvterm does not stop the next four at the scrolling region's margins.
      case 'A':
      case 'F':
        return move_cursor({.row = std::max(cursor.row - count, cursor.row >= top_row_ ? top_row_ : 0),
                            .col = function == 'A' ? cursor.col : 0});
      case 'B':
      case 'E':
        return move_cursor(
            {.row = std::min(cursor.row + count, cursor.row <= bottom_row_ ? bottom_row_ : size_.rows),
             .col = function == 'B' ? cursor.col : 0});
      default:
        if (kForwardedFunctions.contains(function))
          write(std::format("\x1B[{};{}{}", sequence.get_parameter(0, 0), sequence.get_parameter(1, 0),
                            function));
    }
  }

  // The vertical movement is relative, so that origin mode does not offset it.
  void move_cursor(VTermPos position) const {
    const int distance = position.row - get_cursor().row;
    if (distance != 0)
      write(std::format("\x1B[{}{}", std::max(distance, -distance), distance < 0 ? 'A' : 'B'));
    write(std::format("\x1B[{}G", position.col + 1));
  }

  // `top` and `bottom` count from 1.
  void set_region(int top, int bottom) {
    if (top >= bottom) return;
    top_row_ = top - 1;
    bottom_row_ = bottom - 1;
    write(std::format("\x1B[{};{}r\x1B[H", top, bottom));
  }

  void save_cursor() {
    saved_cursors_.at(is_alternate_ ? 1 : 0) = {.position = get_cursor(), .style = style_};
  }

  void restore_cursor() {
    const SavedCursor& saved = saved_cursors_.at(is_alternate_ ? 1 : 0);
    style_ = saved.style;
    move_cursor(saved.position);
  }

  void set_private_mode(int mode, bool is_set) {
    if (mode == kAlternateScreenMode || (mode >= kClearedAlternateScreenMode && mode <= kFullScreenMode))
      return switch_screen(mode, is_set);
    if (mode == kSideMarginsMode) return;
    write(std::format("\x1B[?{}{}", mode, is_set ? 'h' : 'l'));
    mode = get_canonical_mode(mode);
    if (is_set) {
      modes_.insert(mode);
    } else {
      modes_.erase(mode);
    }
  }

  // XTSAVE.
  void save_private_mode(int mode) {
    if (mode == kSavedCursorMode) return save_cursor();
    const int canonical_mode = get_canonical_mode(mode);
    if (canonical_mode == kAlternateScreenMode ? is_alternate_ : modes_.contains(canonical_mode)) {
      saved_modes_.insert(canonical_mode);
    } else {
      saved_modes_.erase(canonical_mode);
    }
  }

  // XTRESTORE. A mode that was never saved gets its initial value.
  void restore_private_mode(int mode) {
    if (mode == kSavedCursorMode) return restore_cursor();
    const int canonical_mode = get_canonical_mode(mode);
    set_private_mode(canonical_mode, saved_modes_.contains(canonical_mode));
  }

  void switch_screen(int mode, bool is_set) {
    const bool saves_cursor = mode >= kSavedCursorMode;
    if (saves_cursor && is_set) save_cursor();
    if (mode == (is_set ? kFullScreenMode : kClearedAlternateScreenMode))
      std::ranges::fill(grids_.back(), Row(to_index(size_.columns)));
    if (mode != kSavedCursorMode) is_alternate_ = is_set;
    if (saves_cursor && !is_set) restore_cursor();
  }

  void reset_softly() {
    write("\x1B[!p");
    style_ = {};
    top_row_ = 0;
    bottom_row_ = size_.rows - 1;
    modes_.erase(kApplicationKeysMode);
    modes_.erase(kOriginMode);
    modes_.insert({kAutowrapMode, kVisibleCursorMode});
  }

  void reset_terminal() {
    reset_softly();
    is_alternate_ = false;
    modes_ = {kAutowrapMode, kVisibleCursorMode};
    saved_cursors_ = {};
    write("\033c");
  }

  void answer_size_query(int query) {
    const auto append = [this](int kind, int height, int width) {
      responses_ += std::format("\x1B[{};{};{}t", kind, height, width);
    };
    if (query == 14) append(4, size_.rows * kCellPixelHeight, size_.columns * kCellPixelWidth);
    if (query == 16) append(6, kCellPixelHeight, kCellPixelWidth);
    if (query == 18 || query == 19) append(query - 10, size_.rows, size_.columns);
  }

  // OSC 10, 11 and 12 query the foreground, the background and the cursor, which are white on black. OSC 4
  // queries palette entries.
  void answer_color_query(std::string_view sequence) {
    const std::string_view terminator = sequence.ends_with('\a') ? "\a" : "\x1B\\";
    if (!sequence.ends_with(terminator)) return;
    std::string_view fields = sequence.substr(2, sequence.size() - 2 - terminator.size());
    const auto take_number = [&fields] { return to_integer<int>(take_until(fields, ";")).value_or(-1); };
    const auto append = [&](const std::string& name, int red, int green, int blue) {
      responses_ += std::format("\x1B]{0};rgb:{1:02x}{1:02x}/{2:02x}{2:02x}/{3:02x}{3:02x}{4}", name, red,
                                green, blue, terminator);
    };
    int command = take_number();
    while (command == 4 && !fields.empty()) {
      const int index = take_number();
      if (take_until(fields, ";") != "?" || index < 0 || index > 255) continue;
      VTermColor color{};
      vterm_state_get_palette_color(state_, index, &color);
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access): libvterm's colour is a union.
      append(std::format("4;{}", index), color.rgb.red, color.rgb.green, color.rgb.blue);
    }
    for (; command >= 10 && command <= 12; ++command) {
      const int level = command == 11 ? 0 : 255;
      if (take_until(fields, ";") == "?") append(std::to_string(command), level, level, level);
    }
  }

  // Moves the rows from `begin` to `end` up by `count`, or down if it is negative.
  void scroll_rows(Grid& grid, int begin, int end, int count) {
    const int distance = std::min(std::max(count, -count), end - begin);
    if (distance == 0) return;
    const auto first_removed = grid.begin() + (count > 0 ? begin : end - distance);
    if (count > 0 && begin == 0 && &grid == &grids_.front() && max_scrollback_bytes_ > 0) {
      for (const Row& row : grid | std::views::take(distance)) {
        if (scrollback_.size() <= max_scrollback_bytes_) scrollback_ += row.format_text();
        if (styled_scrollback_.size() <= max_scrollback_bytes_) styled_scrollback_ += row.format_styles();
      }
    }
    grid.erase(first_removed, first_removed + distance);
    grid.insert(grid.begin() + (count > 0 ? end - distance : begin), to_index(distance),
                Row(to_index(size_.columns), style_.background));
  }

  static void append_response(const char* bytes, std::size_t length, void* self) {
    static_cast<Emulator*>(self)->responses_.append(bytes, length);
  }

  static int put_glyph(VTermGlyphInfo* glyph, VTermPos position, void* self) {
    auto& emulator = *static_cast<Emulator*>(self);
    if (glyph->width <= 0) return 1;  // A combining mark without a base character.
    std::string character;
    for (std::size_t index = 0; index < VTERM_MAX_CHARS_PER_CELL && glyph->chars[index] != 0; ++index)
      character += text::encode_utf8(restore_wide_character(glyph->chars[index]));
    emulator.last_character_ = character;
    emulator.get_row(position.row)
        .put_character(to_index(position.col), std::move(character), glyph->width > 1 ? 2 : 1,
                       emulator.style_);
    return 1;
  }

  // Without side margins, a rectangle has whole rows, or is the rest of one row in insert mode.
  static int scroll_rectangle(VTermRect area, int upward_count, int leftward_count, void* self) {
    auto& emulator = *static_cast<Emulator*>(self);
    emulator.scroll_rows(emulator.get_grid(), area.start_row, area.end_row, upward_count);
    if (leftward_count < 0)
      emulator.get_row(area.start_row).insert_cells(to_index(area.start_col), to_index(-leftward_count), {});
    return 1;
  }

  static int erase_rectangle(VTermRect area, int /*is_selective*/, void* self) {
    auto& emulator = *static_cast<Emulator*>(self);
    for (int row = area.start_row; row < area.end_row; ++row)
      emulator.get_row(row).erase_cells(to_index(area.start_col), to_index(area.end_col),
                                        emulator.style_.background);
    return 1;
  }

  // Created at the maximum size, since libvterm 0.3 leaves the growth of its row table to its own grid.
  std::unique_ptr<VTerm, decltype(&vterm_free)> vterm_{vterm_new(kMaxDimension, kMaxDimension), vterm_free};
  VTermState* state_ = vterm_obtain_state(vterm_.get());
  VTermStateCallbacks callbacks_{};
  OutputTokenizer tokenizer_;
  std::string responses_;

  os::TerminalSize size_;
  // The primary screen's come first, and the alternate screen's second.
  std::array<Grid, 2> grids_;
  std::array<SavedCursor, 2> saved_cursors_{};
  bool is_alternate_ = false;
  int top_row_ = 0;  // The scrolling region, inclusive.
  int bottom_row_ = 0;
  std::set<int> modes_{kAutowrapMode, kVisibleCursorMode};
  std::set<int> saved_modes_ = modes_;
  Style style_;
  std::string last_character_;

  std::size_t max_scrollback_bytes_;
  std::string scrollback_;
  std::string styled_scrollback_;
};

os::TerminalSize parse_size(std::string_view text) {
  std::string_view rest = text;
  const os::TerminalSize size{.columns = parse_dimension(take_until(rest, "x")),
                              .rows = parse_dimension(rest)};
  if (size.columns == 0 || size.rows == 0)
    throw InputError(std::format("{} is not a size such as 80x24, with columns and rows from {} to {}",
                                 quote(text), kMinDimension, kMaxDimension));
  return size;
}

Screen::Screen(os::TerminalSize size, std::size_t scrollback_limit)
    : emulator_(std::make_unique<Emulator>(size, scrollback_limit)) {}
Screen::~Screen() = default;

std::string Screen::feed(std::string_view output) { return emulator_->feed(output); }

void Screen::resize(os::TerminalSize size) { emulator_->resize(size); }

std::string Screen::format_view(View view, const os::InputState& input) const {
  if (view == View::modes) return emulator_->format_modes(input);
  if (view != View::cursor) return emulator_->format_rows(view == View::styles);
  const VTermPos cursor = emulator_->get_cursor();
  return std::format("row {}, column {}\n", cursor.row + 1, cursor.col + 1);
}

std::string Screen::encode_key(std::string_view key) {
  std::string_view name = key;
  const unsigned modifiers = take_modifiers(name);
  if (auto bytes = encode_character_key(name, modifiers)) return *std::move(bytes);
  if (const VTermKey named_key = find_named_key(name); named_key != VTERM_KEY_NONE)
    return emulator_->encode_named_key(named_key, modifiers);
  throw InputError(
      std::format("{} is not a key; write a character, Ctrl-C or Alt-x, or any of Shift- Ctrl- Alt- before "
                  "one of Enter Tab "
                  "Escape Backspace Insert Delete Space Up Down Left Right Home End PageUp PageDown F1..F12",
                  quote(key)));
}

}  // namespace cliscript::terminal
