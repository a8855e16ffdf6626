"""The pages under /admin. They call what the commands call, through an `Office`."""
