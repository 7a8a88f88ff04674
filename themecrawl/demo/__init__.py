"""A made-up news site, and the main job run on it."""
