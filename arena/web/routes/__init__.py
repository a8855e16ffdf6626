"""The public routes, by subject. Each module has a router for its `api` and one for `pages`."""
