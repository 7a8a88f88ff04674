"""Bytes and an address in, a record out: no network and no database."""
