"""What an append costs, and what a thousand small ones do to queries.

Run `python -m benchmarks.appends`. Times are medians, in milliseconds.
"""

from statistics import median

import orjson

from benchmarks.harness import ogive, race
from benchmarks.inputs import request_log_csv
from benchmarks.tables import print_header, print_row

APPENDS, ROWS = 1000, 100
QUESTION = "describe?x=ms&by=endpoint&where=status=200"


def main(service, first_rows):
    def send(path, rows):
        seconds, answer = service.request(path, b"".join([head, *rows]), "text/csv").send()
        return 1000 * seconds, orjson.loads(answer)["id"]

    head, *lines = request_log_csv(first_rows + APPENDS * ROWS).splitlines(keepends=True)
    whole, grown = (send("/v1/datasets", rows)[1] for rows in (lines, lines[:first_rows]))
    starts = range(first_rows, len(lines), ROWS)
    appends = [send(f"/v1/datasets/{grown}/rows", lines[i : i + ROWS])[0] for i in starts]
    service.request(f"/v1/{QUESTION}&dataset={send('/v1/datasets', lines[:99])[1]}").send()
    questions = [service.request(f"/v1/{QUESTION}&dataset={each}") for each in (whole, grown)]
    cold = [1000 * question.send()[0] for question in questions]
    ends = median(appends[:100]), median(appends[-100:])
    print_row(f"{first_rows:,}", *ends, *cold, *race(*questions, seconds=0.5))


if __name__ == "__main__":
    print_header(
        *("Rows at first", "First appends", "Last appends"),
        *("First query, stored whole", "grown", "Later queries, stored whole", "grown"),
    )
    with ogive() as running:
        for size in 100, 1_000_000:
            main(running, size)
