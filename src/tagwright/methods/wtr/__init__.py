"""The weighted random walk (Zheng et al. 2020), WTR (Phakatkar) and its baseline.

Equation numbers are those of Phakatkar's paper, which sets out both; see docs/methods.md.
"""

from tagwright.methods.wtr.search import Knn, Wtr
from tagwright.methods.wtr.walk import Walk

__all__ = ["Knn", "Walk", "Wtr"]
