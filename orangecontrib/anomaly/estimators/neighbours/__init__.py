"""Three neighbour searches. Each is several times faster than the others at its own job.

- `exact`: which rows are nearest, among up to 100,000. The classical detectors.
- `broad`: the mean distance to hundreds of a few thousand rows. Automatic.
- `known`: the mean distance to three known-normal rows. The PU methods.
"""
