"""Counter-based random numbers (SplitMix64), for the random choices inside a node.

They are a hash of the tree's seed and the node. So they can be replayed for one node, and do not
depend on which other nodes or trees are grown.
"""

import numpy as np

from mlscope.algorithms.arrays import Array, Floats, Ints


def compute_node_seeds(tree_seeds: Array | np.uint64, depth: int, first_rows: Ints) -> Array:
    """Return a seed for each node. Its depth and its first row identify it within its tree."""
    return _mix_bits(tree_seeds + ((first_rows << 32) + depth).astype(np.uint64))


def generate_bits(seeds: Array, counters: Ints) -> Array:
    """Return 64 random bits for each pair of seed and counter, which are broadcast together."""
    return _mix_bits(seeds + counters.astype(np.uint64) * 0x9E3779B97F4A7C15)


def generate_uniform(seeds: Array, counters: Ints) -> Floats:
    """Return a uniform random number in [0, 1) for each pair of seed and counter."""
    return (generate_bits(seeds, counters) >> 11).astype(np.float64) * 2.0**-53


def _mix_bits(bits: Array) -> Array:
    """Scramble bits in place. Distinct inputs give distinct outputs."""
    for shift, multiplier in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits ^= bits >> shift
        bits *= multiplier
    bits ^= bits >> 31
    return bits
