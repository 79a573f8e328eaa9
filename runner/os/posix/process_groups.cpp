#include "os/posix/process_groups.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ranges>

#include "os/posix/kernel.h"

namespace cliscript::os {
namespace {

// Each keeps a process id and two descriptors.
constexpr std::size_t kMaxEmptyGroups = 4;

pid_t fork_sleeping_child() {
  // Bounds the child's lifetime if the runner is killed.
  constexpr unsigned kSleepSeconds = 60;
  const pid_t child = check_result(fork(), "start a process");
  if (child > 0) return child;
  close_all_except(-1);
  sleep(kSleepSeconds);
  _exit(0);
}

// Without free descriptors the result is closed, and `group` is still stopped at the script's end.
Pipe try_make_kill_pipe(pid_t group) {
  try {
    return make_group_kill_pipe(group);
  } catch (const ProcessError&) {
    return {};
  }
}

}  // namespace

ProcessGroups::Group::Group(pid_t group_id, bool is_zombie) : id(group_id), has_zombie(is_zombie) {}

ProcessGroups::Group::~Group() {
  if (has_zombie) reap_hidden_zombie(id);
}

ProcessGroups::Group& ProcessGroups::acquire_group() {
  const auto reusable =
      std::ranges::find_if(empty_groups_, [](const Group& group) { return group.owner.expired(); });
  if (reusable != empty_groups_.end()) {
    nonempty_groups_.splice(nonempty_groups_.end(), empty_groups_, reusable);
    return nonempty_groups_.back();
  }
  const pid_t zombie = create_hidden_zombie();
  return nonempty_groups_.emplace_back(zombie > 0 ? zombie : fork_sleeping_child(), zombie > 0);
}

void ProcessGroups::evict_placeholder(Group& group) {
  if (!group.has_zombie) {
    kill(group.id, SIGKILL);
    while (waitpid(group.id, nullptr, 0) < 0 && errno == EINTR) {
    }
    return;
  }
  // The runner's group is 0 if it lies outside this PID namespace.
  const pid_t runner_group = getpgrp();
  if (runner_group > 0 && setpgid(group.id, runner_group) == 0) return;
  reap_hidden_zombie(group.id);
  group.has_zombie = false;
}

void ProcessGroups::spawn_stage(const SpawnOptions& options, ChildSetup setup,
                                const std::shared_ptr<Pipeline>& pipeline, std::size_t index) {
  Process& stage = pipeline->processes[index];
  if (options.has_terminal) {
    stage.id = stage.group = spawn(options, setup);
    add_group_led_by(stage);
    return;
  }
  Group& group = acquire_group();
  group.owner = pipeline;
  stage.group = setup.group = group.id;
  try {
    check_result(setpgid(group.id, group.id), "create a process group");
    if (!group.kill_on_close.read) group.kill_on_close = make_group_kill_pipe(group.id);
    stage.id = spawn(options, setup);
  } catch (const std::exception&) {
    evict_placeholder(group);
    throw;
  }
  evict_placeholder(group);
  stage_kill_pipes_[static_cast<pid_t>(stage.id)] = try_make_kill_pipe(static_cast<pid_t>(stage.id));
}

void ProcessGroups::add_group_led_by(const Process& stage) {
  const auto id = static_cast<pid_t>(stage.id);
  if (!is_nonempty(id) && kill(-id, 0) == 0) {
    auto prepared = stage_kill_pipes_.extract(id);
    nonempty_groups_.emplace_back(id, false).kill_on_close =
        prepared ? std::move(prepared.mapped()) : try_make_kill_pipe(id);
  }
  if (stage.exit) stage_kill_pipes_.erase(id);
}

void ProcessGroups::detect_empty_groups() {
  for (auto next = nonempty_groups_.begin(); next != nonempty_groups_.end();) {
    const auto group = next++;
    if (kill(-group->id, 0) != 0) empty_groups_.splice(empty_groups_.end(), nonempty_groups_, group);
  }
  empty_groups_.remove_if([](const Group& group) { return !group.has_zombie; });
  while (empty_groups_.size() > kMaxEmptyGroups) empty_groups_.pop_front();
}

std::vector<pid_t> ProcessGroups::list_nonempty() const {
  return nonempty_groups_ | std::views::transform(&Group::id) | std::ranges::to<std::vector>();
}

bool ProcessGroups::is_nonempty(pid_t group) const {
  return std::ranges::contains(nonempty_groups_, group, &Group::id);
}

bool ProcessGroups::is_placeholder(pid_t process) const {
  const auto matches = [process](const Group& group) { return group.has_zombie && group.id == process; };
  return std::ranges::any_of(nonempty_groups_, matches) || std::ranges::any_of(empty_groups_, matches);
}

}  // namespace cliscript::os
