"""What Core's hassio integration asks about the machine, made from its own client's models."""

import dataclasses
import datetime
import enum
import types
import typing

from aiohasupervisor.models import addons, backups, discovery, homeassistant, host, jobs, mounts, network, os, resolution, root, supervisor
from aiohttp import web


def describe(path, addon):
    match path.split("/"):
        case ["supervisor", "ping"]:
            return {}
        case ["info"]:
            return blank(root.RootInfo) | {"hassos": "17.2", "arch": "amd64", "state": "running", "supported": True}
        case ["addons"]:
            return {"addons": [blank(addons.InstalledAddon) | addon]}
        case ["addons", slug, "info"] if slug in ("self", addon["slug"]):
            return blank(addons.InstalledAddonComplete) | addon
        case [*_, "stats"]:
            return blank(addons.AddonsStats)
    if path not in MODELS:
        raise web.HTTPNotFound
    return blank(MODELS[path])


MODELS = {
    "backups": backups.BackupList,
    "core/info": homeassistant.HomeAssistantInfo,
    "discovery": discovery.DiscoveryList,
    "host/info": host.HostInfo,
    "jobs/info": jobs.JobsInfo,
    "mounts": mounts.MountsInfo,
    "network/info": network.NetworkInfo,
    "os/info": os.OSInfo,
    "resolution/info": resolution.ResolutionInfo,
    "store": addons.StoreInfo,
    "supervisor/info": supervisor.SupervisorInfo,
}

SCALARS = {str: "1", datetime.datetime: "2026-01-01T00:00:00+00:00"}


def blank(kind):
    """Returns the least JSON that decodes as kind."""
    origin = typing.get_origin(kind) or kind
    if origin is types.UnionType:
        return None if types.NoneType in kind.__args__ else blank(kind.__args__[0])
    if dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        return {field.metadata.get("alias") or field.name: blank(hints[field.name]) for field in dataclasses.fields(kind)}
    if issubclass(origin, enum.Enum):
        return next(iter(kind)).value
    if origin.__module__ == "ipaddress":
        return str(kind(0))
    return [] if origin is set else SCALARS.get(origin) or origin()
