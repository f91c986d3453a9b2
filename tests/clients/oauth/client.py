"""Connects the official Python client to URL, calls TOOL, refreshes and calls it again.

Each line of output is a JSON event for sdk.test.mjs, which opens the sign-in page in its browser.
"""

import asyncio
import json
import sys

from mcp import Client
from mcp.client.oauth import BrowserAuth


def report(**event: object) -> None:
    print(json.dumps(event), flush=True)


async def open_url(url: str) -> None:
    report(open=url)


async def main(url: str, tool: str) -> None:
    auth = BrowserAuth("Python test", open_url=open_url)
    async with Client(url, auth=auth) as client:
        report(result=(await client.call_tool(tool, {})).structured_content)
        old = await auth.for_server(url).get_tokens()
        new = await auth.for_server(url).refresh()
        report(result=(await client.call_tool(tool, {})).structured_content)
        report(rotated=old is not None and old.refresh_token != new.refresh_token)


asyncio.run(main(*sys.argv[1:]))
