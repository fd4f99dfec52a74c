"""One-class SVMs with the outlier score of Amer, Goldstein and Abdennadher (2013)."""

from .eta import EtaOCSVM
from .robust import RobustOCSVM
from .standard import StandardOCSVM

__all__ = ["EtaOCSVM", "RobustOCSVM", "StandardOCSVM"]
