"""Embed the starter words, so that no user has to. Run it whenever their list or the prompt changes.

python scripts/embed_starter_words.py
"""

import numpy as np

from tagwright.lexicon import starter_words
from tagwright.vision import open_encoder
from tagwright.vision.encoder import KEYWORD_PROMPT
from tagwright.vision.siglip import shipped
from tagwright.vision.text_cache import digests_of


def main():
    texts = [KEYWORD_PROMPT.format(word) for word in starter_words()]
    digests, order = np.unique(digests_of(texts), return_index=True)
    vectors = open_encoder("siglip2", exact=True).embed_texts(texts)[order]
    centre = vectors.mean(0)
    step = np.abs(vectors - centre).max(0) / 127
    codes = np.rint((vectors - centre) / step).astype(np.int8)
    np.savez(shipped.STARTER, digests=digests, centre=centre, step=step, codes=codes)


if __name__ == "__main__":
    main()
