"""A GET and a POST for each statistic of the registry, for `summary` and for `inspect`."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from fastapi import APIRouter, Request, Response

from ogive.api.caching import unless_cached
from ogive.api.call import Call, answer
from ogive.api.capacity import memory
from ogive.api.capacity.quick import adds_little_work
from ogive.api.formats import FormatOptions
from ogive.api.openapi.contract import EXAMPLE_TABLE, Contract
from ogive.api.responder import Responder
from ogive.api.tables import TABLE_OPTIONS, open_table
from ogive.data.table import Wanted
from ogive.formats.json_text import to_bounded_json
from ogive.options import validate
from ogive.query.select import ExternalTable
from ogive.statistics.base import Analysis
from ogive.statistics.distribution import Distribution
from ogive.statistics.inspect import Inspection, inspect_table
from ogive.statistics.registry import REGISTRY, Entry
from ogive.statistics.summary import Summary
from ogive.statistics.variables import TwoVariables

_BY_GET = "As POST, with every option in the query. The answer has an ETag."

router = APIRouter(prefix="/v1")
QUERY_PATHS: set[str] = set()
"""The paths that can query a dataset."""


def _analyse(declared: type[Analysis], call: Call) -> Response:
    given, payload = call.parse((declared, FormatOptions, *TABLE_OPTIONS), _own_options(declared))
    if not adds_little_work(given):
        call.job.leave_event_loop()
    asked = validate(declared, given)
    responder, wanted = Responder(call, asked, given), asked.wanted()
    with open_table(call, given, payload, wanted) as (table, version):
        if not isinstance(table, ExternalTable):  # That reserves for each fetch.
            selections = _selections(asked) if type(asked) is Summary else [wanted]
            call.job.reserve(memory.to_compute(table, selections))
        return responder.respond(lambda: asked.report(table), table, version)


def _distribution(call: Call) -> Response:
    given, _ = call.parse((Distribution, FormatOptions))
    asked = validate(Distribution, given)
    return Responder(call, asked, given).respond(asked.report)


def _inspect(call: Call) -> Response:
    """How a file is read.

    Its format, dialect and sheets, the rows that were left out, and each column's type, missing
    count and first values.
    """
    call.job.is_read_only = True
    given, payload = call.parse(TABLE_OPTIONS)
    wanted = Wanted(everything=True, any_sheet=True)
    with open_table(call, given, payload, wanted, fetch_all=True) as (table, version):
        call.job.reserve(memory.to_compute(table, [wanted]))

        def respond() -> Response:
            return Response(to_bounded_json(inspect_table(table)), media_type="application/json")

        return unless_cached(call, given, version, respond)


def _selections(asked: Summary) -> list[Wanted]:
    """The parts of a summary that take the same rows and columns share them."""
    parts = asked.parts.values()
    return list({repr((each.wanted(), each.where)): each.wanted() for each in parts}.values())


@cache
def _own_options(declared: type[Analysis]) -> set[str]:
    """The options of this statistic alone, which a body is unlikely to have as columns."""
    return declared.model_fields.keys() - TwoVariables.model_fields.keys()


def _add_routes(
    name: str,
    doc: str | None,
    work: Callable[[Call], Response],
    contract: Contract,
    is_quick: bool = False,
) -> None:
    @contract
    async def endpoint(request: Request) -> Response:
        return await answer(request, work, is_quick)

    summary, _, description = inspect.cleandoc(doc or "").partition("\n\n")
    add = partial(router.add_api_route, f"/{name}", endpoint, summary=summary)
    add(methods=["POST"], operation_id=name, tags=["statistics"], description=description)
    add(
        methods=["GET"],
        operation_id=f"get_{name}",
        tags=["statistics by GET"],
        description=_BY_GET,
        openapi_extra=_display_hints(REGISTRY[name]) if name in REGISTRY else None,
    )
    if TABLE_OPTIONS[0] in contract.options:
        QUERY_PATHS.add(f"{router.prefix}/{name}")


def _display_hints(entry: Entry) -> dict[str, Any]:
    """For a client such as the playground: the chart's views, and the fields that may be dates."""
    positions = {"x": entry.layout.on_x, "y": entry.layout.on_y}
    return {
        "x-views": list(getattr(entry.chart, "views", ())),
        "x-positions": {role: fields for role, fields in positions.items() if fields},
    }


def _add_statistic(declared: type[Analysis] | type[Distribution], is_quick: bool = False) -> None:
    work: Callable[[Call], Response] = _distribution
    options: tuple[Any, ...] = declared, FormatOptions
    if issubclass(declared, Analysis):
        work, options = partial(_analyse, declared), (*options, *TABLE_OPTIONS)
    contract = Contract(declared, declared.__name__, options, declared.example)
    _add_routes(declared.name, declared.__doc__, work, contract, is_quick)


for _entry in REGISTRY.values():
    _add_statistic(_entry.statistic, _entry.is_quick)
_add_statistic(Summary)
_add_routes(
    "inspect",
    _inspect.__doc__,
    _inspect,
    Contract(Inspection, "Inspect", TABLE_OPTIONS, EXAMPLE_TABLE),
)
