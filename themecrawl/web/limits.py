"""How much one request may ask for. Lengths are in characters."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import Field

LONGEST_QUERY = 500
LONGEST_LABEL = 500
LONGEST_URL = 8000
LONGEST_TITLE = 2000
LONGEST_NOTE = 10_000
MOST_LABELS = 100
"""Labels, or tags, in one request."""
MOST_HITS = 100
LAST_PAGE = 1_000_000
LAST_NUMBER = 2**31 - 1

Number = Annotated[int, Path(ge=1, le=LAST_NUMBER)]
NumberField = Annotated[int, Field(ge=1, le=LAST_NUMBER, description="An article's number.", examples=[1])]
PageNumber = Annotated[int, Query(ge=1, le=LAST_PAGE)]
LabelQuery = Annotated[str, Query(max_length=20 * LONGEST_LABEL)]
LabelName = Annotated[str, Field(max_length=LONGEST_LABEL)]
Labels = Annotated[list[LabelName], Field(max_length=MOST_LABELS)]
