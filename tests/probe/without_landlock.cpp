// Runs its arguments as a command for which Landlock's system calls fail with ENOSYS, as before Linux 5.13.
// Exits with 77 if the kernel lacks seccomp filters, or has no Landlock ABI 2 to hide.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>

int main(int argc, char** argv) {
  constexpr unsigned kCreateRulesetCall = 444;
  constexpr unsigned kQueryAbiVersion = 1;
  std::array<sock_filter, 4> instructions{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                           {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, kCreateRulesetCall},
                                           {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOSYS},
                                           {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
  const sock_fprog filter{static_cast<unsigned short>(instructions.size()), instructions.data()};
  if (syscall(kCreateRulesetCall, nullptr, std::size_t{0}, kQueryAbiVersion) < 2 ||
      prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) != 0 ||
      prctl(PR_SET_SECCOMP, static_cast<unsigned long>(SECCOMP_MODE_FILTER), &filter) != 0)
    return 77;
  if (argc < 2) return 0;
  execvp(argv[1], &argv[1]);
  std::perror(argv[1]);
  return 99;
}
