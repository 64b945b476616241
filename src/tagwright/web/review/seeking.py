"""The by-keyword view, and the photos that look like one."""

import numpy as np

from tagwright.keywords import Keyword
from tagwright.photo import Batch
from tagwright.web.review.learner import Learner
from tagwright.web.review.missing import likelihoods
from tagwright.web.review.sheet import Filters, Sheet, having, rejecting

MOST_SHOWN = 500
_EXAMPLES = 8


def seek(keyword: Keyword, filters: Filters, sheet: Sheet, learner: Learner) -> dict[str, object]:
    photos = sheet.shoots()
    has, rejected = having(photos, keyword).to_numpy(), rejecting(photos, keyword).to_numpy()
    reads = learner.seen > 0 and learner.encoder.reads_text
    meaning = learner.encoder.embed_keywords([keyword])[0] if reads else None
    scores = likelihoods(photos, learner.vectors, has, rejected, keyword, meaning)
    open_ = np.flatnonzero(
        photos.select(sheet.passes(photos, filters)).to_series().to_numpy() & ~has & ~rejected
    )
    best = open_[np.argsort(-scores[open_], kind="stable")[:MOST_SHOWN]]
    return {
        "photos": photos["number"].gather(best).to_list(),
        "examples": photos.select("id", photo="number").filter(has).tail(_EXAMPLES).reverse().to_dicts(),
        "has": int(has.sum()),
        "ranked": bool(scores.any()),
    }


def likeness(photo: Batch, others: Batch, learner: Learner) -> dict[int, float]:
    """The cosine to each of the others that has been looked at."""
    cosines = learner.vectors_for(others) @ learner.vectors_for(photo).sum(axis=0)
    return {
        number: cosine for number, cosine in zip(others["number"], cosines.tolist(), strict=True) if cosine
    }
