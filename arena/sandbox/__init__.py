"""Runs confined processes and serves their pipes. Nothing here knows Perudo.

`linux` confines; `portable` runs trusted programs anywhere. Both give a `process.Process`.
"""
