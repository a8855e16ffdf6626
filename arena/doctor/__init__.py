"""Tries the sandbox on this machine, against canaries of its own."""
