"""One module for each language: how to recognise, build and run it, and what to start from."""
