// floor SCRIPT
// The least that any runner must do: makes the same directories as ours, writes the script's sections, starts
// the program of each `exec` line with its output in a pipe, and removes everything. It checks only exit
// statuses.
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kMaxScriptBytes = 1 << 16, kMaxWords = 64, kMaxSections = 64, kBufferBytes = 4096 };

static void check_call(int result, const char* name) {
  if (result != 0) err(1, "%s", name);
}

// `text` is "NAME --\nCONTENT", and may continue with more sections. Returns the number of `names`.
static int write_sections(char* text, const char** names) {
  int count = 0;
  for (char* next = NULL; text && count < kMaxSections; text = next ? next + strlen("\n-- ") : NULL) {
    char* content = strchr(text, '\n') + 1;
    next = strstr(content, "\n-- ");
    names[count] = strsep(&text, " ");
    const size_t size = next ? (size_t)(next + 1 - content) : strlen(content);
    const int file = creat(names[count++], 0666);
    check_call(file < 0 || write(file, content, size) < 0 || close(file) != 0, "write");
  }
  return count;
}

static void run_program(char* line) {
  char* words[kMaxWords] = {0};
  for (int count = 0; line && count < kMaxWords - 1;) words[count++] = strsep(&line, " ");
  int output[2];
  check_call(pipe2(output, O_CLOEXEC), "pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  pid_t child = 0;
  check_call(!words[0] || posix_spawnp(&child, words[0], &actions, NULL, words, environ) != 0, "spawn");
  posix_spawn_file_actions_destroy(&actions);
  close(output[1]);
  char buffer[kBufferBytes];
  while (read(output[0], buffer, sizeof buffer) > 0) {
  }
  close(output[0]);
  int status = 0;
  check_call(waitpid(child, &status, 0) < 0 || status != 0, words[0]);
}

int main(int argc, char** argv) {
  static char script[kMaxScriptBytes];
  const char* temporary_directory = getenv("TMPDIR");
  if (argc != 2 || !temporary_directory) errx(2, "usage: TMPDIR=DIRECTORY floor SCRIPT");
  const int file = open(argv[1], O_RDONLY | O_CLOEXEC);
  check_call(file < 0 || read(file, script, sizeof script - 1) < 0, argv[1]);
  char root[] = "floor-XXXXXX";
  check_call(chdir(temporary_directory) || !mkdtemp(root) || chdir(root) || mkdir("home", 0777) ||
                 mkdir("work", 0777) || chdir("work") || mkdir(".tmp", 0777),
             "mkdir");

  const char* names[kMaxSections];
  char* marker = strstr(script, "\n-- ");
  const int section_count = marker ? write_sections(marker + strlen("\n-- "), names) : 0;
  if (marker) *marker = '\0';
  for (char* rest = script; rest;) {
    char* line = strsep(&rest, "\n");
    if (strncmp(line, "exec ", strlen("exec ")) == 0) run_program(line + strlen("exec "));
  }

  for (int index = 0; index < section_count; ++index) check_call(unlink(names[index]), names[index]);
  check_call(rmdir(".tmp") || chdir("..") || rmdir("work") || rmdir("home") || chdir("..") || rmdir(root),
             "rmdir");
  return 0;
}
