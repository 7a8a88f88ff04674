"""Infers a site's selectors from a few of its pages, with the fallback's reading of them as the example."""
