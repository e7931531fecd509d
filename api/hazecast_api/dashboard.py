"""Serves the dashboard: its page at `/`, and its scripts and libraries under `/static`."""

import html
import json
import logging
import re
from pathlib import Path
from typing import Any, TypedDict

from fastapi import FastAPI, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from hazecast.i18n.catalog import ENGLISH, LANGUAGES

logger = logging.getLogger(__name__)

STATIC_FOLDER = Path(__file__).with_name("static")
_DASHBOARD_FOLDER = STATIC_FOLDER / "dashboard"
_LANGUAGES_PLACEHOLDER = "{{ languages }}"


class OfferedLanguage(TypedDict):
    """A language that the dashboard has a catalogue for."""

    code: str
    name: str
    # The API's `lang` for it. That is English where the server has no catalogue of the same code.
    api_code: str


class _RevalidatedFiles(StaticFiles):
    """Files that a browser checks at each use, so that an upgrade never mixes old scripts with new ones."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def add_dashboard(app: FastAPI, tile_url: str | None) -> None:
    """Add the dashboard's page and the static files to the application."""
    headers = {
        "Content-Security-Policy": content_security_policy(tile_url),
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",
    }

    @app.get("/", include_in_schema=False)
    def dashboard_page() -> HTMLResponse:
        template = (_DASHBOARD_FOLDER / "index.html").read_text(encoding="utf-8")
        languages = json.dumps(offered_languages(_DASHBOARD_FOLDER / "locales"))
        return HTMLResponse(template.replace(_LANGUAGES_PLACEHOLDER, html.escape(languages)), headers=headers)

    app.mount("/static", GZipMiddleware(_RevalidatedFiles(directory=STATIC_FOLDER), compresslevel=4))


def content_security_policy(tile_url: str | None) -> str:
    """Return the policy that lets the page run and fetch only this server's files, apart from map tiles."""
    image_sources = ["'self'", "data:"]
    if tile_url:
        tile_origin = "/".join(tile_url.split("/")[:3])
        # A subdomain that varies, as in https://{s}.tiles.example, becomes a wildcard.
        image_sources.append(re.sub(r"\{\w+\}[\w-]*", "*", tile_origin))
    return f"default-src 'self'; img-src {' '.join(image_sources)}; base-uri 'none'"


def offered_languages(locales_folder: Path) -> list[OfferedLanguage]:
    """List the catalogues in a folder, because a browser cannot. One that cannot be read is left out."""
    languages = []
    for path in sorted(locales_folder.glob("*.json")):
        try:
            name = json.loads(path.read_bytes())["language.name"]
        except (ValueError, KeyError, TypeError) as error:
            logger.warning('%s is not offered: it must be JSON with a "language.name" (%r).', path, error)
            continue
        api_code = path.stem if path.stem in LANGUAGES else ENGLISH
        languages.append(OfferedLanguage(code=path.stem, name=str(name), api_code=api_code))
    return languages
