// A function takes and gives only a few megabytes at once, so larger files travel in parts.

/**
 * @param {Element} near
 * @param {string} text
 */
function say(near, text) {
  const status = near.closest("section")?.querySelector("[role=status]");
  if (status) status.textContent = text;
}

/**
 * @param {Response} reply
 * @returns {Promise<Response>}
 */
async function checked(reply) {
  if (reply.ok && !reply.redirected) return reply;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  throw new Error(page.querySelector("[role=alert]")?.textContent ?? "That failed. Reload the page and try again.");
}

/**
 * @param {HTMLFormElement} form
 * @param {File} file
 * @param {number} partBytes
 */
async function upload(form, file, partBytes) {
  let sent = { id: "", url: "" };
  for (let offset = 0; offset < file.size; offset += partBytes) {
    say(form, `Uploading: ${Math.round((100 * offset) / file.size)}%`);
    const body = new FormData(form);
    body.set("file", file.slice(offset, offset + partBytes), "part");
    body.set("offset", String(offset));
    body.set("upload", sent.id);
    sent = await (await checked(await fetch(form.action, { method: "POST", body }))).json();
  }
  say(form, "Reading the file…");
  location.assign(sent.url);
}

/** @param {HTMLAnchorElement} link */
async function download(link) {
  const count = Number(link.dataset.parts);
  const parts = [];
  for (let part = 0; part < count; part++) {
    say(link, `Downloading: ${Math.round((100 * part) / count)}%`);
    const url = new URL(link.href);
    url.searchParams.set("part", String(part));
    parts.push(await (await checked(await fetch(url))).blob());
  }
  const whole = document.createElement("a");
  whole.href = URL.createObjectURL(new Blob(parts));
  whole.download = link.dataset.name ?? "";
  whole.click();
  say(link, "Downloaded.");
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  const limits = form.querySelector("[data-part-bytes]");
  const file = new FormData(form).get("file");
  if (!(limits instanceof HTMLElement && file instanceof File) || file.size <= Number(limits.dataset.partBytes)) return;
  event.preventDefault();
  if (file.size > Number(limits.dataset.maxBytes)) say(form, limits.dataset.tooLarge ?? "");
  else upload(form, file, Number(limits.dataset.partBytes)).catch((error) => say(form, error.message));
});

document.addEventListener("click", (event) => {
  const link = event.target;
  if (!(link instanceof HTMLAnchorElement && link.dataset.parts)) return;
  event.preventDefault();
  download(link).catch((error) => say(link, error.message));
});
