"""Scrapy spiders and their components: the only code that fetches."""
