"""The parts of train_ranker.py."""
