// NOLINTNEXTLINE(misc-use-internal-linkage): client.cpp calls it.
int status_from_library() { return 7; }
