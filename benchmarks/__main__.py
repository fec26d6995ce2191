"""``python -m benchmarks [NAME...] [--quick]``"""

import sys
import time
import traceback
from pathlib import Path

import click

from badugi_solver.files import write_file
from benchmarks.page import SECTIONS, run_section, with_section
from benchmarks.tools import Skipped, in_fresh_process

_PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"


@click.command(help=f"Run benchmarks, by default all, and rewrite their sections. NAMES: {', '.join(SECTIONS)}.")
@click.argument("names", nargs=-1, type=click.Choice(list(SECTIONS)), metavar="[NAMES]...")
@click.option("--quick", is_flag=True, help="Try them at toy sizes. No page is written unless --output names one.")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="The page, if not docs/benchmarks.md.")
def main(names: tuple[str, ...], quick: bool, output: Path | None) -> None:
    page, failed = output or (None if quick else _PAGE), []
    for name in names or SECTIONS:
        click.echo(f"Running {name}.", err=True)
        began = time.perf_counter()
        try:
            section = in_fresh_process(run_section, name, quick)
            click.echo(section)
            if page:
                old = page.read_text(encoding="utf-8") if page.exists() else ""
                write_file(page, with_section(old, name, section).encode(), overwrite=True)
        except Skipped as reason:
            click.echo(f"Skipped {name}: {reason}.", err=True)
        except Exception:  # the other sections are still worth having
            traceback.print_exc()
            failed.append(name)
        click.echo(f"{name} took {time.perf_counter() - began:.0f} s.\n", err=True)
    if failed:
        sys.exit(f"Failed, and left as they were: {', '.join(failed)}.")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
