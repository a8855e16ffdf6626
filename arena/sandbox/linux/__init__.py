"""The sandbox: Landlock, a seccomp allowlist and rlimits. docs/sandbox.md gives its promises."""
