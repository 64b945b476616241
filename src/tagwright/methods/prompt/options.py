"""PROMPT's settings. `Setting.parameters` overrides them by name; scripts/tune.py chose them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    users_a_group: int = 300
    labels: int = 10
    """How many visual tags the encoder gives a picture."""
    sharpness: float = 20.0
    """How fast a visual tag's confidence falls with its cosine."""
    centring: float = 1.0
    """How much of a word's usual cosine is discounted."""
    rarity: float = 1.0
    """Description vectors weight a tag by its inverse document frequency to this power."""
    neighbours: float = 0.5
    """N of eq. 3, as a multiple of the root of the number of photos searched."""
    shortlist: int = 1_500
    """How many photos are compared with a query in full."""
    votes: float = 0.3
    """The share of votes in the fusion; the rest is co-occurrence."""
    nodes: int = 20
    """How many tags are in the walk's graph."""
    exemplars: int = 8
    """N of eq. 5."""
    photos_a_tag: int = 24
    """The sample of each tag's photos from which exemplars come."""
    alpha: float = 0.5
