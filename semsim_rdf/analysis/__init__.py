"""Explanations, the cohesion test, evaluation against ratings, and pictures."""
