"""How one request is made: politely, and never to a private address by a public site's wish."""
