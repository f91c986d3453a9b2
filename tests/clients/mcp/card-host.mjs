// Runs in the browser: an AI app's page, with the reference host for MCP Apps around a sandboxed card.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

globalThis.showCard = async ({ html, args, result }) => {
  const frame = document.querySelector("iframe");
  const capabilities = { serverTools: {}, openLinks: {}, updateModelContext: { text: {} } };
  const options = { hostContext: { theme: "light" } };
  const bridge = new AppBridge(null, { name: "test-host", version: "1.0.0" }, capabilities, options);
  bridge.oncalltool = globalThis.callTool;
  bridge.onopenlink = globalThis.openLink;
  bridge.onupdatemodelcontext = globalThis.tellModel;
  bridge.onsizechange = ({ height }) => frame.setAttribute("height", height);
  const initialized = new Promise((resolve) => bridge.addEventListener("initialized", resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
  await bridge.sendToolInput({ arguments: args });
  await bridge.sendToolResult(result);
  globalThis.bridge = bridge;
};
