"""Photograph a saved run for the README: python benchmarks/screenshot.py [RUN] [--dark]"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from playwright.sync_api import Browser, sync_playwright

from covegraph import viewer

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "viewer.png"


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, or else Playwright's own."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@click.command()
@click.argument("run", required=False)
@click.option("--out", default=IMAGE, type=click.Path(path_type=Path))
@click.option("--dark", is_flag=True)
def main(run: str | None, out: Path, dark: bool) -> None:
    record = viewer.open_saved(run)
    with chromium() as browser:
        page = browser.new_page(
            viewport={"width": 1240, "height": 900},
            device_scale_factor=1.5,
            color_scheme="dark" if dark else "light",
        )
        page.set_content(viewer.html(record))
        # The answer and the graph. The timeline and the calls below them are tall.
        height = page.evaluate("document.querySelector('section:has(.timeline)')?.offsetTop ?? 900")
        clip = {"x": 0, "y": 0, "width": 1240, "height": height}
        page.screenshot(path=out, full_page=True, clip=clip)
    click.echo(out)


if __name__ == "__main__":
    main()
