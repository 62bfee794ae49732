"""Builds the paper's Wikidata questions: `python -m covegraph.evals.wikidata --help`.

The public query service asks for a descriptive User-Agent, stops a query after 60 seconds, and
answers 429 with a Retry-After to a client that has used its share. Queries go one at a time.
"""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import click

from covegraph import files
from covegraph.errors import CoveError
from covegraph.models.failures import Fault, Unavailable
from covegraph.models.http import any_response
from covegraph.models.loop import run_sync
from covegraph.models.retry import retry

ENDPOINT = "https://query.wikidata.org/sparql"
TIMEOUT = 70  # seconds; past the service's own limit, so that its refusal is what we see
ATTEMPTS = 5
PROFESSIONS = ["politicians=Q82955", "actors=Q33999", "writers=Q36180", "painters=Q1028181"]
CITIES = ["Boston=Q100", "Chicago=Q1297", "Vienna=Q1741", "Madrid=Q2807", "Dublin=Q1761"]

# Occupation (P106), and a place of birth (P19) that is the city or lies in it (P131).
QUERY = """SELECT DISTINCT ?name WHERE {{
  ?place wdt:P131* wd:{city} .
  ?person wdt:P19 ?place ; wdt:P106 wd:{profession} ; rdfs:label ?name .
  FILTER(LANG(?name) IN ("en", "mul"))
}}"""


async def names(endpoint: str, headers: dict[str, str], profession: str, city: str) -> list[str]:
    """Everyone of one profession who was born in one city."""
    query = urlencode({"query": QUERY.format(profession=profession, city=city)})
    url = f"{endpoint.partition('?')[0]}?{query}"

    async def attempt() -> list[str]:
        try:
            async with any_response(url, headers, None, TIMEOUT, TIMEOUT) as response:
                text = (await response.read()).decode(errors="replace")
        except (Fault, ValueError) as error:
            raise CoveError(f"cannot reach {endpoint} ({error}). Check the connection.") from None
        if response.status != 429:
            return _read(response.status, text)
        limited = Unavailable("the service is still limiting this client. Try again later.")
        limited.retry_after = _seconds(response.headers.get("Retry-After", ""))
        raise limited

    return await retry(attempt, _pause)


def _pause(faults: list[Fault]) -> float:
    if len(faults) == ATTEMPTS:
        raise faults[-1]
    return faults[-1].retry_after


def _read(status: int, text: str) -> list[str]:
    # A query that runs out of time midway ends a 200 reply with this stack trace.
    if "TimeoutException" in text or status == 504:
        raise TimeoutError
    if status < 300:
        with suppress(ValueError, LookupError, TypeError):
            return sorted({row["name"]["value"] for row in json.loads(text)["results"]["bindings"]})
    raise CoveError(f"the reply (HTTP {status}) is no SPARQL result. Check --endpoint.")


def _seconds(retry_after: str) -> float:
    if retry_after.isdecimal():
        return int(retry_after)
    try:
        return max(0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return 60


def _pairs(_context: Any, _option: Any, values: tuple[str, ...]) -> list[list[str]]:
    for value in values:
        if not re.fullmatch(r".+=Q\d+", value):
            raise click.BadParameter(f"write '{value}' as a name and its item, like Boston=Q100.")
    return [value.rsplit("=", 1) for value in values]


@click.command(context_settings={"show_default": True})
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--contact", required=True, help="Your email or URL, which Wikimedia asks for.")
@click.option("--profession", "professions", multiple=True, default=PROFESSIONS, callback=_pairs)
@click.option("--city", "cities", multiple=True, default=CITIES, callback=_pairs)
@click.option("--endpoint", default=ENDPOINT)
def command(
    out: Path, contact: str, professions: list[list[str]], cities: list[list[str]], endpoint: str
) -> None:
    """Write one question for each profession and city to OUT, as JSON Lines."""
    headers = {
        "User-Agent": f"covegraph/{version('covegraph')} ({quote(contact, '@:/+ ')})",
        "Accept": "application/sparql-results+json",
    }
    lines = []
    for (profession, occupation), (city, place) in product(professions, cities):
        question = f"Who are some {profession} who were born in {city}?"
        try:
            answers = run_sync(names(endpoint, headers, occupation, place))
            if answers:
                row = {"id": f"{occupation}-{place}", "question": question, "answers": answers}
                lines.append(json.dumps(row, ensure_ascii=False) + "\n")
                files.write_text(out, "".join(lines))  # each time, so a failure loses nothing
            click.echo(f"{question} {len(answers) or 'Left out: no'} answers.", err=True)
        except TimeoutError:
            click.echo(f"{question} Left out: over the service's 60 s limit.", err=True)
        except CoveError as error:
            raise click.ClickException(f"{question}: {error}") from None
    if not lines:
        raise click.ClickException("No question has answers. Check the item numbers.")


if __name__ == "__main__":
    command()
