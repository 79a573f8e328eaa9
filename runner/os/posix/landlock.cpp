// Landlock restricts the calling thread irreversibly, and only processes of one domain may trace each other.
// So if the runner must stay unrestricted, a dedicated thread enters the domain and starts all of its
// programs.

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <exception>
#include <format>
#include <utility>

#include "os/confinement.h"
#include "os/posix/descriptor.h"
#include "os/process.h"

namespace cliscript::os {
namespace {

// The kernel's interface is declared here because the build machine's headers may predate it.
#ifdef SYS_landlock_create_ruleset
constexpr long kCreateRulesetCall = SYS_landlock_create_ruleset;
#else
constexpr long kCreateRulesetCall = 444;
#endif
constexpr long kAddRuleCall = kCreateRulesetCall + 1;
constexpr long kRestrictSelfCall = kCreateRulesetCall + 2;
constexpr unsigned kQueryAbiVersion = 1;
constexpr int kPathBeneathRule = 1;

struct [[gnu::packed]] PathBeneathRule {
  std::uint64_t allowed_access;
  std::int32_t descriptor;
};

constexpr std::uint64_t kWriteFileAccess = 1U << 1U;
// Bits 4 to 13: removing, creating and reparenting each kind of directory entry.
constexpr std::uint64_t kDirectoryAccess = 0x3ffU << 4U;
constexpr std::uint64_t kTruncateAccess = 1U << 14U;

// ABI 1 denies every rename between directories, which correct programs need.
constexpr long kMinAbiVersion = 2;
constexpr long kTruncateAbiVersion = 3;

// The default follows `ulimit -s`, which may exceed `ulimit -v`.
constexpr std::size_t kThreadStackBytes = std::size_t{512} << 10U;

// Negative if the kernel lacks Landlock, has it disabled, or a seccomp filter denies it.
long get_landlock_abi_version() {
  static const long version = syscall(kCreateRulesetCall, nullptr, std::size_t{0}, kQueryAbiVersion);
  return version;
}

Descriptor make_ruleset(std::span<const std::string> writable_paths) {
  constexpr std::string_view kAction = "create a Landlock ruleset";
  const std::uint64_t file_access =
      kWriteFileAccess | (get_landlock_abi_version() >= kTruncateAbiVersion ? kTruncateAccess : 0);
  const std::uint64_t all_access = file_access | kDirectoryAccess;
  Descriptor ruleset(check_result(
      static_cast<int>(syscall(kCreateRulesetCall, &all_access, sizeof all_access, 0U)), kAction));
  for (const auto& path : writable_paths) {
    const Descriptor target(open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!target) {
      if (errno == EMFILE || errno == ENFILE) check_result(-1, kAction);
      continue;
    }
    const auto allow = [&](std::uint64_t access) {
      const PathBeneathRule rule{.allowed_access = access, .descriptor = target.get()};
      return syscall(kAddRuleCall, ruleset.get(), kPathBeneathRule, &rule, 0U) == 0;
    };
    // A file rejects directory rights. A pipe, as behind /dev/stderr, takes no rule and needs none.
    if (!allow(all_access) && !allow(file_access) && errno != EBADFD) check_result(-1, kAction);
  }
  return ruleset;
}

// Returns 0 or an errno value.
int restrict_this_thread(const Descriptor& ruleset) {
  const auto restrict_self = [&ruleset] { return syscall(kRestrictSelfCall, ruleset.get(), 0U) == 0; };
  // no_new_privs disables setuid programs, so it is set only for a user who needs it.
  return restrict_self() || (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 && restrict_self()) ? 0
                                                                                                     : errno;
}

void check_restriction(int error) {
  if (error == 0) return;
  throw ProcessError(
      std::format("cannot enter a Landlock domain: {}; use --unconfined",
                  error == E2BIG ? "too many are nested" : std::generic_category().message(error)));
}

void set_all_signals_blocked(bool is_blocked) {
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(is_blocked ? SIG_BLOCK : SIG_UNBLOCK, &signals, nullptr);
}

// std::binary_semaphore spins and yields before it sleeps, which takes processor time from other tests.
class Semaphore {
 public:
  Semaphore() { sem_init(&semaphore_, 0, 0); }
  ~Semaphore() { sem_destroy(&semaphore_); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;

  void release() { sem_post(&semaphore_); }
  void acquire() {
    while (sem_wait(&semaphore_) != 0) {
    }
  }

 private:
  sem_t semaphore_{};
};

class LandlockConfinement final : public Confinement {
 public:
  explicit LandlockConfinement(std::span<const std::string> writable_paths)
      : ruleset_(make_ruleset(writable_paths)) {
#ifdef M_ARENA_MAX
    // The two threads never run at once, so a second malloc arena would only cost time.
    mallopt(M_ARENA_MAX, 1);
#endif
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kThreadStackBytes);
    const auto run_thread = [](void* self) -> void* {
      static_cast<LandlockConfinement*>(self)->serve_requests();
      return nullptr;
    };
    const int error = pthread_create(&thread_, &attributes, run_thread, this);
    pthread_attr_destroy(&attributes);
    errno = error;
    check_result(-error, "start a thread");
  }

  ~LandlockConfinement() override {
    action_ = nullptr;
    request_.release();
    pthread_join(thread_, nullptr);
  }

  void run(const std::function<void()>& action) override {
    action_ = &action;
    request_.release();
    response_.acquire();
    if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
  }

 private:
  void serve_requests() {
    const int error = restrict_this_thread(ruleset_);
    while (true) {
      // Signals are blocked while idle, so that SIGCHLD interrupts the main thread's poll() directly.
      set_all_signals_blocked(true);
      request_.acquire();
      if (action_ == nullptr) return;
      set_all_signals_blocked(false);  // Programs inherit the mask.
      try {
        check_restriction(error);
        (*action_)();
      } catch (...) {
        exception_ = std::current_exception();
      }
      response_.release();
    }
  }

  Descriptor ruleset_;
  Semaphore request_;
  Semaphore response_;
  const std::function<void()>* action_ = nullptr;  // Null requests the thread's exit.
  std::exception_ptr exception_;
  pthread_t thread_{};
};

}  // namespace

bool is_confinement_supported() { return get_landlock_abi_version() >= kMinAbiVersion; }

// mq_open() uses an internal mount, where only a rule on the file system's own root applies.
std::vector<std::string> get_system_writable_paths() {
  return {"/tmp", "/var/tmp", "/dev", "/dev/shm", "/dev/mqueue", "/proc"};
}

// Debian's Wine prefers this directory to /tmp.
std::string get_wine_server_directory() {
  const std::string runtime_directory = std::format("/run/user/{}", getuid());
  return access(runtime_directory.c_str(), W_OK) == 0 ? runtime_directory + "/wine" : "";
}

void confine_this_process(std::span<const std::string> writable_paths) {
  static std::vector<std::string> current_paths;
  if (std::ranges::equal(writable_paths, current_paths)) return;
  if (!current_paths.empty()) throw ProcessError("the runner is already confined to other directories");
  check_restriction(restrict_this_thread(make_ruleset(writable_paths)));
  current_paths.assign(writable_paths.begin(), writable_paths.end());
}

std::unique_ptr<Confinement> Confinement::create(std::span<const std::string> writable_paths) {
  return std::make_unique<LandlockConfinement>(writable_paths);
}

}  // namespace cliscript::os
