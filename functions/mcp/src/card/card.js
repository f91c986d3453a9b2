// The card talks to its host in JSON-RPC over postMessage. All that it shows is set as text, never as markup.

/**
 * @typedef {{ summary: string, details: string[] }} Preview
 * @typedef {{ action?: string, preview?: Preview, confirm_token?: string, approvalUrl?: string, changed?: boolean,
 *   finished?: boolean, test?: boolean, message?: string }} Reply
 * @typedef {{ isError?: boolean, structuredContent?: Reply, content?: { text?: string }[],
 *   _meta?: Record<string, string> }} ToolResult
 * @typedef {{ theme?: string }} HostContext
 * @typedef {{ id?: number | string, method?: string, params?: any, result?: any, error?: { message: string } }} Message
 */

const BADGES = {
  preview: "Preview",
  approval: "Needs approval",
  working: "Working",
  done: "Done",
  tested: "Test only",
  cancelled: "Cancelled",
  failed: "Problem",
};

/** @type {Map<Message["id"], (answer: Message) => void>} */
const awaited = new Map();
let lastId = 0;
/** @type {object} */
let toolArguments = {};
/** @type {Reply | undefined} The preview, for as long as it can be confirmed. */
let offer;
/** Once the person has chosen, a host that repeats the preview must not bring the buttons back. */
let chosen = false;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Message} message */
const send = (message) => window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<Message>}
 */
function request(method, params) {
  const id = ++lastId;
  send({ id, method, params });
  return new Promise((resolve) => awaited.set(id, resolve));
}

/**
 * @param {keyof typeof BADGES} state
 * @param {string} status
 */
function show(state, status) {
  document.body.dataset.state = state;
  element("badge").textContent = BADGES[state];
  element("status").textContent = status;
  element("buttons").hidden = !offer;
  element("approve").hidden = !offer?.approvalUrl;
  for (const button of document.querySelectorAll("button")) button.disabled = state === "working";
}

/** @param {Preview} preview */
function showPreview({ summary, details }) {
  element("summary").textContent = summary;
  const items = details.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  element("details").replaceChildren(...items);
  element("details").hidden = items.length === 0;
}

/** @param {ToolResult} result */
const textOf = (result) => result.content?.[0]?.text ?? "The app sent no result.";

/**
 * Some hosts pass on only the text.
 * @param {ToolResult} result
 * @returns {Reply}
 */
function replyOf(result) {
  try {
    return result.isError ? {} : (result.structuredContent ?? JSON.parse(textOf(result)));
  } catch {
    return {};
  }
}

/**
 * The model is not shown `_meta`, so the token there proves a press. If the host dropped it, the approval page does.
 * @param {Reply} reply
 * @param {ToolResult} result
 * @returns {Reply | undefined}
 */
function offerIn(reply, result) {
  if (!reply.confirm_token) return undefined;
  const pressedToken = result._meta?.["fencing-office/pressedToken"];
  return pressedToken ? { action: reply.action, confirm_token: pressedToken } : reply;
}

/** @param {ToolResult} result */
function showResult(result) {
  const reply = replyOf(result);
  if (reply.preview) showPreview(reply.preview);
  else if (!chosen) showPreview({ summary: reply.changed ? "Change confirmed" : "The call failed", details: [] });

  // A token that still lacks its approval stays good.
  const isUnapproved = result.isError && offer?.approvalUrl && textOf(result).includes(offer.approvalUrl);
  if (!isUnapproved) offer = offerIn(reply, result);
  if (isUnapproved) show("approval", "It is not approved yet. Approve it on the club's own site, then confirm here.");
  else if (offer?.approvalUrl)
    show("approval", "An admin must approve this on the club's own site. Then confirm here.");
  else if (offer) show("preview", "Nothing changes until you confirm.");
  else if (reply.test) show("tested", reply.message ?? "");
  else if (reply.finished === false) show("done", "The change is accepted, and the rest of it is being saved.");
  else if (reply.changed) show("done", "The change was made.");
  else show("failed", textOf(result));
}

/** @param {string} text */
function tellModel(text) {
  element("status").focus();
  request("ui/update-model-context", { content: [{ type: "text", text }] });
}

async function confirm() {
  if (!offer) return;
  const { action, confirm_token } = offer;
  chosen = true;
  show("working", "Making the change…");
  const { result, error } = await request("tools/call", {
    name: action,
    arguments: { ...toolArguments, confirm_token },
  });
  if (error) {
    show("failed", `The app got no answer: ${error.message}. Confirming again is safe: a change is made only once.`);
    return;
  }
  showResult(result);
  tellModel(`The person pressed Confirm for ${action}. Do not confirm it again. The server said: ${textOf(result)}`);
}

function cancel() {
  const action = offer?.action;
  // After a confirm that went unanswered, the card cannot know that nothing happened.
  const status = chosen ? "Nothing further will be changed." : "Nothing was changed.";
  offer = undefined;
  chosen = true;
  show("cancelled", status);
  tellModel(`The person pressed Cancel for ${action}. Do not use its confirm_token.`);
}

async function openApproval() {
  const url = offer?.approvalUrl;
  const { result, error } = await request("ui/open-link", { url });
  if (offer && (error || result?.isError)) show("approval", `Open this address to approve, then confirm here: ${url}`);
}

/** @param {HostContext} [context] */
function followTheme(context) {
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
}

/** @param {Message} message */
function receive(message) {
  const { id, method, params } = message;
  if (method === undefined) {
    awaited.get(id)?.(message);
    awaited.delete(id);
  } else if (id !== undefined) {
    const unknown = { code: -32601, message: "Unknown method" };
    send(method === "ping" || method === "ui/resource-teardown" ? { id, result: {} } : { id, error: unknown });
  } else if (method === "ui/notifications/host-context-changed") {
    followTheme(params);
  } else if (method === "ui/notifications/tool-input" && !chosen) {
    toolArguments = params.arguments ?? {};
  } else if (method === "ui/notifications/tool-result" && !chosen) {
    showResult(params);
  } else if (method === "ui/notifications/tool-cancelled" && !chosen) {
    offer = undefined;
    showPreview({ summary: "The call was cancelled", details: [] });
    show("cancelled", "");
  }
}

function reportHeight() {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  send({ method: "ui/notifications/size-changed", params: { height } });
}

window.addEventListener("message", ({ source, data }) => {
  if (source === window.parent && data?.jsonrpc === "2.0") receive(data);
});
element("confirm").addEventListener("click", confirm);
element("cancel").addEventListener("click", cancel);
element("approve").addEventListener("click", openApproval);

const appInfo = { name: "fencing-office-confirm", version: "1.0.0" };
const appCapabilities = { availableDisplayModes: ["inline"] };
const { result } = await request("ui/initialize", { appInfo, appCapabilities, protocolVersion: "2026-01-26" });
followTheme(result?.hostContext);
send({ method: "ui/notifications/initialized", params: {} });
new ResizeObserver(reportHeight).observe(document.body);
