"""What was crawled, what it covers, and what is still to do."""

from sqlalchemy import Connection

Transaction = Connection
"""What a crawl hands to the functions of this package, without looking into it."""
