#!/bin/sh
# The first process of the guest that tools/boot-yama.sh boots.
set -eu

if [ $$ != 1 ]; then
  echo "error: this changes the kernel's settings, so it runs only in a guest. Use: ./dev test --yama" >&2
  exit 2
fi

export PATH=/bin
mount -t proc proc /proc
mount -t devtmpfs dev /dev
mount -t tmpfs tmp /tmp
echo 1 >/proc/sys/kernel/yama/ptrace_scope
cat /proc/version

cd /tests
status=0
setpriv --reuid=1000 --regid=1000 --clear-groups \
  cliscript --jobs 1 --program cliscript=/bin/cliscript ./*.txtar >/tmp/report 2>&1 || status=$?
cat /tmp/report
echo "The runner ended with status $status."
# The console must send all of that before the kernel stops.
sleep 5
