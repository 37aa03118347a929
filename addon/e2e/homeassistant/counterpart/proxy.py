"""The Supervisor's two proxies, with the habits that an add-on has to live with."""

import asyncio
import secrets
import time

import aiohttp
from aiohttp import web
from homeassistant.components.http.security_filter import FILTERS
from multidict import CIMultiDict

ADDON = "172.30.33.1:8099"
MAX_MESSAGE = 16 << 20
MAX_BUFFERED = 4_194_000
SESSION_LIFE = 15 * 60
NOT_RETURNED = {"Content-Length", "Content-Encoding", "Transfer-Encoding", "Content-Type"}
NOT_FORWARDED = {
    "Content-Length", "Content-Encoding", "Transfer-Encoding",
    "Sec-WebSocket-Extensions", "Sec-WebSocket-Protocol", "Sec-WebSocket-Version", "Sec-WebSocket-Key",
}


def is_addon(request, token, addon_token):
    """The add-on's unix socket identifies it, and no token is read there."""
    return isinstance(request.transport.get_extra_info("sockname"), str) or token == addon_token


class Ingress:
    """Admits whoever has a session, whatever their role."""

    def __init__(self, address):
        self.token = secrets.token_urlsafe()
        self.sessions = {}
        self.client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(local_addr=(address, 0)),
            timeout=aiohttp.ClientTimeout(total=None),
            skip_auto_headers={"Content-Type"},
        )

    def create_session(self, user):
        session = secrets.token_hex(64)
        self.sessions[session] = (user, time.monotonic())
        return session

    def renew(self, session):
        if session not in self.sessions or time.monotonic() > self.sessions[session][1] + SESSION_LIFE:
            raise web.HTTPUnauthorized
        user, _ = self.sessions[session]
        self.sessions[session] = (user, time.monotonic())
        return user

    async def forward(self, request):
        if FILTERS.search(request.path) or FILTERS.search(request.query_string):
            raise web.HTTPBadRequest
        user = self.renew(request.cookies.get("ingress_session"))
        if request.match_info["token"] != self.token:
            raise web.HTTPServiceUnavailable
        # The worst case for the add-on: a user header from the client is let through.
        headers = CIMultiDict((name, value) for name, value in request.headers.items() if name not in NOT_FORWARDED)
        if user:
            headers.setdefault("X-Remote-User-Id", user)
        headers["X-Forwarded-For"] = f"{request.headers.get('X-Forwarded-For')}, {request.remote}"
        url = f"http://{ADDON}/{request.match_info['path']}"  # decoded, and not escaped again
        try:
            if request.headers.get("Upgrade", "").lower() == "websocket":
                return await self.socket(request, url, headers)
            body = request.content if request.method == "POST" else await request.read()
            async with self.client.request(
                request.method, url, headers=headers, params=request.query, data=body, allow_redirects=False
            ) as reply:
                return await relay(request, reply)
        except aiohttp.ClientError:
            raise web.HTTPBadGateway from None

    async def socket(self, request, url, headers):
        near = web.WebSocketResponse(max_msg_size=MAX_MESSAGE)
        await near.prepare(request)  # before the add-on has been asked
        try:
            async with self.client.ws_connect(url, headers=headers, params=request.query, max_msg_size=MAX_MESSAGE) as far:
                await join(near, far)
        except aiohttp.ClientError:
            pass
        return near


class Core:
    """Lets the add-on use Core as the Supervisor's own user."""

    def __init__(self, client, token):
        self.client, self.token = client, token

    async def rest(self, request):
        headers = {"Content-Type": request.content_type}
        try:
            async with self.client.request(
                request.method, f"/api/{request.match_info['path']}", headers=headers, params=request.query, data=await request.read()
            ) as reply:
                return await relay(request, reply)
        except aiohttp.ClientError:
            raise web.HTTPBadGateway from None

    async def socket(self, request):
        try:
            far = await self.client.ws_connect("/api/websocket", max_msg_size=64 << 20)
        except aiohttp.ClientError:
            raise web.HTTPBadGateway from None
        async with far:
            welcome = await far.receive_json()  # Core trusts its unix socket
            near = web.WebSocketResponse(heartbeat=30)
            await near.prepare(request)
            await near.send_json({"type": "auth_required"})
            if is_addon(request, (await near.receive_json(timeout=10)).get("access_token"), self.token):
                await near.send_json(welcome)
                await join(near, far)
            else:
                await near.send_json({"type": "auth_invalid", "message": "Invalid access"})
        return near


async def relay(request, reply):
    headers = CIMultiDict((name, value) for name, value in reply.headers.items() if name not in NOT_RETURNED)
    headers["Content-Type"] = reply.content_type  # without its parameters
    if reply.status in (204, 304) or (reply.content_length is not None and reply.content_length < MAX_BUFFERED):
        return web.Response(status=reply.status, headers=headers, body=await reply.read())
    response = web.StreamResponse(status=reply.status, headers=headers)
    await response.prepare(request)
    async for data in reply.content.iter_any():
        await response.write(data)
    return response


async def join(one, other):
    """Passes messages both ways until either side ends. Close codes are lost."""

    async def copy(source, target):
        try:
            async for message in source:
                if message.type is aiohttp.WSMsgType.TEXT:
                    await target.send_str(message.data)
                elif message.type is aiohttp.WSMsgType.BINARY:
                    await target.send_bytes(message.data)
        except ConnectionError:
            pass

    tasks = [asyncio.create_task(copy(one, other)), asyncio.create_task(copy(other, one))]
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()
