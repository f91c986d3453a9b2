"""The benchmark's Python peer: AWS Labs' MCP Lambda handler."""

import base64
import hashlib
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import boto3
from awslabs.mcp_lambda_handler import MCPLambdaHandler

PREFIX = os.environ["TABLE_PREFIX"]
dynamodb = boto3.client("dynamodb", region_name=os.environ["AWS_REGION"])
pool = ThreadPoolExecutor(1)
club: ContextVar[str] = ContextVar("club")
mcp = MCPLambdaHandler(name="peer", version="1")


def get(table: str, partition: str, sort: str) -> Any:
    key = {"pk": {"S": partition}, "sk": {"S": sort}}
    item = dynamodb.get_item(TableName=f"{PREFIX}-{table}", Key=key, ConsistentRead=True).get("Item")
    return item and json.loads(item["doc"]["S"])


def count(key: str) -> int:
    counted = dynamodb.update_item(
        TableName=f"{PREFIX}-transient",
        Key={"pk": {"S": f"python#{key}"}, "sk": {"S": str(int(time.time() // 60))}},
        UpdateExpression="ADD tally :one",
        ExpressionAttributeValues={":one": {"N": "1"}},
        ReturnValues="UPDATED_NEW",
    )
    return int(counted["Attributes"]["tally"]["N"])


def members_search(query: str) -> str:
    pages = dynamodb.get_paginator("query").paginate(
        TableName=f"{PREFIX}-data",
        ConsistentRead=True,
        KeyConditionExpression="pk = :club AND begins_with(sk, :members)",
        FilterExpression="contains(doc, :query)",
        ExpressionAttributeValues={
            ":club": {"S": club.get()},
            ":members": {"S": "roster#member#"},
            ":query": {"S": query},
        },
    )
    found = [item["doc"]["S"] for page in pages for item in page["Items"]]
    return json.dumps({"total": len(found), "members": [json.loads(doc) for doc in found[:25]]})


mcp.tools.update({tool["name"]: tool for tool in json.loads(Path(os.environ["TOOLS_FILE"]).read_text())})
mcp.tool_implementations["members_search"] = members_search


def handler(event: dict[str, Any], context: object) -> Any:
    token = event["headers"].get("authorization", "").removeprefix("Bearer ")
    key = "bearer#" + base64.urlsafe_b64encode(hashlib.sha256(token.encode()).digest()).decode().rstrip("=")
    bearer = get("credentials", key, key)
    if not bearer:
        return {"statusCode": 401}
    requests = pool.submit(count, key)
    if not get("data", bearer["tenant"], "tenant#"):
        return {"statusCode": 401}
    if requests.result() > 120:
        return {"statusCode": 429}
    club.set(bearer["tenant"])
    return mcp.handle_request(event, context)
