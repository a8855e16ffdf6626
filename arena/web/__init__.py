"""The contest's site. It holds no logic of its own, and loads nothing from another host."""
