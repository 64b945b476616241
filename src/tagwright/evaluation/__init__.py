"""Scores methods on photos that they have not seen: a protocol splits, `run` asks, `score` measures."""

from tagwright.evaluation import protocols
from tagwright.evaluation.contender import Contender
from tagwright.evaluation.intervals import Estimate
from tagwright.evaluation.metrics import score
from tagwright.evaluation.results import Evaluation
from tagwright.evaluation.running import run
from tagwright.evaluation.split import Split

__all__ = ["Contender", "Estimate", "Evaluation", "Split", "protocols", "run", "score"]
