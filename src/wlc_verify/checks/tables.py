"""Tables in plain text."""

from wlc_verify.results import Record

LINE_WIDTH = 110


def aligned(rows: list[list[str]], left: int = 1) -> str:
    """The first `left` columns flush left, and the rest flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(f"{cell:{'<' if at < left else '>'}{widths[at]}}" for at, cell in enumerate(row)).rstrip()
        for row in rows
    )


def schedule_name(table: Record) -> str:
    return " ".join([table["kind"], *(f"{key}={number:g}" for key, number in table.items() if key != "kind")])
