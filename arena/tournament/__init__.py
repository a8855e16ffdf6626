"""Starting, resuming, extending and running a tournament."""
