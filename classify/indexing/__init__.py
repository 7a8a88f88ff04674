"""From text to stems, the token index and search."""
