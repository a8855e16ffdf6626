"""A class: its list, its download, its grades and its feedback."""
