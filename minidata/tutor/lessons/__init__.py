"""Checks, hints and questions: one module a lesson."""
