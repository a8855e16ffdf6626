"""Plays a format's matches on worker processes, here or on Dask. It knows no database."""
