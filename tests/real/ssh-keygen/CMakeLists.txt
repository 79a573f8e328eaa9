cmake_minimum_required(VERSION 4.4)
project(SshKeygenTests NONE)

find_package(CliScriptTests REQUIRED)
find_program(SSH_KEYGEN_PROGRAM ssh-keygen REQUIRED)

enable_testing()
add_cli_script_tests(
  PROGRAMS "ssh-keygen=${SSH_KEYGEN_PROGRAM}"
  DIRECTORY .
  TIMEOUT 60
)
