"""What the methods share: encoded photos, the vocabulary, and the history of each user."""
