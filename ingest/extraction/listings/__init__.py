"""Theme pages, feeds, sitemaps and theme indexes."""
