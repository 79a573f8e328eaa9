// Runs its arguments as a command for which the kernel rejects PR_SET_CHILD_SUBREAPER, as qemu-user does.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>

namespace {

constexpr int kSkipStatus = 77;
constexpr int kErrorStatus = 99;

sock_filter make_load(std::uint32_t offset) { return {.code = BPF_LD | BPF_W | BPF_ABS, .k = offset}; }
sock_filter make_skip_unless(std::uint32_t value, std::uint8_t count) {
  return {.code = BPF_JMP | BPF_JEQ | BPF_K, .jf = count, .k = value};
}
sock_filter make_return(std::uint32_t action) { return {.code = BPF_RET | BPF_K, .k = action}; }

bool install_filter() {
  // A filter reads 32 bits at a time, and an argument has 64.
  constexpr std::uint32_t kLowHalf = std::endian::native == std::endian::little ? 0 : 4;
  std::array steps{make_load(offsetof(seccomp_data, nr)),
                   make_skip_unless(SYS_prctl, 3),
                   make_load(offsetof(seccomp_data, args) + kLowHalf),
                   make_skip_unless(PR_SET_CHILD_SUBREAPER, 1),
                   make_return(SECCOMP_RET_ERRNO | EINVAL),
                   make_return(SECCOMP_RET_ALLOW)};
  const sock_fprog filter{.len = static_cast<unsigned short>(steps.size()), .filter = steps.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 &&
         prctl(PR_SET_SECCOMP, static_cast<unsigned long>(SECCOMP_MODE_FILTER), &filter) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (!install_filter()) {
    std::perror("cannot install a seccomp filter");
    return kSkipStatus;
  }
  if (prctl(PR_SET_CHILD_SUBREAPER, 1UL) == 0) {
    std::fputs("the seccomp filter did not reject prctl\n", stderr);
    return kErrorStatus;
  }
  if (argc < 2) return 0;
  execvp(argv[1], &argv[1]);
  std::perror(argv[1]);
  return kErrorStatus;
}
