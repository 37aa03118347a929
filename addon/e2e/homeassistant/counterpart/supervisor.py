"""Stands in for the Supervisor, which needs Docker: runs Core, and serves Core and one add-on.

usage: supervisor.py DIR SLUG ADDON_TOKEN
"""

import asyncio
import fcntl
import os
import secrets
import sys

import aiohttp
from aiohttp import web

import inventory
import proxy

ADDRESS = "172.30.32.2"
DIR, SLUG, ADDON_TOKEN = sys.argv[1:]
CORE_TOKEN = secrets.token_hex(56)
CORE_SOCKET = f"{DIR}/core.sock"
ADDON_SOCKET = f"{DIR}/supervisor.sock"


def ok(data=None):
    return web.json_response({"result": "ok", "data": data or {}})


def refusal(message):
    return web.json_response({"result": "error", "message": message}, status=400)


@web.middleware
async def authorize(request, handler):
    """Ingress and the socket authenticate by themselves. The add-on has no hassio_api."""
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if (
        request.match_info.route.name in ("ingress", "core-socket")
        or token == CORE_TOKEN
        or (proxy.is_addon(request, token, ADDON_TOKEN) and request.path.startswith(("/addons/self/", "/core/api/", "/info")))
    ):
        return await handler(request)
    raise web.HTTPUnauthorized


class Supervisor:
    def __init__(self):
        self.core = None
        self.sidebar = False
        self.stdin = asyncio.Lock()
        self.ingress = proxy.Ingress(ADDRESS)
        self.to_core = aiohttp.ClientSession("http://localhost", connector=aiohttp.UnixConnector(CORE_SOCKET))

    def routes(self):
        core_proxy = proxy.Core(self.to_core, ADDON_TOKEN)
        return [
            web.get("/ingress/panels", self.panels),
            web.post("/ingress/session", self.create_session),
            web.post("/ingress/validate_session", self.validate_session),
            web.route("*", "/ingress/{token}/{path:.*}", self.ingress.forward, name="ingress"),
            web.get("/core/websocket", core_proxy.socket, name="core-socket"),
            web.route("*", "/core/api/{path:.*}", core_proxy.rest),
            web.post("/core/restart", self.restart_core),
            web.post("/addons/{slug}/options", self.set_options),
            web.post("/addons/{slug}/stdin", self.write_stdin),
            web.route("*", "/{path:.*}", self.describe),
        ]

    async def run_core(self):
        env = os.environ | {
            "SUPERVISOR": ADDRESS,
            "SUPERVISOR_TOKEN": CORE_TOKEN,
            "SUPERVISOR_CORE_API_SOCKET": CORE_SOCKET,
            "SETUP_PORT": "8123",  # its default, 80 on every address, would clash with ours
        }
        while True:
            hold = os.open(DIR, os.O_RDONLY)  # a test locks this to keep Core stopped
            await asyncio.to_thread(fcntl.flock, hold, fcntl.LOCK_EX)
            os.close(hold)
            self.core = await asyncio.create_subprocess_exec(
                sys.executable, "-m", "homeassistant", "--config", f"{DIR}/core", "--skip-pip", env=env
            )
            if status := await self.core.wait():
                sys.exit(f"Core exited with status {status}")

    async def restart_core(self, _request):
        asyncio.get_running_loop().call_soon(self.core.terminate)
        return ok()

    async def panels(self, _request):
        return ok({"panels": {SLUG: {"title": "Codex", "icon": "mdi:bridge", "admin": True, "enable": self.sidebar}}})

    async def create_session(self, request):
        return ok({"session": self.ingress.create_session((await request.json()).get("user_id"))})

    async def validate_session(self, request):
        self.ingress.renew((await request.json())["session"])
        return ok()

    async def set_options(self, request):
        if "ingress_panel" in (options := await request.json()):
            self.sidebar = options["ingress_panel"]
            try:
                (await self.to_core.request("POST" if self.sidebar else "DELETE", f"/api/hassio_push/panel/{SLUG}")).release()
            except aiohttp.ClientError:
                pass  # Core asks for the panels when it starts
        return ok()

    async def write_stdin(self, request):
        def write(line):
            with open(os.open(f"{DIR}/stdin", os.O_WRONLY | os.O_NONBLOCK), "wb") as pipe:  # fails with no reader
                os.set_blocking(pipe.fileno(), True)
                pipe.write(line)

        if request.match_info["slug"] != SLUG:
            return refusal("App does not exist")
        try:
            async with self.stdin:
                await asyncio.to_thread(write, await request.read() + b"\n")
        except OSError:
            return refusal("App is not running")
        return ok()

    async def describe(self, request):
        if request.method != "GET":
            return ok()
        addon = {
            "slug": SLUG, "name": "Codex Bridge", "state": "started", "version": "1", "version_latest": "1",
            "ingress": True, "ingress_panel": self.sidebar, "ingress_url": f"/api/hassio_ingress/{self.ingress.token}/",
        }
        return ok(inventory.describe(request.match_info["path"], addon))


async def main():
    supervisor = Supervisor()
    app = web.Application(middlewares=[authorize], client_max_size=proxy.MAX_MESSAGE)
    app.add_routes(supervisor.routes())
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, ADDRESS, 80).start()
    await web.UnixSite(runner, ADDON_SOCKET).start()
    await supervisor.run_core()


asyncio.run(main())
