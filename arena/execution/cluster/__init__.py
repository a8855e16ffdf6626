"""Plays matches on a Dask cluster. `pool` and `agent` run here; `post` and `runner` on a worker."""
