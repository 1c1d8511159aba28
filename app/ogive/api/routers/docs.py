"""Swagger UI at /docs, served with nothing from the network."""

from importlib.resources import files

from fastapi import APIRouter, Request
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

_SETTINGS = {"validatorUrl": None, "defaultModelsExpandDepth": 0, "tryItOutEnabled": True}
_ADDITIONS = (files("ogive.api.routers") / "docs_additions.html").read_bytes()

router = APIRouter(include_in_schema=False)
router.mount("/docs/assets", StaticFiles(directory=str(files("fastapi_offline") / "static")))


@router.get("/docs")
async def page(request: Request) -> HTMLResponse:
    root = request.scope.get("root_path", "")
    stock = get_swagger_ui_html(
        openapi_url=f"{root}/openapi.json",
        title=f"{request.app.title} - Swagger UI",
        swagger_js_url=f"{root}/docs/assets/swagger-ui-bundle.js",
        swagger_css_url=f"{root}/docs/assets/swagger-ui.css",
        swagger_favicon_url=f"{root}/docs/assets/favicon.png",
        swagger_ui_parameters=_SETTINGS,
    )
    return HTMLResponse(bytes(stock.body).replace(b"</body>", _ADDITIONS + b"</body>"))
