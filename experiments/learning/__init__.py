"""Stronger play: training and best responses."""
