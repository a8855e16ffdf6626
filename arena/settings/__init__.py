"""The settings that flags and TOML files share."""
