"""What the champion sees, for thousands of tables at once.

The bot does the same sums in plain Python, which is several times faster for one table. A test
holds the two to the same numbers. Here the last axis of every array is the table.
"""
