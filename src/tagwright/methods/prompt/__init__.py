"""PROMPT (Shah et al. 2016) and its three parts. Equation numbers are the paper's; see docs/methods.md."""

from tagwright.methods.prompt.methods import Cooccurrence, Prompt, RandomWalk, Voting

__all__ = ["Cooccurrence", "Prompt", "RandomWalk", "Voting"]
