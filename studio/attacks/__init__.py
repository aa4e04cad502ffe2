"""One catalogue of damage for the rack, the noise layer and the benchmarks."""
