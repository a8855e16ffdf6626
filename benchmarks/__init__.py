"""The figures in docs/performance.md. Each is a ratio within one run, or a size."""
