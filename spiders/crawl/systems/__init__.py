"""Lists a site's themes and posts through its publishing system's API or its feed."""
