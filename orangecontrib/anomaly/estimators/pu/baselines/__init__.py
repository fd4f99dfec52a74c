"""The earlier PU methods that Zhang et al. 2019 compare with."""
