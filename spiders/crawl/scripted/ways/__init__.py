"""The ways to a theme's further members, one a file.

A way is an async generator of a `ScriptedTheme`'s batches. It returns at the theme's end, and raises `Unsuited` to
leave the theme, or the rest of it, to the next way.
"""
