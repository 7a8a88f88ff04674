"""From raw pages to resources and listings. Worker processes run this."""
