"""The Python SDK's server (`serve stdio|http|sse`) and its client (`list MODE URL|COMMAND...`)."""

import json
import socket
import sys

import anyio
import uvicorn
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.server.mcpserver import MCPServer

server = MCPServer("notes", version="1.2.0", instructions="Keeps notes. Größe: 📝")


@server.tool(title="Add")
def add(a: int, b: int = 1) -> int:
    """Adds two numbers."""
    return a + b


@server.prompt()
def greet(name: str) -> str:
    """Says hello."""
    return name


@server.resource("notes://index")
def index() -> str:
    return ""


@server.resource("notes://{key}")
def note(key: str) -> str:
    return key


def serve(transport: str) -> None:
    if transport == "stdio":
        server.run()
        return
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    app = server.sse_app() if transport == "sse" else server.streamable_http_app()
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


async def print_lists(mode: str, first: str, *rest: str) -> None:
    remote = sse_client(first) if first.endswith("/sse") else first
    target = StdioServerParameters(command=first, args=list(rest)) if rest else remote
    async with Client(target, mode=mode) as client:
        seen = {"protocolVersion": client.protocol_version, "instructions": client.instructions}
        for call in (client.list_tools, client.list_prompts, client.list_resources, client.list_resource_templates):
            seen |= (await call()).model_dump(mode="json", by_alias=True, exclude_unset=True)
        print(json.dumps(seen))


if sys.argv[1] == "serve":
    serve(sys.argv[2])
else:
    anyio.run(print_lists, *sys.argv[2:])
