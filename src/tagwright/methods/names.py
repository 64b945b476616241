"""Every method by name, with where it lives. A method is imported only when it is used."""

METHODS = {
    "default": "default:Default",
    "prompt": "prompt:Prompt",
    "cooccurrence": "prompt:Cooccurrence",
    "voting": "prompt:Voting",
    "random-walk": "prompt:RandomWalk",
    "walk": "wtr:Walk",
    "wtr": "wtr:Wtr",
    "knn": "wtr:Knn",
    "popular": "baselines:Popular",
    "visual": "baselines:Visual",
    "recent": "baselines:Recent",
    "zero-shot": "baselines:ZeroShot",
}
