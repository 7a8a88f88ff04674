"""The publishing systems whose APIs we can read, one a file."""
