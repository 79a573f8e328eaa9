#!/usr/bin/env bash
# boot-yama.sh RUNNER: runs tests/yama as an ordinary user, on a kernel where only ancestors may attach a debugger.
# That is Debian's own kernel, emulated by qemu. The guest has no network and no disk, only copies of a few programs.
set -euo pipefail

# shellcheck source=tools/packages.sh
source "$(dirname "$0")/packages.sh"

need_debian cpio gdb mount util-linux
kernel_metapackage=linux-image-cloud-amd64
if [[ $(uname -m) != x86_64 ]] || ! apt-cache show "$kernel_metapackage" &>/dev/null; then
  report_skipped "the tests under Yama, which need x86-64 and Debian's package $kernel_metapackage"
  exit
fi
need_debian qemu-system-x86

runner=$1
kernel=$tools_dir/kernel/vmlinuz
directory=$build_dir/yama
root=$directory/root

# The package is only unpacked, so this machine's own kernel and boot files stay as they are.
fetch_kernel() (
  local download=$directory/download package
  mkdir -p "$download" "$(dirname "$kernel")"
  cd "$download"
  package=$(apt-cache depends "$kernel_metapackage" | awk '$1 == "Depends:" && $2 ~ /^linux-image/ { print $2 }')
  echo "Fetching Debian's $package into $kernel" >&2
  apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "$package"
  dpkg-deb --fsys-tarfile ./*.deb | tar --extract --wildcards './boot/vmlinuz-*'
  mv boot/vmlinuz-* "$kernel"
)

# copy_to_guest PATH...: gives the guest these files or directories, at the same paths.
copy_to_guest() {
  cp --recursive --dereference --parents --no-preserve=ownership "$@" "$root"
}

# list_libraries PROGRAM...: ldd fails for a static program, which needs none.
list_libraries() {
  { ldd "$@" 2>/dev/null || true; } | grep --only-matching '/[^ ]* (' | cut -d' ' -f1 | sort -u
}

populate_root() {
  mkdir -p "$root"/{bin,dev,proc,tmp}
  cp --recursive "$source_dir/tests/yama" "$root/tests"
  cp "$runner" "$root/bin/cliscript"
  local name libraries
  for name in cat gdb mount setpriv sh sleep; do
    cp "$(command -v "$name")" "$root/bin"
  done
  c++ -g -pthread "$source_dir/tests/scripts/support/fault_injector.cpp" -o "$root/bin/fault_injector"
  mapfile -t libraries < <(list_libraries "$root"/bin/*)
  copy_to_guest "${libraries[@]}"
  # The loader finds the C++ library of a GCC outside /usr only through its cache.
  copy_to_guest /etc/ld.so.cache
  # gdb loads these itself: a library for threads, and what its Python needs to start. No stack needs the rest.
  copy_to_guest /lib/x86_64-linux-gnu/libthread_db.so.1 /usr/lib/python3.*/{encodings,os.py}
  # The ordinary user must be able to read everything, whatever our umask is.
  chmod -R a+rX "$root"
}

rm -rf "$directory"
[[ -f $kernel ]] || fetch_kernel
populate_root
(cd "$root" && find . | cpio --quiet --create --format=newc --owner=0:0) >"$directory/initramfs"

# With -icount the guest's clock counts instructions, so a slow or busy host cannot use up the debugger's time.
# qemu's warning that no timers are active is harmless.
# The kernel panics when its first process ends, and that stops qemu.
timeout --foreground 20m qemu-system-x86_64 -accel tcg -icount shift=0,sleep=off -m 1G -nodefaults -nic none \
  -display none -no-reboot -serial "file:$directory/console.log" -kernel "$kernel" -initrd "$directory/initramfs" \
  -append 'console=ttyS0 loglevel=0 panic=-1 mitigations=off rdinit=/tests/init.sh' </dev/null
tr -d '\r' <"$directory/console.log"
grep --quiet '^The runner ended with status 0\.' "$directory/console.log"
