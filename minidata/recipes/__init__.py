"""Whole pipelines and training loops that learners write."""
