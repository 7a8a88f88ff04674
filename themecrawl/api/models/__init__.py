"""Trains, evaluates and predicts."""
