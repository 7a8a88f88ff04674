"""The pages on articles and labels."""

from fastapi import APIRouter

from themecrawl.web.pages import labels, lists, reading, review, tools

router = APIRouter(include_in_schema=False)
for page in (lists, reading, labels, review, tools):
    router.include_router(page.router)
