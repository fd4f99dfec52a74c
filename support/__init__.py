"""What the benchmarks, the scripts and the tests share."""
