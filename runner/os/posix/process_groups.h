#pragma once

#include <sys/types.h>

#include <list>
#include <map>
#include <memory>
#include <vector>

#include "os/posix/descriptor.h"
#include "os/posix/spawn.h"
#include "os/process.h"

namespace cliscript::os {

// The process groups of one script. They reach a stage's children even on systems that cannot enumerate
// descendants, and on Linux they are killed if the runner is.
class ProcessGroups {
 public:
  // Starts stage `index` of `pipeline` in a separate group, and sets its `id` and `group`. A stage without a
  // terminal does not lead that group, since setsid() fails in a leader.
  void spawn_stage(const SpawnOptions& options, ChildSetup setup, const std::shared_ptr<Pipeline>& pipeline,
                   std::size_t index);
  // Adds the group that `stage` leads, if it has created one. Must be called when `stage` has exited.
  void add_group_led_by(const Process& stage);
  // Must be called after children are reaped: an unrelated process may reuse the id of an empty group.
  void detect_empty_groups();

  [[nodiscard]] std::vector<pid_t> list_nonempty() const;
  [[nodiscard]] bool is_nonempty(pid_t group) const;
  // Whether `process` is a zombie that only reserves a group id.
  [[nodiscard]] bool is_placeholder(pid_t process) const;

 private:
  // A new group needs a process with its id, the placeholder, which leaves once the stage has joined. A
  // zombie placeholder is kept for later stages, which saves creating a process for each.
  struct Group {
    Group(pid_t group_id, bool is_zombie);
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;
    ~Group();

    pid_t id;
    bool has_zombie;
    Pipe kill_on_close{};
    // Reports identify a job by its group, so the id is not reused while the job exists.
    std::weak_ptr<const Pipeline> owner{};
  };

  Group& acquire_group();
  static void evict_placeholder(Group& group);

  std::list<Group> nonempty_groups_;
  std::list<Group> empty_groups_;  // Each has a zombie.
  // By the id of each running stage: the pipe for a group that the stage may create at any time, as timeout
  // does.
  std::map<pid_t, Pipe> stage_kill_pipes_;
};

}  // namespace cliscript::os
