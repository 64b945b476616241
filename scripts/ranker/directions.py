"""Which way each signal may move a score.

A network that is free to hold evidence against a word learns the quirks of the few public sets. One that is
not does better on sets that it never saw.
"""

import re

_FOR = re.compile(
    r"own\.\w+(\.votes)?|(crowd|shoot)\..*(best|sum|mean|votes|sharp|likeness|share)"
    r"|picture\.(logit|fit|unusual|chance|blend|kept|precision)"
    r"|text\.(title|description|times|as_tag|weakest_end)"
    r"|company\.(best|worst)|fact\.(gps|text)|kind\.confirmed|.*\.obeyed"
)
_AGAINST = re.compile(
    r"picture\.(below_best|.*rank|passed)|company\.never|kind\.(declined|refused|contradicted)|.*\.ignored"
)


def direction(signal: str) -> int:
    """1 for evidence for a word, -1 for evidence against, 0 for a circumstance that may cut either way."""
    return bool(_FOR.fullmatch(signal)) - bool(_AGAINST.fullmatch(signal))
