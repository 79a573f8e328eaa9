#include "text/pcre.h"

#include <pcre2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <format>
#include <span>
#include <string>
#include <vector>

#include "base/errors.h"
#include "base/quoting.h"
#include "base/strings.h"
#include "text/excerpt.h"

namespace cliscript::text {
namespace {

constexpr std::uint32_t kGoOptions =
    PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX | PCRE2_NO_AUTO_POSSESS | PCRE2_DUPNAMES | PCRE2_NEVER_BACKSLASH_C;

template <auto Free>
struct FreeWith {
  void operator()(auto* handle) const { Free(handle); }
};
template <typename Handle, auto Free>
using Owned = std::unique_ptr<Handle, FreeWith<Free>>;
using Code = Owned<pcre2_code, pcre2_code_free>;

PCRE2_SPTR to_code_units(std::string_view text) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): PCRE2 requires unsigned bytes, and never
  // null.
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

Code compile(std::string_view pattern, std::uint32_t options) {
  const Owned<pcre2_compile_context, pcre2_compile_context_free> context(
      pcre2_compile_context_create(nullptr));
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_LF);
  int error = 0;
  PCRE2_SIZE offset = 0;
  Code code(pcre2_compile(to_code_units(pattern), pattern.size(), options, &error, &offset, context.get()));
  if (code) return code;
  // Callouts make a pattern four times larger. One that long is mostly literal, and does without them.
  if (error == PCRE2_ERROR_PATTERN_TOO_LARGE && (options & PCRE2_AUTO_CALLOUT) != 0) {
    return compile(pattern, options & ~PCRE2_AUTO_CALLOUT);
  }
  std::array<PCRE2_UCHAR, 256> message{};
  const int length = std::max(pcre2_get_error_message(error, message.data(), message.size()), 0);
  throw InputError(std::format("bad pattern {}: {} at offset {}", quote(clip_line(pattern, 120, offset)),
                               std::string(message.begin(), std::next(message.begin(), length)), offset));
}

// An exception must not cross PCRE2's frames.
struct CalloutState {
  const Pcre::Callout& callout;
  std::exception_ptr thrown;

  static int call(pcre2_callout_block* block, void* self) {
    auto& state = *static_cast<CalloutState*>(self);
    try {
      if (state.callout(block->current_position)) return 0;
    } catch (...) {
      state.thrown = std::current_exception();
    }
    return PCRE2_ERROR_CALLOUT;
  }
};

std::uint32_t clamp_to_uint32(std::size_t limit) {
  return static_cast<std::uint32_t>(std::min<std::size_t>(limit, ~0U));
}

}  // namespace

struct Pcre::Handles {
  Code code;
  Owned<pcre2_match_data, pcre2_match_data_free> data{};
  Owned<pcre2_match_context, pcre2_match_context_free> context{pcre2_match_context_create(nullptr)};
  Owned<pcre2_jit_stack, pcre2_jit_stack_free> stack{};
  std::vector<int> workspace{};
};

Pcre::Pcre(std::string_view pattern, Mode mode, bool optimizes_start, Encoding encoding)
    : handles_(std::make_unique<Handles>()), mode_(mode) {
  const bool has_callouts = mode == Mode::interpreted || mode == Mode::jit;
  handles_->code = compile(pattern, kGoOptions | (encoding == Encoding::utf8 ? PCRE2_UTF : PCRE2_NEVER_UTF) |
                                        (has_callouts ? PCRE2_AUTO_CALLOUT : 0U) |
                                        (optimizes_start ? 0U : PCRE2_NO_START_OPTIMIZE));
  handles_->data.reset(pcre2_match_data_create_from_pattern(handles_->code.get(), nullptr));
  // Where there is no JIT these fail, and the interpreter runs instead.
  if (mode == Mode::partial_jit)
    pcre2_jit_compile(handles_->code.get(), PCRE2_JIT_COMPLETE | PCRE2_JIT_PARTIAL_HARD);
  if (mode == Mode::jit) pcre2_jit_compile(handles_->code.get(), PCRE2_JIT_COMPLETE);
  if (mode == Mode::dfa) handles_->workspace.resize(std::size_t{1} << 17U);
}

Pcre::~Pcre() = default;

Pcre::Result Pcre::match(std::string_view subject, std::size_t from, bool is_partial, const Limits& limits,
                         const Callout& callout) {
  auto& [code, data, context, stack, workspace] = *handles_;
  CalloutState state{.callout = callout, .thrown = nullptr};
  pcre2_set_callout(context.get(), callout ? CalloutState::call : nullptr, &state);
  pcre2_set_match_limit(context.get(), clamp_to_uint32(limits.steps));
  // The interpreter doubles its memory, and holds both copies as it does.
  pcre2_set_heap_limit(context.get(), clamp_to_uint32(limits.bytes / 1536));
  if (mode_ == Mode::jit && !stack) {
    stack.reset(pcre2_jit_stack_create(std::size_t{32} << 10U, limits.bytes, nullptr));
    pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
  }
  const std::uint32_t options = PCRE2_NO_UTF_CHECK | (is_partial ? PCRE2_PARTIAL_HARD : 0U) |
                                (edges_.starts_line ? 0U : PCRE2_NOTBOL) |
                                (edges_.ends_line || is_partial ? 0U : PCRE2_NOTEOL);
  const int result = mode_ == Mode::dfa
                         ? pcre2_dfa_match(code.get(), to_code_units(subject), subject.size(), from,
                                           options | PCRE2_DFA_SHORTEST | PCRE2_ANCHORED, data.get(),
                                           context.get(), workspace.data(), workspace.size())
                         : pcre2_match(code.get(), to_code_units(subject), subject.size(), from, options,
                                       data.get(), context.get());
  if (state.thrown) std::rethrow_exception(state.thrown);
  if (result >= 0) return Result::match;
  if (result == PCRE2_ERROR_NOMATCH) return Result::no_match;
  return result == PCRE2_ERROR_PARTIAL ? Result::partial : Result::limit_exceeded;
}

Pcre::Span Pcre::get_span(std::size_t group) const {
  const std::span<const PCRE2_SIZE> offsets(pcre2_get_ovector_pointer(handles_->data.get()),
                                            std::size_t{2} * pcre2_get_ovector_count(handles_->data.get()));
  if (offsets[2 * group] == PCRE2_UNSET) return {.begin = 0, .end = 0};
  return {.begin = offsets[2 * group], .end = offsets[(2 * group) + 1]};
}

bool Pcre::has_groups() const {
  std::uint32_t count = 0;
  pcre2_pattern_info(handles_->code.get(), PCRE2_INFO_CAPTURECOUNT, &count);
  return count > 0;
}

std::vector<std::pair<std::string, Pcre::Span>> Pcre::get_named_spans() const {
  std::uint32_t count = 0;
  std::uint32_t entry_size = 0;
  const char* table = nullptr;
  pcre2_pattern_info(handles_->code.get(), PCRE2_INFO_NAMECOUNT, &count);
  pcre2_pattern_info(handles_->code.get(), PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
  pcre2_pattern_info(handles_->code.get(), PCRE2_INFO_NAMETABLE, static_cast<void*>(&table));
  std::vector<std::pair<std::string, Span>> spans;
  // An entry is the group's number in two bytes, and then its name.
  for (std::string_view entries(table, std::size_t{count} * entry_size); !entries.empty();
       entries.remove_prefix(entry_size)) {
    const unsigned group =
        (static_cast<unsigned char>(entries[0]) * 256U) + static_cast<unsigned char>(entries[1]);
    PCRE2_SIZE length = 0;
    if (pcre2_substring_length_bynumber(handles_->data.get(), group, &length) == 0)
      spans.emplace_back(entries.substr(2, entries.find('\0', 2) - 2), get_span(group));
  }
  return spans;
}

}  // namespace cliscript::text
