"""Plays matches on a Dask cluster. `service` runs on each Dask worker, and the rest here."""
